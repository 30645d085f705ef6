"""Pages that end where the budget does, each saying where the next one starts."""

import re
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ...domain.errors import InvalidRequest
from ...domain.paging import Window
from ..schemas.files import EntryPage, FileMatchPage
from . import budget, results

P = TypeVar(
    "P", results.Bases, results.Documents, results.Lines, results.Context, EntryPage, FileMatchPage
)

_INSTRUCTIONS_CURSOR = re.compile(r"instructions-(\d{1,9})-([0-9a-f]{8})")


def list_page(window: Window, fetch: Callable[[Window], P]) -> P:
    """A page that is too large is fetched again with a lower limit, which gives it its cursor."""
    page = fetch(window)
    while len(page.items) > 1 and not budget.fits(page):
        limit = budget.most_that_fit(len(page.items), partial(_with_first_items, page))
        page = fetch(Window(max(limit, 1), window.cursor))
    return page


def _with_first_items(page: P, count: int) -> P:
    return page.model_copy(update={"items": page.items[:count]})


def passages_page(found: results.Passages, offset: int) -> results.Passages:
    rest = found.items[offset:]

    def first(count: int) -> results.Passages:
        next_offset = offset + count if count < len(rest) else None
        return found.model_copy(update={"items": rest[:count], "next_offset": next_offset})

    page = budget.fitted(len(rest), first)
    if budget.fits(page) or not rest:
        return page

    # One hit alone is too large. It names its document and line, so the rest can be read there.
    def cut(count: int) -> results.Passages:
        hit = replace(rest[0], text=f"{rest[0].text[:count]}…")
        return page.model_copy(update={"items": [hit]})

    return budget.fitted(len(rest[0].text), cut)


def context_page(window: Window, fetch: Callable[[Window], results.Context]) -> results.Context:
    """Across its pages, a context gives the notes, the instructions and the documents once each."""
    resumed = _INSTRUCTIONS_CURSOR.fullmatch(window.cursor or "")
    if window.cursor and not resumed:
        return list_page(window, lambda it: fetch(it).model_copy(update={"instructions": ""}))

    whole = fetch(Window(window.limit))
    checksum = f"{zlib.crc32(whole.instructions.encode()):08x}"
    if resumed and resumed[2] != checksum:
        raise InvalidRequest("cursor: the instructions have changed. Start again without one.")
    offset = int(resumed[1]) if resumed else 0
    rest = whole.instructions[offset:]
    shown = {"notes": [], "notes_guide": ""} if resumed else {}
    whole = whole.model_copy(update=shown)

    def with_documents(documents: Window) -> results.Context:
        page = whole if documents.limit == window.limit else fetch(documents)
        return page.model_copy(update={"instructions": rest, **shown})

    def instructions_alone(count: int) -> results.Context:
        return whole.model_copy(
            update={
                "instructions": rest[:count],
                "items": [],
                "next_cursor": f"instructions-{offset + count}-{checksum}",
                "note": "There is more. Call get_context with next_cursor before you start work.",
            }
        )

    page = list_page(Window(window.limit), with_documents)
    if budget.fits(page) or not (rest or page.notes):
        return page
    return budget.fitted(len(rest), instructions_alone)
