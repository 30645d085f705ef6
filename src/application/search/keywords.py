"""Each segment's postings: all of them from memory, or a query's own from the database."""

import threading
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from ...store import search_index
from ...store.database import Reader, Row
from ...text.inverted_index import InvertedIndex
from .cache import Cache
from .catalogs import Catalog
from .segments import Layout, Segment

# A segment with more terms than this is loaded at its second search, so that a command which
# searches once does not wait for it.
LOADED_AT_ONCE = 20_000
_ROUGH_BYTES_PER_TERM = 10


class Keywords:
    def __init__(self, reader: Reader, cache_bytes: int) -> None:
        self._reader, self._loading = reader, threading.Lock()
        self._cache: Cache[Layout, InvertedIndex | None] = Cache(cache_bytes, WeakKeyDictionary())
        self._sizes: WeakKeyDictionary[Layout, int] = WeakKeyDictionary()
        """The room that each segment needs, once it has been searched."""

    def index(self, catalog: Catalog, segment: Segment, terms: list[int]) -> InvertedIndex:
        """One that has at least these terms."""
        if index := self._cache.get(segment.layout) or self._load_if_due(catalog, segment):
            return index
        rows = search_index.postings(self._reader, catalog.base.uid, catalog.scope_key, terms)
        return _index(segment.layout, [rows])

    def _load_if_due(self, catalog: Catalog, segment: Segment) -> InvertedIndex | None:
        layout, is_new = segment.layout, segment.layout not in self._sizes
        size = self._sizes.setdefault(layout, _ROUGH_BYTES_PER_TERM * segment.length)
        if segment.length <= LOADED_AT_ONCE:
            return self._load(catalog, segment, size)
        # One large load at a time bounds the memory that loading takes. Nobody waits for it.
        if is_new or not self._loading.acquire(blocking=False):
            return None
        try:
            return self._cache.get(layout) or self._load(catalog, segment, size)
        finally:
            self._loading.release()

    def _load(self, catalog: Catalog, segment: Segment, size: int) -> InvertedIndex | None:
        layout, scope = segment.layout, (self._reader, catalog.base.uid, catalog.scope_key)
        if not self._cache.offer(layout, None, size):  # This reserves its room.
            return None
        if segment is catalog.segments[0]:  # It has most of the scope.
            index = _index(layout, search_index.postings_of_scope(*scope))
        else:
            index = _index(layout, search_index.postings_of_blocks(*scope, layout.ids))
        self._sizes[layout] = index.nbytes
        self._cache.offer(layout, index, index.nbytes)
        return index


def _index(layout: Layout, pages: Iterable[list[Row]]) -> InvertedIndex:
    return InvertedIndex(pages, layout.ids, layout.firsts)
