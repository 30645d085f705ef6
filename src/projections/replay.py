"""Runs the live projectors over stored events: for a rebuild or a comparison."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any

from ..store.database import Transaction
from ..store.records import Record
from ..store.sqlite import SqliteConnection
from .catalog import VIEWS, Projection, create_tables
from .view import LIVE, Rows, View

BATCH = 1000
MOST_ROWS_IN_MEMORY = 20_000

Progress = Callable[[int], None]
"""Told how many more events are done."""


def fold(
    records: Iterable[Record],
    views: Sequence[View[Any]],
    transaction: Callable[[], AbstractContextManager[Transaction]],
    prefix: str = LIVE,
    progress: Progress = lambda count: None,
) -> None:
    """Each batch is read and decoded outside its transaction, to let other writers in."""
    projection, remaining, rows = Projection(views), iter(records), None
    while batch := [(record.event(), record) for record in islice(remaining, BATCH)]:
        with transaction() as tx:
            if rows is None:
                rows = Rows(tx, "", prefix)
            rows.reader = tx
            for event, record in batch:
                projection.apply(rows, event, record)
            rows.flush()
        rows.forget(keep=rows.uid if len(rows) < MOST_ROWS_IN_MEMORY else None)
        progress(len(batch))


def replayed(
    records: Iterable[Record], progress: Progress = lambda count: None
) -> SqliteConnection:
    """A private database with all the views as these events leave them. The caller closes it."""
    scratch = SqliteConnection("")
    try:
        scratch.execute("BEGIN")
        create_tables(scratch, VIEWS)
        fold(records, VIEWS, lambda: nullcontext(scratch), progress=progress)
    except BaseException:
        scratch.close()
        raise
    return scratch
