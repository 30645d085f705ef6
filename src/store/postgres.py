"""PostgreSQL, through a psycopg pool."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import groupby
from operator import itemgetter
from time import monotonic
from typing import Any, TypeVar

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from psycopg_pool import ConnectionPool, PoolTimeout

from ..domain.errors import Busy, DatabaseUnavailable, Misconfigured
from .database import Database, Params, Reader, Row, Statement, Transaction, Write
from .postgres_sql import combined, guarded, numbered

POOL_SIZE = 16
WAIT_SECONDS = 3
MOST_WRITES_IN_ONE_STATEMENT = 16

T = TypeVar("T")

# A host that stops answering is given up after 5 seconds. The URL may say otherwise.
_TIMEOUTS = {
    "connect_timeout": WAIT_SECONDS,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "keepalives_count": 3,
    "tcp_user_timeout": 5000,
}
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
    -- A plan that must sort looks so costly that workers would be started for a few rows.
    SET max_parallel_workers_per_gather = 0;
    -- A worker whose host is gone must not keep the log's lock.
    SET tcp_keepalives_idle = 10;
    SET tcp_keepalives_interval = 2;
    SET tcp_keepalives_count = 5;
    SET tcp_user_timeout = '20s';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'
"""
_DOUBLED = """
    SELECT oid::regclass::text FROM pg_class
    WHERE relnamespace = to_regnamespace(quote_ident(current_schema())) AND relkind = 'r'
    AND pg_relation_size(oid) / 8192 > 2 * relpages + 2
"""
_WRONG_SCHEMA = (errors.InsufficientPrivilege, errors.DuplicateTable, errors.InvalidSchemaName)
_OUTAGES = (psycopg.OperationalError, errors.ReadOnlySqlTransaction, errors.UndefinedTable)


