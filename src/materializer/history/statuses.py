"""What a snapshot takes from `stat`, and when that can stand in for reading a file."""

import marshal
import os
import stat
from collections.abc import Callable
from hashlib import sha256
from operator import attrgetter

from ..fs.syscalls import time_tick
from .entries import Kind, Reason, record

Status = tuple[int, int, int, int, int]
"""Mode, size, mtime, ctime and inode. A plain tuple, since a scan makes one for each file."""

status_of: Callable[[os.stat_result], Status] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)

_SECOND = 10**9
_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.DIRECTORY, stat.S_IFLNK: Kind.SYMLINK}


def signature(status: Status) -> bytes:
    return sha256(b"%d %d %d %d %d" % status).digest()[:8]


def summary(value: list[Status] | tuple[bytes, list[Status]] | dict[str, bytes]) -> bytes:
    # Version 2 writes equal values alike, however their objects are shared.
    return sha256(marshal.dumps(value, 2)).digest()[:16]


def is_racy(status: Status, scanned_ns: int) -> bool:
    """Whether a write just after that scan could have left the file's times as they were."""
    _, _, mtime, ctime, _ = status
    return ctime > scanned_ns - time_tick(ctime) or abs(mtime - scanned_ns) < time_tick(mtime)


def is_precise(status: Status) -> bool:
    """Whether its ctime is finer than a hundredth of a second."""
    return bool(status[3] % (_SECOND // 100))


def not_kept(status: Status, reason: Reason, signed: bytes | None = None) -> bytes:
    kind = _KINDS.get(stat.S_IFMT(status[0]), Kind.OTHER)
    size = status[1] if kind in (Kind.FILE, Kind.SYMLINK) else 0
    return record(kind, status[0], size, signed or signature(status), reason=reason)
