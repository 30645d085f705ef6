"""The passages that a search may return: those of live documents, at their present text."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ...projections import index_coverage
from ...projections.index_coverage import Coverage, Head
from ...projections.knowledge_bases import BaseRow
from ...store.database import Reader
from ..documents.lookup import DocumentScope
from . import indexing, segments
from .cache import Cache
from .segments import Segment

# How often a process drops from memory what it has of erased users. No search can reach it.
FORGET_SECONDS = 10

_INCOMPLETE = "Some documents are not indexed yet. If it lasts, run `workstead knowledge reindex`."
_OUTDATED = "The index is being rebuilt for this release. Until then, some words may not match."


@dataclass(frozen=True)
class Catalog:
    """Those of one scope of one base. A change makes a new one, so a search needs no lock."""

    base: BaseRow
    scope_key: int
    head: Head
    """It has every change up to here, and perhaps later ones."""
    segments: list[Segment] = field(default_factory=list)
    incomplete: frozenset[str] = frozenset()
    """The documents that are not wholly indexed."""
    outdated: frozenset[str] = frozenset()
    """Those that another release indexed."""

    @property
    def warning(self) -> str | None:
        """Why a search may miss something."""
        return _INCOMPLETE if self.incomplete else _OUTDATED if self.outdated else None

    @property
    def rough_bytes(self) -> int:
        sizes = (1100 * len(it.blocks) + 30 * it.layout.passages for it in self.segments)
        return 3000 + sum(sizes) + 150 * len(self.incomplete)

    def updated(self, document_ids: set[str], found: Coverage) -> "Catalog":
        """With what was found in place of all that it had of these documents."""
        version = indexing.INDEX_VERSION
        outdated = {it.document_id for it in found.blocks if it.index_version != version}
        return replace(
            self,
            segments=segments.updated(self.segments, document_ids, found.blocks),
            incomplete=self.incomplete - document_ids | found.incomplete,
            outdated=self.outdated - document_ids | outdated,
        )

    def without(self, document_ids: Iterable[str]) -> "Catalog":
        return replace(self, segments=segments.updated(self.segments, set(document_ids), []))


class Catalogs:
    """All who read a scope share its catalog, so a caller's access is checked before this.

    Each use asks the database which documents have changed, in any process, and reads only those.
    """

    def __init__(self, reader: Reader, cache_bytes: int) -> None:
        self._reader = reader
        self._cache: Cache[tuple[str, str, str], Catalog] = Cache(cache_bytes, {})

    def of(self, scopes: list[DocumentScope]) -> list[Catalog]:
        heads = {uid: index_coverage.head(self._reader, uid) for uid in {it.uid for it in scopes}}
        changes: dict[Head, set[str]] = {}  # An owner's scopes mostly ask the same question.
        return [
            self._of(it.base, id, heads[it.uid], changes) for it in scopes for id in it.visible_ids
        ]

    def forget_erased(self) -> None:
        if self._cache:
            erased = index_coverage.erased_chains(self._reader)
            self._cache.discard(lambda catalog: catalog.head.chain in erased)

    def _of(self, base: BaseRow, scope: str, head: Head, changes: dict[Head, set[str]]) -> Catalog:
        reader, key = self._reader, (base.uid, base.id, scope)
        catalog = self._cache.get(key)
        if catalog is None or catalog.head.chain != head.chain:
            catalog = Catalog(base, indexing.scope_key(base.id, scope), head)
            catalog = catalog.updated(set(), index_coverage.of_scope(reader, *key))
        elif catalog.head == head and not catalog.incomplete:
            return catalog
        else:
            if catalog.head not in changes:
                changes[catalog.head] = index_coverage.changed_since(reader, base.uid, catalog.head)
            # Indexing can finish a document by keeping its blocks, which is no new revision.
            if ids := changes[catalog.head] | catalog.incomplete:
                catalog = catalog.updated(ids, index_coverage.of_documents(reader, *key, ids))
            catalog = replace(catalog, head=head)
        self._cache.offer(key, catalog, catalog.rough_bytes)
        return catalog
