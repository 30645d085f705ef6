"""Finding the lines of files that match a pattern, a bounded page at a time."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ...domain.paging import Window, cursor_after
from ...domain.paths import RelativePath
from ...domain.policy import Action
from ...materializer.fs import entries, spelling, tree
from ...materializer.fs.directory import Directory, printable, translate_errors
from ...materializer.fs.searching import SearchWalk
from ...text import charsets
from ...text.globs import Glob
from ...text.matching import LinePattern
from .roots import Roots, RootSelector

MAX_PATTERN = 1000
MAX_BYTES = 2 * 1024**3
MAX_LINE_BYTES = 4 * 1024**2
"""A longer line is searched in parts, which overlap so that a match on a seam is found."""
_OVERLAP_BYTES = 4096
_ALL_LINES = 2**62

GLOB_SYNTAX = "Like `src/**/*.{py,md}`, from `path`. Without a `/`, it matches names at any depth."

Stop = Literal["limit", "time", "bytes"]


class GrepQuery(NamedTuple):
    pattern: str
    path: str = ""
    glob: str | None = None
    literal: bool = False
    ignore_case: bool = False


class Match(NamedTuple):
    path: str
    line: int
    text: str


class Matches(NamedTuple):
    items: list[Match]
    next_cursor: str | None
    stopped: Stop | None
    skipped_files: int


class FileGrep:
    def __init__(self, roots: Roots) -> None:
        self._roots = roots

    def grep(self, selector: RootSelector, query: GrepQuery, window: Window) -> Matches:
        selector.authorize(Action.READ_CONTENT)
        pattern = LinePattern(query.pattern, literal=query.literal, ignore_case=query.ignore_case)
        glob = Glob(query.glob) if query.glob else None
        start, line = window.after(str, int) or ["", 0]
        resume = RelativePath.from_escaped(start)
        with self._roots.open(selector) as (root, _):
            path = spelling.as_listed(root, RelativePath.parse(query.path))
            only = _file_name(root, path)
            with root.open(path.parent if only else path) as top, translate_errors(path):
                walk = SearchWalk(top, only, resume, self._roots.visibility(selector), glob)
                return _Search(pattern, window.limit, top.path).run(walk, str(resume), line)


def _file_name(root: Directory, path: RelativePath) -> str | None:
    if not path:
        return None
    with entries.locate(root, path) as entry:
        return entry.name if stat.S_ISREG(entry.status.st_mode) else None


class _Search:
    """One page. Its cursor is a path, and how many lines of that file are done."""

    def __init__(self, pattern: LinePattern, limit: int, top: RelativePath) -> None:
        self._pattern, self._limit, self._prefix = pattern, limit, f"{top}/" if top else ""
        self._deadline = time.monotonic() + tree.MAX_SECONDS
        self._items: list[Match] = []
        self._bytes = self._binary_files = 0

    def run(self, walk: SearchWalk, start: str, start_line: int) -> Matches:
        cursor, stop, done = None, None, 0
        for path, fd in walk:
            done = start_line if path == start else 0
            if fd is not None and done < _ALL_LINES:
                stop, done = self._search(path, fd, done)
            # The way back to the cursor is no progress, so the page cannot end on it.
            if not stop and (stop := self._bound_reached()):
                done = _ALL_LINES
                if start.startswith(f"{path}/") or (path, done) == (start, start_line):
                    stop = None
            if stop:
                cursor = cursor_after([RelativePath.stored(path).escaped, done])
                break
        return Matches(self._items, cursor, stop, walk.skipped + self._binary_files)

    def _bound_reached(self) -> Stop | None:
        if time.monotonic() > self._deadline:
            return "time"
        return "bytes" if self._bytes > MAX_BYTES else None

    def _search(self, path: str, fd: int, done: int) -> tuple[Stop | None, int]:
        """Why the page ends inside this file, if it does, and after which line."""
        data = os.read(fd, charsets.START_BYTES)
        if charsets.is_binary(data):
            self._binary_files += 1
            return None, 0
        if not (is_whole := len(data) < charsets.START_BYTES):
            data += (more := os.read(fd, charsets.BLOCK_BYTES))
            is_whole = len(more) < charsets.BLOCK_BYTES
        if is_whole and charsets.is_plain(data):
            if not self._pattern.may_match(data):
                self._bytes += len(data)
                return None, 0
            return self._collect(path, _whole_lines([data.decode()]), done)
        with open(fd, "rb", closefd=False) as file:
            charset = charsets.charset_of(file)
            blocks = charsets.decoded_blocks(file, charset) if charset else ()
            return self._collect(path, _whole_lines(blocks), done)

    def _collect(self, path: str, parts: Iterable[bytes], done: int) -> tuple[Stop | None, int]:
        before, resumed_at = 0, done
        for part in parts:
            if before > resumed_at and (stop := self._bound_reached()):
                return stop, max(done, before)
            self._bytes += len(part)
            if (after := before + part.count(b"\n")) >= done:
                for line, text in self._pattern.lines(part, max(done - before, 0)):
                    if len(self._items) == self._limit:
                        return "limit", before + line - 1
                    done = before + line
                    self._items.append(Match(printable(self._prefix + path), done, text))
            before = after
        return None, 0


def _whole_lines(blocks: Iterable[str]) -> Iterator[bytes]:
    """In UTF-8 with LF, cut only at the ends of lines, unless a line is too long for that."""
    rest = b""
    for block in blocks:
        lines, ending, rest = (rest + charsets.with_lf(block).encode()).rpartition(b"\n")
        if ending:
            yield lines + ending
        if len(rest) > MAX_LINE_BYTES:
            yield rest
            rest = rest[-_OVERLAP_BYTES:]
    if rest:
        yield rest
