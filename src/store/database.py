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
    """SQL that writes one row, and keeps its parts so that a driver can write many rows at once.

    Its parameters are the values of `columns` and then of `keys`. With no keys it inserts the row,
    and with no columns it deletes it.
    """

    table: str
    columns: tuple[str, ...]
    keys: tuple[str, ...]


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
    opening_rows: Sequence[Row] = ()
    """The answer to the `opening_query` that it was begun with."""

    @abstractmethod
    def execute(self, sql: str, params: Params = ()) -> int:
        """Returns how many rows it changed."""

    @abstractmethod
    def apply(self, writes: Sequence[Write]) -> None:
        """Make writes that do not read or touch each other's rows, in few round trips."""

    def apply_if(self, guard: Write, writes: Sequence[Write], *, is_last: bool = False) -> bool:
        """`apply` the writes if the `guard`, an update that ends with a condition, changes a row.

        The last step of a transaction may commit it too, which saves a round trip. If the answer
        is False, nothing of the transaction has been committed.
        """
        if holds := bool(self.execute(*guard)):
            self.apply(writes)
        return holds

    @abstractmethod
    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None: ...

    @abstractmethod
    def define(self, ddl: str) -> None:
        """Run one statement that changes the schema."""


class Database(Reader):
    """Its own queries each see the latest commit. Unpickled, it opens connections of its own."""

    @abstractmethod
    def transaction(
        self, *, exclusive: bool = False, deferred: bool = False, opening_query: str = ""
    ) -> AbstractContextManager[Transaction]:
        """A durable transaction. Exclusive ones, in any process, run one after another.

        A deferred one need not begin before its first write, and if that is `apply_if`, it may
        answer False rather than wait for another writer. Any other can run an `opening_query`, in
        the round trip that begins it.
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
    sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders(len(columns))})"
    return _statement(sql, table, columns, ())


@cache
def update_sql(table: str, columns: tuple[str, ...], *keys: str) -> Statement:
    sql = f"UPDATE {table} SET {_equal(columns, ', ')} WHERE {_equal(keys, ' AND ')}"
    return _statement(sql, table, columns, keys)


@cache
def delete_sql(table: str, *keys: str) -> Statement:
    return _statement(f"DELETE FROM {table} WHERE {_equal(keys, ' AND ')}", table, (), keys)


def _equal(columns: Sequence[str], separator: str) -> str:
    return separator.join(f"{column} = ?" for column in columns)


def _statement(sql: str, table: str, columns: tuple[str, ...], keys: tuple[str, ...]) -> Statement:
    statement = Statement(sql)
    statement.table, statement.columns, statement.keys = table, columns, keys
    return statement
