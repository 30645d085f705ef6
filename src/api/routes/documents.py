"""/v1/knowledge/{kb}/documents and /trash"""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from ...application.commit.unit_of_work import Outcome
from ...application.documents.requests import (
    AppendByName,
    AppendToDocument,
    RenameDocument,
    RevertDocument,
)
from ...domain import errors
from ...domain.paging import Window
from ...domain.text import Label, Text
from ...projections.documents import DocumentRow, NameFilter
from ..http.conditional import check_read
from ..http.download import BYTES, DOWNLOADED, INERT, RANGE_PARAMETERS, Download
from ..http.openapi import always
from ..http.parameters import AsOf, Cursor, Limit, PathId
from ..http.problems import Responses, documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import (
    CHANGED,
    CONDITIONAL,
    ETAG,
    POSITION,
    READ,
    created,
    read,
    recorded,
    with_etag,
)
from ..http.threads import in_thread
from ..schemas.documents import Document, DocumentPage, VersionPage
from .document_bodies import uploaded_file, uploaded_markdown
from .document_scope import SCOPE_ERRORS, ToRead, ToWrite

router = APIRouter(prefix="/v1/knowledge/{kb}", tags=["documents"], route_class=Route)

_Contains = Annotated[Text | None, Query(description="Only names that hold this, in any case.")]


_ONE = (*SCOPE_ERRORS, errors.DocumentNotFound)
_CHANGING = (*_ONE, errors.StaleVersion, errors.DocumentIsLocked)
_CONVERTING: list[type[errors.WorksteadError]] = [
    errors.TooLarge,
    *errors.Unconvertible.__subclasses__(),
]
_APPENDED: Responses = {
    200: CHANGED[200] | {"model": Document, "description": "It was there already, or a repeat."}
}
_APPENDING = (*_CHANGING, errors.TooLarge, errors.EmptyDocument, errors.RequestIdReused)
_MARKDOWN = {"text/markdown": {"schema": {"type": "string"}}}
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}


def _body(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"content": content, "required": True}}


def _answer(response: Response, outcome: Outcome[DocumentRow]) -> Document:
    return with_etag(response, Document.model_validate(recorded(response, outcome)))


@router.post(
    "/documents",
    status_code=201,
    openapi_extra=_body({"multipart/form-data": {"schema": _FORM}}),
    responses=created(Document) | documented(*_CHANGING, *_CONVERTING, errors.DocumentExists),
)
async def add_document(
    selector: ToWrite,
    request: AuthenticatedRequest,
    response: Response,
    replace: Annotated[bool, Query(description="Make other bytes a new version.")] = False,
    charset: Annotated[Label | None, Query(description="Of a text file, like `gbk`.")] = None,
) -> Document:
    """Convert a file to Markdown and index it. A repeat or a replacement answers 200."""
    source = await uploaded_file(request, selector, charset)
    add, expected = request.workstead.document_commands.add, request.expected
    async with request.permit.converting:
        outcome = await in_thread(add, selector, source, replace=replace, expected=expected)
    response.status_code = 201 if outcome.resource.version == 1 else 200
    return _answer(response, outcome)


@router.get("/documents", responses=documented(*SCOPE_ERRORS))
def list_documents(
    selector: ToRead,
    request: AuthenticatedRequest,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
    filename: Annotated[Text | None, Query(description="Only those of exactly this name.")] = None,
    prefix: Annotated[Text | None, Query(description="Only names that start with this.")] = None,
    contains: _Contains = None,
) -> DocumentPage:
    """Live documents, newest first."""
    window, names = Window(limit, cursor), NameFilter.of(filename, prefix, contains)
    page = request.workstead.document_queries.listed(selector, window, "live", as_of, names)
    return DocumentPage.model_validate(page)


@router.post(
    "/documents/append",
    status_code=201,
    responses=created(Document) | _APPENDED | documented(*_APPENDING),
)
def append_by_name(
    selector: ToWrite, body: AppendByName, request: AuthenticatedRequest, response: Response
) -> Document:
    """Add to the end of the document of this name. It answers 201 if it had to make it."""
    outcome = request.workstead.appends.to_name(selector, body, request.expected)
    response.status_code = 201 if outcome.position and outcome.resource.version == 1 else 200
    return _answer(response, outcome)


@router.post("/documents/{document_id}/append", responses=CHANGED | documented(*_APPENDING))
def append_to_document(
    selector: ToWrite,
    document_id: PathId,
    body: AppendToDocument,
    request: AuthenticatedRequest,
    response: Response,
) -> Document:
    """Add to the end of its Markdown. Appends that are sent at the same time all survive."""
    appends = request.workstead.appends
    return _answer(response, appends.to_id(selector, document_id, body, request.expected))


@router.patch(
    "/documents/{document_id}", responses=CHANGED | documented(*_CHANGING, errors.DocumentExists)
)
def rename_document(
    selector: ToWrite,
    document_id: PathId,
    body: RenameDocument,
    request: AuthenticatedRequest,
    response: Response,
) -> Document:
    """Give it another filename. Its id, text and versions stay."""
    rename = request.workstead.document_commands.rename
    return _answer(response, rename(selector, document_id, body.filename, request.expected))


@router.post(
    "/documents/{document_id}/revert",
    responses=CHANGED | documented(*_CHANGING, errors.UndecodableText),
)
def revert_document(
    selector: ToWrite,
    document_id: PathId,
    body: RevertDocument,
    request: AuthenticatedRequest,
    response: Response,
) -> Document:
    """Make an earlier text the current one, as a new version."""
    revert = request.workstead.document_commands.revert
    return _answer(response, revert(selector, document_id, body.version, request.expected))


