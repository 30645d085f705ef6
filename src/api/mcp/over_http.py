"""/mcp, with the same bearer tokens as REST. It keeps no session, so any worker can answer."""

from functools import cache
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from ...domain.errors import Unauthenticated
from ...domain.identity import Interface
from ..http.context import REQUEST_CONTEXT
from ..http.problems import refusal
from ..http.request import AuthenticatedRequest, authenticate, check_query
from ..http.threads import in_thread
from .addresses import require_known_origin
from .boundary import ToolCaller
from .sign_in import challenge

if TYPE_CHECKING:
    from mcp.server.mcpserver import MCPServer


@cache
def _create_server(for_runs: bool) -> "MCPServer":
    # Imported at first use, so that a server which is never asked stays small.
    from .server import create_server

    return create_server(
        lambda context: context.request_context.request.scope["tool_caller"], for_runs=for_runs
    )


class Endpoint:
    def __init__(self) -> None:
        self._servers: dict[bool, MCPServer] = {}

    async def _server(self, for_runs: bool) -> "MCPServer":
        if for_runs not in self._servers:
            self._servers[for_runs] = await in_thread(_create_server, for_runs)
        return self._servers[for_runs]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = AuthenticatedRequest(scope, receive)
        workstead = request.app.state.workstead
        require_known_origin(request, workstead.settings)
        if request.method != "POST":  # There is no stream to GET, and no session to DELETE.
            raise HTTPException(405, headers={"Allow": "POST"})
        try:
            caller = await authenticate(workstead, request, Interface.MCP)
        except Unauthenticated as error:
            response = refusal(error)
            if workstead.settings.oidc_issuer:
                response.headers["WWW-Authenticate"] = challenge(request, workstead.settings)
            await response(scope, receive, send)
            return
        check_query(scope["query_string"], set())
        permit = REQUEST_CONTEXT.get().acquire_permit(caller)
        scope["tool_caller"] = ToolCaller(workstead, caller)
        # Read here, since the library would wait for ever for a body that stalls.
        limit = workstead.settings.max_document_bytes
        unread = [await request.read_up_to(limit, f"A message is limited to {limit:,} bytes.")]

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        server = await self._server(caller.run is not None)
        from mcp.server.transport_security import TransportSecuritySettings

        server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=limit,
            # Origin is checked above. The SDK would check Host too, which may be any proxy's.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        manager = server.session_manager
        async with permit.working, manager.run():
            await manager.handle_request(scope, replay, send)
