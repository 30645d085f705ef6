"""The file routes. They serve /v1/workspace, and each conversation's directory."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response

from ...application.files.edits import EditFile
from ...application.files.grep import GLOB_SYNTAX, MAX_PATTERN, GrepQuery
from ...application.files.roots import RootSelector
from ...application.files.texts import DEFAULT_LINES
from ...domain import errors
from ...domain.paging import Window
from ...domain.paths import RelativePath
from ...materializer.fs.ordering import Order
from ...materializer.fs.tree import Kind
from ...text.line_windows import Place
from ..http.download import (
    BYTES,
    CHUNK_BYTES,
    DOWNLOADED,
    RANGE_PARAMETERS,
    Download,
    StoredDownload,
)
from ..http.parameters import AsOf, Cursor, Limit, PathId
from ..http.problems import documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import POSITION, recorded
from ..http.threads import in_thread
from ..schemas.files import (
    EditedFile,
    Entry,
    EntryPage,
    FileMatchPage,
    FileText,
    FileVersionPage,
    MakeDirectory,
    Move,
    Restore,
    TrashPage,
    Usage,
    VisibleRootPage,
)
from .conversations import WORKDIR_ERRORS

Path = Annotated[str, Query(description="Relative to the root, which is the empty path or `/`.")]
Glob = Annotated[str | None, Query(max_length=MAX_PATTERN, description=GLOB_SYNTAX)]


def list_tree(
    request: AuthenticatedRequest,
    path: Path = "",
    glob: Glob = None,
    recursive: bool = False,
    kind: Kind | None = None,
    include_unbound: Annotated[bool, Query(description="Show all that is in `projects`.")] = False,
    limit: Annotated[int, Query(ge=1, le=5000)] = 1000,
    cursor: Cursor = None,
    order: Annotated[
        Order, Query(description="`natural` puts directories first, and `a2` before `A10`.")
    ] = "bytes",
) -> EntryPage:
    """What a directory holds, depth first. Links are listed, never followed."""
    page = request.workstead.workspace.tree(
        _root(request),
        path,
        Window(limit, cursor),
        recursive=recursive,
        kind=kind,
        include_unbound=include_unbound,
        glob=glob,
        order=order,
    )
    return EntryPage.model_validate(page)


def list_visible_roots(
    request: AuthenticatedRequest, limit: Limit = 50, cursor: Cursor = None, as_of: AsOf = None
) -> VisibleRootPage:
    """The workdirs that make something under `projects` visible in a tree."""
    page = request.workstead.workspace.visible_roots(request.caller, Window(limit, cursor), as_of)
    return VisibleRootPage.model_validate(page)


def make_directory(body: MakeDirectory, request: AuthenticatedRequest, response: Response) -> Entry:
    """Make a directory and its parents."""
    made = request.workstead.workspace.make_directory(_root(request), body.path, request.expected)
    return Entry.model_validate(recorded(response, made))


async def upload_file(
    request: AuthenticatedRequest, response: Response, path: Path = "", overwrite: bool = False
) -> Entry:
    """Store the body as a file, making its parents. It appears whole or not at all."""
    is_form = "multipart/form-data" in request.headers.get("content-type", "")
    if is_form or "content-range" in request.headers:
        raise errors.InvalidRequest(
            "The body must be the whole file and nothing else, as `curl -T FILE` sends it: "
            "not a form, and not a range."
        )
    uploads, root = request.workstead.uploads, _root(request)
    upload = await in_thread(uploads.begin, root, path, request.expected, overwrite=overwrite)
    try:
        uploads.require_uploadable(request.declared_size)
        size, pending = 0, bytearray()
        async for chunk in request.stream():
            uploads.require_uploadable(size := size + len(chunk))
            pending += chunk
            if len(pending) >= CHUNK_BYTES or not chunk:  # The stream ends with an empty chunk.
                await in_thread(upload.write, pending)
                pending = bytearray()
        entry, is_new = recorded(response, await in_thread(uploads.finish, root, upload))
        response.status_code = 201 if is_new else 200
        return Entry.model_validate(entry)
    finally:
        upload.close()


def download_file(
    request: AuthenticatedRequest,
    path: Path = "",
    version: Annotated[
        int | None, Query(ge=0, lt=2**62, description="From its list of versions.")
    ] = None,
) -> Response:
    """A file's bytes, or an earlier version's, as an attachment. One `Range` is honoured."""
    if version is not None:
        store, hash, time = request.workstead.file_versions.open(_root(request), path, version)
        return StoredDownload(request, store, hash, path.rstrip("/").rpartition("/")[2], time)
    file = request.workstead.workspace.open_file(_root(request), path)
    return Download(request, file, RelativePath.parse(path).name)


def read_text(
    request: AuthenticatedRequest,
    path: Path = "",
    offset: Annotated[int, Query(ge=0, description="How many lines to skip.")] = 0,
    limit: Annotated[int, Query(ge=1, description="In lines.")] = DEFAULT_LINES,
    column: Annotated[int, Query(ge=0, description="Characters to skip of the first line.")] = 0,
) -> FileText:
    """A window of a file's lines. A PDF or an Office file comes as Markdown."""
    texts = request.workstead.file_texts
    return FileText.model_validate(texts.read(_root(request), path, Place(offset, column), limit))


