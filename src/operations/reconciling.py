"""Pairs a home with a database that it does not match, because the operator has said so.

The database decides. What the home holds beyond it is renamed into a directory for this run, inside
the same user's directory, where an erasure still finds it. Every step can be repeated.
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ..application.commit.unit_of_work import system
from ..application.documents.reindexing import reindex
from ..application.documents.sweeping import SET_ASIDE
from ..application.history import marking
from ..application.pairing.agreement import unknown_directories
from ..application.pairing.checks import NotAPair, is_pair, require_sqlite_file
from ..application.pairing.connection import connect
from ..application.pairing.pair import Pairing
from ..application.workstead import Bootstrap, Workstead
from ..domain.knowledge_base import KnowledgeBaseCreated
from ..domain.paths import ROOT, RelativePath
from ..materializer import maintenance
from ..materializer.documents import knowledge_directory
from ..materializer.documents.document_files import WRITTEN, DocumentFiles
from ..materializer.documents.knowledge_directory import names, scope_path
from ..materializer.fs import entries, syscalls
from ..materializer.fs.directory import Directory, translate_errors
from ..materializer.history import checking
from ..materializer.history.horizon import Horizon
from ..materializer.history.store import ContentStore
from ..materializer.history.sweeping import Marks
from ..materializer.home import Home, UserHome
from ..projections import documents, knowledge_bases, versions
from ..projections.documents import DocumentRow
from ..projections.trash import TRASH
from ..settings import Settings
from ..store import log, schema
from ..store.database import Database, Reader

_USERS_FILES = ("workspace", "knowledge", "history", "trash", "horizon")


@dataclass
class Plan:
    mismatch: str | None = None
    """Why the two are refused, if they are."""
    unknown_users: list[Path] = field(default_factory=list)
    """Directories whose user's files are set aside whole."""
    surplus: dict[str, list[RelativePath]] = field(default_factory=dict)
    """What is set aside in each uid's knowledge directory."""
    absent_users: list[str] = field(default_factory=list)
    """They get empty directories."""
    lost_documents: list[DocumentRow] = field(default_factory=list)
    """The home lacks their current text."""

    saved_histories: list[Path] = field(default_factory=list)
    """Filled in by `carry_out`: where it put history and trash that the database does not name."""

    @property
    def is_needed(self) -> bool:
        return bool(self.mismatch or self.absent_users)


def plan(settings: Settings) -> Plan:
    """It changes and makes nothing."""
    home, mismatch = Home(settings.home), None
    with _existing_database(settings, home) as database:
        try:
            if settings.database_url is None:
                require_sqlite_file(home)
            if database:
                is_pair(home, database)
        except NotAPair as refusal:
            mismatch = refusal.reason
        found = _compare(home, database if database and schema.version(database) else None)
    found.mismatch = mismatch
    # A matching home keeps its extra files, since they may be outside edits not yet scanned.
    return found if mismatch else Plan(absent_users=found.absent_users)


def carry_out(settings: Settings, plan: Plan, bootstrap: Bootstrap) -> Path:
    """Returns where things were set aside, relative to the directory that they were in."""
    home = Home(settings.home)
    aside = RelativePath([SET_ASIDE, f"{datetime.now(UTC):%Y-%m-%d_%H-%M-%S.%f}"])
    home.create()
    with closing(connect(settings, home)) as database, maintenance.exclusive(home):
        for root in plan.unknown_users:
            present = [name for name in _USERS_FILES if os.path.lexists(root / name)]
            _set_aside(root, [RelativePath([name]) for name in present], aside)
        for uid, paths in plan.surplus.items():
            _keep_versions_readable(database, home.of(uid), uid)
            _set_aside(home.of(uid).knowledge, paths, aside)
        for uid in plan.absent_users:
            home.of(uid).create()
        schema.migrate(database)
        # Last, so that a run which is cut short leaves two that are still refused.
        Pairing(home, database).renew()
    with bootstrap(settings) as workstead:
        for uid in sorted({*plan.surplus, *plan.absent_users}):
            _write_copies(workstead, uid)
        for uid in log.users(workstead.database) if plan.mismatch else ():
            if _save_unknown_history(workstead, uid, aside):
                plan.saved_histories.append(home.of(uid).root.joinpath(*aside))
    return Path(*aside)


@contextmanager
def _existing_database(settings: Settings, home: Home) -> Iterator[Database | None]:
    if settings.database_url is None and not home.has_sqlite_file():
        yield None
    else:
        with closing(connect(settings, home)) as database:
            yield database


