"""The follower that finishes on disk what a crash or a failure left undone, and syncs it."""

import os
from contextlib import suppress

from ...domain.errors import StorageUnavailable, WorksteadError
from ...materializer import workdirs
from ...materializer.fs import staging
from ...materializer.trash import Trash
from ...store import file_intents, fingerprints, followers, log, moves
from ..commit.materialized_position import PROGRESS
from ..commit.unit_of_work import UnitOfWorkFactory, system
from ..files.moves import finish_interrupted
from ..history.destroying import destroy_due
from ..projects.resolver import Resolver
from .follower import Follower, Pass, for_each_user


class DirectoryFollower(Follower):
    name = PROGRESS.follower

    def __init__(self, uow_factory: UnitOfWorkFactory, resolver: Resolver) -> None:
        super().__init__(uow_factory)
        self._resolver = resolver
        self._intents: set[tuple[str, str]] = set()

    def work(self) -> Pass:
        position, head = self.progress.position(self._database), log.head(self._database)
        active = followers.active_users(self._database, position, head)
        troubled = {*self.progress.parked(self._database), *moves.users(self._database)}
        troubled.update(self._interrupted())
        parked = for_each_user(
            {*active, *troubled},
            lambda uid: self._finish(uid, None if uid in troubled else active[uid]),
        )
        if head > position:
            self._database.refresh_statistics()
        elif not (troubled or self._intents):
            self._rest()
        return Pass(head, parked)

    def start(self) -> None:
        """Notice a home that was copied, and finish or drop what a killed process left."""
        interrupted = (uid for uid, _ in file_intents.pending(self._database))
        for uid in {*fingerprints.users(self._database), *interrupted}:
            with suppress(WorksteadError), self._uow_factory.open(system(uid), wait=False) as uow:
                finish_interrupted(uow)
                self._resolver.retake_fingerprints(uow)
        for uid in log.users(self._database):
            staging.sweep((places := self._home.of(uid)).staging)
            if os.path.exists(places.trash):
                with suppress(WorksteadError), Trash(places) as trash:
                    destroy_due(self._uow_factory, uid, trash)

    def _interrupted(self) -> list[str]:
        """A request's intent lasts a moment, so only one that two passes see needs finishing."""
        earlier, self._intents = self._intents, set(file_intents.pending(self._database))
        return [uid for uid, _ in earlier & self._intents]

    def _finish(self, uid: str, last_position: int | None) -> None:
        """Finish and sync the user's work on disk. Their lock is taken only if work may be left."""
        materializer = self._uow_factory.materializer
        if last_position is None or not materializer.is_done_through(uid, last_position):
            with self._uow_factory.open(system(uid), wait=False) as uow:
                if failures := finish_interrupted(uow):
                    raise StorageUnavailable(next(iter(failures.values())))
        with self._uow_factory.users.workspace(uid) as workspace:
            workdirs.sync_managed(workspace)
        materializer.repeat_slow_jobs(uid, wait=False)
