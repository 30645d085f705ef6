"""Some lines out of a text of any size, in bounded memory. A line ends at LF, CRLF or CR."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .charsets import with_lf

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ENDINGS = ("\r", "\n")


class Place(NamedTuple):
    offset: int = 0
    """How many lines come before it."""
    column: int = 0
    """How many characters of its own line come before it."""


class LineWindow(NamedTuple):
    content: str
    next: Place | None
    total_lines: int | None


def line_window(
    blocks: Iterable[str], start: Place, limit: int, characters: int, *, count_all: bool
) -> LineWindow:
    """At most `limit` lines and `characters`. Without `count_all`, it reads no more than that."""
    taken: list[str] = []
    size, lines, column, is_line_open = 0, 0, 0, False
    stop: Place | None = None
    for block in filter(None, blocks):
        lines_after = lines + with_lf(block).count("\n")
        if stop is None and lines_after >= start.offset:
            for number, piece in enumerate(_LINE.findall(block), lines):
                if number < start.offset:
                    continue
                if number - start.offset >= limit:
                    stop = Place(number)
                    break
                skipped = max(start.column - column, 0) if number == start.offset else 0
                taken.append(piece[skipped:])
                if (size := size + len(taken[-1])) > characters:
                    content, stop = shortened("".join(taken), start, characters)
                    taken = [content]
                    break
                column += len(piece)
        if stop and not count_all:
            return LineWindow("".join(taken), stop, None)
        lines, is_line_open = lines_after, not block.endswith(_ENDINGS)
    return LineWindow("".join(taken), stop, lines + is_line_open)


def shortened(content: str, start: Place, characters: int) -> tuple[str, Place]:
    """The whole lines that fit, or else a part of the first line; and where the rest starts."""
    kept = content[:characters]
    if kept.endswith("\r") and content.startswith("\n", characters):
        kept = kept[:-1]
    if end := max(map(kept.rfind, _ENDINGS)) + 1:
        return kept[:end], Place(start.offset + with_lf(kept).count("\n"))
    return kept, Place(start.offset, start.column + len(kept))
