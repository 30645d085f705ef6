"""What a context carries of the notes: the start of each index, and how to keep them."""

import logging
from bisect import bisect_left
from typing import NamedTuple

from ...domain.document import GLOBAL
from ...domain.errors import DocumentNotFound, WorksteadError
from ...domain.identity import Caller
from ...domain.notes import DEFAULT_BASE, INDEX_NOTE, NOTES_PREFIX
from ...domain.policy import Action
from ...domain.text import compact_json
from ...projections import documents, knowledge_bases
from ...store.database import Reader
from .lookup import ScopeSelector
from .queries import DocumentQueries

# Counted as JSON, so that both indexes fit in one MCP result, whatever characters they hold.
NOTE_BYTES = 4096

_CUT = f"This is only the start. Read {INDEX_NOTE} for the rest, and shorten it."
_UNREADABLE = "This note cannot be read at present. Tell the user, and go on without it."


class NoteStart(NamedTuple):
    document_id: str
    project_id: str
    filename: str
    text: str
    truncated: bool
    notice: str | None


def index_notes(
    reader: Reader, queries: DocumentQueries, caller: Caller, scope: str
) -> list[NoteStart]:
    """The scope's, then the global one. Only the user's own: nobody else instructs their agent."""
    base = knowledge_bases.named(reader, caller.uid, DEFAULT_BASE)
    found = []
    for id in dict.fromkeys([scope, GLOBAL]):
        selector = ScopeSelector(caller, DEFAULT_BASE, id, is_resolved=True)
        row = base and documents.live_named(reader, caller.uid, base.id, id, INDEX_NOTE)
        if not row or not selector.allows(Action.READ_CONTENT):
            continue
        try:
            whole = queries.text(selector, row.id)[1].decode(errors="replace")
        except DocumentNotFound:
            continue  # Reading it showed that its file was deleted on disk.
        except (WorksteadError, OSError) as error:
            logging.getLogger(__name__).warning("Note %s is unreadable: %s", row.id, error)
            found.append(NoteStart(row.id, id, INDEX_NOTE, "", True, _UNREADABLE))
        else:
            is_cut = len(text := start_of(whole)) < len(whole)
            found.append(NoteStart(row.id, id, INDEX_NOTE, text, is_cut, _CUT if is_cut else None))
    return found


def start_of(text: str) -> str:
    """As much as fits, up to the end of a line or else a word, unless that gives up over half."""

    def is_too_long(last: int) -> bool:
        return len(compact_json(text[: last + 1]).encode()) - len('""') > NOTE_BYTES

    fitting = bisect_left(range(min(len(text), NOTE_BYTES)), True, key=is_too_long)
    if fitting == len(text):
        return text
    ends = (text.rfind(gap, fitting // 2, fitting) + 1 for gap in "\n ")
    return text[: next(filter(None, ends), fitting)]


def notes_guide(*, may_write: bool, may_write_global: bool) -> str:
    """For a model to read."""
    where = (
        f"Notes outlast this conversation. They are the documents under {NOTES_PREFIX} in the "
        f"knowledge base '{DEFAULT_BASE}', and each conversation is given the start of {INDEX_NOTE}"
    )
    if not may_write:
        return f"{where}. You may read them, but not change them."
    how = (
        ". Append what the next one should know to it, a line for each fact. Keep it short: put "
        "details in other notes, and name those in it. "
    )
    if may_write_global:
        return f"{where}{how}For what holds in every project, write with project_id '{GLOBAL}'."
    return f"{where}{how}The global notes are yours to read only."
