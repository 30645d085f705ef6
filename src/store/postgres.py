"""PostgreSQL, through a psycopg pool."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from itertools import count, groupby
from operator import itemgetter
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool

from ..domain.errors import DatabaseUnavailable, Misconfigured
from .database import Database, Params, Reader, Row, Transaction, Write

POOL_SIZE = 16
WAIT_SECONDS = 3
MOST_WRITES_IN_ONE_STATEMENT = 16

_TABLES = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"
# Keyed by schema, so that installations which share a database do not wait for each other.
_LOCK_KEY = "1464555603, hashtext(current_schema())"
_BEGIN_EXCLUSIVE = f"BEGIN; SELECT pg_advisory_xact_lock({_LOCK_KEY})"
# Every query here is written for an index, and must use it however skewed the statistics are.
_SESSION = """
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET plan_cache_mode = force_generic_plan;
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '10s';
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""
_DOUBLED = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind = 'r'
    AND pg_relation_size(oid) / 8192 > 2 * relpages + 2
"""
# Text sorts by bytes, as it does in SQLite.
_TYPES = {"TEXT": 'TEXT COLLATE "C"', "INTEGER": "BIGINT", "BLOB": "BYTEA", "WITHOUT ROWID": ""}
_WRONG_SCHEMA = (errors.InsufficientPrivilege, errors.DuplicateTable, errors.InvalidSchemaName)
_OUTAGES = (psycopg.OperationalError, errors.ReadOnlySqlTransaction, errors.UndefinedTable)


@lru_cache(maxsize=1024)
def _numbered(sql: str) -> bytes:
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql).encode()


@lru_cache(maxsize=1024)
def _combined(statements: tuple[str, ...]) -> str:
    *others, last = statements
    steps = ", ".join(f"step{number} AS ({sql})" for number, sql in enumerate(others))
    return f"WITH {steps} {last}" if others else last


@lru_cache(maxsize=1024)
def _guarded(guard: str, statements: tuple[str, ...]) -> str:
    """One statement, in which each `INSERT … VALUES` and `… WHERE` depends on the guard."""
    steps = [f"guard AS ({guard} AND pg_try_advisory_xact_lock({_LOCK_KEY}) RETURNING 1)"]
    for number, sql in enumerate(statements):
        conditional, is_insert = re.subn(r"VALUES \(([?, ]+)\)", r"SELECT \1 FROM guard", sql)
        condition = "" if is_insert else " AND EXISTS (SELECT FROM guard)"
        steps.append(f"step{number} AS ({conditional}{condition})")
    return f"WITH {', '.join(steps)} SELECT 1 FROM guard"


class PostgresConnection(Transaction):
    dialect = "postgresql"

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._cursor = psycopg.RawCursor(connection)

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        return self._cursor.execute(_numbered(sql), params, prepare=True).fetchall()

    def tables(self) -> set[str]:
        return {name for (name,) in self.query(_TABLES)}

    def execute(self, sql: str, params: Params = ()) -> None:
        self._cursor.execute(_numbered(sql), params, prepare=True)

    def apply(self, writes: Sequence[Write]) -> None:
        if len(writes) > MOST_WRITES_IN_ONE_STATEMENT:
            for sql, alike in groupby(writes, itemgetter(0)):
                self._cursor.executemany(_numbered(sql), (params for _, params in alike))
        elif writes:
            statement = _combined(tuple(sql for sql, _ in writes))
            self.execute(statement, [value for _, params in writes for value in params])

    def apply_each(self, groups: Sequence[Sequence[Write]]) -> None:
        with self._connection.pipeline() if len(groups) > 1 else nullcontext():
            super().apply_each(groups)

    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        with self._cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def define(self, ddl: str) -> None:
        try:
            self.run(re.sub(rf"\b({'|'.join(_TYPES)})\b", lambda name: _TYPES[name[0]], ddl))
        except _WRONG_SCHEMA as error:
            raise Misconfigured(
                f"Cannot create Workstead's tables: {error.diag.message_primary}. Give it an "
                "empty database or schema that its role owns."
            ) from error

    def run(self, statements: str) -> None:
        self._cursor.execute(statements.encode(), prepare=False)


class PostgresDatabase(Database):
    dialect = "postgresql"

    def __init__(self, url: str) -> None:
        try:
            options = {"connect_timeout": WAIT_SECONDS, **conninfo_to_dict(url)}
        except psycopg.Error:
            # The driver's message would quote the password.
            raise Misconfigured("WORKSTEAD_DATABASE_URL is not a valid PostgreSQL URL.") from None
        options |= {"autocommit": True, "client_encoding": "UTF8"}
        _check(options)
        self._pool = ConnectionPool(
            kwargs=options,
            min_size=1,
            max_size=POOL_SIZE,
            timeout=WAIT_SECONDS,
            # Giving up soon lets the next request start afresh, not wait out a long back-off.
            reconnect_timeout=WAIT_SECONDS,
            configure=lambda connection: PostgresConnection(connection).run(_SESSION),
            open=True,
        )

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        with self._connection() as connection:
            return connection.query(sql, params)

    def tables(self) -> set[str]:
        return {name for (name,) in self.query(_TABLES)}

    @contextmanager
    def transaction(self, *, exclusive: bool = False) -> Iterator[Transaction]:
        with self._connection() as connection:
            connection.run(_BEGIN_EXCLUSIVE if exclusive else "BEGIN")
            yield connection
            connection.run("COMMIT")

    def write_if(self, guard: Write, writes: Sequence[Write]) -> bool:
        if len(writes) > MOST_WRITES_IN_ONE_STATEMENT:
            return False
        statement = _guarded(guard[0], tuple(sql for sql, _ in writes))
        return bool(self.query(statement, [v for _, params in (guard, *writes) for v in params]))

    @contextmanager
    def snapshot(self) -> Iterator[Reader]:
        with self._connection() as connection:
            connection.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1")
            yield connection

    def refresh_statistics(self) -> None:
        """A plan made for a tiny table may use any index, and autovacuum comes a minute later."""
        with self._connection() as connection:
            for (table,) in connection.query(_DOUBLED):
                connection.run(f"ANALYZE (SKIP_LOCKED) {table}")

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _connection(self) -> Iterator[PostgresConnection]:
        try:
            connection = self._pool.getconn()
            try:
                yield PostgresConnection(connection)
            finally:
                self._give_back(connection)
        except _OUTAGES as error:
            reason = str(error).partition("\n")[0]
            raise DatabaseUnavailable(f"The database failed: {reason}. Try again.") from error

    def _give_back(self, connection: psycopg.Connection[Any]) -> None:
        broken = connection.broken
        try:
            if not broken and connection.pgconn.transaction_status != TransactionStatus.IDLE:
                connection.rollback()
        finally:
            self._pool.putconn(connection)
        if broken:
            self._pool.drain()  # The server has probably restarted, so the others are dead too.


def _check(options: dict[str, Any]) -> None:
    """Connect once by hand: the pool would hide the reason for a failure behind a time-out."""
    try:
        with psycopg.connect(**options) as connection:
            encoding = connection.info.parameter_status("server_encoding")
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0]
        raise DatabaseUnavailable(
            f"Cannot connect to PostgreSQL ({reason}). Check WORKSTEAD_DATABASE_URL."
        ) from error
    if encoding != "UTF8":
        raise Misconfigured(f"The database's encoding is {encoding}. Create it with UTF8.")
