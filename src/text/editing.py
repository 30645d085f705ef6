"""Replacing one passage of a document, which is quoted from its Markdown or as it was typed."""

import re

from ..domain.errors import InvalidRequest
from .convert.formats.escaping import escape_span
from .unescaping import as_typed, offset_in, splits_an_escape


def with_passage_replaced(text: str, old: str, new: str, *, is_escaped: bool) -> str:
    if old not in text and "\r\n" in text:  # Nobody sees line endings, so nobody quotes them.
        old, new = (re.sub(r"\r?\n", "\r\n", passage) for passage in (old, new))
    if is_escaped and (old not in text or splits_an_escape(text, text.index(old))):
        return _with_typed_passage_replaced(text, old, new)
    start = _only_place(text, old)
    return text[:start] + new + text[start + len(old) :]


def _with_typed_passage_replaced(text: str, old: str, new: str) -> str:
    """What both passages start and end with keeps its Markdown. The rest of `new` is escaped."""
    start = _only_place(as_typed(text), old)
    head = shared_length(old, new)
    tail = shared_length(old[head:][::-1], new[head:][::-1])
    first, last = offset_in(text, start + head), offset_in(text, start + len(old) - tail)
    return text[:first] + escape_span(new[head : len(new) - tail]) + text[last:]


def shared_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _only_place(text: str, old: str) -> int:
    if (start := text.find(old)) < 0:
        raise InvalidRequest("old_text does not occur. Read the document, and copy it exactly.")
    if text.find(old, start + 1) >= 0:
        raise InvalidRequest("old_text occurs more than once. Quote more of the text around it.")
    return start
