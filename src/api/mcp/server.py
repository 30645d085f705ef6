"""The tools on the MCP SDK, each with the same three arguments for its scope."""

import inspect
import logging
import re
from collections.abc import Callable
from functools import partial, wraps
from importlib.metadata import version
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import Field, ValidationError

from ...domain.errors import DocumentExists, KnowledgeBaseNotFound, WorksteadError
from ...domain.text import Id
from . import budget, file_tools, tools
from .boundary import ToolCaller
from .roots import RootsRequired, roots_of

INSTRUCTIONS = (
    "Documents of the project or git checkout that you work in, and global ones. The scope comes "
    "from your working directory, so you seldom need an id. Search before you answer from memory, "
    "and save what a later session should know."
)
_FILES = "The file tools reach your working directory, where the user's attachments are too."

_FAULT = (
    "internal_error: Workstead met a fault of its own. Try once more, then tell the user that "
    "its log has the cause."
)

_REFUSAL_TOKENS = 8000
_FILE_TOOLS: tuple[Callable[..., Any], ...] = (*file_tools.READING, *file_tools.CHANGING)

Identify = Callable[[Any], ToolCaller]


def _scope_arguments(
    context: Context,
    project_id: Annotated[Id | None, Field(description="Another scope: an id or 'global'.")] = None,
    conversation_id: Annotated[Id | None, Field(description="Use its project's scope.")] = None,
    cwd: Annotated[tools.OptionalText, Field(description="Use this directory's scope.")] = None,
) -> None:
    """Only its signature is used."""


_SCOPE = [
    parameter.replace(kind=parameter.KEYWORD_ONLY)
    for parameter in inspect.signature(_scope_arguments).parameters.values()
]


class _Server(MCPServer):
    """It lists shorter schemas than the SDK, and checks arguments more strictly."""

    _listed: list[Tool] | None = None

    async def list_tools(self) -> list[Tool]:
        """Made once: each call of a tool reads it, and no tool is added while the server runs."""
        if self._listed is None:
            self._listed = list(map(_with_brief_arguments, await super().list_tools()))
        return self._listed

    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        try:
            return await self._call_checked(name, arguments, *rest, **more)
        except ToolError as error:
            # A refusal may quote an argument, which can be of any length.
            if (short := budget.shortened(str(error), _REFUSAL_TOKENS)) == str(error):
                raise
            raise ToolError(f"{short}…") from None

    async def _call_checked(
        self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any
    ) -> Any:
        for tool in await self.list_tools():
            if tool.name == name:
                arguments = _checked_arguments(tool, arguments)
        try:
            return await super().call_tool(name, arguments, *rest, **more)
        except ToolError as error:
            if not isinstance(cause := error.__cause__, ValidationError):
                raise
            faults = (f"{it['loc'][0]}: {it['msg']}." for it in cause.errors())
            raise ToolError(f"invalid_request: {' '.join(faults)}") from cause


def _with_brief_arguments(tool: Tool) -> Tool:
    properties = {name: _brief(it) for name, it in tool.input_schema["properties"].items()}
    return tool.model_copy(update={"input_schema": tool.input_schema | {"properties": properties}})


def _brief(schema: dict[str, Any]) -> dict[str, Any]:
    """An argument's schema, less what costs a model tokens and tells it nothing."""
    schema = schema.get("anyOf", [{}])[0] | schema
    dropped = ("anyOf", "minLength", "maxLength")
    return {key: value for key, value in schema.items() if key not in dropped and value is not None}


def _checked_arguments(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """Models fill the options that they do not want with null or an empty string."""
    known, required = tool.input_schema["properties"], tool.input_schema.get("required", ())
    # The SDK drops unknown arguments, and a misspelt scope would then write somewhere else.
    if unknown := sorted(arguments.keys() - known.keys()):
        raise ToolError(f"{tool.name} has no {unknown[0]!r}. It takes: {', '.join(known)}.")
    # Without its old_text an edit replaces everything, which is too much to guess.
    kept = (*required, "old_text")
    return {name: it for name, it in arguments.items() if name in kept or it not in (None, "")}


def create_server(identify: Identify, *, for_runs: bool = False) -> MCPServer:
    """Only a run has a workdir of its own, so only its server has the file tools."""
    server = _Server(
        "workstead",
        instructions=f"{INSTRUCTIONS} {_FILES}" if for_runs else INSTRUCTIONS,
        version=version("workstead"),
        log_level=None,
        subscriptions=False,
    )
    offered: list[Callable[..., Any]] = [*tools.READING, *tools.ADDING, *tools.CHANGING]
    if for_runs:
        offered += _FILE_TOOLS
    for tool in offered:
        hints = ToolAnnotations(
            read_only_hint=tool in (*tools.READING, *file_tools.READING),
            destructive_hint=tool in (*tools.CHANGING, *file_tools.CHANGING),
            open_world_hint=False,
        )
        server.add_tool(_scoped(tool, identify), annotations=hints)
    return server


def _scoped(tool: Callable[..., Any], identify: Identify) -> Callable[..., Any]:
    """The tool as the SDK sees it: with the scope arguments in place of its `ToolContext`."""

    @wraps(tool)
    def call(context: Context, **arguments: Any) -> Any:
        where = [arguments.pop(parameter.name, None) for parameter in _SCOPE[1:]]
        where.append(partial(roots_of, context))
        try:
            return tool(identify(context).context(*where), **arguments)
        except RootsRequired as required:
            return required.result
        except WorksteadError as error:
            raise ToolError(_advice(error)) from error
        except Exception:
            logging.getLogger(__name__).exception("The tool %s failed.", tool.__name__)
            raise ToolError(_FAULT) from None

    signature = inspect.signature(tool)
    scope = _SCOPE[:1] if tool in _FILE_TOOLS else _SCOPE  # The token says which workdir.
    parameters = [*list(signature.parameters.values())[1:], *scope]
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
    if isinstance(error, KnowledgeBaseNotFound):  # No tool creates one by name.
        return (
            f"{error.code}: there is no such knowledge base. Choose one from "
            "list_knowledge_bases. The first add_document makes 'default'."
        )
    return f"{error.code}: {re.sub('^q:', 'query:', str(error))}"
