"""The one way to append to the log: events, and their effect on the views, in one transaction."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from ...domain.events import Event
from ...domain.identity import Caller
from ...projections.catalog import VIEWS, Projection
from ...projections.view import NeedsTransaction, Rows
from ...store import log
from ...store.database import Transaction, Write
from ...store.records import Record

SUSPICIOUS_SILENCE = timedelta(days=90)

_PROJECTION = Projection(VIEWS)

logger = logging.getLogger(__name__)


class HeadMoved(Exception):
    """The log or a chain does not end where the writer expected. Roll the transaction back."""


@dataclass(eq=False)
class Change:
    """One user's new events. Whoever makes it holds that user's lock."""

    rows: Rows
    caller: Caller
    events: Sequence[Event]
    now: str
    also: Sequence[Write] = ()
    """Other writes that belong in the same transaction."""
    expected_link: str = ""
    """The hash of the user's last event, if the writer remembers it."""


def append(
    tx: Transaction, changes: Sequence[Change], head: log.Head, *, is_last: bool = False
) -> list[list[Record]]:
    """Write the changes, each of another user, and return their records. `tx` is exclusive.

    `head` and the expected links may be stale: they are checked by the write itself.
    """
    appended, writes = [], []
    for change in changes:
        link = change.expected_link or log.link_of(tx, change.caller.uid)
        records = log.place(head, link, change.caller, change.events, change.now)
        _report_clock_jump(head.time, records[0].time)
        writes += [*log.store(head, records), *_project(tx, change, records), *change.also]
        appended.append(records)
        head = log.Head(records[-1].position, records[-1].time)
    if not tx.apply_if(log.advance(tx, appended), writes, is_last=is_last):
        raise HeadMoved
    return appended


def read_ahead(change: Change, head: log.Head) -> None:
    """Have the projectors fetch their rows, by a trial run, so that `append` need not.

    It ends at a projector that searches, since that has to see the writes before it.
    """
    records = log.place(head, "", change.caller, change.events, change.now)
    scratch = change.rows.scratch()
    with suppress(NeedsTransaction):
        for event, record in zip(change.events, records, strict=True):
            _PROJECTION.apply(scratch, event, record)


def _project(tx: Transaction, change: Change, records: list[Record]) -> list[Write]:
    rows = change.rows
    # A projector that queries has to see what the projectors before it wrote.
    reader, rows.reader = rows.reader, tx
    try:
        for event, record in zip(change.events, records, strict=True):
            _PROJECTION.apply(rows, event, record)
    finally:
        rows.reader = reader
    return rows.take_writes()


def _report_clock_jump(last: str, now: str) -> None:
    if now < last:
        logger.warning(
            "The clock says %s, but the last event is dated %s. One of the two is wrong. "
            "New events take the clock's time.",
            now,
            last,
        )
    elif last and datetime.fromisoformat(now) - datetime.fromisoformat(last) > SUSPICIOUS_SILENCE:
        logger.warning("The clock says %s, long after the last event at %s. Check it.", now, last)
