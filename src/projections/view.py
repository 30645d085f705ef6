"""A read model's definition, and the rows through which its projector changes it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, fields
from itertools import count
from operator import attrgetter
from typing import Any, Generic, TypeVar, cast

from ..domain.events import Event
from ..store.database import Params, Reader, Row, Transaction, Write, insert_sql
from ..store.records import Record


@dataclass(slots=True)
class ViewRow:
    uid: str
    id: str


R = TypeVar("R", bound=ViewRow)
_RANKS = count()
Projector = Callable[["Rows", Any, Record], None]


class NeedsTransaction(Exception):
    """A projector has to query what it wrote, so its writes cannot all wait for the end."""


class View(Generic[R]):
    """A table keyed by `(uid, id)`, and what each event does to it.

    Raise `version` whenever the table or a projector changes: the view is then rebuilt at start.
    Views that join or read each other share a `group`, and are rebuilt together.
    """

    def __init__(
        self, name: str, row: type[R], *, version: int, group: str, table: str, indexes: list[str]
    ) -> None:
        self.name, self.row, self.version, self.group = name, row, version, group
        self.table, self.indexes = table, indexes
        self.rank = next(_RANKS)
        """A view is defined after those that it refers to, and its rows are written after."""
        self.columns = tuple(field.name for field in fields(row))
        self.values: Callable[[R], Row] = attrgetter(*self.columns)
        self.select = f"SELECT {', '.join(self.columns)} FROM view_{name}"
        self.projectors: dict[type[Event], Projector] = {}

    def on(self, *events: type[Event]) -> Callable[[Projector], Projector]:
        def register(projector: Projector) -> Projector:
            self.projectors.update(dict.fromkeys(events, projector))
            return projector

        return register

    def find(self, reader: Reader, uid: str, id: str) -> R | None:
        found = reader.one(f"{self.select} WHERE uid = ? AND id = ?", (uid, id))
        return self.row(*found) if found else None


class Rows:
    """One user's view rows, as objects. Changes gather in memory, and are written once.

    `prefix` points every `view_…` table name at another set of tables, for a rebuild.
    """

    def __init__(self, reader: Reader, uid: str, prefix: str = "view_") -> None:
        self.reader = reader
        self.uid = uid
        self.waiting: dict[tuple[str, str], Any] = {}
        """What a projector keeps from one event for a later one of the same transaction."""
        self._prefix = prefix
        self._rows: dict[View[Any], dict[tuple[str, str], Any]] = defaultdict(dict)
        self._stored: dict[View[Any], dict[tuple[str, str], Row]] = defaultdict(dict)

    def __len__(self) -> int:
        return sum(map(len, self._rows.values()))

    def find(self, view: View[R], id: str) -> R | None:
        key, known = (self.uid, id), self._rows[view]
        if key not in known:
            sql = self._aimed(f"{view.select} WHERE uid = ? AND id = ?")
            if (stored := self.reader.one(sql, key)) is None:
                return None
            self._track(view, stored)
        return cast(R | None, known[key])

    def get(self, view: View[R], id: str) -> R:
        if (row := self.find(view, id)) is None:
            raise LookupError(f"view_{view.name} has no row {id}")
        return row

    def add(self, view: View[R], row: R) -> None:
        self._rows[view][row.uid, row.id] = row

    def remove(self, view: View[R], id: str) -> None:
        self.get(view, id)
        self._rows[view][self.uid, id] = None

    def where(self, view: View[R], column: str, value: str) -> list[R]:
        """The rows with this value in a column that leads an index."""
        self.flush()
        sql = self._aimed(f"{view.select} WHERE {column} = ? AND uid = ?")
        return [self._track(view, row) for row in self.reader.query(sql, (value, self.uid))]

    def query(self, sql: str, params: Params) -> list[Row]:
        self.flush()
        return self.reader.query(self._aimed(sql), params)

    def flush(self) -> None:
        if not isinstance(self.reader, Transaction):
            raise NeedsTransaction
        self.reader.apply(self.take_writes())

    def forget(self) -> None:
        self._rows.clear()
        self._stored.clear()

    def take_writes(self) -> list[Write]:
        writes = []
        for view in sorted(self._rows, key=attrgetter("rank")):
            table, stored = self._prefix + view.name, self._stored[view]
            for key, row in self._rows[view].items():
                before, after = stored.pop(key, None), row and view.values(row)
                if after:
                    stored[key] = after
                if after != before:
                    writes.append(_change(table, view.columns, key, before, after))
        return writes

    def _track(self, view: View[R], stored: Row) -> R:
        key = stored[:2]
        self._stored[view][key] = stored
        return cast(R, self._rows[view].setdefault(key, view.row(*stored)))

    def _aimed(self, sql: str) -> str:
        return sql.replace("view_", self._prefix)


def _change(
    table: str, columns: tuple[str, ...], key: Row, before: Row | None, after: Row | None
) -> Write:
    if after is None:
        return f"DELETE FROM {table} WHERE uid = ? AND id = ?", key
    if before is None:
        return insert_sql(table, columns), after
    changed = {
        column: new for column, old, new in zip(columns, before, after, strict=True) if old != new
    }
    assignments = ", ".join(f"{column} = ?" for column in changed)
    return f"UPDATE {table} SET {assignments} WHERE uid = ? AND id = ?", (*changed.values(), *key)
