"""Keeps undos apart from other work on their files, and settles those that a kill cut short."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...domain.errors import Busy, PathNotFound, WorkdirUnavailable, WorksteadError
from ...domain.paths import ROOT, RelativePath
from ...materializer.fs.directory import Directory, translate_errors
from ...materializer.undo import claims, journal
from ...materializer.undo.journal import Journal
from ...projections.projects import PROJECTS
from ...projections.runs import RUNS
from ...store import log
from ..commit.unit_of_work import UnitOfWorkFactory
from ..followers.follower import Follower, Pass
from ..projects.resolver import Resolver


class Intent(NamedTuple):
    """What a journal says of its undo."""

    uid: str
    run_id: str
    """The undo's own. It has happened if the log has this run."""
    workdir_path: str
    """From the workspace, or a checkout's absolute path."""
    project_id: str | None
    """Set if the journal's paths start from this project's directory, wherever that is by then."""
    top: RelativePath
    """Otherwise they start from here, which is given like `workdir_path`."""


class UndoRecovery(Follower):
    name = "undo-recovery"
    has_position = False

    def __init__(self, uow_factory: UnitOfWorkFactory, resolver: Resolver) -> None:
        super().__init__(uow_factory)
        self._resolver = resolver

    @contextmanager
    def claim(self, uid: str, workdir_path: str, *, exclusive: bool = False) -> Iterator[None]:
        """Inside, no other undo is at work on these files, and none is left half done.

        A starting run stays inside until it is recorded. Enter it without the user's lock.
        """
        directory = self._location(uid, workdir_path)
        with claims.claim(self._home.undos, directory, exclusive=exclusive):
            for location in self._journals():
                left = Intent(**about) if (about := journal.about(location)) else None
                if left and claims.overlap(directory, self._location(left.uid, left.workdir_path)):
                    self._recover(location, wait=True)
            yield

    @contextmanager
    def journalled(self, intent: Intent, top: Directory) -> Iterator[Journal]:
        """Apply the journal and record the run inside. Without that run, it is rolled back."""
        location = self._home.undos / (secrets.token_hex(8) + journal.SUFFIX)
        with Journal.begin(location, intent._asdict()) as begun:
            try:
                yield begun
            finally:
                self._settle(begun, top)

    def work(self) -> Pass:
        parked, journals = {}, self._journals()
        if not journals:
            self._rest()
        for location in journals:
            try:
                with suppress(Busy):
                    self._recover(location, wait=False)
            except WorksteadError as error:
                if about := journal.about(location):
                    parked[Intent(**about).uid] = str(error)
        return Pass(0, parked)

    def open_top(self, uid: str, top: RelativePath) -> Directory:
        if top[:1] == ("",):
            with translate_errors(ROOT):
                return Directory.at(str(top) or "/")
        with self._uow_factory.users.workspace(uid) as workspace:
            return workspace.open(top, exact=True)

    def _journals(self) -> list[Path]:
        return list(self._home.undos.glob(f"*{journal.SUFFIX}"))

    def _location(self, uid: str, workdir_path: str) -> Path:
        # Joining leaves a checkout's absolute path as it is.
        return self._home.of(uid).workspace / workdir_path

    def _recover(self, location: Path, *, wait: bool) -> None:
        # A journal stays while its directory is away, since that may be mounted again.
        with (
            suppress(WorkdirUnavailable, PathNotFound),
            Journal.resume(location, wait=wait) as left,
        ):
            if left is None:
                return
            uid, _, _, project_id, path = Intent(**left.about)
            if not log.has_user(self._database, uid):
                left.discard()
                return
            if project := project_id and PROJECTS.find(self._database, uid, project_id):
                top = self._resolver.project(project).directory
            else:
                top = self.open_top(uid, RelativePath(path))
            with top:
                self._settle(left, top)

    def _settle(self, undo: Journal, top: Directory) -> None:
        intent = Intent(**undo.about)
        # The log's lock is taken to wait for a commit that was sent, but never answered.
        with self._database.transaction(exclusive=True) as tx:
            is_recorded = RUNS.find(tx, intent.uid, intent.run_id) is not None
        (undo.finish if is_recorded else undo.roll_back)(top)
