"""A directory's names in order, from any place on.

A large directory is read and sorted once, and then kept up to date name by name. So a page costs
the same however large the directory is, and shows every change that came before it.
"""

import os
import stat
import threading
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from itertools import islice

from ..recent import Recent
from . import name_watch
from .ordering import SORT_KEYS, Order

LARGE = 1000
"""A directory with fewer names is read afresh each time."""
KEPT_BYTES = 128 * 1024**2

# A row is a sort key, a NUL and one of these. As plain bytes, rows are small and sort fast.
_DIRECTORY, _FILE, _OTHER = b"d", b"f", b"o"
_FORMATS = {_DIRECTORY[0]: stat.S_IFDIR, _FILE[0]: stat.S_IFREG, _OTHER[0]: 0}
_ROW_OVERHEAD_BYTES = 48
_BATCH = 256


def sorted_names(fd: int, order: Order, first: bytes = b"") -> Iterator[tuple[str, int]]:
    """From the sort key `first` on. With each name comes `S_IFDIR`, `S_IFREG`, or 0 for others."""
    status = os.fstat(fd)
    key = status.st_dev, status.st_ino, order
    if not (listing := _KEPT.get(key)):
        if len(rows := _read(fd, order, LARGE)) < LARGE:
            return map(_name_and_format, rows[bisect_left(rows, first) :])
        listing = _Listing(order)
    if listing.refresh(fd):
        _KEPT.put(key, listing)
    return map(_name_and_format, listing.rows_from(first))


class _Listing:
    def __init__(self, order: Order) -> None:
        self._order, self._lock = order, threading.Lock()
        self._rows: list[bytes] = []
        self._watch: name_watch.NameWatch | None = None
        self.size = 0

    def refresh(self, fd: int) -> bool:
        """Returns whether it has changed, and can be kept."""
        with self._lock:
            # If this fails halfway, no watch is left, and the next call reads all again.
            watch, self._watch = self._watch, None
            changed = watch.changed(fd) if watch else None
            if changed is None:
                if not watch or watch.has_ended:
                    watch = name_watch.watch(fd)
                self._rows = _read(fd, self._order)
                self.size = _size(self._rows)
            for name in changed or ():
                self._look_again(fd, name)
            self._watch = watch
            return watch is not None and changed != set()

    def rows_from(self, first: bytes) -> Iterator[bytes]:
        """Each batch is found by key, since other requests add and remove rows meanwhile."""
        while True:
            with self._lock:
                start = bisect_right(self._rows, first)
                batch = self._rows[start : start + _BATCH]
            if not batch:
                return
            yield from batch
            first = batch[-1][:-1] + b"\xff"

    def _look_again(self, fd: int, name: str) -> None:
        rows = {kind: _row(self._order, name, kind) for kind in (_DIRECTORY, _FILE, _OTHER)}
        for row in rows.values():
            at = bisect_left(self._rows, row)
            while self._rows[at : at + 1] == [row]:
                self.size -= _size([self._rows.pop(at)])
        try:
            mode = os.lstat(name, dir_fd=fd).st_mode
        except FileNotFoundError:
            return
        row = rows[_DIRECTORY if stat.S_ISDIR(mode) else _FILE if stat.S_ISREG(mode) else _OTHER]
        insort(self._rows, row)
        self.size += _size([row])


_KEPT = Recent[_Listing](KEPT_BYTES, lambda listing: listing.size)


def _read(fd: int, order: Order, limit: int | None = None) -> list[bytes]:
    with os.scandir(fd) as entries:
        return sorted([_row(order, it.name, _kind(it)) for it in islice(entries, limit)])


def _kind(entry: os.DirEntry[str]) -> bytes:
    if entry.is_file(follow_symlinks=False):
        return _FILE
    return _DIRECTORY if entry.is_dir(follow_symlinks=False) else _OTHER


def _row(order: Order, name: str, kind: bytes) -> bytes:
    return SORT_KEYS[order](name, kind is _DIRECTORY) + b"\0" + kind


def _name_and_format(row: bytes) -> tuple[str, int]:
    return os.fsdecode(row[:-2].rpartition(b"\0")[2]), _FORMATS[row[-1]]


def _size(rows: list[bytes]) -> int:
    return sum(map(len, rows)) + len(rows) * _ROW_OVERHEAD_BYTES
