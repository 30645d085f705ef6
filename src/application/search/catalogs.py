"""The passages that a search may return: those of live documents, at their present text."""

import threading
from bisect import bisect_right
from collections.abc import Container
from itertools import accumulate

from cachetools import LRUCache

from ...projections.index_coverage import LiveBlock, live_blocks
from ...projections.knowledge_bases import BaseRow
from ...store import log
from ...store.database import Reader
from ..documents.lookup import DocumentScope
from . import indexing

CACHED_BYTES = 32 * 1024**2

_INCOMPLETE = "Some documents are not indexed yet. If it lasts, run `workstead knowledge reindex`."
_OUTDATED = "The index is being rebuilt for this release. Until then, some words may not match."


class Catalog:
    """Those of one scope of one base. It numbers them from 0, the oldest document's first."""

    def __init__(
        self, base: BaseRow, scope: str, blocks: list[LiveBlock], warning: str | None
    ) -> None:
        self.base, self.scope, self.warning = base, scope, warning
        """Why a search may miss something."""
        self.uid, self.scope_key = base.uid, indexing.scope_key(base.id, scope)
        self.blocks = sorted(block for block in blocks if block.passages)
        *self._firsts, self.passages = accumulate((b.passages for b in self.blocks), initial=0)
        self.first_of = {b.id: first for b, first in zip(self.blocks, self._firsts, strict=True)}
        self.length = sum(block.length for block in blocks)
        self.rough_bytes = 2000 + 700 * len(blocks) + 16 * self.passages

    def without(self, document_ids: Container[str]) -> "Catalog":
        blocks = [block for block in self.blocks if block.document_id not in document_ids]
        return Catalog(self.base, self.scope, blocks, self.warning)

    def locate(self, passage: int) -> tuple[LiveBlock, int]:
        """Its block, and its number there."""
        index = bisect_right(self._firsts, passage) - 1
        return self.blocks[index], passage - self._firsts[index]


class Corpus:
    """Catalogs that are ranked as one. It numbers their passages end to end."""

    def __init__(self, catalogs: list[Catalog]) -> None:
        filled = [catalog for catalog in catalogs if catalog.passages]
        *firsts, self.passages = accumulate((it.passages for it in filled), initial=0)
        self.parts = list(zip(firsts, filled, strict=True))
        """Each catalog that has passages, after the number of its first."""
        self.length = sum(catalog.length for catalog in filled)


class Catalogs:
    """All who read a scope share its catalog, so a caller's access is checked before this.

    One is reused until its owner's next event, in whichever process that is recorded.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._recent: LRUCache[object, tuple[str | None, Catalog]] = LRUCache(
            CACHED_BYTES, lambda entry: entry[1].rough_bytes
        )

    def of(self, scopes: list[DocumentScope]) -> list[Catalog]:
        heads = {uid: log.chain_hash(self._reader, uid) for uid in {it.uid for it in scopes}}
        return [self._of(it.base, id, heads[it.uid]) for it in scopes for id in it.visible_ids]

    def _of(self, base: BaseRow, scope: str, head: str | None) -> Catalog:
        key = base.uid, base.id, scope
        with self._lock:
            cached = self._recent.get(key)
        if cached and cached[0] == head:
            return cached[1]
        blocks, is_complete = live_blocks(self._reader, *key)
        warning = None
        if not is_complete:
            warning = _INCOMPLETE
        elif any(block.index_version != indexing.INDEX_VERSION for block in blocks):
            warning = _OUTDATED
        catalog = Catalog(base, scope, blocks, warning)
        # Indexing follows its event, so an unfinished catalog will change without one.
        if not warning and catalog.rough_bytes <= CACHED_BYTES:
            with self._lock:
                self._recent[key] = head, catalog
        return catalog
