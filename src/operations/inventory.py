"""Compares the home with what the log says it should hold, and names what is not there."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from ..application.commit.materialized_position import PROGRESS
from ..application.history import marking
from ..application.history.retention import Retention
from ..application.workstead import Workstead
from ..domain.errors import StorageUnavailable, WorksteadError
from ..domain.paths import RelativePath
from ..domain.project import DirectoryMode, ProjectCreated, ProjectRelinked, SelectionStatus
from ..materializer import workspace_note
from ..materializer.documents.document_files import DocumentFiles
from ..materializer.fs.directory import UNREACHABLE, Directory
from ..materializer.history import checking
from ..materializer.history.horizon import Horizon, is_behind
from ..materializer.history.store import ContentStore
from ..materializer.history.sweeping import Marks
from ..materializer.home import UserHome
from ..projections import conversations, documents, knowledge_bases, projects, trash, versions
from ..projections.documents import DOCUMENTS, DocumentRow
from ..projections.projects import ProjectRow
from ..store import file_intents, fingerprints, log
from ..store.database import Reader

_NAMED_FAULTS = 20


def absences(workstead: Workstead, uid: str) -> list[str]:
    """The places of a user's files that seem to be on a disk that is away, a sentence each."""
    return [*workspace_absences(workstead, uid), *_knowledge_absences(workstead, uid)]


def workspace_absences(workstead: Workstead, uid: str) -> list[str]:
    database, places = workstead.database, workstead.home.of(uid)
    location, in_use = places.workspace, _projects_in_use(workstead, uid)
    if why := _why_workspace_absent(places, in_use):
        return [f"The workspace of {uid}, {location}, {why}."]
    with Directory.at(location) as workspace:
        return [
            f"The directory '{project.workdir_path}' of {uid}'s project {project.id} is an empty "
            "mount point."
            for project in in_use
            if _is_unmounted(database, workspace, project)
        ]


def _why_workspace_absent(places: UserHome, in_use: list[ProjectRow]) -> str | None:
    if why := _why_absent(places.workspace, None):
        return why
    if workspace_note.is_unmounted(places):
        return f"is not mounted. If its disk is gone for good, remove {places.workspace_note}"
    if why := _why_absent(places.workspace, "projects" if in_use else None):
        used_at = max(datetime.fromisoformat(project.created_at) for project in in_use)
        with Directory.at(places.workspace) as workspace:
            if workspace_note.was_emptied(places, workspace, used_at.timestamp()):
                return None
    return why


def _knowledge_absences(workstead: Workstead, uid: str) -> list[str]:
    location = workstead.home.of(uid).knowledge
    expected = "documents" if documents.counts_by_scope(workstead.database, uid) else None
    why = _why_absent(location, expected)
    return [f"The knowledge directory of {uid}, {location}, {why}."] if why else []


def _why_absent(location: Path, expected: str | None) -> str | None:
    try:
        is_empty = not os.listdir(location)
    except FileNotFoundError:
        if location.is_symlink():
            return f"is a link to {os.readlink(location)}, which is missing"
        return "is missing"
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    # An empty directory is all that a mount point shows of an absent disk.
    return f"is empty, though the log has {expected} in it" if is_empty and expected else None


def _projects_in_use(workstead: Workstead, uid: str) -> list[ProjectRow]:
    """Leaves out those whose managed directory is still to be made."""
    database, materialized = workstead.database, workstead.uow_factory.materializer.position_of(uid)
    done = max(materialized.position, PROGRESS.position_for(database, uid))
    deserted = set(conversations.projects_with_all_deleted(database, uid))

    def has_directory(project: ProjectRow) -> bool:
        if project.selection_status == SelectionStatus.IMPLICIT and project.id in deserted:
            return False
        return project.directory_mode == DirectoryMode.LINKED or (
            not project.reclaimed
            and project.position <= done
            and project.id not in materialized.failed
        )

    return list(filter(has_directory, projects.active(database, uid)))


def _is_unmounted(reader: Reader, workspace: Directory, project: ProjectRow) -> bool:
    """An empty directory that is older than the link to its path was hidden by a mount."""
    if project.directory_mode != DirectoryMode.LINKED:
        return False
    try:
        directory = workspace.open(RelativePath.stored(project.workdir_path), exact=True)
    except UNREACHABLE:
        return False
    with directory:
        known = fingerprints.of_project(reader, project.uid, project.id)
        if not known or known.directory == directory.fingerprint() or not directory.is_empty():
            return False
        kinds = ProjectCreated.__name__, ProjectRelinked.__name__
        *_, linked = log.every(reader, log.Wanted(project.uid, project.id, kinds), 0, None)
        return os.fstat(directory.fd).st_ctime < datetime.fromisoformat(linked.time).timestamp()


