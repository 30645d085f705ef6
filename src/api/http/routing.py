"""Takes a request straight to its `Route`, past the layers of FastAPI that no route needs."""

from collections import defaultdict
from collections.abc import Iterable

from fastapi import APIRouter, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from . import problems
from .request import Route


class DirectRouting:
    """FastAPI's router gets the rest: the console, the probes, HEAD, and each 404 and 405."""

    def __init__(self, app: ASGIApp, routers: Iterable[APIRouter]) -> None:
        self._app = app
        self._routes: dict[str, list[Route]] = defaultdict(list)
        for route in (it for included in routers for it in included.routes):
            if isinstance(route, Route):
                for method in route.methods or ():
                    self._routes[method].append(route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            for route in self._routes.get(scope["method"], ()):
                if found := route.path_regex.match(path):
                    scope["route"] = route
                    scope["path_params"] = found.groupdict()
                    try:
                        response = await route.answer(scope, receive)
                    except problems.EXPECTED as error:
                        response = await problems.handle(Request(scope), error)
                    await response(scope, receive, send)
                    return
        await self._app(scope, receive, send)
