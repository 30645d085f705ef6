"""Archives of a whole installation, and of one user, taken while the server runs."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Literal, NamedTuple

from ..application.materializing import Mark
from ..application.workstead import Workstead
from ..domain.errors import WorksteadError
from ..materializer import maintenance
from ..materializer.directory import Directory
from ..materializer.home import UserHome
from ..materializer.packing import Packer
from ..store import log, schema
from ..store.database import Reader
from ..store.records import Record, timestamp
from . import archive, cleanup, tables

Progress = Callable[[int], None]


class UnknownUser(WorksteadError):
    """No user has this uid."""


class Archived(NamedTuple):
    position: int
    events: int
    users: int
    flaws: list[str]


def back_up(workstead: Workstead, target: Path, progress: Progress = lambda n: None) -> Archived:
    """`progress` counts events, and then users."""
    home, events = workstead.home, 0
    with (
        archive.create(target, home) as packer,
        maintenance.exclusive(home),
        maintenance.frozen(home),
    ):
        with workstead.database.snapshot() as snapshot:
            position = _add_manifest(packer, workstead, snapshot, "backup")
            for table in tables.BACKED_UP:
                for number, (size, lines) in enumerate(tables.dump(snapshot, table)):
                    packer.add_bytes(f"tables/{table}/{number:06}.jsonl", lines)
                    if table == "events":
                        events += size
                        progress(size)
            chains = snapshot.query("SELECT uid, position, hash FROM chains WHERE uid IS NOT NULL")
        for uid, last_position, last_hash in chains:
            places = home.of(uid)
            prefix = f"users/{places.root.name}/"
            # The mark first: whatever it calls done is then on disk before the copy begins.
            mark = _mark_at(workstead, uid, Mark(position=last_position, hash=last_hash))
            packer.add_bytes(prefix + places.lock.name, mark.model_dump_json().encode() + b"\n")
            _add_files(packer, places, prefix)
            progress(1)
    return Archived(position, events, len(chains), packer.flaws)


def export(
    workstead: Workstead, uid: str, target: Path, progress: Progress = lambda n: None
) -> Archived:
    home, database, events = workstead.home, workstead.database, 0
    with (
        archive.create(target, home) as packer,
        maintenance.exclusive(home),
        maintenance.frozen(home),
    ):
        if not log.has_user(database, uid):
            raise UnknownUser(f"There is no user {uid!r}. See `workstead user list`.")
        position = _add_manifest(packer, workstead, database, "export")
        records = log.read(database, uid=uid, through=position)
        for number in count():
            if not (batch := list(islice(records, tables.ROWS_PER_MEMBER))):
                break
            packer.add_bytes(f"events/{number:06}.jsonl", tables.json_lines(Record._fields, batch))
            events += len(batch)
            progress(len(batch))
        _add_files(packer, home.of(uid), "")
    return Archived(position, events, 1, packer.flaws)


def _add_manifest(
    packer: Packer, workstead: Workstead, reader: Reader, kind: Literal["backup", "export"]
) -> int:
    manifest = archive.Manifest(
        kind=kind,
        migrations=len(schema.MIGRATIONS),
        position=log.head(reader),
        created_at=timestamp(workstead.sessions.clock()),
    )
    packer.add_bytes(archive.MANIFEST, manifest.model_dump_json().encode())
    return manifest.position


def _mark_at(workstead: Workstead, uid: str, end: Mark) -> Mark:
    """The user's mark, less what it says of events that came after the snapshot's `end`."""
    database = workstead.database
    mark = workstead.sessions.materializer.mark_of(uid)
    if mark.position <= end.position:
        return mark
    known = "SELECT 1 FROM events WHERE subject = ? AND uid = ? AND position <= ? LIMIT 1"
    for subject, kind in mark.failed.items():
        if database.one(known, (subject, uid, end.position)):
            end.failed[subject] = kind
    return end


def _add_files(packer: Packer, places: UserHome, prefix: str) -> None:
    # What an interrupted clean-up left aside may yet go back into the workspace.
    aside = [places.staging] if any(places.staging.glob(f"{cleanup.ASIDE}*")) else []
    for place in (places.knowledge, places.workspace, *aside):
        # The operator may have linked these themselves to another disk.
        with suppress(FileNotFoundError), Directory.at(place) as top:
            packer.add_tree(top, prefix + place.name)
