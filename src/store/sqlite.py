"""SQLite: one writing connection, and as many reading ones as there are threads reading."""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic

from ..domain.errors import DatabaseUnavailable, Misconfigured
from . import flock
from .database import Database, Params, Reader, Row, Transaction, Write, insert_sql

WAIT_SECONDS = 10
OLDEST_VERSION = (3, 35)  # The first with RETURNING.
_BUSY = "The database is busy with a long write. Try again."

# Without an adapter, the driver searches for one at each NULL, which takes longer than the insert.
# This one gives None back, and is not written in Python, which would be as slow.
sqlite3.register_adapter(type(None), {None: None}.get)


class SqliteConnection(Transaction):
    dialect = "sqlite"

    def __init__(self, location: str) -> None:
        self._connection = sqlite3.connect(
            location,
            uri=True,
            timeout=WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        self._connection.executescript(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            # Erased text must not linger in free pages.
            "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 16777216"
        )

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        return self._connection.execute(sql, params).fetchall()

    def execute(self, sql: str, params: Params = ()) -> int:
        return self._connection.execute(sql, params).rowcount

    def apply(self, writes: Sequence[Write]) -> None:
        for sql, params in writes:
            self._connection.execute(sql, params)

    def insert_many(self, table: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        self._connection.executemany(insert_sql(table, tuple(columns)), rows)

    def define(self, ddl: str) -> None:
        self._connection.execute(ddl)

    def rollback(self) -> None:
        self._connection.rollback()

    def close(self) -> None:
        self._connection.close()


class SqliteDatabase(Database):
    dialect = "sqlite"

    def __init__(self, path: Path) -> None:
        self._path = str(path)
        # With `rw`, a connection never makes a file, as it would where a volume has gone away.
        self._uri = f"{path.absolute().as_uri()}?mode=rw"
        self._idle_readers: list[SqliteConnection] = []
        self._thread_lock = threading.Lock()
        # SQLite's own wait polls with sleeps, and lets a busy process starve the others.
        self._lock_file = self._open_lock_file()
        if not path.exists():
            path.touch(0o600)
        self._file = path.stat()
        try:
            with self._write_lock(wait_forever=True):  # Another process may be migrating.
                self._writer = SqliteConnection(self._uri)
                self._writer.query("PRAGMA journal_mode = WAL")
        except sqlite3.DatabaseError as error:
            raise Misconfigured(f"{path} cannot be opened as a database: {error}.") from error

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return SqliteDatabase, (Path(self._path),)

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        reader = self._borrow()
        try:
            with _translating_errors():
                return reader.query(sql, params)
        finally:
            self._idle_readers.append(reader)

    @contextmanager
    def transaction(
        self, *, exclusive: bool = False, deferred: bool = False, opening_query: str = ""
    ) -> Iterator[Transaction]:
        with self._write_lock(), _translating_errors():
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                if opening_query:
                    self._writer.opening_rows = self._writer.query(opening_query)
                yield self._writer
                self._writer.execute("COMMIT")
            finally:
                self._writer.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[Reader]:
        reader = self._borrow()
        try:
            with _translating_errors():
                reader.execute("BEGIN")
                reader.tables()  # The first read fixes the moment.
                yield reader
        finally:
            reader.rollback()
            self._idle_readers.append(reader)

    def require_in_place(self) -> None:
        with suppress(OSError):
            if os.path.samestat(os.stat(self._path), self._file):
                return
        raise DatabaseUnavailable(
            "The SQLite file has been moved or replaced. Put it back, or restart Workstead."
        )

    def scrub(self) -> None:
        with self._write_lock(), _translating_errors():
            # secure_delete misses the copies that a page split leaves in a page's unused part.
            self._writer.execute("VACUUM")
            blocked = self._writer.value("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise DatabaseUnavailable(
                "A long read keeps deleted text in the write-ahead log. Try again when it ends."
            )

    def close(self) -> None:
        while self._idle_readers:
            self._idle_readers.pop().close()
        self._writer.close()
        os.close(self._lock_file)

    def _borrow(self) -> SqliteConnection:
        with suppress(IndexError):
            return self._idle_readers.pop()
        self.require_in_place()
        with _translating_errors():
            return SqliteConnection(self._uri)

    @contextmanager
    def _write_lock(self, *, wait_forever: bool = False) -> Iterator[None]:
        deadline = monotonic() + WAIT_SECONDS
        if not self._thread_lock.acquire(timeout=WAIT_SECONDS):
            raise DatabaseUnavailable(_BUSY)
        try:
            self._take_lock_file(None if wait_forever else deadline - monotonic())
            yield
        finally:
            fcntl.flock(self._lock_file, fcntl.LOCK_UN)
            self._thread_lock.release()

    def _take_lock_file(self, seconds: float | None) -> None:
        try:
            flock.take(self._lock_file, fcntl.LOCK_EX, seconds)
        except TimeoutError:
            abandoned, self._lock_file = self._lock_file, self._open_lock_file()
            os.close(abandoned)
            raise DatabaseUnavailable(_BUSY) from None

    def _open_lock_file(self) -> int:
        return os.open(f"{self._path}.lock", os.O_CREAT | os.O_RDWR, 0o600)


def require_supported() -> None:
    if sqlite3.sqlite_version_info < OLDEST_VERSION:
        raise Misconfigured(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Workstead needs "
            f"{'.'.join(map(str, OLDEST_VERSION))} or later. Use a newer Python, or set "
            "WORKSTEAD_DATABASE_URL to use PostgreSQL."
        )


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise DatabaseUnavailable(f"The database failed: {error}. Try again.") from error
