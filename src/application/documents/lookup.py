"""From the names in a request to one scope of one knowledge base."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import NamedTuple

from ...domain import resources
from ...domain.document import GLOBAL, SourceMode, require_status
from ...domain.errors import (
    Deleted,
    DocumentNotFound,
    KnowledgeBaseNotFound,
    ProjectNotFound,
    Unauthenticated,
)
from ...domain.grant import Share
from ...domain.identity import Caller
from ...domain.notes import DEFAULT_BASE
from ...domain.policy import Action, authorize, history_start, is_allowed
from ...projections import grants, knowledge_bases, versions
from ...projections.checkouts import CHECKOUTS
from ...projections.documents import DOCUMENTS, DocumentRow
from ...projections.knowledge_bases import BaseRow
from ...projections.projects import PROJECTS
from ...store.database import Reader
from ..commit.unit_of_work import UnitOfWork, UnitOfWorkFactory

PLACEHOLDER_BASE_ID = "unmade"
"""Stands for the id of the base `default` while there is none. No document has it."""


class ScopeSelector(NamedTuple):
    """What a caller names."""

    caller: Caller
    base: str
    scope: str = GLOBAL
    include_global: bool = False
    is_resolved: bool = False
    """The locator gave the scope, so it is valid even if it is a checkout not yet recorded."""
    share: Share | None = None
    """Set by `with_owner` if the base is another user's. It holds for one request."""

    @property
    def owner(self) -> str:
        return self.share.owner if self.share else self.caller.uid

    @property
    def since(self) -> int:
        """The caller sees no version or trash from before this position."""
        return max(history_start(self.caller), self.share.since if self.share else 0)

    def with_owner(self, reader: Reader, owner: str | None) -> "ScopeSelector":
        """For the base of that name that `owner` has. None is the caller's own user."""
        if (share := find_share(reader, self.caller, self.base, owner)) is None:
            return self
        # The answer is the same for any id, so it says nothing about the owner's scopes.
        if self.scope != GLOBAL and not self.include_global:
            raise ProjectNotFound("Only a base's global scope is shared. Leave out project_id.")
        return ScopeSelector(self.caller, self.base, share=share)

    def authorize(self, action: Action, filename: str | None = None) -> None:
        authorize(self.caller, action, self._resource(filename))

    def allows(self, action: Action) -> bool:
        return is_allowed(self.caller, action, self._resource(None))

    def _resource(self, filename: str | None) -> resources.Documents:
        owner = self.share.owner if self.share else self.caller.acting_for
        return resources.Documents(
            owner, self.base, self.scope, self.include_global, self.share, filename
        )


class DocumentScope(NamedTuple):
    base: BaseRow
    """Of a shared base, only the owner, id and name are filled in."""
    id: str
    visible_ids: tuple[str, ...]
    """The scopes that a read covers: this one, and perhaps the global one."""
    since: int = 0
    """The caller sees nothing that was trashed before this position."""

    @property
    def uid(self) -> str:
        return self.base.uid


def find_base(reader: Reader, uid: str, name: str) -> BaseRow:
    if (base := knowledge_bases.named(reader, uid, name)) is None:
        raise KnowledgeBaseNotFound(
            f"There is no knowledge base '{name}'. List them, or create it first."
        )
    return base


def _base_to_read(reader: Reader, uid: str, name: str) -> BaseRow:
    """The base `default` reads as empty until the first write makes it."""
    if name != DEFAULT_BASE:
        return find_base(reader, uid, name)
    return knowledge_bases.named(reader, uid, name) or _bare_base(uid, PLACEHOLDER_BASE_ID, name)


def _bare_base(uid: str, id: str, name: str) -> BaseRow:
    """All that a scope needs of its base."""
    return BaseRow(
        uid, id, "", "", version=0, name=name, title=None, request_digest=None, position=0
    )


def find_share(reader: Reader, caller: Caller, name: str, owner: str | None) -> Share | None:
    """What the caller has of the owner's base. None if they name no owner, or their own user."""
    if owner is None or owner == caller.uid:
        return None
    base = knowledge_bases.named(reader, owner, name)
    share = grants.share(reader, owner, base.id, caller.uid) if base else None
    if not is_allowed(caller, Action.READ, resources.KnowledgeBase(owner, name, share)):
        raise not_shared(owner, name)
    return share


def shared_base(reader: Reader, share: Share) -> BaseRow:
    base = knowledge_bases.named(reader, share.owner, share.name)
    if base is None or base.id != share.base_id:
        raise not_shared(share.owner, share.name)
    return base


def not_shared(owner: str, name: str) -> KnowledgeBaseNotFound:
    """It is the same whether or not the owner, or the base, exists."""
    return KnowledgeBaseNotFound(
        f"'{owner}' shares no knowledge base '{name}' with you. List the shared ones. "
        "An agent sees one only after its user has accepted it."
    )


def accepted_scopes(reader: Reader, caller: Caller) -> list[ScopeSelector]:
    """The shared bases that the caller's searches and contexts cover."""
    shares = grants.accepted_by(reader, caller.uid)
    return [ScopeSelector(caller, share.name, share=share) for share in shares]


