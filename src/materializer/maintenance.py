"""Locks on the whole home, and those for work outside a user's lock."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..domain.errors import Busy
from .fs.lock import open_locked
from .home import Home

REMOVAL_WAIT_SECONDS = 30
_POLL_SECONDS = 0.05


@contextmanager
def exclusive(home: Home) -> Iterator[None]:
    """Backups, exports, restores, erasures, clean-ups and work on whole views take turns."""
    with open(open_locked(home.locks / "maintenance", fcntl.LOCK_EX)):
        yield


@contextmanager
def pause_indexing(home: Home) -> Iterator[None]:
    """An erasure must not be followed by index entries that were being made meanwhile."""
    with open(open_locked(home.locks / "indexing", fcntl.LOCK_EX)):
        yield


@contextmanager
def allow_indexing(home: Home) -> Iterator[None]:
    with open(open_locked(home.locks / "indexing", fcntl.LOCK_SH)):
        yield


@contextmanager
def turn_at(home: Home, id: str, wait: bool) -> Iterator[None]:
    """One at a time does the slow work on a document or a base. Never wait under a user's lock."""
    path = home.locks / f"turn-{id}"
    with open(open_locked(path, fcntl.LOCK_EX, None if wait else 0)):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def pause_removals(home: Home) -> Iterator[None]:
    """While a backup copies files, nothing that the log names may move or vanish."""
    with open(open_locked(home.locks / "freeze", fcntl.LOCK_EX)):
        yield


@contextmanager
def allow_removal(home: Home, patience: float = REMOVAL_WAIT_SECONDS) -> Iterator[None]:
    """For moves and purges. Take it before the user's lock, so others need not wait."""
    # It polls, since a timed wait that gives up leaves a thread until the backup has ended.
    deadline = time.monotonic() + patience
    while True:
        try:
            fd = open_locked(home.locks / "freeze", fcntl.LOCK_SH, 0)
            break
        except Busy:
            if time.monotonic() > deadline:
                raise Busy("A backup is running. Try again when it has ended.") from None
            time.sleep(_POLL_SECONDS)
    with open(fd):
        yield
