"""Every project, and the list of the selectable ones."""

from dataclasses import dataclass

from ..domain.paging import Page, Window
from ..domain.paths import RelativePath
from ..domain.project import (
    ProjectCreated,
    ProjectDeleted,
    ProjectDirectoryReclaimed,
    ProjectInstructionsChanged,
    ProjectMetadataChanged,
    ProjectPromoted,
    ProjectRelinked,
    ProjectRenamed,
    ProjectRestored,
    SelectionStatus,
)
from ..domain.text import compact_json, folded
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .listing import ViewListing
from .timeline import ChangingRows
from .view import AggregateRow, Rows, View, created_by

# A whole path may be too long for a PostgreSQL index, so its start is indexed.
PATH_KEY_CHARACTERS = 300


@dataclass(slots=True)
class ProjectRow(AggregateRow):
    name: str | None
    folded_name: str
    selection_status: str
    directory_mode: str
    workdir_path: str
    path_key: str
    request_digest: str | None
    position: int
    external_id: str | None
    metadata: str
    instructions: str = ""
    reclaimed: int = 0
    """Whether clean-up has taken the managed directory. It stays set after a relink."""
    status: str = "active"
    conversation_count: int = 0


PROJECTS = View(
    "projects",
    ProjectRow,
    version=4,
    indexes=[
        Index("uid", "status", "position", where="selection_status = 'selectable'"),
        Index("uid", "path_key"),
        Index("uid", "external_id", where="external_id IS NOT NULL", unique=True),
    ],
    timeline=ChangingRows(large=("instructions", "metadata", "path_key")),
)


@dataclass(frozen=True)
class Filter:
    status: str | None = None
    """By default `active`, or any when an `external_id` is given."""
    q: str | None = None
    external_id: str | None = None


def _path_key(path: str) -> str:
    return f"{path}/"[:PATH_KEY_CHARACTERS]


@PROJECTS.on(ProjectCreated)
def _created(rows: Rows, event: ProjectCreated, record: Record) -> None:
    project = ProjectRow(
        *created_by(record),
        name=event.name,
        folded_name=folded(event.name or ""),
        selection_status=str(event.selection_status),
        directory_mode=str(event.directory_mode),
        workdir_path=event.workdir_path,
        path_key=_path_key(event.workdir_path),
        request_digest=event.request_digest,
        position=record.position,
        external_id=event.external_id,
        metadata=compact_json(event.metadata) if event.metadata else "{}",
    )
    rows.add(PROJECTS, project)


@PROJECTS.on(ProjectPromoted)
def _promoted(rows: Rows, event: ProjectPromoted, record: Record) -> None:
    project = rows.changed(PROJECTS, record)
    project.selection_status, project.external_id = (
        SelectionStatus.SELECTABLE.value,
        event.external_id,
    )
    project.name, project.folded_name = event.name, folded(event.name)


@PROJECTS.on(ProjectMetadataChanged)
def _described(rows: Rows, event: ProjectMetadataChanged, record: Record) -> None:
    rows.changed(PROJECTS, record).metadata = compact_json(event.metadata)


@PROJECTS.on(ProjectRenamed)
def _renamed(rows: Rows, event: ProjectRenamed, record: Record) -> None:
    project = rows.changed(PROJECTS, record)
    project.name, project.folded_name = event.name, folded(event.name)


@PROJECTS.on(ProjectInstructionsChanged)
def _instructed(rows: Rows, event: ProjectInstructionsChanged, record: Record) -> None:
    rows.changed(PROJECTS, record).instructions = event.instructions


@PROJECTS.on(ProjectRelinked)
def _relinked(rows: Rows, event: ProjectRelinked, record: Record) -> None:
    project = rows.changed(PROJECTS, record)
    project.workdir_path, project.path_key = event.workdir_path, _path_key(event.workdir_path)
    project.directory_mode = str(event.directory_mode)


@PROJECTS.on(ProjectDirectoryReclaimed)
def _reclaimed(rows: Rows, event: ProjectDirectoryReclaimed, record: Record) -> None:
    rows.changed(PROJECTS, record).reclaimed = 1


@PROJECTS.on(ProjectDeleted, ProjectRestored)
def _hidden_or_shown(rows: Rows, event: ProjectDeleted | ProjectRestored, record: Record) -> None:
    rows.changed(PROJECTS, record).status = (
        "deleted" if isinstance(event, ProjectDeleted) else "active"
    )


def selectable(reader: Reader, uid: str, wanted: Filter, window: Window) -> Page[ProjectRow]:
    listing = ViewListing(PROJECTS, "project").where("uid = ?", uid)
    if wanted.external_id is None:
        listing.where("status = ? AND selection_status = 'selectable'", wanted.status or "active")
    else:
        listing.where("external_id = ?", wanted.external_id)  # No implicit project has one.
        listing.among("status", [wanted.status] if wanted.status else None)
    listing.containing("folded_name", wanted.q)
    return listing.page(reader, window, {"project.position": int}, ProjectRow)


def with_external_id(reader: Reader, uid: str, external_id: str) -> ProjectRow | None:
    return PROJECTS.first(reader, "uid = ? AND external_id = ?", uid, external_id)


def active(reader: Reader, uid: str) -> list[ProjectRow]:
    return _oldest_first(reader, "uid = ? AND status = 'active'", uid)


def of_user(reader: Reader, uid: str) -> list[ProjectRow]:
    return _oldest_first(reader, "uid = ?", uid)


def at(reader: Reader, uid: str, path: RelativePath) -> list[ProjectRow]:
    condition = "uid = ? AND path_key = ? AND workdir_path = ?"
    return _oldest_first(reader, condition, uid, _path_key(str(path)), str(path))


def at_or_under(reader: Reader, uid: str, path: RelativePath) -> list[ProjectRow]:
    # "0" is the character after "/".
    keys = _path_key(str(path)), f"{path}0"[:PATH_KEY_CHARACTERS]
    near = _oldest_first(reader, "uid = ? AND path_key BETWEEN ? AND ?", uid, *keys)
    return [row for row in near if RelativePath.stored(row.workdir_path).is_at_or_under(path)]


def any_above(reader: Reader, uid: str, path: RelativePath) -> bool:
    sql = "SELECT 1 FROM view_projects WHERE uid = ? AND path_key = ? AND workdir_path = ? LIMIT 1"
    ancestors = ("/".join(path[:depth]) for depth in range(1, len(path)))
    return any(reader.one(sql, (uid, _path_key(above), above)) for above in ancestors)


def _oldest_first(reader: Reader, condition: str, *params: str) -> list[ProjectRow]:
    return sorted(PROJECTS.where(reader, condition, *params), key=lambda row: row.position)
