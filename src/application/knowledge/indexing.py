"""Keeps the keyword index in step with the documents."""

from collections.abc import Iterator
from itertools import count, islice

from ...knowledge.postings import Digest, digest, hashed
from ...knowledge.splitting import split
from ...materializer.document_files import DocumentFiles
from ...projections.documents import DocumentRow
from ...store import search_index
from ...store.database import Database
from ...store.search_index import Block

# A block is embedded at one go, in a few seconds.
PASSAGES_PER_BLOCK = 64


class Indexer:
    def __init__(self, database: Database) -> None:
        self._database = database

    def update(self, document: DocumentRow, files: DocumentFiles) -> None:
        """Under the user's lock. One that was cut short goes on from its last good block."""
        wanted = document.text_hash if document.status == "live" else None
        present = search_index.of_document(self._database, document.uid, document.id)
        good, is_whole = 0, False
        for number, text_hash, _, is_last in present:
            if (number, text_hash) != (good, wanted):
                break
            good, is_whole = good + 1, is_last
        search_index.remove(self._database, document.uid, [id for _, _, id, _ in present[good:]])
        if wanted and not is_whole:
            self._add(_blocks(document, files.version(wanted), skip=good))

    def clear(self, uid: str) -> None:
        search_index.remove(self._database, uid, search_index.of_user(self._database, uid))

    def _add(self, blocks: Iterator[tuple[Block, dict[int, bytes]]]) -> None:
        batch, size = [], 0
        for block, postings in blocks:
            batch.append((block, postings))
            size += len(postings) + block.passages
            if block.is_last or size >= search_index.POSTINGS_PER_TRANSACTION:
                search_index.add(self._database, batch)
                batch, size = [], 0


def shelf_key(base_id: str, scope: str) -> int:
    return hashed(f"{base_id}/{scope}")


def _blocks(
    document: DocumentRow, text: bytes, skip: int
) -> Iterator[tuple[Block, dict[int, bytes]]]:
    """Even a blank text has one block, which marks it as indexed."""
    passages = islice(split(text), skip * PASSAGES_PER_BLOCK, None)
    following = list(islice(passages, PASSAGES_PER_BLOCK))
    for number in count(skip):
        these, following = following, list(islice(passages, PASSAGES_PER_BLOCK))
        contents = digest(text, these)
        yield _block(document, number, contents, is_last=not following), contents.postings
        if not following:
            return


def _block(document: DocumentRow, number: int, contents: Digest, *, is_last: bool) -> Block:
    return Block(
        uid=document.uid,
        id=hashed(f"{document.id}/{document.text_hash}/{number}"),
        shelf=shelf_key(document.base_id, document.project_id),
        document_id=document.id,
        text_hash=document.text_hash,
        number=number,
        is_last=int(is_last),
        passages=contents.passages,
        length=contents.length,
        spans=contents.spans,
    )
