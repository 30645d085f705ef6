"""Reads parts of many versions, at a few system calls each, for search and grep."""

import os
import stat
import threading
from collections.abc import Sequence
from hashlib import sha256

from cachetools import FIFOCache

from ..fs.directory import OPEN_DIRECTORY, Directory

REMEMBERED_FILES = 32_768
# To hash this much costs no more than to remember that it was hashed.
_SMALL_BYTES = 8 * 1024
_BYTES_PER_READ = 1024**2

Part = tuple[int, int | None]
"""Where it starts and ends. None is the version's end."""

_hashes: FIFOCache[tuple[int, ...], str] = FIFOCache(REMEMBERED_FILES)
_lock = threading.Lock()


def read_parts(
    versions: Directory, id: str, hash: str, parts: Sequence[Part]
) -> list[bytes] | None:
    """None unless the version is a plain file and intact. `open_intact` sees to all other cases."""
    try:
        directory = os.open(id, OPEN_DIRECTORY, dir_fd=versions.fd)
        try:
            # Look first, since merely opening a device can act on it.
            if not stat.S_ISREG((status := os.lstat(hash, dir_fd=directory)).st_mode):
                return None
            fd = os.open(hash, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=directory)
        finally:
            os.close(directory)
        try:
            read = _from_small if status.st_size <= _SMALL_BYTES else _from_large
            return read(fd, hash, parts)
        finally:
            os.close(fd)
    except OSError:
        return None


def _from_small(fd: int, hash: str, parts: Sequence[Part]) -> list[bytes] | None:
    data = os.pread(fd, _SMALL_BYTES + 1, 0)
    return [data[start:end] for start, end in parts] if sha256(data).hexdigest() == hash else None


def _from_large(fd: int, hash: str, parts: Sequence[Part]) -> list[bytes] | None:
    """It is hashed only when it is new here, or has changed."""
    it = os.fstat(fd)
    signature = it.st_dev, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns
    with _lock:
        found = _hashes.get(signature)
    if found is None:
        digest = sha256()
        for start in range(0, it.st_size, _BYTES_PER_READ):
            digest.update(os.pread(fd, _BYTES_PER_READ, start))
        with _lock:
            _hashes[signature] = found = digest.hexdigest()
    if found != hash:
        return None
    sizes = ((start, (it.st_size if end is None else end) - start) for start, end in parts)
    return [os.pread(fd, size, start) if size else b"" for start, size in sizes]
