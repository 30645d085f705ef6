"""Which names of a directory have come or gone, so that a listing can be kept without going stale.

Linux queues an inotify event before the call that caused it returns, so reading the queue misses
no finished change. `watchfiles` passes events on from a thread, which is too late for that.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import Protocol
from weakref import WeakSet

from inotify_simple import INotify, flags

from .syscalls import filesystem_type, time_tick

# By their numbers in `statfs`: ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs.
_LOCAL = {0xEF53, 0x58465342, 0x9123683E, 0x2FC12FC1, 0xF2F52010, 0x01021994, 0x794C7630}
_NFS = 0x6969
_NAME_EVENTS = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_MAX_UNREAD_NAMES = 16384


class NameWatch(Protocol):
    @property
    def has_ended(self) -> bool: ...

    def changed(self, fd: int) -> set[str] | None:
        """Since the last call. None means that it cannot tell, so all must be read again."""


def watch(fd: int) -> NameWatch | None:
    """Call it before reading the directory. None where nothing is sure to show a change."""
    kind = filesystem_type(fd)
    if kind in _LOCAL:
        with suppress(OSError):  # The system's limit on watches is used up.
            return _EVENTS.watch(fd)
    # Other machines' changes raise no event, and FUSE may not even keep a directory's times.
    if kind in _LOCAL or kind == _NFS or sys.platform == "darwin":
        return TimesWatch(fd)
    return None


class TimesWatch:
    """Goes by the directory's own times, which say only whether anything changed."""

    has_ended = False

    def __init__(self, fd: int) -> None:
        self._times, self._seen_ns, self._is_settled = _times(fd), time.monotonic_ns(), False

    def changed(self, fd: int) -> set[str] | None:
        now = time.monotonic_ns()
        if (times := _times(fd)) != self._times:
            self._times, self._seen_ns, self._is_settled = times, time.monotonic_ns(), False
            return None
        if self._is_settled:
            return set()
        # A second change within a tick leaves the times alone. Only a later reading has it.
        self._is_settled = now - self._seen_ns > time_tick(times[1])
        return None


def _times(fd: int) -> tuple[int, int]:
    status = os.fstat(fd)
    return status.st_mtime_ns, status.st_ctime_ns


class _EventWatch:
    def __init__(self, events: "_Events") -> None:
        self._events = events
        self.names: set[str] | None = set()
        """None for good, once an event may have been missed."""

    @property
    def has_ended(self) -> bool:
        return self.names is None

    def changed(self, fd: int) -> set[str] | None:
        return self._events.take(self)

    def hear(self, name: str) -> None:
        """An event without a name says that the watch has ended, or that the queue overflowed."""
        if name and self.names is not None and len(self.names) < _MAX_UNREAD_NAMES:
            self.names.add(name)
        else:
            self.names = None


class _Events:
    """One inotify queue for the process, since an account gets few and closing one is slow."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queue: INotify | None = None
        self._watches: dict[int, WeakSet[_EventWatch]] = {}

    def watch(self, fd: int) -> _EventWatch:
        with self._lock:
            self._queue = self._queue or INotify(closefd=False)
            self._deliver(self._queue)
            number = self._queue.add_watch(f"/proc/self/fd/{fd}", _NAME_EVENTS)
            self._watches.setdefault(number, WeakSet()).add(watch := _EventWatch(self))
            return watch

    def take(self, watch: _EventWatch) -> set[str] | None:
        with self._lock:
            self._deliver(self._queue)
            if (names := watch.names) is not None:
                watch.names = set()
            return names

    def _deliver(self, queue: INotify) -> None:
        for event in queue.read(timeout=0):
            for number in self._watches if event.mask & flags.Q_OVERFLOW else [event.wd]:
                for watch in self._watches.get(number, ()):
                    watch.hear(event.name)
        for number in [number for number, watches in self._watches.items() if not watches]:
            del self._watches[number]
            with suppress(OSError):  # It went with its directory.
                queue.rm_watch(number)


_EVENTS = _Events()
