"""The lines that match a regular expression, found in linear time by RE2."""

import heapq
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import re2

from ..domain.errors import InvalidRequest
from .splitting import character_start
from .unescaping import as_typed

LINE_BYTES = 1000
_STEPS_AT_ONCE = 100_000_000
"""About a second's work. At worst, RE2 takes a step for each byte and each of its instructions."""


class LinePattern:
    def __init__(self, pattern: str, *, literal: bool = False, ignore_case: bool = False) -> None:
        if "\n" in pattern and literal:
            raise InvalidRequest("pattern: it has a line break, and a match lies within one line.")
        pattern = re2.escape(pattern) if literal else pattern
        # macOS writes accents decomposed. In a set or a quotation, that would change the sense.
        if literal or not ("[" in pattern or "\\Q" in pattern):
            forms = (unicodedata.normalize(form, pattern) for form in ("NFC", "NFD"))
            pattern = "|".join(dict.fromkeys([pattern, *forms]))
        self._has_text_anchors = "\\A" in pattern or "\\z" in pattern
        self._has_anchors = "^" in pattern or "$" in pattern
        options = re2.Options()
        options.case_sensitive = not ignore_case
        options.never_nl, options.never_capture, options.log_errors = True, True, False
        try:
            self._compiled = re2.compile(b"(?m)" + pattern.encode(), options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
            raise InvalidRequest(
                f"pattern: {reason}. Use RE2 syntax, which has no lookaround or backreferences, "
                "and put a backslash before punctuation that is meant literally."
            ) from None
        self.bytes_at_once: int = _STEPS_AT_ONCE // self._compiled.programsize
        """A search cannot be interrupted, so whoever has a deadline passes no more than this."""

    def may_match(self, text: bytes) -> bool:
        """A quick look at a text, or at several joined by LF, whatever their line endings."""
        if self._has_text_anchors:
            return True
        if self._has_anchors and text.find(b"\r") >= 0:
            text = text.replace(b"\r", b"\n")
        return self._compiled.search(text) is not None

    def lines(
        self, text: bytes, after: int = 0, is_escaped: bool = False
    ) -> Iterator[tuple[int, str]]:
        """Each line's number, from 1, and its text. A long line is cut to the part that matches.

        An escaped line that matches only as it was typed is given as it was typed.
        """
        if not is_escaped or b"\\" not in text:
            return self._lines(text, after)
        forms = text, as_typed(text.decode(errors="replace")).encode()
        found = heapq.merge(*(self._lines(form, after) for form in forms), key=itemgetter(0))
        return (next(same_line) for _, same_line in groupby(found, itemgetter(0)))

    def _lines(self, text: bytes, after: int) -> Iterator[tuple[int, str]]:
        text = text.replace(b"\r\n", b"\n")
        if not text.endswith(b"\n"):
            text += b"\n"
        number, offset = after, len(text) - len(text.split(b"\n", after)[-1])
        while (found := self._compiled.search(text, offset)) and found.start() < len(text):
            at = found.start()
            start, end = text.rfind(b"\n", 0, at) + 1, text.index(b"\n", at)
            number += text.count(b"\n", offset, start) + 1
            yield number, _excerpt(text, start, end, at)
            offset = end + 1


def _excerpt(text: bytes, start: int, end: int, match: int) -> str:
    first = character_start(text, max(start, min(match - LINE_BYTES // 4, end - LINE_BYTES)))
    last = end if end - first <= LINE_BYTES + 3 else character_start(text, first + LINE_BYTES)
    return "…" * (first > start) + text[first:last].decode(errors="replace") + "…" * (last < end)
