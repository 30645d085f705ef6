"""A run's changes as one patch."""

from collections.abc import Iterable, Iterator
from stat import S_IFREG

from ...domain.errors import HistoryExpired
from ...domain.identity import Caller
from ...domain.paths import RelativePath
from ...domain.policy import Action
from ...materializer.fs.directory import quoted
from ...materializer.history.trees import Change
from ...materializer.undo.item import Item
from ...materializer.undo.patch import patch
from ...materializer.undo.plan import item_of
from ...projections.documents import DOCUMENTS
from ...store.database import Database
from ..documents.copies import Copies
from .changes import RunChanges
from .document_history import DocumentHistory
from .documents import DocumentChange
from .queries import RunQueries

CHUNK_BYTES = 256 * 1024


class RunDiffs:
    def __init__(self, database: Database, queries: RunQueries, copies: Copies) -> None:
        self._database, self._queries, self._copies = database, queries, copies

    def diff(
        self,
        caller: Caller,
        id: str,
        path: str = "",
        after_step: int | None = None,
        through_step: int | None = None,
    ) -> Iterator[bytes]:
        """It holds one file's text at a time. Missing content raises here, before any is sent.

        A document is no file in the workdir, so it is shown only if `path` names it.
        """
        changes = self._queries.changes_of(
            caller, id, Action.READ_CONTENT, after_step, through_step
        )
        under, is_empty = RelativePath.parse_escaped(path), True
        for change in _shown(changes, under):
            is_empty = False
            _require_content(changes, change)
        if path and is_empty:
            for it in changes.documents:
                if path in (it.document.filename, it.document.id):
                    return self._of_document(caller.uid, it)
        return _in_chunks(
            piece
            for path, *sides in _shown(changes, under)
            for piece in patch(str(path), *(item_of(changes.store, it) for it in sides))
        )

    def _of_document(self, uid: str, change: DocumentChange) -> Iterator[bytes]:
        row = DOCUMENTS.find(self._database, uid, change.document.id)
        if row is None or not change.kept:
            raise HistoryExpired(f"The document '{change.document.filename}' was purged.")
        read = self._copies.files(row).version
        before, after = (read(it.text.hash) if it else None for it in (change.before, change.after))
        # What others wrote meanwhile is not shown as the run's addition.
        if change.is_interleaved and (after or not before):
            first, last = change.own[0], change.own[-1]
            lines = DocumentHistory.of(self._database, uid, row.id).lines(read, first, last)
            lines.take_back(last + 1, change.own)
            before = lines.text or None
        old, new = (Item.of(S_IFREG | 0o644, it) if it else None for it in (before, after))
        return _in_chunks(patch(change.document.filename, old, new) if old or new else ())


def _shown(changes: RunChanges, under: RelativePath) -> Iterator[Change]:
    return (change for change in changes.files(under) if change.kept)


def _require_content(changes: RunChanges, change: Change) -> None:
    path, before, after = change
    if any(
        it and not it.tree and not changes.store.has(str(it.hash)) for it in (before, after)
    ) or (
        (before and not before.tree and changes.is_forgotten(path, "before"))
        or (after and not after.tree and changes.is_forgotten(path, "after"))
    ):
        raise HistoryExpired(
            f"The content of {quoted(path)} has passed its retention, or was forgotten. "
            "Ask for another path."
        )


def _in_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each chunk of a response costs a move between threads, and most pieces are a few lines."""
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)
