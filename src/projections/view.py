"""A read model's definition, and the rows through which its projector changes it."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Generic, TypeVar, get_type_hints

from ..domain.events import Event
from ..store.database import Reader, Row, Transaction, Write, insert_sql, update_sql
from ..store.ddl import Index, Table
from ..store.records import Record

LIVE = "view_"
"""The prefix of the tables that answer queries. A rebuild fills others beside them."""


@dataclass(slots=True)
class ViewRow:
    uid: str
    id: str


@dataclass(slots=True)
class AggregateRow(ViewRow):
    """A row that stands for one aggregate, and has its id."""

    created_at: str
    updated_at: str
    version: int


def created_by(record: Record) -> tuple[str, str, str, str, int]:
    """The fields of a new `AggregateRow`."""
    return record.uid, record.subject, record.time, record.time, record.version


R = TypeVar("R", bound=ViewRow)
A = TypeVar("A", bound=AggregateRow)
Projector = Callable[["Rows", Any, Record], None]


class View(Generic[R]):
    """A table keyed by `(uid, id)`, and what each event does to it.

    - `row` is a dataclass whose fields are the columns.
    - `version` must rise whenever the table or a projector changes. The view is then rebuilt at
      the next start.
    - `indexes` each start with `uid`, unless they lead a guest to an owner.
    - `references` maps a column to the view whose ids it holds, as a foreign key.
    - `reads` names any other view that the projectors use. Views that are connected by either
      are rebuilt together.
    """

    def __init__(
        self,
        name: str,
        row: type[R],
        *,
        version: int,
        indexes: Sequence[Index] = (),
        references: Mapping[str, "View[Any]"] = {},
        reads: Sequence["View[Any]"] = (),
    ) -> None:
        self.name, self.row, self.version = name, row, version
        self.indexes, self.references = indexes, references
        self.dependencies = {*references.values(), *reads}
        self.depth: int = max((other.depth + 1 for other in self.dependencies), default=0)
        self.table = LIVE + name
        self.columns = tuple(field.name for field in fields(row))
        self.values: Callable[[R], Row] = attrgetter(*self.columns)
        self.column_list = ", ".join(self.columns)
        self.select = f"SELECT {self.column_list} FROM {self.table}"
        self.projectors: dict[type[Event], Projector] = {}

    def create(self, tx: Transaction, prefix: str) -> None:
        table, types = prefix + self.name, get_type_hints(self.row)
        keys = ["PRIMARY KEY (uid, id)"] + [
            f"FOREIGN KEY ({column}, uid) REFERENCES {prefix}{other.name} (id, uid)"
            for column, other in self.references.items()
        ]
        columns = {column: types[column] for column in self.columns}
        tx.define(Table(table, columns, keys).create(tx.dialect))
        for index in self.indexes:
            # Until it has statistics, PostgreSQL would use any index on uid to look up an id. A
            # condition on the next column keeps the index for the queries that it was made for.
            needs_condition = tx.dialect == "postgresql" and index.columns[1:]
            condition = f"{index.columns[1]} IS NOT NULL" if needs_condition else None
            # An index keeps its name when its table is renamed, so the name is never reused.
            tx.define(index.create(f"by_{self.name}_{secrets.token_hex(4)}", table, condition))

    def on(self, *events: type[Event]) -> Callable[[Projector], Projector]:
        def register(projector: Projector) -> Projector:
            self.projectors.update(dict.fromkeys(events, projector))
            return projector

        return register

    def find(self, reader: Reader, uid: str, id: str) -> R | None:
        return self.first(reader, "uid = ? AND id = ?", uid, id)

    def first(self, reader: Reader, condition: str, *params: Any) -> R | None:
        found = reader.one(f"{self.select} WHERE {condition}", params)
        return self.row(*found) if found else None

    def where(self, reader: Reader, condition: str, *params: Any) -> list[R]:
        return [self.row(*row) for row in reader.query(f"{self.select} WHERE {condition}", params)]

    def every(self, reader: Reader) -> list[R]:
        return self.where(reader, "TRUE")


def dependencies_first(views: Iterable[View[Any]]) -> list[View[Any]]:
    return sorted(views, key=attrgetter("depth"))


Key = tuple[str, str]


class Rows:
    """View rows as objects. Changes gather in memory, and are written once.

    A row is watched for changes from when it is fetched until the next write, and `where` and
    `select` write. So fetch a row again after them, before changing it.

    `prefix` chooses the set of tables: the live ones, or those of a rebuild.
    """

    def __init__(self, reader: Reader, uid: str, prefix: str = LIVE) -> None:
        self.reader = reader
        self.uid = uid
        self.waiting: dict[Key, Any] = {}
        """What a projector keeps from one event for a later one of the same transaction."""
        self._prefix = prefix
        self._stored: dict[View[Any], dict[Key, Row]] = defaultdict(dict)
        self._watched: dict[View[Any], dict[Key, Any]] = defaultdict(dict)

    def __len__(self) -> int:
        return sum(map(len, self._stored.values()))

    def find(self, view: View[R], id: str) -> R | None:
        key, watched = (self.uid, id), self._watched[view]
        if key in watched:
            row: R = watched[key]
            return row
        stored = self._stored[view].get(key) or self.reader.one(
            f"SELECT {view.column_list} FROM {self._prefix}{view.name} WHERE uid = ? AND id = ?",
            key,
        )
        return self._watch(view, stored) if stored else None

    def get(self, view: View[R], id: str) -> R:
        if (row := self.find(view, id)) is None:
            raise LookupError(f"{view.table} has no row {id}")
        return row

    def changed(self, view: View[A], record: Record) -> A:
        """The row of the event's aggregate, with `updated_at` and `version` set from the event."""
        row = self.get(view, record.subject)
        row.updated_at, row.version = record.time, record.version
        return row

    def add(self, view: View[R], row: R) -> None:
        self._watched[view][row.uid, row.id] = row

    def where(self, view: View[R], column: str, value: str) -> list[R]:
        """The user's rows with this value in an indexed column."""
        found = self.select(view, view.column_list, f"{column} = ?", value)
        return [self._watch(view, row) for row in found]

    def select(self, view: View[Any], columns: str, condition: str, *params: Any) -> list[Row]:
        """Values from the user's rows. The condition may be followed by an order and a limit."""
        self.flush()
        sql = f"SELECT {columns} FROM {self._prefix}{view.name} WHERE uid = ? AND {condition}"
        return self.reader.query(sql, (self.uid, *params))

    def flush(self) -> None:
        if not isinstance(tx := self.reader, Transaction):
            raise TypeError("Rows can be written only in a transaction.")
        for table, columns, changes in self._take_changes():
            new = [after for _, before, after in changes if not before]
            tx.apply([_change(table, columns, *change) for change in changes if change[1]])
            if new:
                tx.insert_many(table, columns, new)

    def take_writes(self) -> list[Write]:
        return [
            _change(table, columns, *change)
            for table, columns, changes in self._take_changes()
            for change in changes
        ]

    def forget(self, keep: str | None = None) -> None:
        """Drop unwritten changes, and what was read of any user but `keep`."""
        self._watched.clear()
        for view, stored in self._stored.items():
            self._stored[view] = {key: row for key, row in stored.items() if key[0] == keep}

    def _take_changes(
        self,
    ) -> Iterator[tuple[str, tuple[str, ...], list[tuple[Key, Row | None, Row]]]]:
        for view in dependencies_first(self._watched):
            stored, changes = self._stored[view], []
            for key, row in self._watched.pop(view).items():
                before = stored.get(key)
                stored[key] = after = view.values(row)
                if after != before:
                    changes.append((key, before, after))
            yield self._prefix + view.name, view.columns, changes

    def _watch(self, view: View[R], stored: Row) -> R:
        key = stored[0], stored[1]
        self._stored[view][key] = stored
        self._watched[view][key] = row = view.row(*stored)
        return row


def _change(
    table: str, columns: tuple[str, ...], key: Row, before: Row | None, after: Row
) -> Write:
    if before is None:
        return insert_sql(table, columns), after
    changed = {
        column: new for column, old, new in zip(columns, before, after, strict=True) if old != new
    }
    update = update_sql(table, tuple(changed), "uid = ?", "id = ?")
    return update, (*changed.values(), *key)
