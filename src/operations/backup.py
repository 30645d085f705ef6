"""Archives of a whole installation, and of one user, taken while the server runs."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from pydantic_core import to_json

from ..application.commit.materialized_position import MaterializedPosition
from ..application.documents.sweeping import SET_ASIDE
from ..application.pairing.agreement import unknown_directories
from ..application.workstead import Workstead
from ..domain.errors import Unavailable, WorksteadError
from ..materializer import maintenance
from ..materializer.archive.packing import Packer
from ..materializer.fs.directory import Directory, printable
from ..materializer.history import checking
from ..materializer.history.store import ContentStore
from ..materializer.home import Home, UserHome
from ..projections import grants
from ..projections.replay import Progress
from ..store import log, schema, tables
from ..store.database import Reader
from ..store.records import Record, timestamp
from . import archive, cleanup, inventory


class UnknownUser(WorksteadError):
    """No user has this uid."""


class Archived(NamedTuple):
    position: int
    events: int
    users: int
    flaws: list[str]
    """What the archive lacks, a sentence each."""
    notes: list[str]
    """Workdirs that users have removed, and directories that `workstead pair` set aside."""


def back_up(workstead: Workstead, target: Path, progress: Progress = lambda n: None) -> Archived:
    """`progress` counts events, and then users."""
    home, events, notes = workstead.home, 0, []
    with _archiving(home, target) as packer:
        with workstead.database.snapshot() as snapshot:
            position = _add_manifest(packer, workstead, snapshot, "backup")
            for table, key in tables.BACKED_UP.items():
                columns = schema.columns(snapshot, table)
                for number, rows in enumerate(tables.pages(snapshot, table, columns, key)):
                    lines = tables.json_lines(columns, rows)
                    packer.add_bytes(f"tables/{table}/{number:06}.jsonl", lines)
                    if table == "events":
                        events += len(rows)
                        progress(len(rows))
            chains = [(it.uid, it.position, it.hash) for it in log.chains(snapshot) if it.uid]
        for uid, last_position, last_hash in chains:
            places = home.of(uid)
            prefix = f"users/{places.root.name}/"
            # Read before the files, so that all the work that it calls done is in the copy.
            end = MaterializedPosition(position=last_position, hash=last_hash)
            note = _materialized_through(workstead, uid, end).model_dump_json()
            packer.add_bytes(prefix + places.lock.name, f"{note}\n".encode())
            notes += _add_files(packer, workstead, uid, prefix)
            progress(1)
        packer.flaws += [
            f"{root} is left out, since it belongs to no user that the database knows."
            for root in unknown_directories(home, workstead.database)
        ]
        notes += _left_aside(home.users / name for name in sorted(home.user_directories()))
    return Archived(position, events, len(chains), packer.flaws, notes)


def export(workstead: Workstead, uid: str, target: Path, progress: Progress) -> Archived:
    home, database, events = workstead.home, workstead.database, 0
    with _archiving(home, target) as packer:
        if not log.has_user(database, uid):
            raise UnknownUser(f"There is no user {uid!r}. See `workstead user list`.")
        position = _add_manifest(packer, workstead, database, "export")
        records = log.read(database, uid=uid, through=position)
        for number in count():
            if not (batch := list(islice(records, tables.ROWS_PER_PAGE))):
                break
            packer.add_bytes(f"events/{number:06}.jsonl", tables.json_lines(Record._fields, batch))
            events += len(batch)
            progress(len(batch))
        _add_grants(packer, database, uid)
        notes = _add_files(packer, workstead, uid, "") + _left_aside([home.of(uid).root])
    return Archived(position, events, 1, packer.flaws, notes)


@contextmanager
def _archiving(home: Home, target: Path) -> Iterator[Packer]:
    with (
        archive.create(target, home) as packer,
        maintenance.exclusive(home),
        maintenance.pause_removals(home),
    ):
        yield packer
        if packer.flaws:  # So that whoever restores the archive is told too.
            packer.add_bytes(archive.FLAWS, to_json(list(map(printable, packer.flaws))))


def _add_manifest(
    packer: Packer, workstead: Workstead, reader: Reader, kind: Literal["backup", "export"]
) -> int:
    manifest = archive.Manifest(
        kind=kind,
        migrations=len(schema.MIGRATIONS),
        position=log.head(reader),
        created_at=timestamp(workstead.uow_factory.clock()),
    )
    packer.add_bytes(archive.MANIFEST, manifest.model_dump_json().encode())
    return manifest.position


def _add_grants(packer: Packer, reader: Reader, guest: str) -> None:
    """What others have shared with the user, of which the user's own events say nothing."""
    columns = "owner", "knowledge_base", "access", "accepted", "created_at", "updated_at"
    rows = [
        (it.uid, it.knowledge_base, it.access, bool(it.accepted), it.created_at, it.updated_at)
        for it in grants.naming(reader, guest)
    ]
    if rows:
        packer.add_bytes("grants.jsonl", tables.json_lines(columns, rows))


