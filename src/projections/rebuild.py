"""Rebuilds views beside the live ones, then swaps them in, under the maintenance lock."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from ..domain.errors import DatabaseUnavailable, InvalidRequest, Misconfigured
from ..store import log
from ..store.database import Database, Reader, Transaction
from ..store.ddl import Table
from .catalog import VIEWS, create_tables
from .loading_processes import cores, load
from .replay import Progress, fold
from .view import LIVE, NEXT, OLD, View, ViewTable, dependencies_first

LAG_TO_SWAP_AT = 200
SWAP_ATTEMPTS = 100
ROWS_DELETED_AT_ONCE = 5000
ROWS_DROPPED_AT_ONCE = 300_000


def with_their_groups(names: Iterable[str]) -> list[View[Any]]:
    """The named views, and all that dependencies connect them with. No name means all."""
    known = {view.name: view for view in VIEWS}
    wanted = [name.removeprefix(LIVE) for name in names] or list(known)
    if unknown := [name for name in wanted if name not in known]:
        raise InvalidRequest(f"There is no view {unknown[0]!r}. The views are {', '.join(known)}.")
    group = {known[name] for name in wanted}
    links = [{view, other} for view in VIEWS for other in view.dependencies]
    while leading_out := [link for link in links if len(link & group) == 1]:
        group.update(*leading_out)
    return [view for view in VIEWS if view in group]


def installed(reader: Reader) -> dict[str, int]:
    return dict(reader.query("SELECT name, version FROM projections"))


def outdated(database: Database) -> list[str]:
    """The views whose definitions have changed. A new database gets its empty ones here."""
    ours = {view.name: view.version for view in VIEWS}
    if not installed(database):
        with database.transaction(exclusive=True) as tx:
            if not installed(tx) and log.head(tx) == 0:
                create_tables(tx, VIEWS)
                tx.insert_many("projections", ("name", "version"), ours.items())
    stored = installed(database)
    if newer := [name for name, version in stored.items() if version > ours.get(name, 0)]:
        raise Misconfigured(
            f"The database's view '{newer[0]}' is newer than this Workstead. Upgrade Workstead."
        )
    return [name for name, version in ours.items() if stored.get(name) != version]


def rebuild(
    database: Database, views: list[View[Any]], progress: Progress = lambda count: None
) -> int:
    """The position that the new views had reached when they went live."""
    drop_leftovers(database)
    try:
        position = log.head(database)
        with _new_tables(database, views):
            load(database, views, position, progress)
        return _go_live(database, views, position)
    finally:
        drop_leftovers(database)


@contextmanager
def _new_tables(database: Database, views: list[View[Any]]) -> Iterator[None]:
    """Empty tables to fill inside. On PostgreSQL their keys and indexes come afterwards.

    SQLite would shut out every writer for as long as it builds an index, so there they come first.
    """
    if database.dialect == "sqlite":
        with database.transaction() as tx:
            create_tables(tx, views, NEXT)
        yield
        return
    tables = [table for view in views for table in view.tables]
    with database.transaction() as tx:
        for table in tables:
            tx.define(Table(NEXT + table.name, table.columns).create(tx.dialect))
    yield
    with ThreadPoolExecutor(cores()) as threads:
        list(threads.map(partial(_index, database), tables))
    with database.transaction() as tx:
        # A key is checked by joining two whole tables, which our connections are set to avoid.
        tx.define("SET LOCAL enable_seqscan = on; SET LOCAL enable_hashjoin = on")
        for table in tables:
            for key in table.foreign_keys(NEXT):
                tx.define(f"ALTER TABLE {NEXT}{table.name} ADD {key}")


def _index(database: Database, table: ViewTable) -> None:
    with database.transaction() as tx:
        tx.define(f"ALTER TABLE {NEXT}{table.name} ADD {table.primary_key()}")
        for statement in table.create_indexes(tx.dialect, NEXT):
            tx.define(statement)
        # A small sample will do until autovacuum comes.
        tx.define(f"SET LOCAL default_statistics_target = 10; ANALYZE {NEXT}{table.name}")


def drop_leftovers(database: Database) -> None:
    """The replaced views, and those of a rebuild that was killed. They hold users' text."""
    tables, views = database.tables(), dependencies_first(VIEWS)
    names = [table.name for view in reversed(views) for table in view.tables]
    for table in (prefix + name for name in names for prefix in (OLD, NEXT)):
        if table in tables:
            if database.dialect == "sqlite":
                _shrink(database, table)
            with database.transaction() as tx:
                tx.define(f"DROP TABLE {table}")


def _shrink(database: Database, table: str) -> None:
    """SQLite overwrites what it drops while writers wait, so drop a piece at a time."""
    indexes = "SELECT name FROM sqlite_master WHERE tbl_name = ? AND name LIKE 'by%'"
    for (index,) in database.query(indexes, [table]):
        database.write((f"DROP INDEX {index}", ()))
    rows = database.value(f"SELECT count(*) FROM {table}")
    some = f"SELECT rowid FROM {table} LIMIT {ROWS_DELETED_AT_ONCE}"
    for _ in range(ROWS_DROPPED_AT_ONCE, rows, ROWS_DELETED_AT_ONCE):
        database.write((f"DELETE FROM {table} WHERE rowid IN ({some})", ()))


def _go_live(database: Database, views: list[View[Any]], position: int) -> int:
    for _ in range(SWAP_ATTEMPTS):
        while (head := log.head(database)) - position > LAG_TO_SWAP_AT:
            late = log.read(database, after=position, through=head)
            fold(late, views, database.transaction, NEXT)
            position = head
        try:
            with database.transaction(exclusive=True) as tx:
                return _swap(tx, views, position)
        except DatabaseUnavailable as error:
            failure = error
    raise failure


def _swap(tx: Transaction, views: list[View[Any]], position: int) -> int:
    fold(log.read(tx, after=position), views, lambda: nullcontext(tx), NEXT)
    if tx.dialect == "postgresql":
        # Give up and retry before the server would see a deadlock, and fail a reader to end it.
        tx.define("SET LOCAL lock_timeout = '200ms'")
    tables = tx.tables()
    # Foreign keys follow a table through a rename, in both databases.
    names = [table.name for view in views for table in view.tables]
    for name in names:
        if LIVE + name in tables:
            tx.define(f"ALTER TABLE {LIVE}{name} RENAME TO {OLD}{name}")
    for name in names:
        tx.define(f"ALTER TABLE {NEXT}{name} RENAME TO {LIVE}{name}")
    for view in views:
        tx.execute("DELETE FROM projections WHERE name = ?", [view.name])
        tx.execute("INSERT INTO projections VALUES (?, ?)", (view.name, view.version))
    return log.head(tx)