def edit_file(body: EditFile, request: AuthenticatedRequest, response: Response) -> EditedFile:
    """Replace exact text, atomically. Every other byte stays."""
    outcome = request.workstead.file_edits.edit(_root(request), body, request.expected)
    entry, replacements = recorded(response, outcome)
    return EditedFile(**entry._asdict(), replacements=replacements)


def grep_files(
    request: AuthenticatedRequest,
    pattern: Annotated[str, Query(min_length=1, max_length=MAX_PATTERN, description="RE2 syntax.")],
    path: Annotated[str, Query(description="The directory or file to search.")] = "",
    glob: Glob = None,
    literal: Annotated[bool, Query(description="Take the pattern as plain text.")] = False,
    ignore_case: bool = False,
    limit: Annotated[int, Query(ge=1, le=5000)] = 200,
    cursor: Cursor = None,
) -> FileMatchPage:
    """The lines that match, in the order of the tree. Binary files and links are skipped."""
    query = GrepQuery(pattern, path, glob, literal, ignore_case)
    found = request.workstead.file_grep.grep(_root(request), query, Window(limit, cursor))
    return FileMatchPage.model_validate(found)


def move_entry(body: Move, request: AuthenticatedRequest, response: Response) -> Entry:
    """Rename a file or directory, never overwriting, and relink the projects at or under it."""
    outcome = request.workstead.workspace.move(
        _root(request), body.source, body.target, request.expected
    )
    return Entry.model_validate(recorded(response, outcome))


def delete_entry(
    request: AuthenticatedRequest, response: Response, path: Path = "", recursive: bool = False
) -> None:
    """Move a file, link or directory to the trash, unless a project works in it."""
    trash = request.workstead.file_trash
    recorded(response, trash.delete(_root(request), path, request.expected, recursive=recursive))


def list_file_trash(
    request: AuthenticatedRequest, limit: Limit = 50, cursor: Cursor = None
) -> TrashPage:
    """What was deleted and can be restored, newest first."""
    page = request.workstead.file_trash.listed(_root(request), Window(limit, cursor))
    return TrashPage.model_validate(page)


def restore_entry(
    entry_id: PathId, request: AuthenticatedRequest, response: Response, body: Restore | None = None
) -> Entry:
    """Put an entry back where it was, or at `path`. It never overwrites."""
    path = body.path if body else None
    outcome = request.workstead.file_trash.restore(_root(request), entry_id, path, request.expected)
    return Entry.model_validate(recorded(response, outcome))


def purge_entry(entry_id: PathId, request: AuthenticatedRequest, response: Response) -> None:
    """Remove an entry from the trash for good. Its files' versions stay."""
    recorded(
        response, request.workstead.file_trash.purge(_root(request), entry_id, request.expected)
    )


def list_file_versions(
    request: AuthenticatedRequest, path: Path = "", limit: Limit = 50, cursor: Cursor = None
) -> FileVersionPage:
    """What a file has held, newest first, even if it was moved or deleted since."""
    page = request.workstead.file_versions.listed(_root(request), path, Window(limit, cursor))
    return FileVersionPage.model_validate(page)


