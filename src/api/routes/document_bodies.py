"""Reads a document from a request's body, within the limit on its size."""

from collections.abc import AsyncGenerator

from python_multipart.multipart import parse_options_header
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from ...application.documents.commands import Source
from ...application.documents.lookup import ScopeSelector
from ...domain import errors
from ...domain.policy import Action
from ...text.convert.decoding import decode
from ..http.request import AuthenticatedRequest
from ..http.threads import in_thread

FORM_OVERHEAD_BYTES = 16 * 1024


async def uploaded_file(
    request: AuthenticatedRequest, selector: ScopeSelector, charset: str | None
) -> Source:
    selector.authorize(Action.CHANGE)
    advice = "Send one file as the multipart field `file`, as `curl -F file=@FILE` does."
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise errors.InvalidRequest(advice)
    stream = _limited_stream(request, selector, FORM_OVERHEAD_BYTES)
    parser = MultiPartParser(request.headers, stream, max_files=1, max_fields=0)
    # In memory, so that no part of a document is left in a temporary directory.
    parser.spool_max_size = request.workstead.document_commands.max_bytes + FORM_OVERHEAD_BYTES
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise errors.InvalidRequest(f"{error} {advice}") from None
    try:
        if not isinstance(file := form.get("file"), UploadFile):
            raise errors.InvalidRequest(advice)
        return Source(file.filename or "", await file.read(), charset)
    finally:
        await form.close()


async def uploaded_markdown(request: AuthenticatedRequest, selector: ScopeSelector) -> str:
    kind, options = parse_options_header(request.headers.get("content-type", "").lower())
    if kind.strip() in (b"application/json", b"multipart/form-data"):
        raise errors.InvalidRequest("Send the Markdown itself as the body, as text/markdown.")
    body = b"".join([chunk async for chunk in _limited_stream(request, selector)])
    return await in_thread(decode, body, options.get(b"charset", b"").decode("latin-1"))


async def _limited_stream(
    request: AuthenticatedRequest, selector: ScopeSelector, overhead: int = 0
) -> AsyncGenerator[bytes, None]:
    require = request.workstead.document_commands.require_addable
    require(selector, request.declared_size - overhead)
    size = -overhead
    async for chunk in request.stream():
        require(selector, size := size + len(chunk))
        yield chunk
