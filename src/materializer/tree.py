"""A directory's tree, a page at a time: depth first, each directory's names in byte order."""

import os
import stat
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from ..domain.errors import InvalidPath, PathNotFound, PermissionDenied
from ..domain.paging import Page, Window
from ..domain.paths import PROJECTS, RelativePath
from .directory import Directory, explained, printable

Kind = Literal["directory", "file", "symlink", "other"]

_KINDS: dict[int, Kind] = {stat.S_IFDIR: "directory", stat.S_IFREG: "file", stat.S_IFLNK: "symlink"}
_LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class Entry(NamedTuple):
    path: str
    name: str
    kind: Kind
    size: int | None
    modified_at: datetime


def describe(path: RelativePath, status: os.stat_result) -> Entry:
    kind = _kind(status)
    modified = datetime.fromtimestamp(min(max(status.st_mtime, 0), _LAST_TIME), UTC)
    size = status.st_size if kind == "file" else None
    return Entry(printable(str(path)), printable(path.name), kind, size, modified)


def _kind(status: os.stat_result) -> Kind:
    return _KINDS.get(stat.S_IFMT(status.st_mode), "other")


class Visibility:
    """The rule for `projects`. Its roots are fetched only if a walk gets there."""

    def __init__(self, roots: Callable[[], Iterable[str]]) -> None:
        self._fetch = roots

    def names_in(self, directory: RelativePath) -> set[str] | None:
        """The only names that show in a directory, or None if all do."""
        if directory[:1] != (PROJECTS,):
            return None
        if any(directory[: depth + 1] in self._roots for depth in range(len(directory))):
            return None
        return self._leads.get(directory, set())

    @cached_property
    def _roots(self) -> set[tuple[str, ...]]:
        return set(map(RelativePath.stored, self._fetch()))

    @cached_property
    def _leads(self) -> dict[tuple[str, ...], set[str]]:
        leads: dict[tuple[str, ...], set[str]] = {}
        for root in self._roots:
            for depth, name in enumerate(root):
                leads.setdefault(root[:depth], set()).add(name)
        return leads


class _Level(NamedTuple):
    directory: Directory
    names: Iterator[bytes]
    resume: list[bytes]
    """The cursor's remaining names, if it leads through this directory."""
    directories_only: bool


def page(
    top: Directory,
    window: Window,
    *,
    recursive: bool,
    kind: Kind | None,
    visibility: Visibility | None,
) -> Page[Entry]:
    # Latin-1 carries any bytes through a cursor's JSON.
    key = window.after(str)
    resume = key[0].encode("latin-1", "replace").split(b"/") if key else []
    with closing(_walk(top, resume, recursive, visibility)) as walk:
        wanted = (found for found in walk if kind in (None, _kind(found[1])))
        found = list(islice(wanted, window.limit + 1))
    depth = len(top.path)
    cut = window.page(found, lambda it: [os.fsencode("/".join(it[0][depth:])).decode("latin-1")])
    return Page([describe(*item) for item in cut.items], cut.next_cursor)


def _walk(
    top: Directory, resume: list[bytes], recursive: bool, visibility: Visibility | None
) -> Generator[tuple[RelativePath, os.stat_result], None, None]:
    # A stack of our own, because a tree may be deeper than Python's.
    stack = [_enter(top.duplicate(), resume, visibility)]
    try:
        while stack:
            directory, names, resume, directories_only = stack[-1]
            if (raw := next(names, None)) is None:
                stack.pop().directory.close()
                continue
            name = os.fsdecode(raw)
            if (status := _status(directory, name, strict=len(stack) == 1)) is None:
                continue
            is_directory, seen = stat.S_ISDIR(status.st_mode), resume[:1] == [raw]
            if not seen and (is_directory or not directories_only):
                yield directory.path / name, status
            if is_directory and recursive:
                # It may have changed since it was listed, or be closed to the server.
                with suppress(PathNotFound, InvalidPath, PermissionDenied):
                    below = directory.child(name)
                    stack.append(_enter(below, resume[1:] if seen else [], visibility))
    finally:
        for level in stack:
            level.directory.close()


def _status(directory: Directory, name: str, *, strict: bool) -> os.stat_result | None:
    try:
        return directory.status(name)
    except PermissionDenied:
        if strict:
            raise
        return None


def _enter(directory: Directory, resume: list[bytes], visibility: Visibility | None) -> _Level:
    try:
        shown = visibility.names_in(directory.path) if visibility else None
        with explained(directory.path):
            names = sorted(map(os.fsencode, os.listdir(directory.fd) if shown is None else shown))
    except BaseException:
        directory.close()
        raise
    start = bisect_left(names, resume[0]) if resume else 0
    return _Level(directory, islice(names, start, None), resume, shown is not None)
