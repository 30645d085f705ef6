"""The state of the views and the followers, and rebuilding the views."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ..application.workstead import Workstead
from ..materializer import maintenance
from ..projections import rebuild
from ..projections.catalog import VIEWS
from ..projections.replay import Progress
from ..projections.view import LIVE
from ..store import log, repository
from ..store.database import Reader


class Status(NamedTuple):
    name: str
    kind: str
    position: int
    lag: int
    parked: dict[str, str]
    """Why a follower has left a user behind, by uid."""


def statuses(workstead: Workstead) -> list[Status]:
    with workstead.database.snapshot() as snapshot:
        head, tables = log.head(snapshot), snapshot.tables()
        # A view commits with its events, so one that exists is never behind.
        found = []
        for view in VIEWS:
            position = head if all(LIVE + it.name in tables for it in view.tables) else 0
            found.append(Status(view.name, "view", position, head - position, {}))
        for follower in workstead.followers:
            if follower.has_position:
                position = follower.progress.position(snapshot)
                parked = follower.progress.parked(snapshot)
                found.append(Status(follower.name, "follower", position, head - position, parked))
    return found


@contextmanager
def held_still(workstead: Workstead) -> Iterator[Reader]:
    """A snapshot for a long read of the views, which waits for a rebuild and makes one wait.

    To a PostgreSQL snapshot from before a swap, the new tables would seem to lack rows.
    """
    with maintenance.exclusive(workstead.home), workstead.database.snapshot() as snapshot:
        yield snapshot


def rebuild_views(
    workstead: Workstead, names: Iterable[str] = (), progress: Progress = lambda count: None
) -> tuple[list[str], int]:
    """The views that were rebuilt, and the position at which they went live."""
    views = rebuild.with_their_groups(names)
    with maintenance.exclusive(workstead.home):
        position = rebuild.rebuild(workstead.database, views, progress)
        workstead.database.write(repository.CLEAR_CACHE)
    return [view.name for view in views], position
