"""Keeps `docs/<id>.md` and its document in step, in both directions.

Only a difference from what Workstead last wrote is an outside change. It becomes a version before
the file is overwritten or removed.
"""

from contextlib import suppress
from dataclasses import replace

from ...domain import document as events
from ...domain.document import GLOBAL, Content, Document
from ...domain.errors import StorageUnavailable, Unconvertible
from ...domain.identity import Caller
from ...domain.knowledge_base import KnowledgeBaseCreated, KnowledgeBaseDeleted
from ...materializer.documents import knowledge_directory
from ...materializer.documents.document_files import DocumentFiles, Written
from ...materializer.documents.knowledge_directory import knowledge_of, scope_path
from ...materializer.home import Home
from ...projections import knowledge_bases, versions
from ...projections.documents import DOCUMENTS, DocumentRow
from ...projections.knowledge_bases import BASES, BaseRow
from ...projections.view import Rows
from ...store.database import Database
from ...text.convert.decoding import decode
from ..commit.materializing import Job, SlowJob, require_done
from ..commit.unit_of_work import UnitOfWork, UnitOfWorkFactory, system
from .finishing import Finisher
from .storage import ScopeStorage, files_of

_CHANGES_TO_FILES = (
    events.DocumentAdded,
    events.DocumentReplaced,
    events.DocumentEdited,
    events.DocumentAppended,
    events.DocumentReverted,
    events.DocumentChangesUndone,
    events.DocumentRenamed,
    events.DocumentTrashed,
    events.DocumentRestored,
)


def outside_editor(uid: str) -> Caller:
    """Whoever changed a file on disk."""
    return replace(system(uid), actor="filesystem")


