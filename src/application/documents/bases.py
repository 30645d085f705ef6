"""Creating, listing and deleting knowledge bases."""

from contextlib import suppress

from pydantic import Field

from ...domain import resources
from ...domain.document import GLOBAL, Document
from ...domain.errors import Deleted, KnowledgeBaseExists, WorksteadError
from ...domain.identity import Caller, new_id
from ...domain.knowledge_base import BaseName, KnowledgeBase
from ...domain.notes import DEFAULT_BASE
from ...domain.paging import Page, Window
from ...domain.policy import Action, authorize
from ...domain.preconditions import Expected, require_version
from ...domain.text import Title
from ...materializer import maintenance
from ...projections import documents, knowledge_bases
from ...projections.knowledge_bases import BASES, BaseRow
from ...store import repository
from ...store.database import Reader
from ..commit.materializing import require_done
from ..commit.unit_of_work import Outcome, UnitOfWorkFactory
from ..past import Moment, views
from ..requests import Create, example
from .copies import Copies
from .lookup import PLACEHOLDER_BASE_ID, ScopeSelector, find_base, find_scope, find_share


class CreateKnowledgeBase(Create):
    model_config = example(name="handbook", title="Staff handbook")

    name: BaseName = Field(description="Lower-case letters, digits, `-` and `_`.")
    title: Title | None = None


class Bases:
    def __init__(self, uow_factory: UnitOfWorkFactory, copies: Copies) -> None:
        self._copies = copies
        self._uow_factory, self._database = uow_factory, uow_factory.database

    def create(self, caller: Caller, request: CreateKnowledgeBase) -> Outcome[BaseRow]:
        authorize(caller, Action.CHANGE, resources.KnowledgeBase(caller.acting_for, request.name))
        return self._create(caller, request)

    def _create(self, caller: Caller, request: CreateKnowledgeBase) -> Outcome[BaseRow]:
        tried: set[str] = set()
        while isinstance(result := self._try_to_create(caller, request, tried), BaseRow):
            tried.add(result.id)
            self._finish_removal(result)
        return result

    def _try_to_create(
        self, caller: Caller, request: CreateKnowledgeBase, tried: set[str]
    ) -> Outcome[BaseRow] | BaseRow:
        """A bare row is an earlier base of this name, whose files have to go first."""
        with self._uow_factory.open(caller) as uow:
            id = new_id(caller.uid, "knowledge", "knowledge_base", request.request_id)
            if first := uow.rows.find(BASES, id):
                request.require_same_as(first.request_digest)
                if first.status == "deleted":
                    raise Deleted("That knowledge base was deleted. Use a new request_id.")
                require_done(uow.catch_up(), id)
            elif knowledge_bases.named(self._database, caller.uid, request.name):
                raise KnowledgeBaseExists(f"'{request.name}' exists. Use it, or another name.")
            else:
                earlier = self._copies.finisher.in_the_way_of(caller.uid, request.name)
                if earlier and earlier.id not in tried:
                    return earlier
                uow.commit(KnowledgeBase.create(id, request.name, request.title, request.digest()))
            return uow.outcome(uow.rows.get(BASES, id))

    def ensure(self, caller: Caller, name: str, scope: str = GLOBAL) -> None:
        """Make the base for a document that is about to be added to the scope."""
        authorize(caller, Action.CHANGE, resources.Documents(caller.acting_for, name, scope))
        if knowledge_bases.named(self._database, caller.uid, name) is None:
            with suppress(KnowledgeBaseExists):
                self._create(caller, CreateKnowledgeBase(name=name))

    def ensure_default(self, selector: ScopeSelector) -> None:
        """The base `default` is made by the first write to it, whoever makes that."""
        is_default = selector.base == DEFAULT_BASE and selector.share is None
        if is_default and find_scope(self._database, selector).base.id == PLACEHOLDER_BASE_ID:
            self.ensure(selector.caller, DEFAULT_BASE, selector.scope)

    def delete(
        self,
        caller: Caller,
        name: str,
        confirm: str | None,
        expected: Expected,
        owner: str | None = None,
    ) -> Outcome[None]:
        share = find_share(self._database, caller, name, owner)
        owner = share.owner if share else caller.acting_for
        authorize(caller, Action.DELETE_BASE, resources.KnowledgeBase(owner, name, share))
        if earlier := self._copies.finisher.in_the_way_of(caller.uid, name):
            self._finish_removal(earlier)  # This is a retry of a deletion that was cut short.
        # Loading thousands of documents takes seconds, so it is done before taking the lock.
        loaded: dict[str, Document] = {}
        if confirm == name and (found := knowledge_bases.named(self._database, caller.uid, name)):
            loaded = self._documents_of(found, {})
        with (
            maintenance.allow_removal(self._uow_factory.users.home),
            self._uow_factory.open(caller) as uow,
        ):
            uow.catch_up()
            found = find_base(self._database, caller.uid, name)
            base = uow.load(KnowledgeBase, found.id)
            base.delete(confirm)
            require_base(self._database, expected, found)
            self._copies.storage(found, GLOBAL).require_versions()
            contents = self._documents_of(found, loaded).values()
            for document in contents:
                document.purge(skip_trash=True)
            uow.commit(*contents, base)
            return uow.outcome(None)

    def _documents_of(self, base: BaseRow, loaded: dict[str, Document]) -> dict[str, Document]:
        """Those not purged, by id. One in `loaded` is used if it is still current."""
        return {
            row.id: known
            if (known := loaded.get(row.id)) and known.version == row.version
            else repository.load(self._database, Document, base.uid, row.id)
            for row in documents.of_base(self._database, base.uid, base.id)
            if row.status != "purged"
        }

    def _finish_removal(self, base: BaseRow) -> None:
        with suppress(WorksteadError):  # The follower reports what cannot be removed, and retries.
            self._copies.finisher.remove_base(base.uid, base.id, True)

    def etag(self, base: BaseRow) -> str:
        return _etag(self._database, base)

    def get(self, caller: Caller, name: str, as_of: Moment | None = None) -> BaseRow:
        authorize(caller, Action.READ, resources.KnowledgeBase(caller.acting_for, name))
        reader = views(self._database, caller, as_of)
        return find_base(reader, caller.uid, name)

    def listed(self, caller: Caller, window: Window, as_of: Moment | None = None) -> Page[BaseRow]:
        authorize(caller, Action.READ, resources.KnowledgeBase(caller.acting_for))
        reader = views(self._database, caller, as_of)
        return knowledge_bases.active(reader, caller.uid, window)


def require_base(reader: Reader, expected: Expected, base: BaseRow) -> None:
    if expected:
        require_version(expected, base, _etag(reader, base))


def _etag(reader: Reader, base: BaseRow) -> str:
    """Its version, with its id if the version alone could also mean a deleted namesake."""
    if knowledge_bases.reuses_name(reader, base):
        return f"{base.version}@{base.id}"
    return str(base.version)
