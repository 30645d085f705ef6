"""All the views, and the one way that events reach them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..domain.errors import WorksteadError
from ..domain.events import Event
from ..store.database import Transaction
from ..store.records import Record
from .appends import APPENDS
from .checkouts import CHECKOUTS
from .conversations import CONVERSATIONS
from .documents import DOCUMENTS
from .file_events import FILE_EVENTS
from .forgotten import FORGOTTEN
from .former_paths import FORMER_PATHS
from .grants import GRANTS
from .history import HISTORY
from .knowledge_bases import BASES
from .projects import PROJECTS
from .run_documents import RUN_DOCUMENTS
from .run_snapshots import RUN_SNAPSHOTS, STEP_PATHS
from .runs import RUNS
from .trash import TRASH
from .versions import VERSIONS
from .view import LIVE, Projector, Rows, View, dependencies_first
from .visibility import VISIBILITY

VIEWS: list[View[Any]] = [
    PROJECTS,
    CONVERSATIONS,
    HISTORY,
    VISIBILITY,
    BASES,
    DOCUMENTS,
    GRANTS,
    VERSIONS,
    APPENDS,
    CHECKOUTS,
    FORMER_PATHS,
    FILE_EVENTS,
    TRASH,
    FORGOTTEN,
    RUNS,
    RUN_SNAPSHOTS,
    STEP_PATHS,
    RUN_DOCUMENTS,
]


class ProjectionFailed(WorksteadError):
    """An event does not fit the views. Nothing is skipped, so they stop before it."""


class Projection:
    def __init__(self, views: Iterable[View[Any]]) -> None:
        self._projectors: dict[type[Event], list[Projector]] = defaultdict(list)
        for view in dependencies_first(views):
            for kind, projector in view.projectors.items():
                self._projectors[kind].append(projector)

    def apply(self, rows: Rows, event: Event, record: Record) -> None:
        rows.begin_event(record)
        try:
            for projector in self._projectors[type(event)]:
                projector(rows, event, record)
        except LookupError as error:
            raise ProjectionFailed(
                f"The {record.type} event at position {record.position} does not fit the views "
                f"({error})."
            ) from error
        rows.end_event()


def create_tables(tx: Transaction, views: Iterable[View[Any]], prefix: str = LIVE) -> None:
    for view in dependencies_first(views):
        view.create(tx, prefix)
