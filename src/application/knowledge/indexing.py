"""Keeps the keyword index in step with the documents. Its callers hold the user's lock."""

from collections.abc import Iterator
from itertools import count, islice

from ...knowledge.postings import Digest, digest, hashed
from ...knowledge.splitting import split
from ...materializer.document_files import DocumentFiles
from ...projections.documents import DocumentRow
from ...store import search_index
from ...store.database import Database
from ...store.search_index import Block

# Each block is a transaction, so this bounds how long other writers wait.
PASSAGES_PER_BLOCK = 64


class Indexer:
    def __init__(self, database: Database) -> None:
        self._database = database

    def update(self, document: DocumentRow, files: DocumentFiles) -> None:
        """Blocks come first to last and go last to first, so an interrupted update resumes."""
        wanted = document.text_hash if document.status == "live" else None
        present = search_index.of_document(self._database, document.uid, document.id)
        for id, text_hash, _ in reversed(present):
            if text_hash != wanted:
                search_index.remove(self._database, document.uid, id)
        done = [is_last for _, text_hash, is_last in present if text_hash == wanted]
        if wanted and not any(done):
            for block, postings in blocks_of(document, files.version(wanted), len(done)):
                with self._database.transaction() as tx:
                    search_index.add(tx, block, postings)

    def clear(self, uid: str) -> None:
        for id in search_index.of_user(self._database, uid):
            search_index.remove(self._database, uid, id)


def shelf_key(base_id: str, scope: str) -> int:
    return hashed(f"{base_id}/{scope}")


def blocks_of(
    document: DocumentRow, text: bytes, skip: int = 0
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
