"""From what an agent calls a document, its id or its filename, to its id."""

import re
import unicodedata

from ...domain.document import GLOBAL
from ...domain.errors import DocumentNotFound, InvalidRequest
from ...domain.policy import Action
from ...domain.text import canonical_id
from ...projections import documents
from ...projections.documents import DOCUMENTS, DocumentRow
from ...store.database import Reader
from .lookup import ScopeSelector, find_scope

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_IDS_SHOWN = 5


def looks_like_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def id_of(reader: Reader, selector: ScopeSelector, name: str, status: str = "live") -> str:
    """An id comes before a filename, and the scope's own document before a global one."""
    selector.authorize(Action.READ)
    scope, filename = find_scope(reader, selector), unicodedata.normalize("NFC", name)

    def named_in(scope_id: str) -> list[DocumentRow]:
        rows = documents.named(reader, scope.uid, scope.base.id, (scope_id,), filename, status)
        return [row for row in rows if status == "live" or row.trashed_position >= scope.since]

    if looks_like_id(name) and DOCUMENTS.find(reader, scope.uid, canonical_id(name)):
        return canonical_id(name)
    found = next(filter(None, map(named_in, scope.visible_ids)), [])
    if len(found) == 1:
        return found[0].id
    if found:
        latest = sorted(found, key=lambda row: -row.trashed_position)[:_IDS_SHOWN]
        raise InvalidRequest(
            f"The trash has {len(found)} documents named '{filename}'. Pass an id. "
            f"The latest come first: {', '.join(row.id for row in latest)}."
        )
    if named_in(GLOBAL):
        raise DocumentNotFound(f"'{filename}' is a global document. Pass 'global' as project_id.")
    where = "this scope" if status == "live" else "this scope's trash"
    raise DocumentNotFound(f"There is no document '{filename}' in {where}. List its documents.")
