"""Scores for all the passages in a search, as arrays. NaN marks a passage that has no score."""

from collections.abc import Sequence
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


def bm25(parts: Sequence[Part], weights: Sequence[float]) -> Scores:
    """The parts' scores end to end, with 0 for no match. Each term counts by its weight."""
    passages, length = sum(it.passages for it in parts), sum(it.length for it in parts)
    frequencies = map(sum, zip(*map(_frequencies, parts), strict=True))
    idfs = [
        weight * log((passages + 1) / (frequency + 0.5))
        for weight, frequency in zip(weights, frequencies, strict=False)
    ]
    scores, end = np.zeros(sum(len(part.removed) for part in parts)), 0
    for part in parts:
        start, end = end, end + len(part.removed)
        _add_bm25(scores[start:end], part, idfs, K1 * B * passages / max(length, 1))
    return scores


def _frequencies(part: Part) -> list[int]:
    if part.passages == len(part.removed):
        return [len(it.numbers) for it in part.terms]
    removed = np.frombuffer(part.removed, bool)
    return [len(it.numbers) - int(np.count_nonzero(removed.take(it.numbers))) for it in part.terms]


def _add_bm25(scores: Scores, part: Part, idfs: list[float], cost_of_length: float) -> None:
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


def fused(keyword: Scores, vector: Scores) -> Scores:
    """Scores and not ranks, so that a clear winner by one measure outlasts noise in the other.

    A passage that has no vector yet is judged by its keywords alone, and loses nothing by it.
    """
    by_keyword = _shares_of_best(np.where(keyword > 0, keyword, np.nan))
    by_vector = _leads_over_mean(vector.astype(np.float64))
    mixed = KEYWORD_WEIGHT * np.nan_to_num(by_keyword) + (1 - KEYWORD_WEIGHT) * by_vector
    return np.where(np.isnan(vector), by_keyword, mixed)


def best(
    scores: Scores, count: int, above: float = LOWEST, firsts: Sequence[int] = (0,)
) -> list[tuple[int, float]]:
    """Passage numbers with their scores. Within a part, a tie goes to the earlier passage.

    `firsts` says where each part starts. A tie for the last place between parts is left for the
    caller to settle, so there may be more than `count`.
    """
    least = _least_of_best(scores, count)
    numbers = (scores >= least if least > above else scores > above).nonzero()[0]
    costs = -scores[numbers]
    order = costs.argsort(kind="stable")
    numbers, costs = numbers[order], costs[order]
    if len(numbers) > count and costs[count] == (last := costs[count - 1]):
        tied = numbers[costs == last]
        earliest = (it[:count] for it in np.split(tied, tied.searchsorted(firsts[1:])))
        numbers = np.concatenate([numbers[costs < last], *earliest])
    else:
        numbers = numbers[:count]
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
    ordered: Scores = np.maximum(leads, TIE_BREAK * _shares_of_best(cosines))
    return ordered
