"""What the index keeps of some passages: offsets, counts and hashes, and none of their text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from struct import Struct
from typing import NamedTuple

from ..domain.document import suffix_of
from .splitting import Passage, Span
from .tokenizing import filename_term, length_of, terms

SPANS = Struct("<4I")
"""Where a passage starts and ends, and where its heading does."""
CONTEXT = Struct("<3I")
"""A passage's line, and where its table's header starts and ends."""
OCCURRENCE = Struct("<3H")
"""A passage's number in its block, how often it has the term, and how many terms it has."""


class Digest(NamedTuple):
    length: int
    """In terms."""
    postings: dict[int, bytes]
    """The occurrences of each term, by its hash."""


def hashed(name: str) -> int:
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def digest(text: bytes, passages: Sequence[Passage], filename: str) -> Digest:
    """A passage also has the words of its document's name, its headings and its table's header."""
    occurrences: defaultdict[str, bytes] = defaultdict(bytes)
    total = 0
    # As a word, a suffix would make every passage of every PDF a match for "pdf".
    name = terms(filename.rpartition(".")[0] if suffix_of(filename) else filename)
    for number, passage in enumerate(passages):
        found = terms(searched_text(text, passage).decode(errors="replace"))
        found += [*name, filename_term(filename)]
        length = min(length_of(found), 0xFFFF)
        for term, count in Counter(found).items():
            occurrences[term] += OCCURRENCE.pack(number, count, length)
        total += length
    postings = {hashed(term): packed for term, packed in occurrences.items()}
    return Digest(total, postings)


def searched_text(text: bytes, passage: Passage) -> bytes:
    above = (heading for heading in passage.headings if heading.start < passage.span.start)
    parts = [*above, passage.table_header, passage.span]
    return b"\n".join(text[start:end] for start, end in parts)


def embedding_input(heading: str, text: str) -> str:
    """What the model is given for a passage."""
    return text if heading in text else f"{heading}\n{text}"


def packed_spans(passages: Sequence[Passage]) -> bytes:
    """The `SPANS` of all the passages, and then the `CONTEXT` of all."""
    spans = [SPANS.pack(*it.span, *(it.headings[-1] if it.headings else (0, 0))) for it in passages]
    return b"".join([*spans, *(CONTEXT.pack(it.line, *it.table_header) for it in passages)])


def spans_of(spans: bytes, number: int) -> tuple[Span, Span]:
    """Those of a passage and of its heading."""
    offsets = SPANS.unpack_from(spans, number * SPANS.size)
    return Span(*offsets[:2]), Span(*offsets[2:])


def context_of(spans: bytes, passages: int, number: int) -> tuple[int | None, Span]:
    """A passage's line and its table's header. The index's first version stored neither."""
    if not (contexts := spans[passages * SPANS.size :]):
        return None, Span(0, 0)
    line, *header = CONTEXT.unpack_from(contexts, number * CONTEXT.size)
    return line, Span(*header)