@contextmanager
def open_as_guest(
    uow_factory: UnitOfWorkFactory, caller: Caller, share: Share
) -> Iterator[tuple[UnitOfWork, Share]]:
    """A unit of work in the owner's chain, and the share as it stands under the owner's lock."""
    guest = replace(caller, acting_for=share.owner, actor=share.guest)
    with ExitStack() as stack:
        try:
            uow = stack.enter_context(uow_factory.open(guest, create=False))
        except Unauthenticated:  # It is the owner who was erased, not the guest.
            raise not_shared(share.owner, share.name) from None
        if (present := grants.share(uow.database, share.owner, share.base_id, share.guest)) is None:
            raise not_shared(share.owner, share.name)
        yield uow, present


@contextmanager
def open_scope(
    uow_factory: UnitOfWorkFactory, selector: ScopeSelector
) -> Iterator[tuple[UnitOfWork, DocumentScope]]:
    """A unit of work that changes the scope's documents, for their owner or for a guest."""
    selector.authorize(Action.CHANGE)
    selector = selector._replace(include_global=False)
    if selector.share is None:
        with uow_factory.open(selector.caller) as uow:
            yield uow, find_scope(uow.database, selector)
        return
    with open_as_guest(uow_factory, selector.caller, selector.share) as (uow, share):
        selector = selector._replace(share=share)
        selector.authorize(Action.CHANGE)
        yield uow, find_scope(uow.database, selector)


def find_scope(reader: Reader, selector: ScopeSelector) -> DocumentScope:
    caller, name, scope, include_global, is_resolved, share = selector
    if share:
        # Deleting a base ends its grants, so this one need not be looked up.
        base = _bare_base(share.owner, share.base_id, share.name)
        return DocumentScope(base, GLOBAL, (GLOBAL,), selector.since)
    base = _base_to_read(reader, caller.uid, name)
    if not is_resolved:
        require_scope(reader, caller.uid, scope)
    return DocumentScope(base, scope, visible_ids(scope, include_global), selector.since)


def visible_ids(scope: str, include_global: bool) -> tuple[str, ...]:
    return (scope, GLOBAL) if include_global and scope != GLOBAL else (scope,)


def require_scope(reader: Reader, uid: str, scope: str) -> None:
    if scope == GLOBAL:
        return
    if (project := PROJECTS.find(reader, uid, scope)) is None:
        if CHECKOUTS.find(reader, uid, scope):
            return
        raise ProjectNotFound(
            f"There is no project or checkout '{scope}'. Check the id, or use 'global'."
        )
    if project.status == "deleted":
        raise Deleted(f"Project {scope} is deleted. Restore it to use its documents.")


def find_document(reader: Reader, scope: DocumentScope, id: str, *statuses: str) -> DocumentRow:
    row = DOCUMENTS.find(reader, scope.uid, id)
    if row and row.status != "live" and row.trashed_position < scope.since:
        row = None
    if row and row.project_id == GLOBAL and GLOBAL not in scope.visible_ids:
        raise DocumentNotFound(f"Document {id} is a global one. Pass 'global' as project_id.")
    if row is None or row.base_id != scope.base.id or row.project_id not in scope.visible_ids:
        raise DocumentNotFound(f"There is no document '{id}' in this scope. List its documents.")
    require_status(id, row.status, *statuses)
    return row


def text_hash_at(reader: Reader, document: DocumentRow, version: int) -> str:
    if not 1 <= version <= document.version:
        raise DocumentNotFound(f"Its versions run from 1 to {document.version}.")
    return versions.hash_at(reader, document.uid, document.id, version)


def version_when_shared(reader: Reader, selector: ScopeSelector, document: DocumentRow) -> int:
    """The version that a guest was given, which stays theirs to read and revert to. Else 0."""
    if selector.share is None or selector.caller.run:
        return 0
    if 0 < document.trashed_position < selector.since:  # It may have been in the trash then.
        return 0
    return versions.last_before(reader, document.uid, document.id, selector.since)


def is_visible(reader: Reader, selector: ScopeSelector, document_id: str, hash: str) -> bool:
    """Whether the caller may read this version of the document.

    A run may read the current text and any written since it began, and a guest since the grant.
    Once a document is edited, its original is an earlier version like any other.
    """
    if not (since := selector.since):
        return True
    visible: set[str] = set()
    if today := DOCUMENTS.find(reader, selector.owner, document_id):
        given = version_when_shared(reader, selector, today)
        visible = {today.text_hash, *versions.hashes(reader, today.uid, document_id, since, given)}
        if today.source_mode == SourceMode.CONVERTED:
            visible.add(today.original_hash)
    return hash in visible


def require_visible(reader: Reader, selector: ScopeSelector, document_id: str, hash: str) -> None:
    if not is_visible(reader, selector, document_id, hash):
        start = "this run" if selector.caller.run else "the base was shared with you"
        raise DocumentNotFound(f"That version is from before {start}. Read the current text.")
