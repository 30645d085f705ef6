"""Scores for all the passages in a search, as arrays. NaN marks a passage that has no score."""

from collections.abc import Sequence
from itertools import accumulate
from math import inf, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .inverted_index import Occurrences

Scores = NDArray[np.floating[Any]]
Vectors = NDArray[np.float32]

LOWEST = -inf
K1, B = 1.5, 0.75
KEYWORD_WEIGHT = 0.5
TIE_BREAK = 0.01
_SCORES_PER_GROUP = 256


class Part(NamedTuple):
    """Some of the passages in a search, numbered from 0."""

    terms: list[Occurrences]
    """Those of each term of the query."""
    removed: bytes
    """1 for each passage that is to be left out, and 0 for the others."""
    passages: int
    length: int
    """These two leave them out."""


def bm25(parts: Sequence[Part], weights: Sequence[float]) -> list[Scores]:
    """Each part's scores, with 0 for no match. `weights` says how much each term counts."""
    passages, length = sum(it.passages for it in parts), sum(it.length for it in parts)
    frequencies = map(sum, zip(*map(_frequencies, parts), strict=True))
    idfs = [
        weight * log((passages + 1) / (frequency + 0.5))
        for weight, frequency in zip(weights, frequencies, strict=False)
    ]
    return [_bm25(part, idfs, K1 * B * passages / max(length, 1)) for part in parts]


def _frequencies(part: Part) -> list[int]:
    if part.passages == len(part.removed):
        return [len(it.numbers) for it in part.terms]
    removed = np.frombuffer(part.removed, bool)
    return [len(it.numbers) - int(np.count_nonzero(removed.take(it.numbers))) for it in part.terms]


def _bm25(part: Part, idfs: list[float], cost_of_length: float) -> Scores:
    scores = np.zeros(len(part.removed))
    for idf, (numbers, counts, lengths) in zip(idfs, part.terms, strict=True):
        if len(numbers):
            # idf * count / (count + K1 * (1 - B + B * length / mean length)), in place for speed.
            gains = lengths * cost_of_length
            gains += K1 * (1 - B)
            gains += counts
            np.divide(counts, gains, out=gains)
            gains *= idf
            np.add.at(scores, numbers, gains)
    if part.passages < len(scores):
        scores[np.frombuffer(part.removed, bool)] = 0
    return scores


def fused_parts(keyword: Sequence[Scores], vector: Sequence[Scores]) -> list[Scores]:
    """They are fused as one, and divided as they were."""
    by_keyword, by_vector = (np.concatenate(it, dtype=np.float64) for it in (keyword, vector))
    scores = fused(np.where(by_keyword > 0, by_keyword, np.nan), by_vector)
    return np.split(scores, list(accumulate(map(len, keyword[:-1]))))


def fused(keyword: Scores, vector: Scores) -> Scores:
    """Scores and not ranks, so that a clear winner by one measure outlasts noise in the other.

    A passage that has no vector yet is judged by its keywords alone, and loses nothing by it.
    """
    by_keyword, by_vector = _shares_of_best(keyword), _leads_over_mean(vector)
    mixed = KEYWORD_WEIGHT * np.nan_to_num(by_keyword) + (1 - KEYWORD_WEIGHT) * by_vector
    return np.where(np.isnan(vector), by_keyword, mixed)


def best(scores: Scores, count: int, above: float = LOWEST) -> list[tuple[int, float]]:
    """Passage numbers with their scores. A tie goes to the earlier passage."""
    least = _least_of_best(scores, count)
    numbers = (scores >= least if least > above else scores > above).nonzero()[0]
    numbers = numbers[(-scores[numbers]).argsort(kind="stable")[:count]]
    return list(zip(numbers.tolist(), scores[numbers].tolist(), strict=True))


def _least_of_best(scores: Scores, count: int) -> float:
    """A score that `count` passages reach, or NaN. Only each group's best is sorted to find it."""
    if (size := min(len(scores) // (4 * count), _SCORES_PER_GROUP)) < 8:
        return np.nan
    leaders = np.fmax.reduce(scores[: len(scores) // size * size].reshape(size, -1))
    return -float(np.partition(-leaders, count - 1)[count - 1])


def unpacked(vectors: bytes, passages: int) -> Vectors:
    return np.frombuffer(vectors, "<f4").reshape(passages, -1)


def unit(vectors: Vectors) -> Vectors:
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(norms, 1e-12), "<f4")


def _shares_of_best(scores: Scores) -> Scores:
    shares: Scores = np.maximum(scores, 0) / np.fmax.reduce(scores, initial=1e-9)
    return shares


def _leads_over_mean(cosines: Scores) -> Scores:
    """1 for the best passage and 0 for an average one.

    A cosine has no natural zero: some models give unrelated texts 0.1, and others 0.7.
    """
    known = cosines[~np.isnan(cosines)]
    if not known.size:
        return cosines
    leads: Scores = 1 - (known.max() - cosines) / max(known.max() - known.mean(), 1e-9)
    # Those below the mean keep their order, and a sole keyword match is never outranked.
    return np.maximum(leads, TIE_BREAK * _shares_of_best(cosines))
