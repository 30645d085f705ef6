"""What the rest of Workstead needs from a database.

SQL is written once, with `?` placeholders. Tables are declared as data: see `ddl.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, ClassVar

Params = Sequence[Any]
Row = tuple[Any, ...]
Write = tuple[str, Params]

_TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'",
    "postgresql": "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
}


class Statement(str):
    """A write's SQL that keeps its parts, so that a driver can give it one more condition."""

    action: str
    conditions: tuple[str, ...]

    def only_if(self, condition: str) -> str:
        return _where(self.action, (*self.conditions, condition))


class Reader(ABC):
    dialect: ClassVar[str]

    @abstractmethod
    def query(self, sql: str, params: Params = ()) -> list[Row]: ...

    def one(self, sql: str, params: Params = ()) -> Row | None:
        rows = self.query(sql, params)
        return rows[0] if rows else None

    def value(self, sql: str, params: Params = ()) -> Any:
        row = self.one(sql, params)
        return row[0] if row else None

    def keyed(self, table: str) -> str:
        """What to call a table in a join or a look-up by its primary key."""
        return table

    def tables(self) -> set[str]:
        return {name for (name,) in self.query(_TABLES[self.dialect])}


class Transaction(Reader):
    @abstractmethod
    def execute(self, sql: str, params: Params = ()) -> int:
        """Returns how many rows it changed."""

    @abstractmethod
    def apply(self, writes: Sequence[Write]) -> None:
        """Make writes that do not read or touch each other's rows, in few round trips."""

    def apply_if(self, guard: Write, groups: Sequence[Sequence[Write]]) -> bool:
        """If the `guard` update changes a row, `apply` each group. It is the last step."""
        if holds := bool(self.execute(*guard)):
            self._apply_each(groups)
        return holds

    def _apply_each(self, groups: Sequence[Sequence[Write]]) -> None:
        for writes in groups:
            self.apply(writes)

    @abstractmethod
    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None: ...

    @abstractmethod
    def define(self, ddl: str) -> None:
        """Run one statement that changes the schema."""


class Database(Reader):
    """Its own queries each see the latest commit."""

    @abstractmethod
    def transaction(
        self, *, exclusive: bool = False, deferred: bool = False
    ) -> AbstractContextManager[Transaction]:
        """A durable transaction. Exclusive ones, in any process, run one after another.

        A deferred one need not begin before its first write, and if that is `apply_if`, it may
        answer False rather than wait for another writer.
        """

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[Reader]:
        """Reads that all see one moment."""

    @abstractmethod
    def close(self) -> None: ...

    def require_in_place(self) -> None:
        """Refuse to go on with a file that is not the one at the database's path."""

    def refresh_statistics(self) -> None:
        """Tell the query planner about tables that have grown, if it needs telling."""

    def scrub(self) -> None:
        """Leave nothing of deleted rows in the database's files, where those are ours."""

    def write(self, *writes: Write) -> None:
        with self.transaction() as tx:
            tx.apply(writes)


def placeholders(count: int) -> str:
    return ", ".join("?" * count)


@cache
def insert_sql(table: str, columns: tuple[str, ...]) -> Statement:
    into, values = f"INSERT INTO {table} ({', '.join(columns)})", placeholders(len(columns))
    statement = Statement(f"{into} VALUES ({values})")
    statement.action, statement.conditions = f"{into} SELECT {values}", ()
    return statement


@cache
def update_sql(table: str, columns: tuple[str, ...], *conditions: str) -> Statement:
    action = f"UPDATE {table} SET {', '.join(f'{column} = ?' for column in columns)}"
    statement = Statement(_where(action, conditions))
    statement.action, statement.conditions = action, conditions
    return statement


def _where(action: str, conditions: Sequence[str]) -> str:
    return f"{action} WHERE {' AND '.join(f'({condition})' for condition in conditions)}"
