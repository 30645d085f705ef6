"""A read model's definition, and the rows through which its projector changes it."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

from ..domain.events import Event
from ..store.database import Reader, Row, Transaction, Write, insert_sql, update_sql
from ..store.ddl import Index, Table
from ..store.records import Record
from .timeline import SAVED_COLUMNS, AddedRows, ChangingRows

LIVE, NEXT, OLD = "view_", "next_", "old_"
"""The prefixes of the tables that answer queries, that a rebuild fills, and that it replaced."""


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


class ViewTable(NamedTuple):
    name: str
    """Without a prefix."""
    columns: Mapping[str, Any]
    key: tuple[str, ...]
    indexes: Sequence[Index]
    references: Mapping[str, "View[Any]"]

    def primary_key(self) -> str:
        return f"PRIMARY KEY ({', '.join(self.key)})"

    def foreign_keys(self, prefix: str) -> list[str]:
        return [
            f"FOREIGN KEY ({column}, uid) REFERENCES {prefix}{other.name} (id, uid)"
            for column, other in self.references.items()
        ]

    def create_indexes(self, dialect: str, prefix: str) -> Iterator[str]:
        for index in self.indexes:
            # Until it has statistics, PostgreSQL would use any index on uid to look up an id. A
            # condition on the next column keeps the index for the queries that it was made for.
            rest = [column for column in index.columns[1:] if column != "block"]
            condition = f"{rest[0]} IS NOT NULL" if dialect == "postgresql" and rest else None
            # An index keeps its name when its table is renamed, so the name is never reused.
            name = f"by_{self.name}_{secrets.token_hex(4)}"
            if dialect == "postgresql" and "block" in index.columns:
                # It may scan rather than seek for an IN list that is not on the first column.
                index = Index("block", "uid", *rest, where=index.where)
            yield index.create(name, prefix + self.name, condition)


class View(Generic[R]):
    """A table keyed by `(uid, id)`, and what each event does to it.

    - `row` is a dataclass whose fields are the columns.
    - `version` must rise whenever the table or a projector changes. The view is then rebuilt at
      the next start.
    - `indexes` each start with `uid`, unless they lead a guest to an owner.
    - `references` maps a column to the view whose ids it holds, as a foreign key.
    - `reads` names any other view that the projectors use. Views that are connected by either
      are rebuilt together.
    - `timeline` lets queries read the view at a past position.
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
        timeline: AddedRows | ChangingRows | None = None,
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
        self.timeline, self.saved_name = timeline, f"{name}_saved"
        self.saving = timeline if isinstance(timeline, ChangingRows) else None
        self.tables = list(self._tables())
        """The live rows, and then any saved ones."""
        self.stored_columns = tuple(self.tables[0].columns)
        self.stored_column_list = ", ".join(self.stored_columns)

    def create(self, tx: Transaction, prefix: str) -> None:
        for table in self.tables:
            keys = [table.primary_key(), *table.foreign_keys(prefix)]
            tx.define(Table(prefix + table.name, table.columns, keys).create(tx.dialect))
            for statement in table.create_indexes(tx.dialect, prefix):
                tx.define(statement)

    def _tables(self) -> Iterator[ViewTable]:
        types = get_type_hints(self.row)
        columns = {column: types[column] for column in self.columns}
        if self.saving:
            columns["valid_from"] = int
        yield ViewTable(self.name, columns, ("uid", "id"), self.indexes, self.references)
        if self.saving:
            key, large = ("uid", "id", "valid_until"), self.saving.large
            columns = columns | dict.fromkeys(large, str | None) | dict.fromkeys(SAVED_COLUMNS, int)
            indexes = [Index(*key, where=f"{column} IS NOT NULL") for column in large] + [
                Index(*index.columns, where=f"{index.columns[-1]} IS NOT NULL")
                if index.columns[-1] in large
                else Index("uid", "block", *index.columns[1:], where=index.where)
                for index in self.indexes
                if index.columns[0] == "uid"
            ]
            yield ViewTable(self.saved_name, columns, key, indexes, {})

    def on(self, *events: type[Event]) -> Callable[[Projector], Projector]:
        def register(projector: Projector) -> Projector:
            self.projectors.update(dict.fromkeys(events, projector))
            return projector

        return register

    def find(self, reader: Reader, uid: str, id: str) -> R | None:
        sql = f"SELECT {self.column_list} FROM {reader.keyed(self.table)} WHERE uid = ? AND id = ?"
        found = reader.one(sql, (uid, id))
        return self.row(*found) if found else None

    def first(self, reader: Reader, condition: str, *params: Any) -> R | None:
        found = reader.one(f"{self.select} WHERE {condition}", params)
        return self.row(*found) if found else None

    def where(self, reader: Reader, condition: str, *params: Any) -> list[R]:
        return [self.row(*row) for row in reader.query(f"{self.select} WHERE {condition}", params)]

    def of_user(self, reader: Reader, uid: str) -> list[R]:
        return self.where(reader, "uid = ?", uid)


