"""Restores a backup into an empty home and database, of either kind."""

import os
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain
from pathlib import Path

from ..application.settings import Settings
from ..application.workstead import Workstead
from ..domain.errors import InvalidPath, PathNotFound, StorageUnavailable, WorksteadError
from ..materializer import maintenance
from ..materializer.directory import Directory
from ..materializer.home import Home
from ..materializer.unpacking import Unpacker
from ..materializer.whole_tree import Trail, sync_volume, wipe
from ..projections.catalog import VIEWS
from ..projections.replay import fold
from ..store import log, schema
from ..store.database import Transaction
from . import archive, tables
from .archive import Manifest, UnusableArchive

STAGING = ".restoring"
_MALFORMED = (tarfile.TarError, zlib.error, EOFError, ValueError, LookupError, TypeError)
_MISPLACED = (InvalidPath, PathNotFound, FileExistsError)
_FINGERPRINTS = (("fingerprints", "directory"), ("fingerprints", "root"), ("moves", "fingerprint"))


class NotEmpty(WorksteadError):
    """A restore never merges with, or replaces, what is there."""


def restore(
    settings: Settings, source: Path, progress: Callable[[int], None] = lambda n: None
) -> Manifest:
    """`progress` counts the archive's bytes."""
    with _explained(source), archive.read(source, progress) as (tar, members):
        manifest = _manifest(tar, next(members, tarfile.TarInfo()), source)
        _require_no_files(Home(settings.home))
        with Workstead(settings) as workstead:
            with (
                maintenance.exclusive(workstead.home),
                _staging(workstead.home) as (staging, publish),
                workstead.database.transaction(exclusive=True) as tx,
            ):
                _require_no_files(workstead.home)
                _require_no_rows(tx)
                _load(tx, staging, tar, members)
                fold(log.by_user(tx, log.head(tx)), VIEWS, lambda: nullcontext(tx), "view_")
                publish()
            workstead.database.refresh_statistics()
            for uid in log.users(workstead.database):
                workstead.home.of(uid).create()
            workstead.follower.step()
    return manifest


@contextmanager
def _explained(source: Path) -> Iterator[None]:
    try:
        yield
    except (*_MALFORMED, *_MISPLACED) as error:
        raise UnusableArchive(
            f"{source} is not as Workstead writes a backup ({error}). Use another copy."
        ) from error
    except OSError as error:
        raise StorageUnavailable(
            f"{source} was not restored: {error.strerror or error}. Check the file and the volume."
        ) from error


def _manifest(tar: tarfile.TarFile, first: tarfile.TarInfo, source: Path) -> Manifest:
    if first.name != archive.MANIFEST:
        raise ValueError("it has no manifest")
    manifest = Manifest.model_validate_json(archive.content(tar, first))
    if manifest.kind != "backup":
        raise UnusableArchive(
            f"{source} is one user's export. Give a file from `workstead backup`."
        )
    if manifest.format > archive.FORMAT or manifest.migrations > len(schema.MIGRATIONS):
        raise UnusableArchive(f"A newer Workstead wrote {source}. Upgrade Workstead.")
    return manifest


def _require_no_files(home: Home) -> None:
    if set(os.listdir(home.users)) - {STAGING}:
        raise NotEmpty(f"{home.users} already holds files. Set WORKSTEAD_HOME to a new directory.")


def _require_no_rows(tx: Transaction) -> None:
    used = (tx.one(f"SELECT 1 FROM {table} LIMIT 1") for table in ("chains", "tokens"))
    if log.head(tx) or any(used):
        raise NotEmpty(
            "The database already holds data. Point WORKSTEAD_DATABASE_URL at an empty one, or on "
            "SQLite set WORKSTEAD_HOME to a new directory."
        )


@contextmanager
def _staging(home: Home) -> Iterator[tuple[Directory, Callable[[], None]]]:
    """Where files wait, and how to put them in place. A failure takes them away again."""
    published: list[str] = []

    def publish() -> None:
        sync_volume(staging)
        for name in os.listdir(staging.fd):
            os.rename(name, name, src_dir_fd=staging.fd, dst_dir_fd=users.fd)
            published.append(name)
        users.sync()

    with Directory.at(home.users) as users:
        wipe(users, STAGING)  # Of a restore that was killed.
        users.make_child(STAGING)
        try:
            with Directory.at(home.users / STAGING) as staging:
                yield staging, publish
        except BaseException:
            for name in published:
                wipe(users, name)
            raise
        finally:
            wipe(users, STAGING)


def _load(
    tx: Transaction, staging: Directory, tar: tarfile.TarFile, members: Iterator[tarfile.TarInfo]
) -> None:
    for table in tables.BACKED_UP:
        tx.execute(f"DELETE FROM {table}")
    for member in members:
        if not member.name.startswith("tables/"):
            members = chain([member], members)
            break
        tables.load(tx, member.name.split("/")[1], archive.content(tar, member))
    wanted = {old for t, c in _FINGERPRINTS for (old,) in tx.query(f"SELECT {c} FROM {t}")}
    with Trail(staging) as trail:
        unpacker = Unpacker(tar, trail, wanted)
        for member in members:
            if not member.name.startswith("users/"):
                raise ValueError(f"{member.name!r} has no place in it")
            unpacker.add(member, member.name.removeprefix("users/"))
        unpacker.finish()
    _carry_fingerprints(tx, unpacker.successors)


def _carry_fingerprints(tx: Transaction, successors: dict[str, str]) -> None:
    """Each now names its directory's copy. That of a directory which was gone matches nothing."""
    for table, column in _FINGERPRINTS:
        key = tables.BACKED_UP[table]
        update = f"UPDATE {table} SET {column} = ? WHERE {' AND '.join(f'{k} = ?' for k in key)}"
        rows = tx.query(f"SELECT {column}, {', '.join(key)} FROM {table}")
        tx.apply([(update, (successors.get(old, "gone"), *row)) for old, *row in rows])