def _materialized_through(
    workstead: Workstead, uid: str, end: MaterializedPosition
) -> MaterializedPosition:
    """How far the user's events have reached the disk, ignoring those after `end`."""
    database = workstead.database
    materialized = workstead.uow_factory.materializer.position_of(uid)
    if materialized.position <= end.position:
        return materialized
    for subject, kind in materialized.failed.items():
        if log.matching(database, log.Wanted(uid, subject), 0, end.position, limit=1):
            end.failed[subject] = kind
    return end


def _add_files(packer: Packer, workstead: Workstead, uid: str, prefix: str) -> list[str]:
    """Adds what is there, and a flaw for what should be. Returns the notes."""
    places = workstead.home.of(uid)
    absent = inventory.absences(workstead, uid)
    # What an interrupted clean-up left aside may yet go back into the workspace.
    aside = [places.staging] if any(places.staging.glob(f"{cleanup.ASIDE}*")) else []
    for place in (places.knowledge, places.workspace, *aside):
        try:
            top = Directory.at(place)  # The operator may have linked it to another disk.
        except OSError as error:
            absent = absent or [f"{place} cannot be opened: {error.strerror}."]
            continue
        with top:
            packer.add_tree(top, prefix + place.name)
    _add_history(packer, places, prefix)
    damaged = (
        inventory.check_versions(workstead, uid)[1] + inventory.check_history(workstead, uid)[1]
    )
    packer.flaws += dict.fromkeys([*absent, *damaged])
    if absent or not (lost := inventory.lost_workdirs(workstead, uid)):
        return []
    more = f" and {len(lost) - 1:,} more" if lost[1:] else ""
    return [f"Projects of {uid} have no directory on disk: '{lost[0]}'{more}."]


def _add_history(packer: Packer, places: UserHome, prefix: str) -> None:
    """After the workspace, so that an entry which is deleted meanwhile is in one or the other."""
    store = ContentStore(places.history)
    if places.trash.is_dir():
        with Directory.at(places.trash) as top:
            packer.add_tree(top, prefix + places.trash.name)
    if places.horizon.exists():
        packer.add_bytes(prefix + places.horizon.name, places.horizon.read_bytes())
    if not places.history.is_dir():
        return
    name = prefix + places.history.name
    with ExitStack() as stack:
        source, packs = places.history, []
        try:
            if store.exists():
                index = Path(stack.enter_context(TemporaryDirectory()))
                source, packs = index, stack.enter_context(checking.copying(store, index))
        except Unavailable as error:
            packer.flaws.append(f"{places.history} is copied as found. {error}")
        packer.add_tree(stack.enter_context(Directory.at(source)), name)
        for pack in packs:
            try:
                content = pack.read_bytes()
            except OSError as error:
                packer.flaws.append(f"{pack} cannot be read: {error.strerror}.")
            else:
                packer.add_bytes(f"{name}/{pack.name}", content)


def _left_aside(roots: Iterable[Path]) -> list[str]:
    return [
        f"{root / SET_ASIDE} is left out. `workstead pair` set it aside: copy what you want of it."
        for root in roots
        if (root / SET_ASIDE).exists()
    ]
