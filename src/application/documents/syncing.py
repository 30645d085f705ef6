"""Brings a scope's documents in line with a folder."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ...domain.document import Content, SourceMode, checked_filename
from ...domain.errors import (
    DocumentExists,
    DocumentIsLocked,
    DocumentNotFound,
    EmptyDocument,
    NoText,
    PathNotFound,
    StaleVersion,
    StorageUnavailable,
    UnsupportedDocument,
    WorksteadError,
)
from ...domain.preconditions import Precondition
from ...materializer.documents.source_folder import Found, SourceFolder
from ...materializer.documents.sync_notes import Note, locked_notes
from ...projections import documents
from ...projections.documents import DocumentRow
from ...text.convert.conversion import CONVERTER_VERSION, has_ocr, require_text_in_picture
from ...text.screening import has_secret_name, is_junk, secret_in
from ...text.unescaping import as_typed
from ..workstead import Workstead
from .adding import prepare_base
from .commands import Source
from .file_results import FileResult, failure
from .lookup import ScopeSelector, find_scope
from .provenance import Provenance

_EDITED = "The document was changed in Workstead since. Pass --overwrite to let the folder win."
_RENAMED = "It was renamed to '{}' in Workstead. Pass --overwrite to let the folder win."
_EDIT_DAMAGED = "Its edited text is damaged. Pass --overwrite to let the folder win."
_NAME_TAKEN = (
    "A document from elsewhere has this name. To keep both, rename the file, sync a folder above "
    "it, or pass another --kb. To replace the document, pass --overwrite."
)
_FROM_ELSEWHERE = "The document did not come from this folder. Its earlier text is now a version."
_SECRET_NAME = "Files of this name hold secrets."
_LEAKED = "An earlier sync took it: change the secret, and purge the document from the trash."


class _HoldsSecret(Exception):
    pass


class Sync:
    def __init__(
        self,
        workstead: Workstead,
        selector: ScopeSelector,
        location: Path,
        *,
        overwrite: bool = False,
    ) -> None:
        self._folder = SourceFolder(location)
        self.found = list(self._folder.files(leaving_out=workstead.home.root))
        prepare_base(workstead, selector)
        # A command has no followers, and the last sync may have been killed while it indexed.
        workstead.uow_factory.materializer.repeat_slow_jobs(selector.caller.uid, wait=True)
        self._commands, self._queries = workstead.document_commands, workstead.document_queries
        self._copies = workstead.copies
        self._selector, self._overwrite = selector, overwrite
        self._scope = find_scope(workstead.database, selector)
        self._database, self._home = workstead.database, workstead.home.of(self._scope.uid)
        self._converter = f"{CONVERTER_VERSION}{'+ocr' * has_ocr()}"
        self._all_filenames = {unicodedata.normalize("NFC", it.path) for it in self.found}
        self._filenames: set[str] = set()
        """Of the files so far, as their documents would be named."""

    def run(self, *, delete: bool) -> Iterator[FileResult]:
        """A result for each of `found`, then one for each document whose file has gone."""
        present = {found.path for found in self.found}
        if delete and not any(it.is_file and _is_wanted(it.path) for it in self.found):
            raise PathNotFound(
                f"{self._folder.root} has no files to sync, so nothing was trashed. Check the "
                "path and its disk, or delete the documents one by one."
            )
        scope = self._scope
        with locked_notes(self._home, scope.base.id, scope.id, self._folder.root) as notes:
            rows = documents.live_in(self._database, scope.uid, scope.base.id, scope.id)
            self._notes, self._live = notes, {row.filename: row for row in rows}
            self._provenance = Provenance(self._folder, notes, self._live)
            self._provenance.catch_up(present)
            try:
                for found in self.found:
                    try:
                        yield self._sync_file(found)
                    except (WorksteadError, OSError) as error:
                        yield failure(found.path, error)
                for path in sorted(notes.files.keys() - present):
                    if result := self._sync_absent(path, delete):
                        yield result
            finally:
                notes.save()

    def _sync_file(self, found: Found) -> FileResult:
        path = found.path
        if is_junk(path):
            return FileResult(path, "skipped", reason="It is a temporary or system file.")
        if has_secret_name(path):
            return self._skip_secret(path, _SECRET_NAME, leaked=True)
        if found.error:
            raise found.error
        if not found.is_file:
            return FileResult(path, "skipped", reason="It is a link or a special file.")
        if (filename := checked_filename(path)) in self._filenames:
            reason = "Another file has this name, with its accents encoded otherwise. Rename one."
            return FileResult(path, "failed", reason=reason)
        self._filenames.add(filename)
        self._commands.require_addable(self._selector, found.size)
        row, note = self._live.get(filename), self._notes.of(path)
        if row is None and (renamed := self._provenance.renamed(path, self._all_filenames)):
            if not note.signature and (result := self._trash_if_leaked(path)):
                return result
            if not self._overwrite or renamed.locked:
                return FileResult.of(path, "kept", renamed, _RENAMED.format(renamed.filename))
            row = self._commands.rename(self._selector, renamed.id, filename, None).resource
            self._live[filename] = row
        if result := self._same_as_last_time(found, row):
            return result
        data = self._folder.read(path, self._commands.max_bytes)
        row = row and self._refreshed(row)
        try:
            return self._store(found, data, row)
        except (DocumentIsLocked, StaleVersion) as error:
            return FileResult(path, "kept", row.id if row else None, str(error))
        except _HoldsSecret as secret:
            own = row if row and row.id == note.document_id else None
            leaked = own is not None and self._holds_secret(own, data)
            result = self._skip_secret(path, str(secret), leaked=leaked)
        except (EmptyDocument, NoText) as error:
            skipped = FileResult(path, "skipped", reason=str(error))
            result = self._trash(path, "The file has no text any more.") or skipped
        except UnsupportedDocument as error:
            result = FileResult(path, "skipped", reason=str(error))
        if result.result == "skipped":
            self._notes.files[path] = note._replace(
                signature=found.signature, skipped=result.reason, skipped_by=self._converter
            )
        return result

    def _same_as_last_time(self, found: Found, row: DocumentRow | None) -> FileResult | None:
        """The result for a file that need not be read, since neither side has changed."""
        path, note = found.path, self._notes.of(found.path)
        if self._overwrite or not found.signature or note.signature != found.signature:
            return None
        if note.skipped:
            may_convert = row or note.skipped_by != self._converter
            return None if may_convert else FileResult(path, "skipped", reason=note.skipped)
        if row and self._provenance.is_current(path, row) and not self._copies.damaged(row):
            return FileResult.of(path, "unchanged", row)
        return None

    def _store(self, found: Found, data: bytes, row: DocumentRow | None) -> FileResult:
        path, hash = found.path, Content.of(data).hash
        note = self._notes.of(path)
        stored = Note(found.signature, hash, detachable=found.detachable)
        _refuse_secret(data)
        if row and row.original_hash == hash:
            if row.source_mode == SourceMode.CONVERTED:
                _refuse_secret(self._text(row))
            self._notes.files[path] = stored._replace(document_id=row.id)
            return self._store_again(Source(path, data, row.charset), row)
        ours = row and note.document_id == row.id and not self._provenance.is_shared(row)
        if row and not self._overwrite:
            if not ours:
                return FileResult(path, "failed", row.id, _NAME_TAKEN)
            if self._provenance.is_edited(path, row):
                return FileResult.of(path, "kept", row, _EDITED)

        if row is None:
            require_text_in_picture(path, data)

        def before_storing(text: bytes) -> None:
            _refuse_secret(as_typed(text.decode()).encode())
            self._notes.append(path, note._replace(pending=hash, detachable=found.detachable))

        added = self._add(Source(path, data), row, before_storing, replace=bool(row))
        self._notes.files[path] = stored._replace(document_id=added.id)
        if row is None:
            return FileResult.of(path, "added", added)
        return FileResult.of(path, "replaced", added, None if ours else _FROM_ELSEWHERE)

    def _store_again(self, original: Source, row: DocumentRow) -> FileResult:
        """Upload the same original again: it repairs damage, and with --overwrite undoes edits."""
        replace = self._overwrite or row.source_mode != SourceMode.EDITED
        try:
            stored = self._add(original, row, _refuse_secret, replace)
        except DocumentExists:
            return FileResult(original.filename, "failed", row.id, _EDIT_DAMAGED)
        is_new = stored.version != row.version
        return FileResult.of(original.filename, "replaced" if is_new else "unchanged", stored)

    def _add(
        self, source: Source, row: DocumentRow | None, check: Callable[[bytes], None], replace: bool
    ) -> DocumentRow:
        expected = Precondition.at_version(row.version) if row else None
        return self._commands.add(
            self._selector, source, replace=replace, expected=expected, before_storing=check
        ).resource

    def _holds_secret(self, row: DocumentRow, secret_file: bytes) -> bool:
        if row.original_hash == Content.of(secret_file).hash:
            return True
        return secret_in(self._text(row)) is not None

    def _text(self, row: DocumentRow) -> bytes:
        """A document that is damaged or gone shows nobody a secret, and must not end the run."""
        with suppress(DocumentNotFound, StorageUnavailable):
            _, markdown = self._queries.text(self._selector, row.id)
            return markdown
        return b""

    def _skip_secret(self, path: str, reason: str, *, leaked: bool) -> FileResult:
        """`leaked` says that the file's document, if it has one, holds the secret too."""
        if leaked and (result := self._trash(path, f"{reason} {_LEAKED}", secret=True)):
            return result
        return FileResult(
            path, "skipped", reason=f"{reason} `knowledge add` takes it if you mean to."
        )

    def _sync_absent(self, path: str, delete: bool) -> FileResult | None:
        """For a file that was synced once, and is gone, ignored or out of reach.

        Only a note with a signature shows that the file was checked for secrets.
        """
        note = self._notes.files[path]
        if checked_filename(path) in self._filenames:  # Its accents are only encoded otherwise.
            del self._notes.files[path]
        elif has_secret_name(path):
            return self._trash(path, f"{_SECRET_NAME} {_LEAKED}", secret=True)
        elif not note.signature and (result := self._trash_if_leaked(path)):
            return result
        elif delete and not note.elsewhere and self._folder.lacks(path, detachable=note.detachable):
            return self._trash(path, None)
        return None

    def _trash_if_leaked(self, path: str) -> FileResult | None:
        row = self._provenance.document_of(path, even_renamed=True)
        is_as_synced = row and not self._provenance.is_edited(path, row)
        if row and is_as_synced and (kind := secret_in(self._text(row))):
            return self._trash(path, f"It seems to hold {kind}. {_LEAKED}", secret=True)
        return None

    def _trash(self, path: str, reason: str | None, *, secret: bool = False) -> FileResult | None:
        """Trash the file's document, if it has one that is this folder's alone."""
        row, result = self._provenance.document_of(path, even_renamed=secret), None
        row = row and self._refreshed(row)
        if row and (secret or not self._provenance.is_shared(row)):
            warning = "It holds a secret. " if secret else ""
            if self._provenance.is_edited(path, row) and not self._overwrite:
                return FileResult(path, "kept", row.id, warning + _EDITED)
            try:
                self._commands.trash(self._selector, row.id, Precondition.at_version(row.version))
            except (DocumentIsLocked, StaleVersion) as error:
                return FileResult(path, "kept", row.id, f"{warning}{error}")
            result = FileResult(path, "trashed", row.id, reason)
        self._notes.files.pop(path, None)
        return result

    def _refreshed(self, row: DocumentRow) -> DocumentRow | None:
        """With any edit to its Markdown file that no scan has seen yet."""
        with suppress(DocumentNotFound):
            return self._queries.get(self._selector, row.id)
        return None


def _is_wanted(path: str) -> bool:
    return not (is_junk(path) or has_secret_name(path))


def _refuse_secret(content: bytes) -> None:
    if kind := secret_in(content):
        raise _HoldsSecret(f"It seems to hold {kind}.")
