"""Finding the lines of files that match a pattern, a bounded page at a time."""

import os
import stat
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
_BATCH_BYTES = 4 * 1024**2
_FIRST_BATCH_FILES = 16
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


class _End(NamedTuple):
    """Why a page ends, in which file, and how many of its lines are done."""

    stop: Stop
    path: str
    done: int


_Batch = list[tuple[str, bytes, int]]
"""Small files: each one's path, its bytes, and how many of its lines an earlier page did."""


class _Search:
    """One page.

    Most files are small and have no match. They are sifted a batch at a time on another thread,
    while this one reads the next batch: RE2 does not hold Python's lock. Batches start small and
    grow, since what was read beyond the page's end is wasted.
    """

    def __init__(self, pattern: LinePattern, limit: int, top: RelativePath) -> None:
        self._pattern, self._limit, self._prefix = pattern, limit, f"{top}/" if top else ""
        self._deadline = time.monotonic() + tree.MAX_SECONDS
        self._at_once = min(pattern.bytes_at_once, _BATCH_BYTES)
        self._items: list[Match] = []
        self._bytes = self._binary_files = self._batched_bytes = 0
        self._batch: _Batch = []
        self._batch_files = _FIRST_BATCH_FILES
        self._sifter = ThreadPoolExecutor(1, "grep")
        self._sifting: deque[tuple[_Batch, Future[bool]]] = deque()

    def run(self, walk: SearchWalk, start: str, start_line: int) -> Matches:
        with self._sifter:
            end = self._walk(walk, start, start_line)
        cursor = cursor_after([RelativePath.stored(end.path).escaped, end.done]) if end else None
        skipped = walk.skipped + self._binary_files
        return Matches(self._items, cursor, end.stop if end else None, skipped)

    def _walk(self, walk: SearchWalk, start: str, start_line: int) -> _End | None:
        for path, fd in walk:
            done = start_line if path == start else 0
            if fd is not None and done < _ALL_LINES and (end := self._search(path, fd, done)):
                return end
            stop = self._bound_reached()
            # The way back to the cursor is no progress, so the page cannot end on it.
            if stop and done < _ALL_LINES and not start.startswith(f"{path}/"):
                return self._catch_up() or _End(stop, path, _ALL_LINES)
        return self._catch_up()

    def _bound_reached(self) -> Stop | None:
        if time.monotonic() > self._deadline:
            return "time"
        return "bytes" if self._bytes > MAX_BYTES else None

    def _search(self, path: str, fd: int, done: int) -> _End | None:
        data = os.read(fd, charsets.START_BYTES)
        if charsets.is_binary(data):
            self._binary_files += 1
            return None
        is_whole = len(data) < charsets.START_BYTES
        if not is_whole and (size := os.fstat(fd).st_size) < self._at_once:
            data = os.pread(fd, size + 1, 0)
            is_whole = len(data) == size
        if is_whole and len(data) < self._at_once and charsets.is_plain(data):
            self._batch.append((path, data, done))
            self._bytes += len(data)
            self._batched_bytes += len(data) + len(path)
            if self._batched_bytes <= self._at_once and len(self._batch) < self._batch_files:
                return None
            self._batch_files += len(self._batch) // 8
            return self._catch_up(leaving=2)
        with open(fd, "rb", closefd=False) as file:
            charset = charsets.charset_of(file)
            blocks = charsets.decoded_blocks(file, charset) if charset else ()
            parts = _whole_lines(_cut(blocks, self._at_once))
            return self._catch_up() or self._collect(path, parts, done)

    def _catch_up(self, leaving: int = 0) -> _End | None:
        """Collect the matches of the files read so far, but for the last batches."""
        if batch := self._batch:
            text = b"\n".join([data for _, data, _ in batch])
            self._sifting.append((batch, self._sifter.submit(self._pattern.may_match, text)))
            self._batch, self._batched_bytes = [], 0
        while len(self._sifting) > leaving:
            batch, may_match = self._sifting.popleft()
            for path, data, done in batch if may_match.result() else ():
                lines = _whole_lines([data.decode()]) if self._pattern.may_match(data) else ()
                if end := self._collect(path, lines, done):
                    return end
        return None

    def _collect(self, path: str, parts: Iterable[bytes], done: int) -> _End | None:
        before, resumed_at = 0, done
        for part in parts:
            if before > resumed_at and (stop := self._bound_reached()):
                return _End(stop, path, max(done, before))
            self._bytes += len(part)
            if (after := before + part.count(b"\n")) >= done:
                for line, text in self._pattern.lines(part, max(done - before, 0)):
                    if len(self._items) == self._limit:
                        return _End("limit", path, before + line - 1)
                    done = before + line
                    self._items.append(Match(printable(self._prefix + path), done, text))
            before = after
        return None


def _cut(blocks: Iterable[str], size: int) -> Iterator[str]:
    for block in map(charsets.with_lf, blocks):
        yield from (block[at : at + size] for at in range(0, len(block), size))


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