def _compare(home: Home, reader: Reader | None) -> Plan:
    found = Plan(unknown_users=unknown_directories(home, reader))
    if reader is None:
        return found
    for uid in log.users(reader):
        places = home.of(uid)
        if places.is_absent():
            found.absent_users.append(uid)
        bases = {
            base: documents.of_base(reader, uid, base) for base in knowledge_bases.ids(reader, uid)
        }
        kept = [row for rows in bases.values() for row in rows if row.status != "purged"]
        found.lost_documents += (row for row in kept if not _has_text(places, row))
        if places.knowledge.is_dir():
            found.surplus[uid] = list(_surplus(places, reader, uid, bases))
    return found


def _surplus(
    places: UserHome, reader: Reader, uid: str, bases: dict[str, list[DocumentRow]]
) -> Iterator[RelativePath]:
    with knowledge_directory.knowledge_of(places) as root:
        for name in sorted(set(names(root, ROOT)) - {SET_ASIDE, "lost+found"}):
            if (base := knowledge_bases.named(reader, uid, name)) is None:
                yield RelativePath([name])
                continue
            rows = {row.id: row for row in bases[base.id]}
            kept = knowledge_directory.versions_path(name)
            unknown = set(names(root, kept)) - rows.keys()
            # Copies go before versions, which are what tells them from files that people added.
            for scope in knowledge_directory.scopes_on_disk(root, name):
                for copies in (scope_path(name, scope) / kind for kind in ("docs", "raw")):
                    files = sorted(names(root, copies))
                    yield from (copies / it for it in files if it.partition(".")[0] in unknown)
            yield from (kept / id for id in sorted(unknown))
            for row in rows.values():
                if row.status != "purged":
                    yield from _stale_files(places, root, reader, row)


def _stale_files(
    places: UserHome, root: Directory, reader: Reader, row: DocumentRow
) -> Iterator[RelativePath]:
    """Versions that the log lacks, and copies that would pass for an edit or a deletion."""
    files = _files(places, row)
    present, written = set(names(root, files.versions)), files.written()
    named = {WRITTEN, *versions.hashes(reader, row.uid, row.id)}
    yield from (files.versions / name for name in sorted(present - named))
    if written.original != row.original_hash and files.raw.name in names(root, files.raw.parent):
        yield files.raw
    if written.text != (row.text_hash if row.status == "live" else ""):
        if files.copy.name in names(root, files.copy.parent):
            yield files.copy
        if WRITTEN in present:
            yield files.versions / WRITTEN


def _keep_versions_readable(reader: Reader, places: UserHome, uid: str) -> None:
    """A version may be kept as the start of a later one, which is about to be set aside."""
    for base in knowledge_bases.ids(reader, uid):
        for row in documents.of_base(reader, uid, base):
            _files(places, row).make_independent(versions.hashes(reader, uid, row.id))


def _has_text(places: UserHome, row: DocumentRow) -> bool:
    return places.knowledge.joinpath(*_files(places, row).versions, row.text_hash).exists()


def _files(places: UserHome, row: DocumentRow) -> DocumentFiles:
    return DocumentFiles(places, row.knowledge_base, row.project_id, row.id, row.suffix)


def _set_aside(top: Path, paths: list[RelativePath], aside: RelativePath) -> None:
    with translate_errors(ROOT), Directory.at(top) as root:
        for path in paths:
            with entries.locate(root, path) as entry:
                entries.move(root, entry, aside / path)


def _save_unknown_history(workstead: Workstead, uid: str, aside: RelativePath) -> bool:
    """A sweep frees what the database does not name, so such a store is copied first."""
    database, places = workstead.database, workstead.home.of(uid)
    store, target = ContentStore(places.history), places.root.joinpath(*aside)
    present = os.listdir(places.trash) if places.trash.is_dir() else []
    ids = (it for it in present if it.isascii() and not it.startswith("."))
    unknown = [RelativePath(["trash", id]) for id in ids if not TRASH.find(database, uid, id)]
    _set_aside(places.root, unknown, aside)
    if store.exists() and marking.mark(database, uid, Horizon.of(places), Marks(store)).unmarked():
        with translate_errors(ROOT):
            target.mkdir(0o700, parents=True, exist_ok=True)
            checking.copy(store, target / places.history.name)
            with Directory.at(target) as copied:
                syscalls.sync_volume(copied.fd)
        return True
    return bool(unknown)


def _write_copies(workstead: Workstead, uid: str) -> None:
    make_base = workstead.uow_factory.materializer.jobs[KnowledgeBaseCreated.__name__]
    workstead.users.ensure(uid)
    with workstead.uow_factory.open(system(uid)) as uow:
        for base_id in knowledge_bases.ids(workstead.database, uid):
            make_base(uow.rows, base_id)
    reindex(workstead, uid)
