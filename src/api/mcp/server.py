"""The tools on the MCP SDK, each with the same three arguments for its scope."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from ...domain.errors import DocumentExists, WorksteadError
from ...domain.text import Id, Text
from . import tools
from .boundary import Visitor

INSTRUCTIONS = (
    "Documents of the project or git checkout that you work in, and global ones. The scope comes "
    "from your working directory, so you seldom need an id. Search before you answer from memory, "
    "and save what a later session should know."
)

Identify = Callable[[Any], Visitor]


def _scope(
    context: Context,
    project_id: Annotated[Id | None, Field(description="Another scope: an id or 'global'.")] = None,
    conversation_id: Annotated[Id | None, Field(description="Use its project's scope.")] = None,
    cwd: Annotated[Text | None, Field(description="Use this directory's scope.")] = None,
) -> None:
    """Only its signature is used."""


_SCOPE = [
    parameter.replace(kind=parameter.KEYWORD_ONLY)
    for parameter in inspect.signature(_scope).parameters.values()
]


class _Strict(MCPServer):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        # The SDK drops unknown arguments, and a misspelt scope would then write somewhere else.
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                raise ToolError(f"{name} has no '{unknown[0]}'. It takes: {', '.join(known)}.")
        return await super().call_tool(name, arguments, *rest, **more)


def create_server(identify: Identify) -> MCPServer:
    server = _Strict(
        "workstead",
        instructions=INSTRUCTIONS,
        version=version("workstead"),
        log_level=None,
        subscriptions=False,
    )
    for tool in (*tools.READING, *tools.ADDING, *tools.CHANGING):
        hints = ToolAnnotations(
            read_only_hint=tool in tools.READING,
            destructive_hint=tool in tools.CHANGING,
            open_world_hint=False,
        )
        server.add_tool(_scoped(tool, identify), annotations=hints)
    return server


def _scoped(tool: Callable[..., Any], identify: Identify) -> Callable[..., Any]:
    @wraps(tool)
    def call(context: Context, **arguments: Any) -> Any:
        where = [arguments.pop(parameter.name) for parameter in _SCOPE[1:]]
        try:
            return tool(identify(context).visit(*where), **arguments)
        except WorksteadError as error:
            raise ToolError(_advice(error)) from error

    signature = inspect.signature(tool)
    parameters = [*list(signature.parameters.values())[1:], *_SCOPE]
    vars(call)["__signature__"] = signature.replace(parameters=parameters)
    call.__annotations__ = {p.name: p.annotation for p in parameters}
    call.__annotations__["return"] = signature.return_annotation
    return call


def _advice(error: WorksteadError) -> str:
    if isinstance(error, DocumentExists):  # Its own advice names REST's parameters.
        return (
            f"{error.code}: the document {error.facts['document_id']} has that filename. "
            "Choose another, or change that one with edit_document."
        )
    return f"{error.code}: {error}"
