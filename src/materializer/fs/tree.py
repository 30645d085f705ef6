"""A directory's tree, a page at a time: depth first, each directory's names in a chosen order."""

import os
import stat
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple, Protocol

from ...domain.file_change import Kind as Kind
from ...domain.paging import Page, Window, cursor_after
from ...domain.paths import MAX_PATH_BYTES, PROJECTS, RelativePath, byte_length
from .directory import Directory, printable
from .ordering import SORT_KEYS, Order
from .sorted_names import sorted_names
from .staging import is_temporary
from .walker import Step, Walker, skip

MAX_PAGE_CHARACTERS = 4 * 1024**2
"""Of paths. A page ends early at this, since a tree made in a shell has no limit on them."""

MAX_SECONDS = 10.0
"""A search ends its page at this, however little it has found."""

_KINDS: dict[int, Kind] = {stat.S_IFDIR: "directory", stat.S_IFREG: "file", stat.S_IFLNK: "symlink"}
_LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


class Entry(NamedTuple):
    path: str
    name: str
    kind: Kind
    size: int | None
    modified_at: datetime


def describe(path: RelativePath, status: os.stat_result) -> Entry:
    kind = kind_of(status)
    modified = datetime.fromtimestamp(min(max(status.st_mtime, 0), _LAST_TIME), UTC)
    size = status.st_size if kind == "file" else None
    return Entry(printable(str(path)), printable(path.name), kind, size, modified)


def kind_of(status: os.stat_result) -> Kind:
    return _KINDS.get(stat.S_IFMT(status.st_mode), "other")


class PathFilter(Protocol):
    """Its paths start from the directory that is searched."""

    def matches(self, path: str, is_directory: bool) -> bool: ...

    def may_match_under(self, directory: str) -> bool: ...


class Visibility:
    """Under `projects`, only the given roots and the ways to them show. They load lazily."""

    def __init__(self, roots: Callable[[], Iterable[str]]) -> None:
        self._fetch = roots

    def names_in(self, directory: RelativePath) -> set[str] | None:
        """The only names that show in a directory, or None if all do."""
        if directory[:1] != (PROJECTS,):
            return None
        if any(directory[: depth + 1] in self._roots for depth in range(len(directory))):
            return None
        return self._children.get(directory, set())

    @cached_property
    def _roots(self) -> set[tuple[str, ...]]:
        return set(map(RelativePath.stored, self._fetch()))

    @cached_property
    def _children(self) -> dict[tuple[str, ...], set[str]]:
        children: dict[tuple[str, ...], set[str]] = {}
        for root in self._roots:
            for depth, name in enumerate(root):
                children.setdefault(root[:depth], set()).add(name)
        return children


def page(
    top: Directory,
    window: Window,
    *,
    recursive: bool,
    kind: Kind | None,
    visibility: Visibility | None,
    glob: PathFilter | None = None,
    order: Order = "bytes",
) -> Page[Entry]:
    listing = _Listing(_Cursor.read(window), visibility, order)
    entries: list[Entry] = []
    cursor, size, deadline = "", 0, time.monotonic() + MAX_SECONDS
    # Opening it again fails if it cannot be searched. A closed one further down shows as empty.
    with top.duplicate() as top, Walker(top, names=listing.names, on_denied=skip) as walker:
        for step in walker:
            path = str(walker.path / step.name) if glob else ""
            if is_temporary(step.name) or not (glob.may_match_under(path) if glob else recursive):
                walker.prune()
            if not listing.shows(walker, step):
                continue
            is_wanted = glob is None or glob.matches(path, step.is_directory)
            if is_wanted and kind in (None, kind_of(step.status)):
                if cursor:
                    return Page(entries, cursor)
                entries.append(describe(walker.directory.path / step.name, step.status))
                size += len(entries[-1].path)
                if len(entries) == window.limit or size > MAX_PAGE_CHARACTERS:
                    cursor = cursor_after([listing.cursor_at(walker, step).write()])
            if glob and time.monotonic() > deadline:
                here = cursor_after([listing.cursor_at(walker, step).write()])
                return Page(entries, cursor or here)
    return Page(entries, None)


