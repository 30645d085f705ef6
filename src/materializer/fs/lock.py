"""Locks that hold across threads and processes, and end with the process that holds them."""

import fcntl
import os
import resource
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Self
from weakref import WeakValueDictionary

from ...domain.errors import Busy, StorageUnavailable
from ...store import flock

WAIT_SECONDS = 10

# The threads of one process queue here, so that only the first waits for the file.
_QUEUES: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()
_QUEUES_GUARD = threading.Lock()


class Lock:
    """Taken when it is made. It also keeps a line of text for its holders, which is not synced."""

    def __init__(self, path: Path, *, wait: bool = True) -> None:
        with _QUEUES_GUARD:
            self._queue = _QUEUES.setdefault(path, threading.Lock())
        began, seconds = monotonic(), WAIT_SECONDS if wait else 0
        if not self._queue.acquire(timeout=seconds):
            raise _busy()
        try:
            self._fd = open_locked(path, fcntl.LOCK_EX, seconds - (monotonic() - began))
        except BaseException:
            self._queue.release()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)
        self._queue.release()

    @property
    def note(self) -> bytes:
        text = b""
        while b"\n" not in text and (more := os.pread(self._fd, 4096, len(text))):
            text += more
        return text.partition(b"\n")[0]

    @note.setter
    def note(self, line: bytes) -> None:
        try:
            os.pwrite(self._fd, line + b"\n", 0)
        except OSError as error:
            raise _unusable(error) from error


def peek(path: Path) -> bytes:
    """A lock's note, without waiting for its holder."""
    try:
        return path.read_bytes().partition(b"\n")[0]
    except FileNotFoundError:
        return b""


def open_locked(path: Path, mode: int, seconds: float | None = None) -> int:
    while True:
        try:
            fd = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
        except FileNotFoundError:
            raise
        except OSError as error:
            raise _unusable(error) from error
        try:
            flock.take(fd, mode, seconds)
        except OSError as error:
            os.close(fd)
            raise _busy() if isinstance(error, TimeoutError) else _unusable(error) from error
        # The holder that we waited for may have removed the file.
        if os.fstat(fd).st_nlink:
            return fd
        os.close(fd)


def allow_many_open_files() -> None:
    """Each lock, connection and open file takes a descriptor, and the usual soft limit is 1,024."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def _busy() -> Busy:
    return Busy("A long change to this user's data is under way. Try again.")


def _unusable(error: OSError) -> StorageUnavailable:
    return StorageUnavailable(f"The home cannot be written: {error.strerror}. Check the volume.")
