"""Keeps the keyword index in step with the documents."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import count, islice

from ...materializer.documents.document_files import DocumentFiles
from ...projections.documents import DocumentRow
from ...store import search_index
from ...store.database import Database, Write
from ...store.search_index import Block
from ...text.postings import digest, hashed, packed_spans, searched_text
from ...text.splitting import Passage, split
from .reusing import OutgoingVectors

# A block is embedded at one go, in a few seconds.
PASSAGES_PER_BLOCK = 64


# Raise this with any change to how text is split or tokenized. The scanner then indexes each
# document again in the background, and its old entries serve until the new ones are stored.
INDEX_VERSION = 2

Postings = dict[int, bytes]


class Indexer:
    def __init__(self, database: Database) -> None:
        self._database = database

    def update(self, document: DocumentRow, files: DocumentFiles, *, afresh: bool = False) -> None:
        """One caller at a time for a document. After an interruption it resumes where it was.

        With `afresh`, no block counts as good. A text that is damaged keeps what entries it has.
        """
        wanted = document.text_hash if document.status == "live" else None
        stored = search_index.of_document(self._database, document.uid, document.id)
        present = {block.number: block for block in stored if block.text_hash == wanted}
        stale = {block.id: block for block in stored if block.text_hash != wanted}
        good, is_whole = 0, False
        while not afresh and (block := present.get(good)) and _is_current(block, document):
            del present[good]
            good, is_whole = good + 1, bool(block.is_last)
        if wanted and not is_whole and (text := files.intact(wanted)) is not None:
            self._store(document, files, text, good, present, stale, afresh=afresh)
        # No search sees these. They stayed until now to hand on their vectors.
        search_index.remove(self._database, document.uid, stale)

    def _store(
        self,
        document: DocumentRow,
        files: DocumentFiles,
        text: bytes,
        first: int,
        present: dict[int, Block],
        stale: dict[int, Block],
        *,
        afresh: bool,
    ) -> None:
        """Every transaction leaves each passage that was in the index there, exactly once.

        `present` has this text's blocks by number, and `stale` those of earlier texts by id. A
        block with the same passages as before has the same id, and so keeps its vectors. It is
        taken out of `stale`. Once the passages differ, old and new blocks of this text would
        overlap, so the rest is swapped at one go.
        """
        blocks = list(_blocks(document, text, skip=first))
        earlier = stale | {block.id: block for block in present.values()}
        ids = {block.id for block, _ in blocks}
        leaving = [block for block in earlier.values() if block.id not in ids]
        outgoing = OutgoingVectors(self._database, files, leaving)
        batch: list[tuple[Block, Postings]] = []
        writes: list[Write] = []
        replaced, size, is_aligned = [], 0, True
        for block, passages in blocks:
            if old := present.pop(block.number, None):
                replaced.append(old)
                is_aligned &= old.passages == block.passages and block.spans.startswith(old.spans)
            same = stale.pop(block.id, None)
            if same and not afresh and _is_current(same, document):
                writes.append(search_index.keep(block))
            else:
                replaced += [same] if same else []
                length, postings = digest(text, passages, document.filename)
                batch.append((block._replace(length=length), postings))
                size += len(postings) + block.passages
            if block.id not in earlier and (known := outgoing.for_block(block, text)):
                writes.append(search_index.set_known_vectors(block.uid, block.id, known))
            if block.is_last:
                search_index.put(self._database, batch, [*replaced, *present.values()], writes)
            elif is_aligned and size >= search_index.POSTINGS_PER_TRANSACTION:
                search_index.put(self._database, batch, replaced, writes)
                batch, replaced, writes, size = [], [], [], 0


def scope_key(base_id: str, scope: str) -> int:
    return hashed(f"{base_id}/{scope}")


def _is_current(block: Block, document: DocumentRow) -> bool:
    """Whether its postings are those that its passages would be given today."""
    return (block.index_version, block.filename_hash) == (INDEX_VERSION, hashed(document.filename))


def _blocks(document: DocumentRow, text: bytes, skip: int) -> Iterator[tuple[Block, list[Passage]]]:
    """Even a blank text has one block, which marks it as indexed."""
    passages = islice(split(text), skip * PASSAGES_PER_BLOCK, None)
    following = list(islice(passages, PASSAGES_PER_BLOCK))
    for number in count(skip):
        these, following = following, list(islice(passages, PASSAGES_PER_BLOCK))
        yield _block(document, text, number, these, is_last=not following), these
        if not following:
            return


def _block(
    document: DocumentRow, text: bytes, number: int, passages: list[Passage], *, is_last: bool
) -> Block:
    """Its id stands for its place and its words. Its length is known once it is tokenized."""
    spans = packed_spans(passages)
    contents = sha256(b"\0".join([spans, *(searched_text(text, it) for it in passages)]))
    return Block(
        uid=document.uid,
        id=hashed(f"{document.id}/{number}/{contents.hexdigest()}"),
        scope_key=scope_key(document.base_id, document.project_id),
        document_id=document.id,
        text_hash=document.text_hash,
        number=number,
        is_last=int(is_last),
        passages=len(passages),
        length=0,
        spans=spans,
        index_version=INDEX_VERSION,
        filename_hash=hashed(document.filename),
    )
