"""Keeps `docs/<id>.md` and its document in step, in both directions.

Only a difference from what Workstead last wrote is an outside change. It becomes a version before
the file is overwritten or removed.
"""

from collections.abc import Callable
from dataclasses import replace

from ...domain import document as events
from ...domain.document import GLOBAL, Content, Document
from ...domain.errors import StorageUnavailable, Unconvertible
from ...domain.identity import Caller
from ...domain.knowledge_base import KnowledgeBaseCreated, KnowledgeBaseDeleted
from ...domain.paths import RelativePath
from ...knowledge.decoding import decode
from ...materializer import document_files
from ...materializer.document_files import DocumentFiles, Written, knowledge_of, shelf_path
from ...projections import documents, knowledge_bases
from ...projections.documents import DOCUMENTS, DocumentRow
from ...projections.knowledge_bases import BASES
from ...projections.view import Rows
from ..materializing import require_done
from ..session import Session, Sessions, system

Reindex = Callable[[DocumentRow, DocumentFiles], None]

_CHANGES_TO_FILES = (
    events.DocumentAdded,
    events.DocumentReplaced,
    events.DocumentEdited,
    events.DocumentTrashed,
    events.DocumentRestored,
    events.DocumentPurged,
)


def outsider(uid: str) -> Caller:
    """Whoever changed a file on disk."""
    return replace(system(uid), actor="filesystem")


class Copies:
    def __init__(self, sessions: Sessions, reindex: Reindex, max_text_bytes: int) -> None:
        self._sessions, self._reindex, self._limit = sessions, reindex, max_text_bytes
        self._database, self._home = sessions.database, sessions.users.home
        jobs = sessions.materializer.jobs
        jobs |= {kind.__name__: self.write_out for kind in _CHANGES_TO_FILES}
        jobs |= {k.__name__: self._write_base for k in (KnowledgeBaseCreated, KnowledgeBaseDeleted)}

    def files(self, document: DocumentRow) -> DocumentFiles:
        home, base = self._home.of(document.uid), document.knowledge_base
        return DocumentFiles(home, base, document.project_id, document.id, document.suffix)

    def fresh(self, document: DocumentRow) -> DocumentRow:
        """The document, with any outside change taken in. Only that needs the lock."""
        seen = self._read(document)
        found = None if seen is None else Content.of(seen).hash
        if found == (document.text_hash if document.status == "live" else None):
            return document
        with self._sessions.open(outsider(document.uid)) as session:
            return self.take_in(session, document.id)

    def take_in(self, session: Session, id: str) -> DocumentRow:
        require_done(session.catch_up(), id)
        row = session.rows.get(DOCUMENTS, id)
        if row.status == "purged":
            return row
        files, seen = self.files(row), self._read(row)
        written = files.written()
        if seen is None and row.status == "live":
            self.require_mounted(row.uid, row.base_id, row.knowledge_base, row.project_id)
            if written.text and not row.locked:
                document = session.load(Document, id)
                document.trash()
                session.commit(document, caller=outsider(row.uid))
        elif seen is not None and Content.of(seen).hash not in (written.text, row.text_hash):
            self._save_edit(session, row, seen)
            files.note_written(written._replace(text=Content.of(seen).hash))
        self.write_out(session.rows, id)
        return session.rows.get(DOCUMENTS, id)

    def require_mounted(self, uid: str, base_id: str, base: str, scope: str) -> None:
        """A directory that is gone, or has lost several documents at once, is no deletion."""
        home, docs = self._home.of(uid), shelf_path(base, scope) / "docs"
        if document_files.holds_copies(home, docs):
            return
        enough, state = (2, "empty") if document_files.has_directory(home, docs) else (1, "missing")
        if documents.count_live(self._database, uid, base_id, scope, enough) == enough:
            raise StorageUnavailable(
                f"The documents' directory '{docs}' is {state}. "
                "Mount its disk, or run `workstead knowledge reindex` to write it again."
            )

    def require_versions(self, row: DocumentRow) -> None:
        """Text on a disk that is away would outlive its purge."""
        versions = self.files(row).versions.parent
        if not document_files.has_directory(self._home.of(row.uid), versions):
            raise StorageUnavailable(f"The directory '{versions}' is missing. Mount its disk.")

    def write_out(self, rows: Rows, id: str, *, lost: bool = False) -> None:
        """The materializer's job: bring a document's copies and its index entries up to date.

        With `lost`, the operator has said that missing copies are to be written again.
        """
        row = rows.get(DOCUMENTS, id)
        files, home = self.files(row), self._home.of(row.uid)
        if row.status == "purged":
            for path in (files.copy, files.raw, files.versions):
                document_files.remove(home, path)
        else:
            if lost and row.status == "live":
                self._forget_if_all_lost(rows, row)
            before = files.written()
            if before.text and not lost:
                # One file written there would pass for the deletion of all the others.
                self.require_mounted(row.uid, row.base_id, row.knowledge_base, row.project_id)
            if lost or before.original != row.original_hash:
                files.write(files.raw, files.version(row.original_hash))
            after = Written(self._write_copy(row, files, before.text), row.original_hash)
            if after != before:
                files.note_written(after)
        self._reindex(row, files)

    def _write_copy(self, row: DocumentRow, files: DocumentFiles, written: str) -> str:
        """The hash of what Workstead has now last written."""
        seen = self._read(row)
        found = None if seen is None else Content.of(seen).hash
        if found not in (None, written, row.text_hash):
            return written  # An outside edit got in first. It stays until `take_in` has saved it.
        if row.status == "trashed":
            document_files.remove(self._home.of(row.uid), files.copy)
            return ""
        if found == row.text_hash or files.write(
            files.copy, files.version(row.text_hash), only_if=lambda: self._read(row) == seen
        ):
            return row.text_hash
        return written

    def _forget_if_all_lost(self, rows: Rows, row: DocumentRow) -> None:
        """Once the first copy is back, the others must count as unwritten, and not as deleted."""
        if document_files.holds_copies(self._home.of(row.uid), self.files(row).copy.parent):
            return
        for scope, id in documents.live_places(self._database, row.uid, row.base_id):
            if scope == row.project_id:
                files = self.files(rows.get(DOCUMENTS, id))
                if files.written().text:
                    files.note_written(Written())

    def _write_base(self, rows: Rows, id: str) -> None:
        name, home = rows.get(BASES, id).name, self._home.of(rows.uid)
        if knowledge_bases.named(self._database, rows.uid, name) is None:
            document_files.remove(home, RelativePath([name]))
        else:
            with knowledge_of(home) as root:
                root.make(shelf_path(name, GLOBAL) / "docs").close()

    def _save_edit(self, session: Session, row: DocumentRow, seen: bytes) -> None:
        try:
            data, is_text = decode(seen).encode(), True
        except Unconvertible:
            data, is_text = seen, False
        document = session.load(Document, row.id)
        document.take_outside_edit(Content.of(data), is_text=is_text)
        self.files(row).keep(data)
        session.commit(document, caller=outsider(row.uid))

    def _read(self, row: DocumentRow) -> bytes | None:
        return document_files.read(self._home.of(row.uid), self.files(row).copy, self._limit)
