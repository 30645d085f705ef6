"""Postings as arrays: for each term, the passages that have it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .postings import OCCURRENCE

Integers = NDArray[np.integer[Any]]
Page = Sequence[tuple[Any, ...]]
"""Rows as `search_index.postings` gives them."""


class Occurrences(NamedTuple):
    """Of one term. Each array has an item for each passage that has it."""

    numbers: Integers
    counts: Integers
    lengths: Integers


class InvertedIndex:
    def __init__(self, pages: Iterable[Page], blocks: Sequence[int], firsts: Sequence[int]) -> None:
        """It takes only these blocks' postings. `firsts` numbers each one's first passage."""
        order = np.argsort(ids := np.array(blocks, np.int64))
        known = ids[order], np.array(firsts, np.int32)[order]
        columns = zip(*(_columns(page, *known) for page in pages if page), _NO_COLUMNS, strict=True)
        terms, *others = map(np.concatenate, columns)
        if (terms[1:] < terms[:-1]).any():
            order = terms.argsort()
            terms, others = terms[order], [column[order] for column in others]
        is_first = np.ones(len(terms), bool)
        is_first[1:] = terms[1:] != terms[:-1]
        self._terms, self._starts = terms[is_first], np.append(is_first.nonzero(), len(terms))
        self._all = Occurrences(*others)
        self.nbytes = sum(it.nbytes for it in (self._terms, self._starts, *others))

    def occurrences(self, terms: list[int]) -> list[Occurrences]:
        wanted, (numbers, counts, lengths) = np.array(terms, np.int64), self._all
        starts = self._starts[self._terms.searchsorted(wanted)].tolist()
        ends = self._starts[self._terms.searchsorted(wanted, "right")].tolist()
        return [
            Occurrences(numbers[span], counts[span], lengths[span])
            for span in map(slice, starts, ends)
        ]


_NO_COLUMNS = [np.empty(0, kind) for kind in (np.int64, np.int32, np.uint16, np.uint16)]


def _columns(page: Page, ids: Integers, firsts: Integers) -> list[Integers]:
    """Each occurrence's term, and then the fields of `Occurrences`."""
    terms, postings, listed_blocks, listed_sizes, packed = zip(*page, strict=True)
    blocks, sizes = _parsed(listed_blocks), _parsed(listed_sizes) // OCCURRENCE.size
    places = ids.searchsorted(blocks).clip(max=len(ids) - 1)
    numbers, counts, lengths = np.frombuffer(bytes.fromhex("".join(packed)), "<u2").reshape(-1, 3).T
    term = np.array(terms, np.int64).repeat(postings).repeat(sizes)
    is_known = (ids[places] == blocks).repeat(sizes)
    return [it[is_known] for it in (term, firsts[places].repeat(sizes) + numbers, counts, lengths)]


def _parsed(lists: Sequence[str]) -> Integers:
    return np.fromstring(",".join(lists), np.int64, sep=",")
