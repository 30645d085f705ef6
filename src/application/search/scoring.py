"""Scores catalogs' passages against a query. It is imported at the first search, for NumPy."""

from bisect import bisect_right
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...domain.document import suffix_of
from ...projections.index_coverage import LiveBlock
from ...store.database import Reader
from ...text import ranking
from ...text.embed.embedding import ModelUnavailable
from ...text.postings import hashed
from ...text.ranking import Scores
from ...text.tokenizing import filename_term, query_terms
from .catalogs import Catalog
from .embedding import Embedder
from .keywords import Keywords
from .results import Mode
from .segments import Segment
from .vectors import Matrices

Corpus = list[tuple[Catalog, Segment]]
"""All that is ranked as one. Its segments' passages are numbered end to end."""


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
    """It scores each segment apart, and takes its statistics from them all together."""

    def __init__(
        self, reader: Reader, embedder: Embedder, keyword_bytes: int, vector_bytes: int
    ) -> None:
        self._embedder = embedder
        self._keywords = Keywords(reader, keyword_bytes)
        self._matrices = Matrices(reader, embedder.key, vector_bytes)

    def rank(self, catalogs: list[Catalog], query: str, mode: Mode, top_k: int) -> Ranking:
        corpus = [(catalog, segment) for catalog in catalogs for segment in catalog.segments]
        degraded = None
        if mode != "keyword":
            try:
                return self._rank_by_meaning(corpus, query, mode, top_k)
            except ModelUnavailable as error:
                degraded = str(error)
        return Ranking("keyword", degraded, _best(corpus, self._bm25(corpus, query), top_k, 0))

    def _rank_by_meaning(self, corpus: Corpus, query: str, mode: Mode, top_k: int) -> Ranking:
        self._embedder.require_configured()
        if not corpus:
            return Ranking(mode, None, [])
        vector = cache(lambda: self._embedder.model.embed_query(query))
        found = [self._matrices.cosines(it.base.uid, segment, vector) for it, segment in corpus]
        cosines = np.concatenate([it.scores for it in found])
        missing = sum(it.missing for it in found)
        if missing == sum(segment.passages for _, segment in corpus):
            raise ModelUnavailable(self._embedder.last_error or "No passage here is embedded yet.")
        if mode == "vector" and not missing:
            return Ranking("vector", None, _best(corpus, cosines, top_k))
        degraded = None if mode == "hybrid" else "Some passages here are not embedded yet."
        scores = ranking.fused(self._bm25(corpus, query), cosines)
        return Ranking("hybrid", degraded, _best(corpus, scores, top_k))

    def _bm25(self, corpus: Corpus, query: str) -> Scores:
        weights = query_terms(query)
        if suffix_of(query):
            weights[filename_term(query)] = 1
        terms = list(map(hashed, weights))
        parts = [
            ranking.Part(
                self._keywords.index(catalog, segment, terms).occurrences(terms),
                segment.removed,
                segment.passages,
                segment.length,
            )
            for catalog, segment in corpus
        ]
        return ranking.bm25(parts, list(weights.values()))


def _best(corpus: Corpus, scores: Scores, count: int, above: float = ranking.LOWEST) -> list[Match]:
    """A tie goes to the earlier passage of the older document, in whichever segment it is."""
    firsts = list(accumulate((it.layout.passages for _, it in corpus[:-1]), initial=0))
    matches = []
    for passage, score in ranking.best(scores, count, above, firsts):
        catalog, segment = corpus[place := bisect_right(firsts, passage) - 1]
        matches.append(Match(catalog, *segment.locate(passage - firsts[place]), score))
    return sorted(matches, key=lambda it: (-it.score, it.block.position, it.block.number))[:count]
