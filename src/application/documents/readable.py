"""Finds the scopes that a request reads when it may cover several knowledge bases."""

import unicodedata
from typing import NamedTuple

from ...domain import resources
from ...domain.document import GLOBAL
from ...domain.errors import DocumentNotFound, InvalidRequest, KnowledgeBaseNotFound
from ...domain.identity import Caller
from ...domain.notes import DEFAULT_BASE
from ...domain.policy import Action, authorize, history_start
from ...domain.text import canonical_id
from ...projections import documents, knowledge_bases
from ...projections.documents import DOCUMENTS
from ...store.database import Reader
from .lookup import (
    DocumentScope,
    ScopeSelector,
    accepted_scopes,
    find_scope,
    require_scope,
    visible_ids,
)


class BasesSelector(NamedTuple):
    """One scope in each of the caller's bases. Shared bases count among the global documents."""

    caller: Caller
    scope: str = GLOBAL
    include_global: bool = True
    is_resolved: bool = False
    """As in `ScopeSelector`."""
    base: str | None = None
    """Only the caller's base of this name, or else the shared ones that have it."""
    owner: str | None = None
    """Only this user's bases."""

    def authorize(self, action: Action) -> None:
        caller = self.caller
        resource = resources.Documents(
            caller.acting_for, self.base, self.scope, self.include_global
        )
        authorize(caller, action, resource)


Selector = ScopeSelector | BasesSelector


def find_scopes(reader: Reader, selector: Selector) -> list[DocumentScope]:
    """One for each base, the caller's own first. Grants are read each time, and never cached."""
    if isinstance(selector, ScopeSelector):
        return [find_scope(reader, selector)]
    name, owner, uid = selector.base, selector.owner, selector.caller.uid
    if not selector.is_resolved:
        require_scope(reader, uid, selector.scope)
    found = _own(reader, selector) if owner in (None, uid) else []
    if owner != uid and not (name and found):
        found += _shared(reader, selector)
    # The default base reads as empty until the first write makes it.
    if not found and (name not in (None, DEFAULT_BASE) or owner not in (None, uid)):
        wanted = (f" '{name}'" if name else "") + (f" of '{owner}'" if owner else "")
        raise KnowledgeBaseNotFound(
            f"There is no knowledge base{wanted} here. A shared one must be accepted first."
        )
    return found


def _own(reader: Reader, selector: BasesSelector) -> list[DocumentScope]:
    caller, scope = selector.caller, selector.scope
    visible = visible_ids(scope, selector.include_global)
    return [
        DocumentScope(base, scope, visible, history_start(caller))
        for base in knowledge_bases.of_user(reader, caller.uid)
        if selector.base in (None, base.name)
    ]


def _shared(reader: Reader, selector: BasesSelector) -> list[DocumentScope]:
    found: list[DocumentScope] = []
    if selector.include_global or selector.scope == GLOBAL or selector.base or selector.owner:
        for shared in accepted_scopes(reader, selector.caller):
            if selector.base in (None, shared.base) and selector.owner in (None, shared.owner):
                shared.authorize(Action.READ)
                found.append(find_scope(reader, shared))
    return found


def base_holding(reader: Reader, selector: BasesSelector, document: str) -> ScopeSelector:
    """The one base with the document of that id or filename. The caller's `default` comes first."""
    selector.authorize(Action.READ)
    caller, scopes = selector.caller, find_scopes(reader, selector)
    found = [it.base for it in scopes if _holds(reader, it, document)]
    found = [it for it in found if (it.uid, it.name) == (caller.uid, DEFAULT_BASE)] or found
    if len(found) > 1:
        bases = ", ".join(f"'{it.name}' of '{it.uid}'" for it in found)
        raise InvalidRequest(f"'{document}' is in {bases}. Pass knowledge_base and owner.")
    if not found and len(scopes) != 1:
        raise DocumentNotFound(f"There is no document '{document}' in this scope. List them.")
    base = found[0] if found else scopes[0].base  # Reading it will raise a more exact error.
    if base.uid != caller.uid:
        return ScopeSelector(caller, base.name).with_owner(reader, base.uid)
    return ScopeSelector(caller, base.name, selector.scope, selector.include_global, True)


def refuse_if_shared(reader: Reader, selector: ScopeSelector, id: str | None = None) -> None:
    """An agent that tries to change what it read in a shared base is told why it cannot.

    Its writes name no owner, so it would hear that the base or the document does not exist.
    """
    caller, name = selector.caller, selector.base
    is_own = name == DEFAULT_BASE or knowledge_bases.named(reader, caller.uid, name)
    for shared in accepted_scopes(reader, caller):
        row = DOCUMENTS.find(reader, shared.owner, canonical_id(id)) if id else None
        place = row and (row.knowledge_base, row.project_id, row.status)
        if place == (shared.base, GLOBAL, "live") or (shared.base == name and not is_own):
            shared.authorize(Action.CHANGE)


def _holds(reader: Reader, scope: DocumentScope, document: str) -> bool:
    if row := DOCUMENTS.find(reader, scope.uid, canonical_id(document)):
        return row.base_id == scope.base.id and row.project_id in scope.visible_ids
    filename = unicodedata.normalize("NFC", document)
    place = scope.uid, scope.base.id, scope.visible_ids
    return bool(documents.named(reader, *place, filename, "live"))
