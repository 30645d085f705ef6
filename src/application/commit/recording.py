"""Group commit: the changes that wait at the same time share one transaction and one sync."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from ...domain.errors import DatabaseUnavailable
from ...store import log
from ...store.database import Database
from ...store.records import Record
from ..pairing.pair import Pairing
from .appending import Change, HeadMoved, append, read_ahead

WAIT_SECONDS = 10
MOST_IN_ONE_COMMIT = 64


@dataclass(eq=False)
class _Entry:
    change: Change
    result: list[Record] | BaseException | None = None
    woken: threading.Event = field(default_factory=threading.Event)


class Recorder:
    """The thread at the front of the queue, the leader, commits for all that are waiting.

    Each thread takes its user's lock before it joins the queue, and works on its user's files after
    it leaves. So the leader waits for the database alone.
    """

    def __init__(
        self,
        database: Database,
        pairing: Pairing,
        observe: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        self._database, self._pairing, self._observe = database, pairing, observe
        self._queue_lock = threading.Lock()
        self._waiting: deque[_Entry] = deque()
        self._has_leader = False
        self._head: log.Head | None = None
        self._is_only_writer = False

    def record(self, change: Change) -> list[Record]:
        began, entry = perf_counter(), _Entry(change)
        # A change that has read no row makes new things, whose projectors look nothing up.
        if self._head and len(change.rows) and self._would_delay_others():
            read_ahead(change, self._head)
        self._wait(entry)
        if entry.result is None:
            self._lead(entry)
        if not isinstance(entry.result, list):
            try:
                raise entry.result or RuntimeError("The change was neither committed nor refused.")
            finally:
                entry.result = None  # Or the error and its frames' files would hold each other.
        self._observe(perf_counter() - began)
        return entry.result

    def _would_delay_others(self) -> bool:
        """Whether other writers would wait for each round trip that a projector makes."""
        is_remote = self._database.dialect == "postgresql"
        return is_remote and (self._has_leader or not self._is_only_writer)

    def _wait(self, entry: _Entry) -> None:
        """Return when the entry has its result, or when this thread is the leader."""
        with self._queue_lock:
            if not self._has_leader:
                self._has_leader = True
                return
            self._waiting.append(entry)
        if not entry.woken.wait(WAIT_SECONDS):
            with self._queue_lock:
                if entry in self._waiting:
                    self._waiting.remove(entry)
                    raise DatabaseUnavailable("The database is not keeping up. Try again.")
            entry.woken.wait()

    def _lead(self, own: _Entry) -> None:
        batch = [own]
        try:
            self._fill(batch)
            self._give_results(batch, may_grow=True)
        finally:
            with self._queue_lock:
                self._has_leader = bool(self._waiting)
                if self._waiting:
                    self._waiting.popleft().woken.set()
            for entry in batch[1:]:
                entry.woken.set()

    def _fill(self, batch: list[_Entry]) -> None:
        with self._queue_lock:
            while self._waiting and len(batch) < MOST_IN_ONE_COMMIT:
                batch.append(self._waiting.popleft())

    def _give_results(self, batch: list[_Entry], *, may_grow: bool = False) -> None:
        """If the batch fails, each change is tried alone, so one user's fault fails no other."""
        try:
            appended = self._commit(batch, may_grow)
            for entry, records in zip(batch, appended, strict=True):
                entry.result = records
        except BaseException as error:
            # After an outage the commit may have been made. Any other failure rolled it back.
            may_retry = len(batch) > 1 and not isinstance(error, DatabaseUnavailable)
            for entry in batch:
                entry.change.rows.forget()
                if may_retry:
                    self._give_results([entry])
                else:
                    entry.result = error

    def _commit(self, batch: list[_Entry], may_grow: bool) -> list[list[Record]]:
        """What is remembered may be stale, so there are up to three attempts, each surer."""
        expected, was_only_writer = self._head, self._is_only_writer
        self._is_only_writer = False
        appended = (
            (was_only_writer and expected and self._append_at(expected, batch))
            or self._append_at_end(batch, may_grow)
            or self._append_at_end(_without_links(batch), may_grow=False)
        )
        if not appended:
            raise HeadMoved
        first, last = appended[0][0], appended[-1][-1]
        self._is_only_writer = expected is not None and first.position == expected.position + 1
        self._head = log.Head(last.position, last.time)
        self._pairing.committed(last)
        return appended

    def _append_at(self, head: log.Head, batch: list[_Entry]) -> list[list[Record]] | None:
        """PostgreSQL gets one statement, and holds the log's lock only while it runs that."""
        with _unless_stale(batch), self._database.transaction(exclusive=True, deferred=True) as tx:
            return append(tx, [entry.change for entry in batch], head, is_last=True)
        return None

    def _append_at_end(self, batch: list[_Entry], may_grow: bool) -> list[list[Record]] | None:
        """Wait for the log's lock. The head comes with it, so it is held for one round trip."""
        noted = self._pairing.last_commit()
        with (
            _unless_stale(batch),
            self._database.transaction(exclusive=True, opening_query=log.READ_HEAD) as tx,
        ):
            head = log.Head._make(tx.opening_rows[0])
            self._pairing.require_log_through(noted, head.position)
            if may_grow:
                self._fill(batch)  # With those who came during the wait for the lock.
            return append(tx, [entry.change for entry in batch], head, is_last=True)
        return None


@contextmanager
def _unless_stale(batch: list[_Entry]) -> Iterator[None]:
    """Leave the block quietly if its append is refused, with the batch ready for another."""
    try:
        yield
    except HeadMoved:
        for entry in batch:
            entry.change.rows.forget()


def _without_links(batch: list[_Entry]) -> list[_Entry]:
    for entry in batch:
        entry.change.expected_link = ""
    return batch
