"""Blocks whose passages are numbered together, so that they can be scored as arrays."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from ...projections.index_coverage import LiveBlock

# A segment is merged with those after it once they reach this share of its size. So there are few
# segments, and a large one is seldom read again.
MERGE_SHARE = 0.25
BLOCKS_PER_SLAB = 2000
PASSAGES_PER_SLAB = 20_000


@dataclass(eq=False)
class Slab:
    """Neighbouring blocks, whose vectors are cached as one matrix."""

    first: int
    """The number of its first passage."""
    passages: int
    places: dict[int, int]
    """Each block's place in the segment, by its id."""


class Layout:
    """A segment's numbering, from 0 and from the oldest document. Arrays are cached under it."""

    def __init__(self, blocks: list[LiveBlock]) -> None:
        self.ids = [block.id for block in blocks]
        *self.firsts, self.passages = accumulate((it.passages for it in blocks), initial=0)
        self.places_by_document: defaultdict[str, list[int]] = defaultdict(list)
        self.slabs = [slab := Slab(0, 0, {})]
        for place, block in enumerate(blocks):
            self.places_by_document[block.document_id].append(place)
            if slab.passages >= PASSAGES_PER_SLAB or len(slab.places) >= BLOCKS_PER_SLAB:
                self.slabs.append(slab := Slab(self.firsts[place], 0, {}))
            slab.places[block.id] = place
            slab.passages += block.passages


@dataclass(frozen=True)
class Segment:
    """It never gains a block. One that it loses is only marked, so its arrays stay good."""

    layout: Layout
    blocks: list[LiveBlock | None]
    removed: bytes
    """1 for each passage whose block is None, and 0 for the others."""
    passages: int
    length: int
    """These two leave out what is removed."""

    @classmethod
    def of(cls, blocks: Iterable[LiveBlock]) -> "Segment":
        layout = Layout(ordered := sorted(blocks))
        length = sum(block.length for block in ordered)
        return cls(layout, list(ordered), bytes(layout.passages), layout.passages, length)

    def locate(self, passage: int) -> tuple[LiveBlock, int]:
        """Its block, and its number there."""
        place = bisect_right(self.layout.firsts, passage) - 1
        block = self.blocks[place]
        assert block, "A removed passage has no score."
        return block, passage - self.layout.firsts[place]

    def updated(self, document_ids: Iterable[str], unplaced: dict[int, LiveBlock]) -> "Segment":
        """Of these documents' blocks, it keeps those that it can take out of `unplaced`."""
        layout, passages, length = self.layout, self.passages, self.length
        places = [place for id in document_ids for place in layout.places_by_document.get(id, ())]
        if not places:
            return self
        blocks, removed = self.blocks.copy(), bytearray(self.removed)
        for place in places:
            if (old := blocks[place]) is None:
                continue
            if old.id in unplaced and unplaced[old.id].revision == old.revision:
                blocks[place] = unplaced.pop(old.id)
            else:
                blocks[place], first = None, layout.firsts[place]
                removed[first : first + old.passages] = b"\1" * old.passages
                passages, length = passages - old.passages, length - old.length
        return Segment(layout, blocks, bytes(removed), passages, length)


def updated(
    segments: list[Segment], document_ids: set[str], blocks: list[LiveBlock]
) -> list[Segment]:
    """The segments once these documents have just these blocks."""
    unplaced = {block.id: block for block in blocks if block.passages}
    segments = [segment.updated(document_ids, unplaced) for segment in segments]
    if unplaced:
        segments.append(Segment.of(unplaced.values()))
    return _merged([segment for segment in segments if segment.passages])


def _merged(segments: list[Segment]) -> list[Segment]:
    for number, segment in enumerate(segments):
        is_outgrown = (
            sum(it.passages for it in segments[number + 1 :]) >= MERGE_SHARE * segment.passages
        )
        if is_outgrown or segment.passages < segment.layout.passages / 2:
            blocks = (block for it in segments[number:] for block in it.blocks if block)
            return [*segments[:number], Segment.of(blocks)]
    return segments