def forget_history(
    request: AuthenticatedRequest,
    response: Response,
    path: Annotated[str, Query(description="Relative to the root. `/` forgets all of it.")] = "",
) -> None:
    """Destroy every version and trashed entry at or under a path. The live files stay."""
    recorded(
        response, request.workstead.file_versions.forget(_root(request), path, request.expected)
    )


def get_usage(request: AuthenticatedRequest) -> Usage:
    """How many bytes the user's files, history, trash and documents take."""
    return Usage.model_validate(request.workstead.usage.measure(request.caller))


def _root(request: AuthenticatedRequest) -> RootSelector:
    return RootSelector(request.caller, request.scope.get("conversation_id"))


async def _note_conversation(conversation_id: PathId, request: AuthenticatedRequest) -> None:
    request.scope["conversation_id"] = conversation_id


def _add_file_routes(router: APIRouter, suffix: str, *of_root: type[errors.WorksteadError]) -> None:
    """Both routers have the same routes. `suffix` keeps their names apart in the OpenAPI spec."""
    of_any = (errors.InvalidPath, errors.PathNotFound, errors.PermissionDenied)

    def add(route: str, endpoint: Any, *own: Any, answers: Any = (), **options: Any) -> None:
        method, path = route.split()
        name = endpoint.__name__ + suffix
        options["responses"] = dict(answers) | documented(*of_any, *own, *of_root)
        router.add_api_route(path, endpoint, methods=[method], name=name, **options)

    placing = (errors.PathExists, errors.StaleVersion, errors.TooLarge)
    deleting = (errors.WorkdirInUse, errors.DirectoryNotEmpty, errors.StaleVersion)
    repeat = {"model": Entry, "description": "It existed before.", "headers": POSITION}
    existed = {200: repeat, 201: {"headers": POSITION}}
    changed = {200: {"headers": POSITION}}
    removed: dict[str, Any] = {"answers": {204: {"headers": POSITION}}, "status_code": 204}
    stale = errors.StaleVersion
    restoring = (errors.TrashEntryNotFound, errors.PathExists, errors.HistoryExpired)
    body = {"requestBody": {"content": BYTES, "required": True}}
    add("GET /tree", list_tree)
    add("POST /directory", make_directory, *placing, answers=existed, status_code=201)
    add("PUT /file", upload_file, *placing, answers=existed, status_code=201, openapi_extra=body)
    add(
        "GET /file",
        download_file,
        errors.RangeNotSatisfiable,
        errors.HistoryExpired,
        answers=DOWNLOADED,
        response_class=Response,
        openapi_extra={"parameters": RANGE_PARAMETERS},
    )
    unreadable = (errors.NotText, errors.TooLarge)
    add("GET /text", read_text, *unreadable, *errors.Unconvertible.__subclasses__())
    unmatched = (errors.NoMatch, errors.AmbiguousMatch, errors.FileBusy, errors.UndecodableText)
    add("POST /edit", edit_file, *unreadable, *unmatched, stale, answers=changed)
    add("GET /grep", grep_files)
    add("POST /move", move_entry, *placing, answers=changed)
    add("DELETE /entry", delete_entry, *deleting, **removed)
    add("GET /file/versions", list_file_versions)
    add("DELETE /file/versions", forget_history, stale, **removed)
    add("GET /trash", list_file_trash)
    add("POST /trash/{entry_id}/restore", restore_entry, *restoring, stale, answers=changed)
    add("DELETE /trash/{entry_id}", purge_entry, errors.TrashEntryNotFound, stale, **removed)


router = APIRouter(prefix="/v1/workspace", tags=["workspace"], route_class=Route)
router.add_api_route("/visibility", list_visible_roots, responses=documented())
_add_file_routes(router, "")

usage_router = APIRouter(prefix="/v1/usage", tags=["workspace"], route_class=Route)
usage_router.add_api_route("", get_usage, responses=documented())

workdir_router = APIRouter(
    prefix="/v1/conversations/{conversation_id}/workspace",
    tags=["conversation files"],
    route_class=Route,
    dependencies=[Depends(_note_conversation)],
)
_add_file_routes(workdir_router, "_in_workdir", *WORKDIR_ERRORS)
