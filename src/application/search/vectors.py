"""Each segment's vectors, as matrices. Those that do not fit in memory are read at each search."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...projections.index_coverage import LiveBlock
from ...store import search_index
from ...store.database import Reader
from ...text.embed.embedding import ModelUnavailable
from ...text.ranking import Vectors, unpacked
from .cache import Cache
from .segments import Segment, Slab

BLOCKS_PER_READ = 200


class Matrix(NamedTuple):
    rows: Vectors | None
    """One for each passage of a slab, NaN until it is embedded. None if none is."""
    missing: frozenset[int]
    """The blocks that are not embedded."""


class Cosines(NamedTuple):
    scores: Vectors
    missing: int
    """How many passages are not embedded."""


class Matrices:
    def __init__(self, reader: Reader, model: str, cache_bytes: int) -> None:
        self._reader, self._model = reader, model
        self._cache: Cache[Slab, Matrix] = Cache(cache_bytes, WeakKeyDictionary())

    def cosines(self, uid: str, segment: Segment, query: Callable[[], Vectors]) -> Cosines:
        """The query is embedded only if there is something to compare it with."""
        scores, missing = np.full(segment.layout.passages, np.nan, np.float32), 0
        for slab in segment.layout.slabs:
            matrix = self._matrix(uid, segment, slab)
            missing += sum(block.passages for block in _live(segment, slab, matrix.missing))
            if matrix.rows is not None:
                _require_alike(matrix.rows, query())
                matrix.rows.dot(query(), out=scores[slab.first : slab.first + slab.passages])
        if segment.passages < len(scores):
            scores[np.frombuffer(segment.removed, bool)] = np.nan
        return Cosines(scores, missing)

    def _matrix(self, uid: str, segment: Segment, slab: Slab) -> Matrix:
        matrix = self._cache.get(slab) or Matrix(None, frozenset(slab.places))
        rows, found, wanted = matrix.rows, set(), _live(segment, slab, matrix.missing)
        for start in range(0, len(wanted), BLOCKS_PER_READ):
            ids = [block.id for block in wanted[start : start + BLOCKS_PER_READ]]
            for id, count, packed in search_index.vectors(self._reader, uid, ids, self._model):
                vectors = unpacked(packed, count)
                if rows is None:
                    rows = np.full((slab.passages, vectors.shape[1]), np.nan, np.float32)
                _require_alike(rows, vectors)
                # Other searches may be reading it. To them, a row that is half written is NaN.
                first = segment.layout.firsts[slab.places[id]] - slab.first
                rows[first : first + count] = vectors
                found.add(id)
        if found and rows is not None:
            self._cache.offer(slab, matrix := Matrix(rows, matrix.missing - found), rows.nbytes)
        return matrix


def _live(segment: Segment, slab: Slab, ids: frozenset[int]) -> list[LiveBlock]:
    return [block for id in ids if (block := segment.blocks[slab.places[id]])]


def _require_alike(one: Vectors, other: Vectors) -> None:
    if one.shape[-1] != other.shape[-1]:
        raise ModelUnavailable(
            "The embedding model has changed under its name. "
            "An operator can run `workstead knowledge reindex`, and restart."
        )
