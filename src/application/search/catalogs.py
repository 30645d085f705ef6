"""The passages that a search may return: those of live documents, at their present text."""

import threading
from bisect import bisect_right
from collections.abc import Container
from itertools import accumulate

from cachetools import LRUCache

from ...projections.index_coverage import LiveBlock, live_blocks
from ...store import log
from ...store.database import Reader
from ..documents.lookup import DocumentScope, ScopeSelector, find_scope
from . import indexing

CACHED_BYTES = 32 * 1024**2

_INCOMPLETE = "Some documents are not indexed yet. If it lasts, run `workstead knowledge reindex`."
_OUTDATED = "The index is being rebuilt for this release. Until then, some words may not match."


class Catalog:
    """It numbers the passages from 0, the oldest document's first."""

    def __init__(self, scope: DocumentScope, blocks: list[LiveBlock], warning: str | None) -> None:
        self._scope, self.warning = scope, warning
        """Why a search may miss something."""
        self.uid, self.base = scope.uid, scope.base.name
        self.scope_keys = [indexing.scope_key(scope.base.id, id) for id in scope.visible_ids]
        self.blocks = sorted(block for block in blocks if block.passages)
        *self._firsts, self.passages = accumulate((b.passages for b in self.blocks), initial=0)
        self.first_of = {b.id: first for b, first in zip(self.blocks, self._firsts, strict=True)}
        self.length = sum(block.length for block in blocks)
        self.rough_bytes = 2000 + 700 * len(blocks) + 16 * self.passages

    def without(self, document_ids: Container[str]) -> "Catalog":
        blocks = [block for block in self.blocks if block.document_id not in document_ids]
        return Catalog(self._scope, blocks, self.warning)

    def locate(self, passage: int) -> tuple[LiveBlock, int]:
        """Its block, and its number there."""
        index = bisect_right(self._firsts, passage) - 1
        return self.blocks[index], passage - self._firsts[index]


class Catalogs:
    """A catalog is reused until its user's next event, in whichever process that is recorded."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._recent: LRUCache[object, tuple[str | None, Catalog]] = LRUCache(
            CACHED_BYTES, lambda entry: entry[1].rough_bytes
        )

    def of(self, selector: ScopeSelector) -> Catalog:
        uid, share = selector.owner, selector.share
        key = (uid, share.base_id) if share else (uid, *selector[1:])  # One for all its guests.
        head = log.chain_hash(self._reader, uid)
        with self._lock:
            cached = self._recent.get(key)
        if cached and cached[0] == head:
            return cached[1]
        scope = find_scope(self._reader, selector)
        found = [live_blocks(self._reader, uid, scope.base.id, s) for s in scope.visible_ids]
        blocks = [block for of_scope, _ in found for block in of_scope]
        warning = None
        if not all(is_complete for _, is_complete in found):
            warning = _INCOMPLETE
        elif any(block.index_version != indexing.INDEX_VERSION for block in blocks):
            warning = _OUTDATED
        catalog = Catalog(scope, blocks, warning)
        # Indexing follows its event, so an unfinished catalog will change without one.
        if not warning and catalog.rough_bytes <= CACHED_BYTES:
            with self._lock:
                self._recent[key] = head, catalog
        return catalog
