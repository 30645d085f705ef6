"""Serves the app under a path prefix, whether a proxy passes the prefix on or strips it."""

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class UnderPrefix:
    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A mount, or the server's own option, has already said where the app is.
        if scope["type"] != "http" or scope.get("root_path"):
            return await self._app(scope, receive, send)
        if scope["path"] == self._prefix:
            # The console's links are relative, so its address must end in a slash.
            return await RedirectResponse(f"{self._prefix}/")(scope, receive, send)
        scope["root_path"] = self._prefix
        if not scope["path"].startswith(f"{self._prefix}/"):
            scope["path"] = self._prefix + scope["path"]  # In ASGI, a path includes its root.
        return await self._app(scope, receive, send)
