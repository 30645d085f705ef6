"""Rebuilds views beside the live ones, then swaps them in, under the maintenance lock."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from ..domain.errors import DatabaseUnavailable, InvalidRequest, Misconfigured
from ..store import log
from ..store.database import Database, Reader, Transaction
from .catalog import VIEWS, create_tables
from .replay import Progress, fold
from .view import View

LAG_TO_SWAP_AT = 200
SWAP_ATTEMPTS = 100
ROWS_DELETED_AT_ONCE = 5000
ROWS_DROPPED_AT_ONCE = 300_000


def with_their_groups(names: Iterable[str]) -> list[View[Any]]:
    """The named views, and those that must be rebuilt with them. No name means all."""
    groups = {view.name: view.group for view in VIEWS}
    wanted = [name.removeprefix("view_") for name in names] or list(groups)
    if unknown := [name for name in wanted if name not in groups]:
        raise InvalidRequest(f"There is no view {unknown[0]!r}. The views are {', '.join(groups)}.")
    return [view for view in VIEWS if view.group in {groups[name] for name in wanted}]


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
        with database.transaction() as tx:
            create_tables(tx, views, "next_")
        position = log.head(database)
        # User by user, since one user's rows fit in memory and lie together in each index.
        fold(log.by_user(database, position), views, database.transaction, "next_", progress)
        database.refresh_statistics()
        return _go_live(database, views, position)
    finally:
        drop_leftovers(database)


def drop_leftovers(database: Database) -> None:
    """The replaced views, and those of a rebuild that was killed. They hold users' text."""
    tables = database.tables()
    for table in (prefix + view.name for view in reversed(VIEWS) for prefix in ("old_", "next_")):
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
            fold(late, views, database.transaction, "next_")
            position = head
        try:
            with database.transaction(exclusive=True) as tx:
                return _swap(tx, views, position)
        except DatabaseUnavailable as error:
            failure = error
    raise failure


def _swap(tx: Transaction, views: list[View[Any]], position: int) -> int:
    fold(log.read(tx, after=position), views, lambda: nullcontext(tx), "next_")
    if tx.dialect == "postgresql":
        # Yield to a reader before the server would call it a deadlock, and fail the reader.
        tx.define("SET LOCAL lock_timeout = '200ms'")
    tables = tx.tables()
    # Foreign keys follow a table through a rename, in both databases.
    for view in views:
        if f"view_{view.name}" in tables:
            tx.define(f"ALTER TABLE view_{view.name} RENAME TO old_{view.name}")
    for view in views:
        tx.define(f"ALTER TABLE next_{view.name} RENAME TO view_{view.name}")
        tx.execute("DELETE FROM projections WHERE name = ?", [view.name])
        tx.execute("INSERT INTO projections VALUES (?, ?)", (view.name, view.version))
    return log.head(tx)
