"""Reading documents, now or as they were."""

import math
from io import FileIO

from ...domain import resources
from ...domain.document import require_status
from ...domain.errors import Purged
from ...domain.identity import Caller
from ...domain.paging import Page, Window
from ...domain.policy import Action, authorize
from ...projections import documents, versions
from ...projections.documents import DOCUMENTS, DocumentRow, NameFilter
from ...projections.knowledge_bases import BASES, BaseRow
from ...projections.versions import VersionRow
from ...store.database import Reader
from ..commit.unit_of_work import UnitOfWorkFactory
from ..past import Moment, views
from .copies import Copies
from .lookup import (
    ScopeSelector,
    find_document,
    find_scope,
    require_visible,
    text_hash_at,
    version_when_shared,
)
from .readable import BasesSelector, find_scopes


class DocumentQueries:
    def __init__(self, uow_factory: UnitOfWorkFactory, copies: Copies) -> None:
        self._uow_factory, self._database, self._copies = uow_factory, uow_factory.database, copies

    def listed(
        self,
        selector: ScopeSelector,
        window: Window,
        status: str = "live",
        as_of: Moment | None = None,
        names: NameFilter | None = None,
    ) -> Page[DocumentRow]:
        selector.authorize(Action.READ)
        reader = views(self._database, selector.caller, as_of, selector.share)
        scope = find_scope(reader, selector)
        return documents.listed(
            reader,
            scope.uid,
            [scope.base.id],
            scope.visible_ids,
            status,
            window,
            scope.since,
            names,
        )

    def across_bases(
        self,
        selector: BasesSelector,
        window: Window,
        status: str = "live",
        names: NameFilter | None = None,
    ) -> Page[DocumentRow]:
        """Newest first. Each owner's are read apart, and merged here."""
        selector.authorize(Action.READ)
        reader, wider = self._database, Window(window.limit + 1, window.cursor)
        pages = [
            documents.listed(
                reader, it.uid, [it.base.id], it.visible_ids, status, wider, it.since, names
            )
            for it in find_scopes(reader, selector)
        ]
        found = sorted((row for page in pages for row in page.items), key=lambda row: -row.position)
        return window.page(found, lambda row: [row.position])

    def bases(self, caller: Caller, window: Window) -> Page[BaseRow]:
        """Those that `across_bases` and a search take in, newest first."""
        authorize(caller, Action.READ, resources.KnowledgeBase(caller.acting_for))
        (before,) = window.after(int) or (math.inf,)
        scopes = find_scopes(self._database, BasesSelector(caller))
        bases = filter(None, (BASES.find(self._database, it.uid, it.base.id) for it in scopes))
        found = sorted((it for it in bases if it.position < before), key=lambda it: -it.position)
        return window.page(found, lambda base: [base.position])

    def get(self, selector: ScopeSelector, id: str, as_of: Moment | None = None) -> DocumentRow:
        return self._found(selector, id, as_of)[1]

    def text(
        self,
        selector: ScopeSelector,
        id: str,
        version: int | None = None,
        as_of: Moment | None = None,
    ) -> tuple[DocumentRow, bytes]:
        """The document, and its Markdown."""
        selector.authorize(Action.READ_CONTENT)
        reader, document = self._found(selector, id, as_of)
        hash = document.text_hash if version is None else text_hash_at(reader, document, version)
        self._require_not_purged(document, as_of)
        require_visible(self._database, selector, id, hash)
        return document, self._copies.files(document).version(hash)

    def original(
        self, selector: ScopeSelector, id: str, as_of: Moment | None = None
    ) -> tuple[DocumentRow, FileIO]:
        selector.authorize(Action.READ_CONTENT)
        document = self.get(selector, id, as_of)
        self._require_not_purged(document, as_of)
        require_visible(self._database, selector, id, document.original_hash)
        return document, self._copies.files(document).open_version(document.original_hash)

    def versions(
        self, selector: ScopeSelector, id: str, window: Window, as_of: Moment | None = None
    ) -> Page[VersionRow]:
        reader, document = self._found(selector, id, as_of)
        given = version_when_shared(reader, selector, document)
        return versions.listed(reader, document, window, selector.since, given)

    def _found(
        self, selector: ScopeSelector, id: str, as_of: Moment | None
    ) -> tuple[Reader, DocumentRow]:
        selector.authorize(Action.READ)
        reader = views(self._database, selector.caller, as_of, selector.share)
        document = find_document(reader, find_scope(reader, selector), id, "live")
        if as_of is None:
            document = self._copies.refreshed(self._uow_factory, document)
            require_status(id, document.status, "live")
        return reader, document

    def _require_not_purged(self, document: DocumentRow, as_of: Moment | None) -> None:
        if as_of is not None:
            today = DOCUMENTS.find(self._database, document.uid, document.id)
            if today is None or today.status == "purged":
                raise Purged(f"'{document.filename}' has been purged. Only its record remains.")
