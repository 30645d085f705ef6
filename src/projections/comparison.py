"""The live views against a fresh replay of the log."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from ..store import log
from ..store.database import Reader, Row
from ..store.tables import pages
from .catalog import VIEWS
from .replay import Progress, replayed
from .view import LIVE, ViewTable


class Difference(NamedTuple):
    view: str
    uid: str | None
    id: str | None
    """None if the whole table is gone."""
    live: dict[str, Any] | None
    replayed: dict[str, Any] | None
    """Each holds the columns that differ, or is None if that side has no such row."""


def differences(reader: Reader, progress: Progress = lambda count: None) -> Iterator[Difference]:
    records = log.by_user(reader, log.head(reader))
    with closing(replayed(records, progress)) as fresh:
        tables = reader.tables()
        for table in chain.from_iterable(view.tables for view in VIEWS):
            if LIVE + table.name in tables:
                yield from _compare(table, _rows(reader, table), _rows(fresh, table))
            else:
                yield Difference(table.name, None, None, None, {})


def _rows(reader: Reader, table: ViewTable) -> Iterator[Row]:
    return chain.from_iterable(pages(reader, LIVE + table.name, list(table.columns), table.key))


def _compare(
    table: ViewTable, live_rows: Iterator[Row], fresh_rows: Iterator[Row]
) -> Iterator[Difference]:
    key_of = itemgetter(*map(list(table.columns).index, table.key))
    live, fresh = next(live_rows, None), next(fresh_rows, None)
    while keys := [key_of(row) for row in (live, fresh) if row]:
        key, ours, theirs = min(keys), None, None
        if live and key_of(live) == key:
            ours, live = live, next(live_rows, None)
        if fresh and key_of(fresh) == key:
            theirs, fresh = fresh, next(fresh_rows, None)
        if ours != theirs:
            sides = _differing_columns(table, ours, theirs), _differing_columns(table, theirs, ours)
            yield Difference(table.name, key[0], key[1], *sides)


def _differing_columns(
    table: ViewTable, row: Row | None, other: Row | None
) -> dict[str, Any] | None:
    if row is None:
        return None
    columns = enumerate(table.columns)
    return {name: row[at] for at, name in columns if other is None or other[at] != row[at]}
