"""Which directories under `projects` a tree shows: those of active selectable projects."""

from collections import defaultdict
from dataclasses import dataclass

from ..domain.events import Event
from ..domain.paths import PROJECTS, RelativePath
from ..domain.project import (
    ProjectCreated,
    ProjectDeleted,
    ProjectPromoted,
    ProjectRelinked,
    ProjectRestored,
    SelectionStatus,
)
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .timeline import ChangingRows
from .view import Rows, View, ViewRow


@dataclass(slots=True)
class VisibilityRow(ViewRow):
    """One selectable project."""

    workdir_path: str
    under_projects: int
    active: int


VISIBILITY = View(
    "visibility",
    VisibilityRow,
    version=2,
    indexes=[Index("uid", where="under_projects = 1 AND active = 1")],
    timeline=ChangingRows(),
)


def _under_projects(path: str) -> int:
    return int(RelativePath.stored(path).is_at_or_under((PROJECTS,)))


@VISIBILITY.on(ProjectCreated, ProjectPromoted)
def _made_selectable(rows: Rows, event: ProjectCreated | ProjectPromoted, record: Record) -> None:
    if isinstance(event, ProjectPromoted) or event.selection_status is SelectionStatus.SELECTABLE:
        path = event.workdir_path
        row = VisibilityRow(record.uid, record.subject, path, _under_projects(path), active=1)
        rows.add(VISIBILITY, row)


@VISIBILITY.on(ProjectRelinked)
def _relinked(rows: Rows, event: ProjectRelinked, record: Record) -> None:
    if row := rows.find(VISIBILITY, record.subject):
        row.workdir_path = event.workdir_path
        row.under_projects = _under_projects(event.workdir_path)


@VISIBILITY.on(ProjectDeleted, ProjectRestored)
def _hidden_or_shown(rows: Rows, event: Event, record: Record) -> None:
    rows.get(VISIBILITY, record.subject).active = int(isinstance(event, ProjectRestored))


def roots(reader: Reader, uid: str) -> dict[str, list[str]]:
    """The ids of the projects that make each path visible, in the order of the paths."""
    sql = (
        "SELECT workdir_path, id FROM view_visibility"
        " WHERE uid = ? AND under_projects = 1 AND active = 1"
    )
    found = defaultdict(list)
    for path, project_id in sorted(reader.query(sql, [uid])):
        found[path].append(project_id)
    return found
