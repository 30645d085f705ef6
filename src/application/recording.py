"""Commits events together with their effect on the views."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from ..domain.errors import DatabaseUnavailable
from ..domain.events import Event
from ..domain.identity import Caller
from ..projections.catalog import VIEWS, Projection
from ..projections.view import NeedsTransaction, Rows
from ..store import log
from ..store.database import Database, Write
from ..store.records import Record

WAIT_SECONDS = 10


class Recorder:
    """While this process is the only writer it knows where the log ends, and one round trip does.

    That write is guarded by what it assumed. If the guess was wrong nothing is written, and the
    events are placed again under the log's lock.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._projection = Projection(VIEWS)
        self._turn = threading.Lock()
        self._last: Record | None = None
        self._alone = False

    def record(
        self,
        rows: Rows,
        caller: Caller,
        events: Sequence[Event],
        now: str,
        also: Sequence[Write],
        likely_link: str,
    ) -> list[Record]:
        def prepare(head: log.Head) -> tuple[list[Record], Write, list[Write]]:
            records = log.place(head, caller, events, now)
            for event, record in zip(events, records, strict=True):
                self._projection.apply(rows, event, record)
            writes = [*log.store(records), *rows.take_writes(), *also]
            return records, log.advance(head, records[-1]), writes

        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise DatabaseUnavailable("The database is not keeping up with writes. Try again.")
        try:
            if self._alone and self._last and likely_link:
                with suppress(NeedsTransaction):
                    guess = log.Head(self._last.position, self._last.time, likely_link)
                    records, guard, writes = prepare(guess)
                    if self._database.write_if(guard, writes):
                        self._last = records[-1]
                        return records
                rows.forget()
            with self._database.transaction(exclusive=True) as tx:
                rows.reader = tx
                head = log.head_for(tx, caller.uid)
                records, guard, writes = prepare(head)
                tx.apply([guard, *writes])
            self._alone = self._last is not None and self._last.position == head.position
            self._last = records[-1]
            return records
        except BaseException:
            rows.forget()
            raise
        finally:
            rows.reader = self._database
            self._turn.release()
