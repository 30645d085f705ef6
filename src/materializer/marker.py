"""The files in which a home notes its database. See `application/pairing/pair.py`."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from ..domain.errors import StorageUnavailable
from ..domain.paths import ROOT
from .fs.directory import Directory, translate_errors
from .home import Home


class Marker(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    database: str
    """`sqlite` or `postgresql`."""
    generation: int
    stamp: str
    previous_stamp: str | None
    """Set until the database is known to have `stamp`. Empty if it had none."""
    position: int
    """Where the log ended when the stamp was drawn."""


def read(home: Home) -> Marker | None:
    """A damaged marker counts as none, so the home's contents have to show where it belongs."""
    try:
        return Marker.model_validate_json(home.marker.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValidationError):
        return None
    except OSError as error:
        raise StorageUnavailable(
            f"The home cannot be read: {error.strerror}. Check WORKSTEAD_HOME and its volume."
        ) from error


def write(home: Home, marker: Marker) -> None:
    """Atomic and durable. The caller holds the pairing's lock."""
    _replace(home.marker, marker.model_dump_json())


def write_users_generation(home: Home, id: str, generation: int) -> None:
    """`users` may be a volume of its own, or be put back alone, so it has its own generation."""
    _replace(home.users_generation, f"{id} {generation}")


def users_generation(home: Home) -> tuple[str, int] | None:
    with suppress(OSError, ValueError):
        id, generation = home.users_generation.read_text().split()
        return id, int(generation)
    return None


def _replace(target: Path, line: str) -> None:
    draft = target.with_suffix(".new")
    with translate_errors(ROOT), Directory.at(target.parent) as parent:
        with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(line + "\n")
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
        parent.sync()


def last_commit(home: Home) -> tuple[int, str]:
    """The position and hash of an event that the log must have, or 0 if none is known."""
    with suppress(OSError, ValueError):
        # Read often, so without Python's buffered file. Opening it makes NFS fetch it afresh.
        fd = os.open(home.last_commit, os.O_RDONLY)
        try:
            position, hash, again = os.read(fd, 256).decode().split()
        finally:
            os.close(fd)
        if position == again:  # A read that overlaps a write may see a part of each.
            return int(position), hash
    return 0, ""


def note_commit(home: Home, position: int, hash: str) -> None:
    """Not synced, and it may fail: the note only has to be never ahead of the log."""
    with suppress(OSError):
        fd = os.open(home.last_commit, os.O_CREAT | os.O_WRONLY, 0o600)
        try:
            os.write(fd, f"{position:020} {hash} {position:020}\n".encode())
        finally:
            os.close(fd)
