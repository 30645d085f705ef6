"""Which of a scope's documents came from a synced folder, and from that folder alone."""

from collections import defaultdict
from collections.abc import Mapping, Set
from pathlib import Path

from ...domain.document import Content, SourceMode, checked_filename
from ...domain.errors import WorksteadError
from ...materializer.documents.source_folder import SourceFolder
from ...materializer.documents.sync_notes import Note, SyncNotes
from ...projections.documents import DocumentRow


class Provenance:
    def __init__(
        self, folder: SourceFolder, notes: SyncNotes, live: Mapping[str, DocumentRow]
    ) -> None:
        """`live` has the scope's documents by filename."""
        self._fingerprint, self._notes, self._live = folder.fingerprint(), notes, live
        self._by_id = {row.id: row for row in live.values()}
        self._claims: dict[str | None, list[tuple[SyncNotes, str]]] = defaultdict(list)
        """By document id: the other folders that synced it, with the file's path there."""

    def catch_up(self, present: Set[str]) -> None:
        """Update the notes after a killed sync, or if the folder has moved or been replaced."""
        notes = self._notes
        self._resolve_pending(notes)
        if notes.fingerprint != self._fingerprint:
            # A fresh clone has most of the earlier files. Another disk or directory has few.
            absent = {path for path, it in notes.files.items() if it.document_id} - present
            if len(absent) > len(notes.files.keys() & present):
                notes.files |= {p: notes.files[p]._replace(elsewhere=True) for p in absent}
        is_new, ids = not notes.files, {row.id for row in self._live.values()}
        for other in notes.others():
            self._resolve_pending(other)
            known = {path: it for path, it in other.files.items() if it.document_id in ids}
            if other.fingerprint != self._fingerprint:
                for path, note in known.items():
                    self._claims[note.document_id].append((other, path))
            elif is_new:  # This very directory, before it was moved.
                notes.files |= known
        for path in notes.files.keys() & present:
            notes.files[path] = notes.files[path]._replace(elsewhere=False)
        notes.fingerprint = self._fingerprint
        notes.save()

    def document_of(self, path: str, *, even_renamed: bool = False) -> DocumentRow | None:
        """The live document that an earlier sync made of the file, or found identical to it."""
        id = self._notes.of(path).document_id
        if id and even_renamed:
            return self._by_id.get(id)
        row = self._live.get(checked_filename(path)) if id else None
        return row if row and row.id == id else None

    def renamed(self, path: str, filenames: Set[str]) -> DocumentRow | None:
        """The file's document, if it was renamed in Workstead to none of the folder's names."""
        row = self.document_of(path, even_renamed=True)
        return row if row and row.filename not in filenames else None

    def is_current(self, path: str, row: DocumentRow) -> bool:
        """Whether the document's original is still the one that this folder gave it."""
        note = self._notes.of(path)
        return (note.document_id, note.hash) == (row.id, row.original_hash)

    def is_edited(self, path: str, row: DocumentRow) -> bool:
        """Whether the document was edited or replaced in Workstead since it was synced."""
        return row.source_mode == SourceMode.EDITED or not self.is_current(path, row)

    def is_shared(self, row: DocumentRow) -> bool:
        """Whether another synced folder has the file that the document holds."""
        return any(_still_has(other, path, row) for other, path in self._claims[row.id])

    def _resolve_pending(self, notes: SyncNotes) -> None:
        """What a killed sync was about to store is the folder's, if it did get stored."""
        for path, note in notes.files.items():
            if note.pending:
                row = self._live.get(checked_filename(path))
                if row and row.original_hash == note.pending:
                    note = Note(None, note.pending, row.id, detachable=note.detachable)
                notes.files[path] = note._replace(pending=None)


def _still_has(other: SyncNotes, path: str, row: DocumentRow) -> bool:
    if other.files[path].hash != row.original_hash:
        return False
    if other.folder is None:
        return True
    try:
        data = SourceFolder(Path(other.folder)).read(path, row.original_size)
    except (OSError, WorksteadError):
        return False
    return Content.of(data).hash == row.original_hash
