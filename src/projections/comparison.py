"""The live views against a fresh replay of the log."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from ..store import log
from ..store.database import Reader, Row
from .catalog import VIEWS
from .replay import BATCH, Progress, replayed
from .view import View


class Difference(NamedTuple):
    view: str
    uid: str | None
    id: str | None
    """None if the whole table is gone."""
    live: dict[str, Any] | None
    replayed: dict[str, Any] | None
    """Each holds the columns that differ, or is None if that side has no such row."""


def differences(snapshot: Reader, progress: Progress = lambda count: None) -> Iterator[Difference]:
    records = log.by_user(snapshot, log.head(snapshot))
    with closing(replayed(records, in_memory=False, progress=progress)) as fresh:
        tables = snapshot.tables()
        for view in VIEWS:
            if f"view_{view.name}" in tables:
                yield from _compare(view, _rows(snapshot, view), _rows(fresh, view))
            else:
                yield Difference(view.name, None, None, None, {})


def _rows(reader: Reader, view: View[Any]) -> Iterator[Row]:
    order = f"ORDER BY uid, id LIMIT {BATCH}"
    rows = reader.query(f"{view.select} {order}")
    while rows:
        yield from rows
        rows = reader.query(f"{view.select} WHERE (uid, id) > (?, ?) {order}", rows[-1][:2])


def _compare(view: View[Any], lives: Iterator[Row], freshes: Iterator[Row]) -> Iterator[Difference]:
    live, fresh = next(lives, None), next(freshes, None)
    while keys := [row[:2] for row in (live, fresh) if row]:
        key, ours, theirs = min(keys), None, None
        if live and live[:2] == key:
            ours, live = live, next(lives, None)
        if fresh and fresh[:2] == key:
            theirs, fresh = fresh, next(freshes, None)
        if ours != theirs:
            sides = _apart(view, ours, theirs), _apart(view, theirs, ours)
            yield Difference(view.name, key[0], key[1], *sides)


def _apart(view: View[Any], row: Row | None, other: Row | None) -> dict[str, Any] | None:
    if row is None:
        return None
    columns = enumerate(view.columns)
    return {name: row[at] for at, name in columns if other is None or other[at] != row[at]}