class Copies:
    def __init__(
        self, database: Database, home: Home, finisher: Finisher, max_text_bytes: int
    ) -> None:
        self._database, self._home = database, home
        self.finisher, self._limit = finisher, max_text_bytes
        self.jobs: dict[str, Job] = {
            **{kind.__name__: self.write_out for kind in _CHANGES_TO_FILES},
            KnowledgeBaseCreated.__name__: self._write_base,
            events.DocumentPurged.__name__: self._remove_purged,
        }
        self.slow_jobs: dict[str, SlowJob] = {
            **{kind.__name__: finisher.index for kind in _CHANGES_TO_FILES},
            events.DocumentPurged.__name__: finisher.unindex_purged,
            KnowledgeBaseDeleted.__name__: finisher.remove_base,
        }

    def files(self, document: DocumentRow) -> DocumentFiles:
        return files_of(self._home.of(document.uid), document)

    def storage(self, base: BaseRow, scope: str) -> ScopeStorage:
        return ScopeStorage(self._database, self._home.of(base.uid), base, scope)

    def refreshed(self, uow_factory: UnitOfWorkFactory, row: DocumentRow) -> DocumentRow:
        """The document, with any outside change recorded. Only that needs the lock."""
        if _hash(self._read(row)) == (row.text_hash if row.status == "live" else None):
            return row
        with uow_factory.open(outside_editor(row.uid)) as uow:
            return self.reconcile(uow, row.id)

    def reconcile(self, uow: UnitOfWork, id: str) -> DocumentRow:
        """Record an outside edit or deletion of the Markdown file, then write what is missing."""
        require_done(uow.catch_up(), id)
        row = uow.rows.get(DOCUMENTS, id)
        files, on_disk = self.files(row), self._read(row)
        found = _hash(on_disk)
        if row.status == "purged":
            if found in versions.hashes(self._database, row.uid, id):
                files.remove_all()
            return row
        self._storage_of(uow.rows, row).require()
        written = files.written()
        if on_disk is None and written.text:
            document = uow.load(Document, id)
            document.record_outside_deletion()
            uow.commit(document, caller=outside_editor(row.uid))
        elif on_disk is not None and found not in (written.text, row.text_hash):
            self._save_edit(uow, row, on_disk)
            files.note_written(written._replace(text=Content.of(on_disk).hash))
        self.write_out(uow.rows, id)
        uow.defer(self.finisher.index, id)
        return uow.rows.get(DOCUMENTS, id)

    def damaged(self, row: DocumentRow) -> set[str]:
        """The hashes of the current original and text, where their version files are not intact."""
        return {it for it in (row.original_hash, row.text_hash) if not self.files(row).holds(it)}

    def repair(self, rows: Rows, row: DocumentRow, *uploaded: bytes | None) -> bool:
        """Put back damaged versions from the same bytes. Returns whether the text is intact."""
        if damaged := self.damaged(row):
            self.files(row).store(*(data for data in uploaded if data and _hash(data) in damaged))
            self.write_out(rows, row.id)
        return not damaged or self.files(row).holds(row.text_hash)

    def write_out(self, rows: Rows, id: str, *, afresh: bool = False) -> None:
        """The materializer's job: bring a document's copies up to date.

        What needs a damaged version is left undone, since trying again would not help. With
        `afresh`, the original's copy is made again even if it seems good.
        """
        row = rows.get(DOCUMENTS, id)
        files = self.files(row)
        if row.status == "purged":
            files.remove_all()
        else:
            # Don't write into an empty mount point: all other copies would then look deleted.
            storage = self._storage_of(rows, row)
            was_used = storage.require()
            before = files.written()
            original = before.original
            if afresh or original != row.original_hash:
                original = self._write_raw(row, files, original)
            after = Written(self._write_copy(row, files, before.text), original)
            if after != before:
                files.note_written(after)
            if after.text and not was_used:
                storage.require()  # This notes which directory took the first copy.

    def _remove_purged(self, rows: Rows, id: str) -> None:
        """A deleted base may have thousands, so its slow job removes those."""
        row = rows.get(DOCUMENTS, id)
        if rows.get(BASES, row.base_id).status != "deleted":
            self.files(row).remove_all()

    def _storage_of(self, rows: Rows, row: DocumentRow) -> ScopeStorage:
        return self.storage(rows.get(BASES, row.base_id), row.project_id)

    def _write_raw(self, row: DocumentRow, files: DocumentFiles, written: str) -> str:
        """Write the original's copy if its version is intact. Returns the hash to note."""
        if (original := files.intact(row.original_hash)) is None:
            return written
        home = self._home.of(row.uid)
        if written and not files.holds(written):
            for path in (files.raw, *files.former_raws):
                with suppress(StorageUnavailable):
                    if earlier := knowledge_directory.read(home, path, self._limit):
                        self._rescue(row, files, earlier)
        knowledge_directory.write(home, files.raw, original)
        for path in files.former_raws:
            knowledge_directory.remove(home, path)
        return row.original_hash

    def _write_copy(self, row: DocumentRow, files: DocumentFiles, written: str) -> str:
        """Write or remove the Markdown file. Returns the hash to note."""
        home, on_disk = self._home.of(row.uid), self._read(row)
        found = _hash(on_disk)
        if found not in (None, written, row.text_hash):
            return written  # An outside edit got in first. It stays until `reconcile` has saved it.
        if row.status == "live" and found == row.text_hash:
            return row.text_hash
        if on_disk is not None:
            self._rescue(row, files, on_disk)
        if row.status == "trashed":
            knowledge_directory.remove(home, files.copy)
            return ""
        if (text := files.intact(row.text_hash)) is None:
            return found or ""
        is_written = knowledge_directory.write(
            home, files.copy, text, lambda: self._read(row) == on_disk
        )
        return row.text_hash if is_written else written

    def _rescue(self, row: DocumentRow, files: DocumentFiles, copy: bytes) -> None:
        """A copy that is about to go may be all that is left of a damaged version."""
        hash = Content.of(copy).hash
        if not files.holds(hash) and hash in versions.hashes(self._database, row.uid, row.id):
            files.store(copy)

    def _write_base(self, rows: Rows, id: str) -> None:
        base, home = rows.get(BASES, id), self._home.of(rows.uid)
        if knowledge_bases.named(self._database, rows.uid, base.name):
            with knowledge_of(home) as root:
                root.make(scope_path(base.name, GLOBAL) / "docs").close()

    def _save_edit(self, uow: UnitOfWork, row: DocumentRow, on_disk: bytes) -> None:
        try:
            data, is_text = decode(on_disk).encode(), True
        except Unconvertible:
            data, is_text = on_disk, False
        document = uow.load(Document, row.id)
        document.record_outside_edit(Content.of(data), is_text=is_text)
        with self.files(row).storing(data):
            uow.commit(document, caller=outside_editor(row.uid))

    def _read(self, row: DocumentRow) -> bytes | None:
        return knowledge_directory.read(self._home.of(row.uid), self.files(row).copy, self._limit)


def _hash(data: bytes | None) -> str | None:
    return None if data is None else Content.of(data).hash
