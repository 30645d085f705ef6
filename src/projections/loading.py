"""Fills a rebuild's empty tables. Each user is replayed in private, so a row is written once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import attrgetter, itemgetter
from typing import Any

from ..domain.events import EVENT_TYPES
from ..store import log, tables
from ..store.database import Database, Row
from ..store.records import Record
from ..store.sqlite import SqliteConnection
from . import replay
from .catalog import Projection, create_tables
from .view import NEXT, Rows, View, dependencies_first

ROWS_PER_TRANSACTION = 5000

NewRows = tuple[str, tuple[str, ...], list[Row]]
"""A table, its columns, and rows for it."""


class Loader:
    """It holds a transaction only to insert, so several can work at once, beside a server."""

    def __init__(self, database: Database, views: Sequence[View[Any]], through: int) -> None:
        self._database, self._through = database, through
        self._views, self._projection = dependencies_first(views), Projection(views)
        used = {kind.__name__ for view in views for kind in view.projectors}
        # Not a list of the used ones, which would pass over an event of an unknown type.
        self._unused = sorted(EVENT_TYPES.keys() - used)
        self._scratch = SqliteConnection("")  # In a temporary file, if it outgrows memory.
        self._scratch.execute("PRAGMA foreign_keys = OFF")  # The real tables check them.
        create_tables(self._scratch, views, NEXT)

    def load(self, users: log.UserRange) -> None:
        records = log.by_user(self._database, self._through, users, self._unused)
        pending: dict[tuple[str, tuple[str, ...]], list[Row]] = defaultdict(list)
        for uid, own in groupby(records, attrgetter("uid")):
            self._scratch.execute("BEGIN")
            for table, columns, rows in self._replay(_PrivateRows(self._scratch, uid, NEXT), own):
                pending[table, columns] += rows
                if sum(map(len, pending.values())) >= ROWS_PER_TRANSACTION:
                    self._insert(pending)
            self._scratch.rollback()
        self._insert(pending)

    def close(self) -> None:
        self._scratch.close()

    def _replay(self, rows: "_PrivateRows", records: Iterable[Record]) -> Iterator[NewRows]:
        apply, remaining = self._projection.apply, iter(records)
        while batch := list(islice(remaining, replay.BATCH)):
            for record in batch:
                apply(rows, record.event(), record)
            yield from rows.take_finished()
        yield from rows.take_rest(self._views)

    def _insert(self, pending: dict[tuple[str, tuple[str, ...]], list[Row]]) -> None:
        order = [NEXT + table.name for view in self._views for table in view.tables]
        with self._database.transaction() as tx:
            for table, columns in sorted(pending, key=lambda it: order.index(it[0])):
                tx.insert_many(table, columns, pending.pop((table, columns)))


class _PrivateRows(Rows):
    """One user's rows from their first event on, in memory.

    A view goes to the scratch database only when a projector queries it, or memory runs short.
    """

    _is_spilled = False

    def take_finished(self) -> Iterator[NewRows]:
        """The saved rows, which never change."""
        for table, columns, saved in self._take_saved():
            yield table, columns, sorted(saved, key=itemgetter(1))
        if len(self) + sum(map(len, self._watched.values())) > replay.MOST_ROWS_IN_MEMORY:
            self._is_spilled = True
            self.flush()
            self.forget()

    def take_rest(self, views: Sequence[View[Any]]) -> Iterator[NewRows]:
        if self._is_spilled:
            self.flush()
        for view in views:
            table, columns = NEXT + view.name, view.stored_columns
            if self._is_spilled:
                pages: Iterable[list[Row]] = tables.pages(self.reader, table, columns, columns[:2])
            else:
                self._take_changes(view)
                pages = [sorted(self._stored[view].values(), key=itemgetter(1))]
            yield from ((table, columns, page) for page in pages if page)

    def _before_query(self, view: View[Any]) -> None:
        self._write_changes(view)