class PostgresConnection(Transaction):
    dialect = "postgresql"

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._cursor = psycopg.RawCursor(connection)
        self.deferred_begin: str | None = None
        """What to run before the first write."""
        self._has_written = False

    @property
    def is_in_transaction(self) -> bool:
        return self._connection.pgconn.transaction_status != TransactionStatus.IDLE

    def begin(self, statements: str) -> None:
        last = self._cursor.execute(statements.encode(), prepare=False).set_result(-1)
        self.opening_rows = last.fetchall() if last.rownumber is not None else ()

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        return self._cursor.execute(numbered(sql), params, prepare=True).fetchall()

    def execute(self, sql: str, params: Params = ()) -> int:
        return self._writer().execute(numbered(sql), params, prepare=True).rowcount

    def apply(self, writes: Sequence[Write]) -> None:
        if len(writes) > MOST_WRITES_IN_ONE_STATEMENT:
            for sql, alike in groupby(writes, itemgetter(0)):
                self._writer().executemany(numbered(sql), (params for _, params in alike))
        elif writes:
            statement = combined(tuple(sql for sql, _ in writes))
            self.execute(statement, [value for _, params in writes for value in params])

    def apply_if(self, guard: Write, writes: Sequence[Write], *, is_last: bool = False) -> bool:
        """One statement takes all `Statement` writes. Any others cost a second round trip."""
        others = [write for write in writes if not isinstance(write[0], Statement)]
        statement, params = guarded(
            # Waiting here could deadlock with a rebuild, since a statement locks its tables first.
            (f"{guard[0]} AND pg_try_advisory_xact_lock({_LOCK_KEY})", guard[1]),
            ((sql, params) for sql, params in writes if isinstance(sql, Statement)),
        )
        # If the guard fails, a commit that was sent with it must have nothing to commit.
        is_whole = is_last and not others and not self._has_written
        if is_whole and self.deferred_begin:
            return bool(self.query(statement, params))  # It is a transaction by itself.
        with self._committing(is_whole):
            self.execute(statement, params)
        holds = bool(self._cursor.fetchall())
        if holds and not is_whole:
            with self._committing(is_last):
                self.apply(others)
        return holds

    @contextmanager
    def _committing(self, should_commit: bool) -> Iterator[None]:
        """Send COMMIT straight after the block's statements, without waiting for their answers."""
        with self._connection.pipeline() if should_commit else nullcontext():
            yield
            if should_commit:
                self._connection.execute("COMMIT", prepare=False)

    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN"
        with self._writer().copy(statement.encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def define(self, ddl: str) -> None:
        try:
            self.run(ddl)
        except _WRONG_SCHEMA as error:
            raise Misconfigured(
                f"Cannot create Workstead's tables: {error.diag.message_primary}. Give it an "
                "empty database or schema that its role owns."
            ) from error

    def run(self, statements: str) -> None:
        self._writer().execute(statements.encode(), prepare=False)

    def _writer(self) -> psycopg.RawCursor[Any]:
        if begin := self.deferred_begin:
            self.deferred_begin = None
            self.begin(begin)
        self._has_written = True
        return self._cursor


class PostgresDatabase(Database):
    dialect = "postgresql"

    def __init__(self, url: str) -> None:
        try:
            options: dict[str, Any] = {**_TIMEOUTS, **conninfo_to_dict(url)}
        except psycopg.Error:
            # The driver's message would quote the password.
            raise Misconfigured("WORKSTEAD_DATABASE_URL is not a valid PostgreSQL URL.") from None
        options |= {"autocommit": True, "client_encoding": "UTF8"}
        _check(options)
        self._url, self._options = url, options
        self._is_down, self._probed_at, self._probing = False, 0.0, threading.Lock()
        self._pool = ConnectionPool(
            kwargs=options,
            min_size=1,
            max_size=POOL_SIZE,
            timeout=WAIT_SECONDS,
            # Giving up soon lets the next request start afresh, not wait out a long back-off.
            reconnect_timeout=0.1,
            configure=lambda connection: PostgresConnection(connection).run(_SESSION),
            open=True,
        )

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return PostgresDatabase, (self._url,)

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        return self._retry_if_disconnected(self._query, sql, params)

    @contextmanager
    def transaction(
        self, *, exclusive: bool = False, deferred: bool = False, opening_query: str = ""
    ) -> Iterator[Transaction]:
        begin = f"{_BEGIN_EXCLUSIVE if exclusive else 'BEGIN'}; {opening_query}"
        with ExitStack() as stack:
            if deferred:
                connection = stack.enter_context(self._connection())
                connection.deferred_begin = begin
            else:
                connection = self._retry_if_disconnected(self._begin, stack, begin)
            yield connection
            if connection.is_in_transaction:
                connection.run("COMMIT")

    @contextmanager
    def snapshot(self) -> Iterator[Reader]:
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1"
        with ExitStack() as stack:
            yield self._retry_if_disconnected(self._begin, stack, begin)

    def refresh_statistics(self) -> None:
        """A plan made for a tiny table may use any index, and autovacuum comes a minute later."""
        with self._connection() as connection:
            for (table,) in connection.query(_DOUBLED):
                connection.run(f"ANALYZE (SKIP_LOCKED) {table}")

    def close(self) -> None:
        self._pool.close()

    def _query(self, sql: str, params: Params) -> list[Row]:
        with self._connection() as connection:
            return connection.query(sql, params)

    def _begin(self, stack: ExitStack, begin: str) -> PostgresConnection:
        with ExitStack() as attempt:
            connection = attempt.enter_context(self._connection())
            connection.begin(begin)
            stack.push(attempt.pop_all())
        return connection

    def _retry_if_disconnected(self, work: Callable[..., T], *arguments: object) -> T:
        """A pooled connection shows that a restart has killed it only when it is used."""
        began = monotonic()
        try:
            return work(*arguments)
        except DatabaseUnavailable as error:
            # After a time-out, a second attempt would only double the wait.
            if not _is_disconnect(error.__cause__) or monotonic() - began > WAIT_SECONDS:
                raise
        return work(*arguments)

    def _require_reachable(self) -> None:
        """Fail fast in an outage, unlike the pool. One thread probes for all that are waiting."""
        asked_at = monotonic()
        with self._probing:
            if self._is_down and self._probed_at < asked_at:
                with suppress(psycopg.OperationalError):
                    # The pool's own connections may be all that the server allows.
                    if not self._pool.get_stats()["pool_available"]:
                        psycopg.connect(**self._options).close()
                    self._is_down = False
                self._probed_at = monotonic()
            if self._is_down:
                raise DatabaseUnavailable("The database cannot be reached. Try again.")

    @contextmanager
    def _connection(self) -> Iterator[PostgresConnection]:
        if self._is_down:
            self._require_reachable()
        try:
            connection = self._pool.getconn()
            try:
                yield PostgresConnection(connection)
            finally:
                self._give_back(connection)
        except errors.UniqueViolation as error:
            # A killed process's commit can finish late, after another has taken the user's lock.
            key = error.diag.constraint_name
            raise Busy(f"An earlier change has just been committed ({key}). Try again.") from error
        except _OUTAGES as error:
            self._is_down |= isinstance(error, PoolTimeout)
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
            self._is_down = True
            self._pool.drain()  # The server has probably restarted, so the others are dead too.


def _is_disconnect(error: BaseException | None) -> bool:
    if isinstance(error, PoolTimeout) or not isinstance(error, psycopg.OperationalError):
        return False
    return error.sqlstate is None or error.sqlstate.startswith(("08", "57P"))


def _check(options: dict[str, Any]) -> None:
    """Connect once by hand: the pool would hide the reason for a failure behind a time-out."""
    try:
        with psycopg.connect(**options) as connection:
            encoding = connection.info.parameter_status("server_encoding")
            is_shared = _shares_sessions(connection, options)
    except psycopg.Error as error:
        reason = str(error).partition("\n")[0]
        raise DatabaseUnavailable(
            f"Cannot connect to PostgreSQL ({reason}). Check WORKSTEAD_DATABASE_URL."
        ) from error
    if encoding != "UTF8":
        raise Misconfigured(f"The database's encoding is {encoding}. Create it with UTF8.")
    if is_shared:
        raise Misconfigured(
            "WORKSTEAD_DATABASE_URL leads to a pooler in transaction mode, such as PgBouncer, "
            "where a connection loses its settings and prepared statements. Connect to "
            "PostgreSQL directly, or set the pooler's pool_mode to session."
        )


def _shares_sessions(first: psycopg.Connection[Any], options: dict[str, Any]) -> bool:
    """Whether two clients meet in one server process, or one client is moved between two."""

    def backend(connection: psycopg.Connection[Any]) -> int:
        return int(connection.execute("SELECT pg_backend_pid()", prepare=False).fetchall()[0][0])

    # A pooler greets its clients with a process id of its own making.
    if backend(first) == first.info.backend_pid:
        return False
    with psycopg.connect(**options) as second:
        pairs = {(backend(first), backend(second)) for _ in range(3)}
    return len(pairs) > 1 or any(one == other for one, other in pairs)