@router.get("/documents/{document_id}", responses=READ | documented(*_ONE))
def get_document(
    selector: ToRead,
    document_id: PathId,
    request: AuthenticatedRequest,
    response: Response,
    as_of: AsOf = None,
) -> Document:
    """A live document, with any edit to its file taken in."""
    document = request.workstead.document_queries.get(selector, document_id, as_of)
    return read(request, response, Document.model_validate(document))


@router.get(
    "/documents/{document_id}/content",
    response_class=Response,
    responses={200: {"content": _MARKDOWN, "headers": ETAG | always(INERT)}}
    | CONDITIONAL
    | documented(*_ONE, errors.Purged),
)
def get_document_content(
    selector: ToRead,
    document_id: PathId,
    request: AuthenticatedRequest,
    version: int | None = None,
    as_of: AsOf = None,
) -> Response:
    """Its Markdown, now or at a version."""
    document, text = request.workstead.document_queries.text(selector, document_id, version, as_of)
    headers = INERT | {"ETag": f'"{version or document.version}"'}
    check_read(request, headers, datetime.fromisoformat(document.updated_at).timestamp())
    return Response(text, headers=headers, media_type="text/markdown")


@router.put(
    "/documents/{document_id}/content",
    # Some generators know no text bodies, and would leave the body out.
    openapi_extra=_body(_MARKDOWN | BYTES),
    responses=CHANGED
    | documented(*_CHANGING, errors.TooLarge, errors.EmptyDocument, errors.UndecodableText),
)
async def edit_document(
    selector: ToWrite, document_id: PathId, request: AuthenticatedRequest, response: Response
) -> Document:
    """Replace its Markdown with the body. The text before stays as a version."""
    text = await uploaded_markdown(request, selector)
    edit, expected = request.workstead.document_commands.edit, request.expected
    return _answer(response, await in_thread(edit, selector, document_id, text, expected))


@router.get(
    "/documents/{document_id}/raw",
    response_class=Response,
    openapi_extra={"parameters": RANGE_PARAMETERS},
    responses=DOWNLOADED | documented(*_ONE, errors.Purged, errors.RangeNotSatisfiable),
)
def download_original(
    selector: ToRead, document_id: PathId, request: AuthenticatedRequest, as_of: AsOf = None
) -> Download:
    """The file as it was uploaded, byte for byte."""
    document, file = request.workstead.document_queries.original(selector, document_id, as_of)
    return Download(request, file, document.filename.replace("\\", "/").rpartition("/")[2])


@router.get("/documents/{document_id}/versions", responses=documented(*_ONE))
def list_document_versions(
    selector: ToRead,
    document_id: PathId,
    request: AuthenticatedRequest,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
) -> VersionPage:
    """Each text that it has had, newest first."""
    window = Window(limit, cursor)
    page = request.workstead.document_queries.versions(selector, document_id, window, as_of)
    return VersionPage.model_validate(page)


@router.put(
    "/documents/{document_id}/lock", responses=CHANGED | documented(*_ONE, errors.StaleVersion)
)
def lock_document(
    selector: ToWrite, document_id: PathId, request: AuthenticatedRequest, response: Response
) -> Document:
    """Hold its text against edits, replacement and deletion, also from outside."""
    commands = request.workstead.document_commands
    return _answer(response, commands.set_locked(selector, document_id, True, request.expected))


@router.delete(
    "/documents/{document_id}/lock", responses=CHANGED | documented(*_ONE, errors.StaleVersion)
)
def unlock_document(
    selector: ToWrite, document_id: PathId, request: AuthenticatedRequest, response: Response
) -> Document:
    """Allow changes again."""
    commands = request.workstead.document_commands
    return _answer(response, commands.set_locked(selector, document_id, False, request.expected))


@router.delete("/documents/{document_id}", responses=CHANGED | documented(*_CHANGING))
def trash_document(
    selector: ToWrite, document_id: PathId, request: AuthenticatedRequest, response: Response
) -> Document:
    """Move it to the trash. A repeat changes nothing."""
    commands = request.workstead.document_commands
    return _answer(response, commands.trash(selector, document_id, request.expected))


@router.get("/trash", responses=documented(*SCOPE_ERRORS))
def list_trash(
    selector: ToRead,
    request: AuthenticatedRequest,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
    contains: _Contains = None,
) -> DocumentPage:
    """Trashed documents, newest first."""
    window, names = Window(limit, cursor), NameFilter.of(contains=contains)
    page = request.workstead.document_queries.listed(selector, window, "trashed", as_of, names)
    return DocumentPage.model_validate(page)


@router.post(
    "/trash/{document_id}/restore",
    responses=CHANGED | documented(*_CHANGING, *_CONVERTING, errors.DocumentExists),
)
def restore_document(
    selector: ToWrite,
    document_id: PathId,
    request: AuthenticatedRequest,
    response: Response,
    reconvert: Annotated[bool, Query(description="Start afresh from the original.")] = False,
    filename: Annotated[str | None, Query(description="Restore it under this name.")] = None,
) -> Document:
    """Bring a document back from the trash, with its edits."""
    outcome = request.workstead.document_commands.restore(
        selector, document_id, filename, request.expected, reconvert=reconvert
    )
    return _answer(response, outcome)


@router.delete(
    "/trash/{document_id}",
    status_code=204,
    responses={204: {"headers": POSITION}} | documented(*_CHANGING),
)
def purge_document(
    selector: ToWrite, document_id: PathId, request: AuthenticatedRequest, response: Response
) -> None:
    """Destroy a trashed document's original, versions and index entries, for good."""
    commands = request.workstead.document_commands
    recorded(response, commands.purge(selector, document_id, request.expected))
