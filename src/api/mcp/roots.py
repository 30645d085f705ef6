"""Asks a client for its roots: the directories that its user has open.

They are asked for in each call that needs them, so a change needs no notification.
"""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

from anyio import from_thread
from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.server.session import ServerSession
from mcp.shared.message import ServerMessageMetadata
from mcp.types import (
    INVALID_REQUEST,
    METHOD_NOT_FOUND,
    InputRequiredResult,
    ListRootsRequest,
    ListRootsResult,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel, ValidationError

from .working_directory import Roots

WAIT_SECONDS = 3.0

# Some clients send a bare path, or leave a `#` or `?` in it unescaped.
_LOCAL_PATH = re.compile(r"(?i:file:(?://(?:localhost)?)?)?(/(?!/).*)", re.S)


class RootsRequired(Exception):
    """From revision 2026-07-28, a server asks by answering `result`, and the call is made again."""

    result = InputRequiredResult(input_requests={"roots": ListRootsRequest()})


class _Root(BaseModel):
    uri: str


class _Answer(BaseModel):
    """The SDK's own model would refuse every root if one were not a file URI."""

    roots: list[_Root]


def roots_of(context: Context) -> Roots:
    """Call it from a tool's thread."""
    # Over HTTP, the older revisions declare this in a session, and no session is kept.
    if not context.client_capabilities or context.client_capabilities.roots is None:
        return Roots()
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        if context.input_responses is None:
            raise RootsRequired
        if isinstance(answer := context.input_responses.get("roots"), ListRootsResult):
            return _parsed([str(root.uri) for root in answer.roots])
        return Roots(has_failed=True)
    try:
        return _parsed([root.uri for root in from_thread.run(_ask, context).roots])
    except MCPError as error:
        # Early SDKs declare roots for every client, and then answer that it has none.
        return Roots(has_failed=error.code not in (METHOD_NOT_FOUND, INVALID_REQUEST))
    except ValidationError:
        return Roots(has_failed=True)


async def _ask(context: Context) -> _Answer:
    metadata = ServerMessageMetadata(related_request_id=context.request_id)
    session: ServerSession = context.session
    return await session.send_request(ListRootsRequest(), _Answer, WAIT_SECONDS, metadata)


def _parsed(uris: list[str]) -> Roots:
    return Roots(tuple(map(_path, uris)))


def _path(uri: str) -> Path | None:
    if not (found := _LOCAL_PATH.fullmatch(uri)):
        return None
    is_bare = found[1] == uri
    return Path(uri if is_bare else os.fsdecode(unquote_to_bytes(found[1])))