def lost_workdirs(workstead: Workstead, uid: str) -> list[str]:
    """The paths of projects' directories that someone removed or renamed on disk."""
    workspace = workstead.home.of(uid).workspace
    paths = dict.fromkeys(project.workdir_path for project in _projects_in_use(workstead, uid))
    return [path for path in paths if not os.path.lexists(workspace / path)]


def check_content(workstead: Workstead, uid: str) -> tuple[int, list[str]]:
    """Reads documents' versions and file history. Returns the number of files, and the faults."""
    texts, text_faults = check_versions(workstead, uid)
    blobs, blob_faults = check_history(workstead, uid)
    return texts + blobs, text_faults + blob_faults


def check_versions(workstead: Workstead, uid: str) -> tuple[int, list[str]]:
    """Reads each text and original that the log names. Returns their number, and the faults."""
    database, places = workstead.database, workstead.home.of(uid)
    checked, faults = 0, []
    if documents.counts_by_scope(database, uid) and (faults := _knowledge_absences(workstead, uid)):
        return checked, faults
    for base_id in knowledge_bases.ids(database, uid):
        for document in documents.of_base(database, uid, base_id):
            if document.status != "purged":
                hashes = sorted(versions.hashes(database, uid, document.id))
                checked += len(hashes)
                found = list(_faults_of(places, document, hashes))
                if found and _is_still_kept(database, document):
                    faults += found
    return checked, faults


def _faults_of(places: UserHome, document: DocumentRow, hashes: list[str]) -> Iterator[str]:
    files = DocumentFiles(places, document.knowledge_base, document.project_id, document.id)
    for hash in hashes:
        with suppress(WorksteadError):
            if files.holds(hash):
                continue
        path = places.knowledge.joinpath(*files.versions, hash)
        if os.access(path, os.R_OK):
            state = "does not match its hash"
        else:
            state = "cannot be read" if os.path.lexists(path) else "is missing"
        yield f"A version of {document.uid}'s document '{document.filename}' {state}: {path}"


def _is_still_kept(reader: Reader, document: DocumentRow) -> bool:
    """A purge or an erasure may have come while its files were read."""
    now = DOCUMENTS.find(reader, document.uid, document.id)
    return now is not None and now.status != "purged"


def check_history(workstead: Workstead, uid: str) -> tuple[int, list[str]]:
    """Like `check_versions`, for file history. Of the trash, only an entry's presence is known."""
    database, places = workstead.database, workstead.home.of(uid)
    store, lost = ContentStore(places.history), _lost_from_trash(workstead, uid)

    def marked() -> Marks:
        return marking.mark(database, uid, Horizon.of(places), Marks(store))

    try:
        faults = list(checking.check(store, marks := marked()))
        # No lock keeps a sweep away, but what one has freed is no longer named.
        named = marked().digests if faults else set()
    except StorageUnavailable as error:
        return 0, [*lost, f"The file history of {uid}, {places.history}, cannot be read. {error}"]
    faults = [it for it in faults if bytes.fromhex(it.hash) in named]
    found = [
        f"The content {it.hash} in the file history of {uid} is {it.problem}: {places.history}"
        for it in faults[:_NAMED_FAULTS]
    ]
    if more := len(faults[_NAMED_FAULTS:]):
        found.append(f"{more:,} more in the file history of {uid} are missing or damaged.")
    return len(marks.digests), lost + found


def _lost_from_trash(workstead: Workstead, uid: str) -> list[str]:
    """The disk is read before the log, since an entry may be on its way out."""
    database, places = workstead.database, workstead.home.of(uid)
    held = trash.held(database, uid)
    absent = {row.id for row in held if not os.path.lexists(places.trash / row.id)}
    if intent := file_intents.unfinished(database, uid):
        absent.discard(intent.subject)
    kept_from = Retention(workstead.settings, workstead.uow_factory.clock).kept_from()
    gone = Horizon.of(places).trash
    return [
        f"The entry '{row.path}' in the trash of {uid} is missing: {places.trash / row.id}"
        for row in (trash.held(database, uid) if absent else ())
        if row.id in absent
        and row.deleted_at >= kept_from
        and not is_behind(gone, row.deleted_at, row.position)
    ]
