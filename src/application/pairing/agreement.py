"""Compares a home's files with the log, for the cases that no stamp covers.

Only the tables `events`, `chains` and `followers` are read, since this runs before a migration.
Deleted or damaged files alone are no disagreement: the position in a user's lock file shows that
the home once had them.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...domain.document import DocumentPurged
from ...domain.project import DirectoryMode, ProjectCreated
from ...materializer.fs import lock as locks
from ...materializer.home import Home, UserHome, holds_files
from ...store import followers, log
from ...store.database import Reader
from ...store.records import Record
from ..commit.materialized_position import PROGRESS, MaterializedPosition

_WITH_CONTENT = (
    "DocumentAdded",
    "DocumentReplaced",
    "DocumentEdited",
    "DocumentAppended",
    "DocumentReverted",
    "DocumentChangesUndone",
    "DocumentEditSetAside",
)


def disagreements(home: Home, reader: Reader) -> Iterator[str]:
    """For a home without a marker, as release 0.1.0 left it."""
    uids = log.users(reader)
    for root in unknown_directories(home, reader):
        yield f"The home has the user directory {root.name}, and the database has no such user."
    if uids and {home.of(uid).root.name for uid in uids}.isdisjoint(home.user_directories()):
        yield "The home has none of the database's users."
    for uid in uids:
        places = home.of(uid)
        done = MaterializedPosition.read(locks.peek(places.lock))
        if done.position and log.hash_at(reader, done.position) != done.hash:
            yield f"The home has seen event {done.position} of {uid!r}, which the database lacks."
        if not done.position:
            for written in places.knowledge.glob("*/versions/*/written"):
                if uid not in log.owners(reader, id := written.parent.name):
                    yield f"The home has the document {id} of {uid!r}, which the database lacks."
    yield from missing_from_home(home, reader, after=0)


def unknown_directories(home: Home, reader: Reader | None) -> list[Path]:
    """Those that hold files of a user whom the database, if there is one, does not know."""
    # Listed first, since a new user enters the database before their directory is made.
    found = {home.users / name for name in home.user_directories()}
    known = {home.of(uid).root for uid in log.users(reader)} if reader else set()
    return sorted(filter(holds_files, found - known))


def missing_from_home(home: Home, reader: Reader, after: int) -> Iterator[str]:
    """Files that the later events prove were once on disk, though the home shows no sign of it."""
    for uid in followers.active_users(reader, after, log.head(reader)):
        places = home.of(uid)
        seen = MaterializedPosition.read(locks.peek(places.lock)).position
        if not places.root.is_dir():
            lack: str | None = "the directory"
        else:
            records = log.read(reader, uid=uid, after=max(after, seen))
            lack = next(filter(None, (_lack(places, reader, it) for it in records)), None)
        # An erasure takes the files away before the events.
        if lack and not home.erasing.exists() and log.has_user(reader, uid):
            yield f"The home lacks {lack} of {uid!r}."


def _lack(places: UserHome, reader: Reader, record: Record) -> str | None:
    """What this event put on disk that is missing, unless a later event removed it.

    The disk is read before the later events, since a removal may be under way.
    """
    if record.type in _WITH_CONTENT:
        # A version is synced before its event is committed, and only a purge removes it.
        hash = record.event().model_dump()["text"]["hash"]
        if not _has_version(places, record.subject, hash) and not any(
            later.type == DocumentPurged.__name__ for later in _later(reader, record)
        ):
            return f"version {record.version} of the document {record.subject}"
    elif record.type == ProjectCreated.__name__:
        # A managed directory is synced before the follower passes its event.
        project = record.event().model_dump()
        if (
            project["directory_mode"] == DirectoryMode.MANAGED
            and record.position <= PROGRESS.position_for(reader, record.uid)
            and not os.path.lexists(places.workspace / project["workdir_path"])
            and not _later(reader, record)
        ):
            return f"the workdir {project['workdir_path']!r}"
    return None


def _has_version(places: UserHome, id: str, hash: str) -> bool:
    with suppress(OSError):
        bases = places.knowledge.iterdir()
        return any(os.path.exists(base / "versions" / id / hash) for base in bases)
    return False


def _later(reader: Reader, record: Record) -> list[Record]:
    return log.of_subject(reader, record.uid, record.subject, record.version)
