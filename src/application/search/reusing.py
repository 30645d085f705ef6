"""Hands the vectors of a document's outgoing blocks to the passages that still have their text."""

from collections import Counter

from ...materializer.documents.document_files import DocumentFiles
from ...store import search_index
from ...store.database import Reader
from ...store.search_index import Block, KnownVectors
from ...text.postings import embedding_input, hashed, spans_of


class OutgoingVectors:
    def __init__(self, reader: Reader, files: DocumentFiles, blocks: list[Block]) -> None:
        self._reader = reader
        # While one model takes over from another, there may be vectors of both. Either will do.
        self._model = (
            search_index.any_model(reader, blocks[0].uid, (it.id for it in blocks))
            if blocks
            else ""
        )
        self._places: dict[int, tuple[int, int]] = {}
        """The block and the number of each passage, by the hash of what the model was given."""
        for text_hash in {block.text_hash for block in blocks} if self._model else ():
            if (text := files.intact(text_hash)) is not None:
                for block in (it for it in blocks if it.text_hash == text_hash):
                    for number, key in enumerate(_keys(block, text)):
                        self._places[key] = block.id, number

    def for_block(self, block: Block, text: bytes) -> KnownVectors | None:
        if not self._places:
            return None
        places = [self._places.get(key) for key in _keys(block, text)]
        ids = {place[0] for place in places if place}
        stored = search_index.known_vectors(self._reader, block.uid, ids, self._model)
        found = [stored[it[0]][it[1]] if it and it[0] in stored else None for it in places]
        # Sizes differ only if the model was swapped under its name. A block cannot mix them.
        for size, _ in Counter(len(it) for it in found if it).most_common(1):
            return KnownVectors(
                self._model, [it if it and len(it) == size else None for it in found]
            )
        return None


def _keys(block: Block, text: bytes) -> list[int]:
    keys = []
    for number in range(block.passages):
        passage, heading = (
            text[start:end].decode(errors="replace") for start, end in spans_of(block.spans, number)
        )
        keys.append(hashed(embedding_input(heading, passage)))
    return keys