def dependencies_first(views: Iterable[View[Any]]) -> list[View[Any]]:
    return sorted(views, key=attrgetter("depth"))


Key = tuple[str, str]


class NeedsTransaction(Exception):
    """Rows can be written only in a transaction."""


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
        self._position = 0
        self._before_event: dict[tuple[View[Any], Key], Row] = {}
        self._valid_from: dict[View[Any], dict[Key, int]] = defaultdict(dict)
        self._saved: dict[View[Any], list[Row]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self._stored.values()))

    def begin_event(self, record: Record) -> None:
        self.uid, self._position = record.uid, record.position
        self._before_event.clear()

    def end_event(self) -> None:
        """Save each row that the event has changed, as it was before."""
        for (view, key), before in self._before_event.items():
            after = view.values(self._watched[view].get(key) or self.get(view, key[1]))
            if after != before and view.saving:
                start, self._valid_from[view][key] = self._valid_from[view][key], self._position
                is_blank = view.saving.is_blank
                if start < self._position and not (is_blank and is_blank(view.row(*before))):
                    saved = view.saving.saved(view.columns, before, after, start, self._position)
                    self._saved[view].append(saved)

    def find(self, view: View[R], id: str) -> R | None:
        key, watched = (self.uid, id), self._watched[view]
        if key in watched:
            row: R = watched[key]
            if view.saving and (view, key) not in self._before_event:
                self._before_event[view, key] = view.values(row)
            return row
        stored = self._stored[view].get(key) or self.reader.one(
            f"SELECT {view.stored_column_list} FROM {self._prefix}{view.name}"
            " WHERE uid = ? AND id = ?",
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
        if view.saving:
            self._valid_from[view][row.uid, row.id] = self._position

    def where(self, view: View[R], column: str, value: str) -> list[R]:
        """The user's rows with this value in an indexed column."""
        found = self.select(view, view.stored_column_list, f"{column} = ?", value)
        return [self._watch(view, row) for row in found]

    def select(self, view: View[Any], columns: str, condition: str, *params: Any) -> list[Row]:
        """Values from the user's rows. The condition may be followed by an order and a limit."""
        self._before_query(view)
        sql = f"SELECT {columns} FROM {self._prefix}{view.name} WHERE uid = ? AND {condition}"
        return self.reader.query(sql, (self.uid, *params))

    def flush(self) -> None:
        for view in dependencies_first(self._watched):
            self._write_changes(view)
        for table, columns, saved in self._take_saved():
            self._transaction().insert_many(table, columns, saved)

    def take_writes(self) -> list[Write]:
        return [
            _change(self._prefix + view.name, view.stored_columns, *change)
            for view in dependencies_first(self._watched)
            for change in self._take_changes(view)
        ] + [
            (insert_sql(table, columns), row)
            for table, columns, saved in self._take_saved()
            for row in saved
        ]

    def scratch(self) -> "Rows":
        """Rows whose changes are never written. What they read, these need not read again."""
        scratch = Rows(self.reader, self.uid, self._prefix)
        scratch._stored = self._stored
        return scratch

    def forget(self, keep: str | None = None) -> None:
        """Drop unwritten changes, and what was read of any user but `keep`."""
        for unwritten in self._watched, self._valid_from, self._saved, self._before_event:
            unwritten.clear()
        for view, stored in self._stored.items():
            self._stored[view] = {key: row for key, row in stored.items() if key[0] == keep}

    def _before_query(self, view: View[Any]) -> None:
        self.flush()  # Of every view, for the sake of foreign keys.

    def _write_changes(self, view: View[Any]) -> None:
        tx, changes = self._transaction(), self._take_changes(view)
        table, columns = self._prefix + view.name, view.stored_columns
        tx.apply([_change(table, columns, *change) for change in changes if change[1]])
        if new := [after for _, before, after in changes if not before]:
            tx.insert_many(table, columns, new)

    def _transaction(self) -> Transaction:
        if not isinstance(self.reader, Transaction):
            raise NeedsTransaction
        return self.reader

    def _take_changes(self, view: View[Any]) -> list[tuple[Key, Row | None, Row]]:
        stored, changes = self._stored[view], []
        valid_from = self._valid_from.pop(view, None)
        for key, row in self._watched.pop(view, {}).items():
            before, after = stored.get(key), view.values(row)
            stored[key] = after = (*after, valid_from[key]) if valid_from else after
            if after != before:
                changes.append((key, before, after))
        return changes

    def _take_saved(self) -> Iterator[tuple[str, tuple[str, ...], list[Row]]]:
        while self._saved:
            view, saved = self._saved.popitem()
            yield self._prefix + view.saved_name, view.columns + SAVED_COLUMNS, saved

    def _watch(self, view: View[R], stored: Row) -> R:
        key = stored[0], stored[1]
        self._stored[view][key] = stored
        if view.saving:
            stored, self._valid_from[view][key] = stored[:-1], stored[-1]
            self._before_event.setdefault((view, key), stored)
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
    update = update_sql(table, tuple(changed), "uid", "id")
    return update, (*changed.values(), *key)
