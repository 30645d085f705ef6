"""Reading runs, their steps, their changes and their files."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple

from ...domain import resources
from ...domain.errors import HistoryExpired, InvalidPath, InvalidRequest, PathNotFound
from ...domain.identity import Caller
from ...domain.paging import Page, Window
from ...domain.paths import ROOT, RelativePath
from ...domain.policy import Action, authorize
from ...domain.run import ChangeType, status_at
from ...materializer.fs.directory import quoted
from ...materializer.history.entries import Kind
from ...materializer.history.store import ContentStore
from ...projections import run_snapshots, runs
from ...projections.run_snapshots import SnapshotRow
from ...projections.runs import Filter, Located
from ...store.records import timestamp
from ..commit.unit_of_work import UnitOfWorkFactory
from ..history.retention import Retention
from ..past import Moment, views
from .changes import RunChanges
from .commands import RunCommands, require_reachable


class ListedChange(NamedTuple):
    path: str
    change: ChangeType
    kind: str
    size: int
    kept: bool
    doubt: str | None = None
    document_id: str | None = None


class RunQueries:
    def __init__(
        self, uow_factory: UnitOfWorkFactory, commands: RunCommands, retention: Retention
    ) -> None:
        self._database, self._clock = uow_factory.database, uow_factory.clock
        self._commands, self._retention = commands, retention

    def get(self, caller: Caller, id: str, as_of: Moment | None = None) -> Located:
        authorize(caller, Action.READ, resources.Run(caller.acting_for, id))
        if as_of is None:
            return self._as_of_now(self._commands.settled(caller, id))
        reader = views(self._database, caller, as_of)
        return runs.get(reader, caller.uid, id)

    def newest(
        self, caller: Caller, wanted: Filter, window: Window, as_of: Moment | None = None
    ) -> Page[Located]:
        authorize(caller, Action.READ, resources.Run(caller.acting_for))
        reached = caller.run.run_ids if caller.run else None
        if as_of is not None:
            reader = views(self._database, caller, as_of)
            return runs.newest(reader, caller.uid, wanted, window, "", reached)
        self._commands.settle(caller)
        now = timestamp(self._clock())
        page = runs.newest(self._database, caller.uid, wanted, window, now, reached)
        return Page(list(map(self._as_of_now, page.items)), page.next_cursor)

    def steps(
        self, caller: Caller, id: str, window: Window, as_of: Moment | None = None
    ) -> Page[SnapshotRow]:
        authorize(caller, Action.READ, resources.Run(caller.acting_for, id))
        reader = views(self._database, caller, as_of)
        return run_snapshots.steps(reader, runs.get(reader, caller.uid, id).run, window)

    def changes_of(
        self,
        caller: Caller,
        id: str,
        action: Action,
        after_step: int | None = None,
        through_step: int | None = None,
    ) -> RunChanges:
        """By default up to the run's last snapshot, or its last step while it goes on."""
        authorize(caller, action, resources.Run(caller.acting_for, id))
        located = self._commands.settled(caller, id)
        require_reachable(caller, run := located.run)
        if run.finished_at and run.finished_at < self._retention.kept_from():
            raise HistoryExpired(f"The snapshots of run {id} have passed their retention.")
        for name, step in (("after_step", after_step), ("through_step", through_step)):
            if (step or 0) > run.steps:
                raise InvalidRequest(f"{name}: the run has {run.steps} steps. Give at most that.")
        if through_step is not None and through_step < (after_step or 0):
            raise InvalidRequest("through_step: give at least after_step.")
        start = run_snapshots.get(self._database, run.uid, id, after_step or 0)
        if through_step is None:
            end = run_snapshots.latest_of(self._database, run)
        else:
            end = run_snapshots.get(self._database, run.uid, id, through_step)
        store = self._commands.snapshots.store(run.uid)
        return RunChanges(self._database, store, located, start.point, end.point)

    def changes(
        self,
        caller: Caller,
        id: str,
        window: Window,
        after_step: int | None = None,
        through_step: int | None = None,
        search: str = "",
    ) -> Page[ListedChange]:
        """Files in the order of their paths, and then documents."""
        changes = self.changes_of(caller, id, Action.READ, after_step, through_step)
        past_document, past_path = window.after(str, str) or ("", "")
        files = () if past_document else _files(changes, RelativePath.from_escaped(past_path))
        documents = (it for it in _documents(changes) if str(it.document_id) > past_document)
        wanted = (it for it in chain(files, documents) if search.casefold() in it.path.casefold())
        found = list(islice(wanted, window.limit + 1))
        return window.page(found, lambda it: [it.document_id or "", it.path])

    def file(
        self,
        caller: Caller,
        id: str,
        text: str,
        side: Literal["before", "after"],
        after_step: int | None = None,
        through_step: int | None = None,
    ) -> tuple[ContentStore, str, str]:
        """The store, the hash of the file in it, and when the run found or left the file."""
        changes = self.changes_of(caller, id, Action.READ_CONTENT, after_step, through_step)
        path = RelativePath.parse_escaped(text)
        entry = changes.before(path) if side == "before" else changes.after(path)
        if entry is None:
            raise PathNotFound(f"{quoted(path)} did not exist {side} the run.")
        if not entry.kept:
            raise PathNotFound(f"{quoted(path)} was not kept ({entry.reason}), so it has no copy.")
        if entry.kind is not Kind.FILE:
            raise InvalidPath(f"{quoted(path)} was a {entry.kind} {side} the run, not a file.")
        if changes.is_forgotten(path, side):
            raise HistoryExpired(f"The history of {quoted(path)} was forgotten.")
        time = changes.run.created_at if side == "before" else changes.run.updated_at
        return changes.store, str(entry.hash), time

    def _as_of_now(self, located: Located) -> Located:
        """A run whose time is up is over, even if its last snapshot could not be taken yet."""
        run = located.run
        if (
            status := status_at(timestamp(self._clock()), run.status, run.expires_at)
        ) != run.status:
            run.status, run.finished_at = status, run.expires_at
        return located


def _files(changes: RunChanges, past: RelativePath) -> Iterator[ListedChange]:
    for it in changes.files(ROOT, past):
        if it.listed:
            facts = it.entry.kind, it.entry.size, it.kept
            yield ListedChange(it.path.escaped, it.change, *facts, changes.doubt(it))


def _documents(changes: RunChanges) -> Iterator[ListedChange]:
    for it in changes.documents:
        name, size, id = it.document.filename, it.document.text.size, it.document.id
        yield ListedChange(name, it.change, "document", size, it.kept, document_id=id)