class _Cursor(NamedTuple):
    """An entry's path. It has to fit in a URL, so far down a count stands for the rest of it."""

    names: list[bytes]
    steps_below: int = 0
    is_directory: bool = False
    """Of the last name. It decides where a page resumes, even if that entry has gone."""

    @classmethod
    def read(cls, window: Window) -> "_Cursor":
        [key] = window.after(str) or [""]
        path, _, count = key.encode("latin-1", "replace").partition(b"//")
        count, _, kind = count.partition(b"/")
        steps = int(count[:18]) if count.isdigit() else 0
        return cls(path.split(b"/") if path else [], steps, kind == b"d")

    def write(self) -> str:
        # Latin-1 carries any bytes through a cursor's JSON.
        path = b"/".join(self.names).decode("latin-1")
        if self.is_directory:
            return f"{path}//{self.steps_below}/d"
        return f"{path}//{self.steps_below}" if self.steps_below else path


class _Listing:
    """Which entries a page takes: those past the cursor, and not hidden."""

    def __init__(self, cursor: _Cursor, visibility: Visibility | None, order: Order) -> None:
        self._resume, self._to_skip, self._ends_in_directory = cursor
        self._order = order
        self._visibility = visibility
        self._resumed = 0
        """How many of the cursor's names the walk has followed."""
        self._filtered: list[bool] = []
        """For each level down to the current one, whether the visibility rule applies there."""
        self._sizes = [0]
        """The length of the current path at each level, as far as a cursor would spell it."""
        self._steps_below = 0

    def names(self, walker: Walker) -> Iterable[str]:
        key, first = SORT_KEYS[self._order], b""
        if walker.depth == self._resumed < len(self._resume):
            is_directory = self._ends_in_directory or walker.depth + 1 < len(self._resume)
            first = key(os.fsdecode(self._resume[walker.depth]), is_directory)
        if (shown := self._shown(walker)) is None:
            return (name for name, _ in sorted_names(walker.fd, self._order, first))
        keyed = sorted((key(name, True), name) for name in shown)
        return [name for sort_key, name in keyed if sort_key >= first]

    def shows(self, walker: Walker, step: Step) -> bool:
        del self._sizes[walker.depth + 1 :]
        if self._sizes[-1] > MAX_PATH_BYTES:
            self._steps_below += 1
        else:
            self._sizes.append(self._sizes[-1] + 1 + byte_length(step.name))
            self._steps_below = 0
        if self._was_listed(walker, step) or is_temporary(step.name):
            return False
        return step.is_directory or not self._filtered[walker.depth]

    def cursor_at(self, walker: Walker, step: Step) -> _Cursor:
        spelled = (walker.path / step.name)[: len(self._sizes) - 1]
        is_directory = step.is_directory or self._steps_below > 0
        return _Cursor([*map(os.fsencode, spelled)], self._steps_below, is_directory)

    def _was_listed(self, walker: Walker, step: Step) -> bool:
        if self._resumed < len(self._resume):
            expected = self._resumed, self._resume[self._resumed]
            if (walker.depth, os.fsencode(step.name)) == expected:
                self._resumed += 1
                return True
        elif 0 < self._steps_below <= self._to_skip:
            return True
        self._resume, self._to_skip = [], 0
        return False

    def _shown(self, walker: Walker) -> set[str] | None:
        del self._filtered[walker.depth :]
        shown = None
        # The rule starts at `projects`, and ends for good at a workdir.
        if self._visibility and (walker.depth <= 1 or self._filtered[-1]):
            shown = self._visibility.names_in(walker.directory.path)
        self._filtered.append(shown is not None)
        return shown
