"""Scores a corpus's passages against a query. It is imported at the first search, for NumPy."""

import threading
from typing import NamedTuple

from cachetools import LRUCache

from ...domain.document import suffix_of
from ...projections.index_coverage import LiveBlock
from ...store import search_index
from ...store.database import Reader
from ...text import ranking
from ...text.embed.embedding import ModelUnavailable
from ...text.postings import hashed
from ...text.ranking import Scores, Vectors
from ...text.tokenizing import filename_term, query_terms
from .catalogs import Catalog, Corpus
from .embedding import Embedder
from .results import Mode

BLOCKS_PER_READ = 200


class Match(NamedTuple):
    catalog: Catalog
    block: LiveBlock
    number: int
    """Of the passage, in its block."""
    score: float


class Ranking(NamedTuple):
    mode: Mode
    degraded: str | None
    matches: list[Match]


class Scorer:
    """It reads each catalog's index apart, and takes its statistics from them all together."""

    def __init__(self, reader: Reader, embedder: Embedder, cache_bytes: int) -> None:
        self._reader, self._embedder, self._lock = reader, embedder, threading.Lock()
        # A block's id stands for its text, so what is cached under one never goes stale.
        self._vectors: LRUCache[tuple[str, int], Vectors] = LRUCache(
            cache_bytes, lambda vectors: vectors.nbytes
        )

    def rank(self, corpus: Corpus, query: str, mode: Mode, top_k: int) -> Ranking:
        degraded = None
        if mode != "keyword":
            try:
                return self._rank_by_meaning(corpus, query, mode, top_k)
            except ModelUnavailable as error:
                degraded = str(error)
        return Ranking("keyword", degraded, _best(corpus, self._bm25(corpus, query), top_k))

    def _rank_by_meaning(self, corpus: Corpus, query: str, mode: Mode, top_k: int) -> Ranking:
        self._embedder.require_configured()
        if not corpus.passages:
            return Ranking(mode, None, [])
        blocks: list[Vectors | int] = []
        for _, catalog in corpus.parts:
            found = self._embedded(catalog)
            blocks += [found.get(block.id, block.passages) for block in catalog.blocks]
        embedded = [block for block in blocks if not isinstance(block, int)]
        if not embedded:
            raise ModelUnavailable(self._embedder.last_error or "No passage here is embedded yet.")
        vector = self._embedder.model.embed_query(query)
        if any(vectors.shape[1] != len(vector) for vectors in embedded):
            raise ModelUnavailable(
                "The embedding model has changed under its name. "
                "An operator can run `workstead knowledge reindex`, and restart."
            )
        scores = ranking.cosines(vector, blocks)
        if mode == "vector" and len(embedded) == len(blocks):
            return Ranking("vector", None, _best(corpus, scores, top_k))
        degraded = None if mode == "hybrid" else "Some passages here are not embedded yet."
        scores = ranking.fused(self._bm25(corpus, query), scores)
        return Ranking("hybrid", degraded, _best(corpus, scores, top_k))

    def _bm25(self, corpus: Corpus, query: str) -> Scores:
        weights = query_terms(query)
        if suffix_of(query):
            weights[filename_term(query)] = 1
        numbers = {hashed(term): number for number, term in enumerate(weights)}
        postings = [
            (numbers[term], first + catalog.first_of[block], packed)
            for first, catalog in corpus.parts
            for term, block, packed in search_index.postings(
                self._reader, catalog.uid, catalog.scope_key, numbers
            )
            if block in catalog.first_of
        ]
        return ranking.bm25(postings, list(weights.values()), corpus.passages, corpus.length)

    def _embedded(self, catalog: Catalog) -> dict[int, Vectors]:
        uid, cache = catalog.uid, self._vectors
        with self._lock:
            found = {id: cache[uid, id] for id in catalog.first_of if (uid, id) in cache}
        missing = [id for id in catalog.first_of if id not in found]
        for start in range(0, len(missing), BLOCKS_PER_READ):
            ids = missing[start : start + BLOCKS_PER_READ]
            for id, count, packed in search_index.vectors(
                self._reader, uid, ids, self._embedder.key
            ):
                found[id] = ranking.unpacked(packed, count)
                if len(packed) <= cache.maxsize:
                    with self._lock:
                        cache[uid, id] = found[id]
        return found


def _best(corpus: Corpus, scores: Scores, count: int) -> list[Match]:
    """A tie goes to the older document, in whichever catalog it is."""
    matches = [
        Match(catalog, *catalog.locate(passage), score)
        for first, catalog in corpus.parts
        for passage, score in ranking.best(scores[first : first + catalog.passages], count)
    ]
    return sorted(matches, key=lambda it: (-it.score, it.block.position))[:count]
