"""Replacing exact text in a file's bytes, so that every other byte stays as it is."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..domain.errors import AmbiguousMatch, InvalidRequest, NoMatch, TooLarge, UndecodableText
from .charsets import Charset, with_lf
from .editing import shared_length

MAX_REPLACEMENTS = 100_000
MAX_EDITED_BYTES = 16 * 1024**2

_ENDING = re.compile(r"(\r\n?|\n)")


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def replaced(
    data: bytes, charset: Charset, old: str, new: str, *, replace_all: bool
) -> tuple[bytes, int]:
    """The new bytes, and how many places changed."""
    errors = "surrogatepass" if charset.name.startswith(("utf-16", "utf-32")) else "surrogateescape"
    try:
        text = data[len(charset.mark) :].decode(charset.name, errors)
    except UnicodeError:
        raise UndecodableText(f"The file is damaged {charset.name}. Write it anew.") from None
    if charset.mark and old.startswith("\ufeff"):  # Quoted from the raw bytes.
        old, new = old[1:] or old, new.removeprefix("\ufeff")
    _require_writable(charset, set(new) - set(old))
    if with_lf(old) == with_lf(new) and old != new:  # The line endings are what is to change.
        starts = _places(text, old, new, replace_all)
        splices: Iterable[_Splice] = (_Splice(at, at + len(old), new) for at in starts)
    else:
        old, new = with_lf(old), with_lf(new)
        starts = _places(with_lf(text), old, new, replace_all)
        splices = _splices(text, starts, old, new)
    # What stays is copied, not encoded again: some charsets spell a character in two ways.
    parts, done, kept_from = [charset.mark], 0, len(charset.mark)
    for start, end, insert in splices:
        kept_to = kept_from + len(text[done:start].encode(charset.name, errors))
        parts += data[kept_from:kept_to], insert.encode(charset.name)
        done, kept_from = end, kept_to + len(text[start:end].encode(charset.name, errors))
    return b"".join([*parts, data[kept_from:]]), len(starts)


def _require_writable(charset: Charset, added: set[str]) -> None:
    characters = "".join(sorted(added))
    if not charset.is_certain and not characters.isascii():
        raise UndecodableText(
            "The file's charset cannot be told for sure, so an edit can add only ASCII. "
            "Write the whole file anew, which makes it UTF-8."
        )
    try:
        characters.encode(charset.name)
    except UnicodeEncodeError as error:
        raise InvalidRequest(
            f"new_text: the file is in {charset.name}, which has no '{characters[error.start]}'. "
            "Leave that out, or write the whole file anew, which makes it UTF-8."
        ) from None


def _places(text: str, old: str, new: str, replace_all: bool) -> list[int]:
    if (first := text.find(old)) < 0:
        raise NoMatch("old_text does not occur. Read the file again, and copy it exactly.")
    count = text.count(old)
    if not replace_all and text.find(old, first + 1) >= 0:
        count = max(count, 2)  # `count` leaves out places that overlap.
        raise AmbiguousMatch(
            f"old_text occurs {count:,} times. Quote more around it, or set replace_all.",
            matches=count,
        )
    if count > MAX_REPLACEMENTS or count * len(new) > 2 * MAX_EDITED_BYTES:
        raise TooLarge(f"Replacing {count:,} places is too much for an edit. Write the file anew.")
    starts = [first]
    while len(starts) < count:
        starts.append(text.index(old, starts[-1] + len(old)))
    return starts


def _splices(text: str, starts: list[int], old: str, new: str) -> Iterator[_Splice]:
    """`starts`, `old` and `new` count each line ending as one LF. The splices are in `text`."""
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    lines = new[head : len(new) - tail].split("\n")
    pairs = [it.start() - before for before, it in enumerate(re.finditer("\r\n", text))]
    endings = _ENDING.finditer(text)
    ending, ending_at = "\n", -1
    for at in starts:
        start, end = (it + bisect_left(pairs, it) for it in (at + head, at + len(old) - tail))
        # That of the line where the change starts, or of the line before if this one has none.
        while ending_at < start and (found := next(endings, None)):
            ending, ending_at = found[0], found.start()
        yield _Splice(start, end, _joined(lines, text[start:end], ending))


def _joined(lines: list[str], replaced: str, usual: str) -> str:
    """A line that stays keeps its ending, and one that changes takes that of the line it was."""
    parts = _ENDING.split(replaced)
    endings = parts[1::2]
    if len(endings) != len(lines) - 1:
        by_line = dict(zip(parts[::2], endings, strict=False))
        endings = [by_line.get(line, usual) for line in lines[:-1]]
    return "".join(line + ending for line, ending in zip(lines, [*endings, ""], strict=True))
