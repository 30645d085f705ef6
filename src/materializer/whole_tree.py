"""Visiting everything under a directory, however wide or deep it is, and following no link."""

import ctypes
import os
import stat
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Self

from ..domain.errors import InvalidPath, PathNotFound, PermissionDenied
from ..domain.paths import ROOT, RelativePath
from .directory import Directory, explained
from .entries import Located

OPEN_LEVELS = 32


class Trail:
    """Opens directories under one top. Only the deepest stay open, as descriptors are few."""

    def __init__(self, top: Directory) -> None:
        self._top = top
        self._open: deque[Directory] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.at(ROOT)

    def at(self, path: RelativePath) -> Directory:
        """It stays open until the next call."""
        while self._open and not path.is_at_or_under(self._open[-1].path):
            self._open.pop().close()
        current = self._open[-1] if self._open else self._top
        for name in path[len(current.path) :]:
            self._open.append(current := current.child(name))
            if len(self._open) > OPEN_LEVELS:
                self._open.popleft().close()
        return current


def walk(
    trail: Trail,
    start: RelativePath,
    refused: Callable[[PermissionDenied], None],
    leave: Callable[[RelativePath], None] = lambda path: None,
) -> Iterator[Located]:
    """All under the top, or else `start` and all under it. What vanishes is passed by."""
    stack = [(start.parent, iter([start.name]) if start else _names(trail, ROOT))]
    while stack:
        path, names = stack[-1]
        try:
            if (name := next(names, None)) is None:
                stack.pop()
                if stack:
                    leave(path)
                continue
            parent = trail.at(path)
            if status := parent.status(name):
                yield Located(parent, name, status)
                if stat.S_ISDIR(status.st_mode):
                    stack.append((path / name, _names(trail, path / name)))
        except PermissionDenied as error:
            refused(error)
        except (PathNotFound, InvalidPath):
            continue


def _names(trail: Trail, path: RelativePath) -> Iterator[str]:
    directory = trail.at(path)
    with explained(path):
        if len(path) > OPEN_LEVELS:  # A scan holds a descriptor, where a list holds memory.
            yield from os.listdir(directory.fd)
        else:
            with os.scandir(directory.fd) as entries:
                yield from (entry.name for entry in entries)


def wipe(top: Directory, name: str) -> None:
    """Remove an entry if it exists, even with read-only directories in it."""

    def fail(error: PermissionDenied) -> None:
        raise error

    def remove_directory(path: RelativePath) -> None:
        with explained(path):
            os.rmdir(path.name, dir_fd=trail.at(path.parent).fd)

    with Trail(top) as trail:
        for entry in walk(trail, ROOT / name, fail, remove_directory):
            with explained(entry.path), suppress(FileNotFoundError):
                if not entry.is_directory:
                    os.unlink(entry.name, dir_fd=entry.parent.fd)
                elif entry.status.st_mode & 0o700 != 0o700:
                    # Refused for another's directory, which its group may still let us empty.
                    with suppress(PermissionError, ValueError, NotImplementedError):
                        os.chmod(entry.name, 0o700, dir_fd=entry.parent.fd, follow_symlinks=False)
    top.sync()


def sync_volume(directory: Directory) -> None:
    """Far cheaper than syncing each of many new files."""
    syncfs = getattr(ctypes.CDLL(None, use_errno=True), "syncfs", None)
    if syncfs is None:
        os.sync()
    elif syncfs(directory.fd) != 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))
