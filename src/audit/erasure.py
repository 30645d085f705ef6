"""Erases a user. Every step can be repeated, so a second run finishes one that was cut short."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from ..application.materializing import PROGRESS
from ..application.workstead import Workstead
from ..domain.paths import ROOT
from ..materializer import maintenance
from ..materializer.directory import Directory, explained
from ..materializer.home import Home
from ..materializer.lock import Lock
from ..materializer.whole_tree import wipe
from ..projections import rebuild
from ..projections.catalog import VIEWS
from ..store import schema
from ..store.database import Database, Reader

ASIDE = ".erasing"


def erase(workstead: Workstead, uid: str) -> str | None:
    """The id of the user's chain, or None if there was no such user."""
    home, database, places = workstead.home, workstead.database, workstead.home.of(uid)
    with maintenance.exclusive(home):
        rebuild.drop_leftovers(database)
        with explained(ROOT):
            places.root.mkdir(exist_ok=True)
        # A pass of the follower that had already listed this user would admit them again.
        with Lock(home.locks / PROGRESS.follower), Lock(places.lock):
            database.write(("DELETE FROM tokens WHERE uid = ?", [uid]))
            workstead.access.recent.clear_everywhere()
            # Before the rows go, so that after a crash no new user of this uid inherits the files.
            _set_aside(home, places.workspace, places.knowledge, places.staging)
            chain = _delete_rows(database, uid)
            workstead.access.recent.clear_everywhere()
            # Whoever waits on the lock then finds that its file has gone.
            (_set_aside(home, places.root) / places.root.name / places.lock.name).unlink()
        database.scrub()
        with Directory.at(home.users) as users:
            wipe(users, ASIDE)
    return chain


def _set_aside(home: Home, *places: Path) -> Path:
    aside = home.users / ASIDE / secrets.token_hex(8)
    with explained(ROOT), Directory.at(places[0].parent) as parent:
        aside.mkdir(parents=True)
        for place in places:
            with suppress(FileNotFoundError):
                os.rename(place, aside / place.name)
        parent.sync()
    return aside


def _delete_rows(database: Database, uid: str) -> str | None:
    with database.transaction(exclusive=True) as tx:
        chain: str | None = tx.value("SELECT id FROM chains WHERE uid = ?", [uid])
        for table in _tables_by_user(tx):
            tx.execute(f"DELETE FROM {table} WHERE uid = ?", [uid])
        tx.execute("UPDATE chains SET uid = NULL, position = 0, hash = '' WHERE uid = ?", [uid])
    return chain


def _tables_by_user(reader: Reader) -> list[str]:
    """Found by their `uid` column, so that a new table is never forgotten."""
    tables = [t for t in reader.tables() - {"chains"} if "uid" in schema.columns(reader, t)]
    # A view goes before those that it refers to.
    ranks = {f"view_{view.name}": rank for rank, view in enumerate(reversed(VIEWS))}
    return sorted(tables, key=lambda table: (ranks.get(table, -1), table))
