"""Brings one user's disk up to date with their events, after the commit.

The user's lock keeps a mark: the position up to which their disk is current. A request moves it
before it answers, so a directory that is deleted a moment later is not taken for unfinished work.
The mark is not synced. What is durable is the follower's position, and work after the later of
the two is done again.
"""

from collections.abc import Callable, Sequence

from ..domain.errors import StorageUnavailable, WorksteadError
from ..domain.events import Event
from ..domain.paths import RelativePath
from ..domain.project import DirectoryMode, ProjectCreated
from ..materializer import workdirs
from ..materializer.lock import Lock
from ..projections.projects import PROJECTS
from ..projections.view import Rows
from ..store import log
from ..store.database import Database
from ..store.followers import Progress
from .users import Users

PROGRESS = Progress("materializer")

Job = Callable[[Rows, str], None]
"""Makes the disk match one aggregate as it is now. An event only says which one to look at."""


class Materializer:
    def __init__(self, database: Database, users: Users) -> None:
        self._database, self._users = database, users
        self.jobs: dict[type[Event], Job] = {ProjectCreated: self._make_managed_directory}

    def after_commit(
        self, rows: Rows, lock: Lock, events: Sequence[Event], appended: log.Appended
    ) -> None:
        try:
            if lock.mark < appended.previous_position:
                self.catch_up(rows, lock, through=appended.previous_position)
            caught_up = True
        except WorksteadError:
            caught_up = False  # The follower reports older failures. They are not this request's.
        try:
            for event in events:
                if job := self.jobs.get(type(event)):
                    job(rows, event.originator_id)
            if caught_up:
                lock.mark = appended.records[-1].position
        except WorksteadError as error:
            raise StorageUnavailable(
                f"The change is recorded, but its files are not written yet. {error} "
                "Repeat the request with the same request_id, or wait: it is retried by itself."
            ) from error

    def catch_up(self, rows: Rows, lock: Lock, through: int | None = None) -> None:
        done = max(lock.mark, PROGRESS.position_for(self._database, rows.uid))
        types = {kind.__name__: job for kind, job in self.jobs.items()}
        for record in log.read(self._database, uid=rows.uid, after=done, through=through):
            try:
                if job := types.get(record.type):
                    job(rows, record.subject)
            except WorksteadError as error:
                raise StorageUnavailable(f"An earlier change is unfinished. {error}") from error
            lock.mark = record.position

    def _make_managed_directory(self, rows: Rows, project_id: str) -> None:
        project = rows.get(PROJECTS, project_id)
        if project.directory_mode == DirectoryMode.MANAGED:
            with self._users.workspace(rows.uid) as workspace:
                workdirs.make_managed(workspace, RelativePath.stored(project.workdir_path))
