"""The ASGI application."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from ..application.pairing.checks import require_marker
from ..application.workstead import Workstead
from ..bootstrap import bootstrap
from ..materializer.home import Home
from ..settings import Settings
from .http import openapi, problems
from .http.concurrency import ConcurrencyLimiter
from .http.context import RequestContextMiddleware
from .http.lifecycle import Lifecycle, OpenOnRequest
from .http.metrics import Metrics
from .http.prefix import UnderPrefix
from .http.routing import DirectRouting
from .http.streams import Streams
from .mcp import sign_in
from .mcp.over_http import Endpoint
from .routes import (
    audit,
    console,
    conversations,
    documents,
    events,
    grants,
    health,
    knowledge,
    projects,
    runs,
    search,
    tokens,
    undo,
    workspace,
)

ROUTERS = (
    conversations.router,
    runs.router,
    undo.router,
    workspace.workdir_router,
    projects.router,
    workspace.router,
    workspace.usage_router,
    search.all_bases_router,
    search.router,  # Before the many routes that share its prefix, which are tried in order.
    documents.router,
    knowledge.router,
    grants.router,
    events.router,
    audit.router,
    tokens.router,
    health.router,
    health.metrics_router,
    console.router,
)


class App(FastAPI):
    allowed_origins: tuple[str, ...] = ()

    def build_middleware_stack(self) -> ASGIApp:
        stack = RequestContextMiddleware(
            super().build_middleware_stack(), self.state.limiter, self.state.metrics
        )
        if not self.allowed_origins:
            return stack
        # Wrap the whole stack: with `add_middleware`, a 500 would lack the CORS headers.
        return CORSMiddleware(
            stack,
            allow_origins=self.allowed_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[
                "ETag",
                "Workstead-Position",
                "Retry-After",
                "X-Request-ID",
                "WWW-Authenticate",
            ],
        )

    def openapi(self) -> dict[str, Any]:
        return self.openapi_schema or openapi.complete(super().openapi())


def create_app(workstead: Workstead | None = None, *, already_paired: bool = False) -> FastAPI:
    """Without a Workstead, it opens its own from the environment, as each worker does."""
    settings = workstead.settings if workstead else Settings.from_environment()
    metrics = Metrics()

    @contextmanager
    def running() -> Iterator[None]:
        if already_paired:
            require_marker(Home(settings.home))
        with (
            nullcontext(workstead)
            if workstead
            else bootstrap(settings, observe_commit=metrics.commits.observe) as opened,
            opened.following(),
        ):
            app.state.workstead = opened
            yield

    lifecycle = Lifecycle(running)
    app = App(
        title="Workstead",
        version=version("workstead"),
        summary="Projects, conversations, workspaces and documents for AI agent platforms.",
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        lifespan=lifecycle.lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workstead = workstead
    app.state.limiter, app.state.metrics = ConcurrencyLimiter(settings.user_concurrency), metrics
    app.state.streams = Streams()
    app.allowed_origins = settings.allowed_origins
    app.add_middleware(DirectRouting, ROUTERS)  # The first to be added is the last to run.
    app.add_middleware(OpenOnRequest, lifecycle, is_given=workstead is not None)
    if settings.root_path:
        app.add_middleware(UnderPrefix, settings.root_path)
    problems.install(app)
    app.add_route("/mcp", Endpoint(), include_in_schema=False)  # type: ignore[arg-type]
    for router in ROUTERS:
        app.include_router(router)
    if settings.oidc_issuer:
        path = sign_in.METADATA_PATH + "{resource:path}"
        app.add_route(path, sign_in.metadata, include_in_schema=False)
    return app
