"""What users and agents do to documents. All but a purge can be undone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from uuid import uuid4

from ...domain.document import Content, Conversion, Document, checked_filename, require_status
from ...domain.errors import StaleVersion, TooLarge
from ...domain.policy import Action
from ...domain.preconditions import Expected, require_version
from ...materializer import maintenance
from ...materializer.documents.document_files import DocumentFiles
from ...projections import documents
from ...projections.documents import DOCUMENTS, DocumentRow
from ...text.convert.conversion import CONVERTER_VERSION, convert_file, has_ocr
from ...text.convert.decoding import decode
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from .bases import Bases
from .copies import Copies
from .lookup import (
    PLACEHOLDER_BASE_ID,
    DocumentScope,
    ScopeSelector,
    find_document,
    find_scope,
    is_visible,
    open_scope,
    require_visible,
    text_hash_at,
)


class Source(NamedTuple):
    filename: str
    data: bytes
    charset: str | None = None


class DocumentCommands:
    def __init__(
        self, uow_factory: UnitOfWorkFactory, copies: Copies, bases: Bases, max_bytes: int
    ) -> None:
        self._uow_factory, self._copies, self.max_bytes = uow_factory, copies, max_bytes
        self._database, self._bases = uow_factory.database, bases

    def add(
        self,
        selector: ScopeSelector,
        source: Source,
        *,
        replace: bool,
        expected: Expected = None,
        before_storing: Callable[[bytes], None] = lambda markdown: None,
    ) -> Outcome[DocumentRow]:
        """Add or replace a document. A new one is returned at version 1, with a log position.

        `before_storing` is given the converted Markdown, and may refuse it by raising.
        """
        self.require_addable(selector, len(source.data))
        source = source._replace(filename=checked_filename(source.filename))
        selector.authorize(Action.CHANGE, source.filename)
        self._bases.ensure_default(selector)
        original, text, conversion = Content.of(source.data), None, None
        # Two rounds at most. Converting is slow, so it is done between them, without the lock.
        while True:
            with open_scope(self._uow_factory, selector) as (uow, scope):
                row = self.live_named(uow, scope, source.filename)
                require_version(expected, row)
                document = uow.load(Document, row.id) if row else None
                if row and document:
                    is_same = document.is_unchanged_by(original, source.charset, replace=replace)
                    # The answer must not confirm a guess at an original that is hidden.
                    is_same = is_same and is_visible(uow.database, selector, row.id, original.hash)
                    if is_same and self._copies.repair(uow.rows, row, source.data, text):
                        return uow.outcome(row)
                    # A damaged text may yet be repaired, by converting the same bytes again.
                    if not is_same or text is not None:
                        document.require_replaceable(replace=replace)
                if text is not None and conversion:
                    return _store(uow, scope, document, source, text, conversion)
            # The same original is of the same kind, whatever the document has been renamed to.
            name = (
                row.uploaded_as if row and row.original_hash == original.hash else source.filename
            )
            text, conversion = _convert(source._replace(filename=name))
            before_storing(text)

    def require_addable(self, selector: ScopeSelector, size: int) -> None:
        selector.authorize(Action.CHANGE)
        if size > self.max_bytes:
            raise TooLarge(
                f"A document is limited to {self.max_bytes:,} bytes. Split it, or have an "
                "operator raise WORKSTEAD_MAX_DOCUMENT_BYTES.",
                limit=self.max_bytes,
            )

    def edit(
        self,
        selector: ScopeSelector,
        id: str,
        new: str | Callable[[str, bytes], str],
        expected: Expected,
    ) -> Outcome[DocumentRow]:
        """`new` is the Markdown, or a function that makes it from the old one.

        The function is first given the filename that the original was converted under.
        """
        with self._changing(selector, id, expected, "live") as (uow, row, document):
            document.require_editable()
            files = self._copies.files(row)
            text = (
                new if isinstance(new, str) else new(row.uploaded_as, files.version(row.text_hash))
            )
            document.edit(text)
            self.require_addable(selector, len(data := text.encode()))
            with files.storing(data):
                if not document.pending_events:  # The same text may have repaired its version.
                    self._copies.write_out(uow.rows, id)
                return commit_document(uow, document)

    def revert(
        self, selector: ScopeSelector, id: str, version: int, expected: Expected
    ) -> Outcome[DocumentRow]:
        """Make the text of an earlier version the current one."""
        with self._changing(selector, id, expected, "live") as (uow, row, document):
            hash = text_hash_at(self._database, row, version)
            require_visible(self._database, selector, id, hash)
            files = self._copies.files(row)
            text = files.version(hash)
            decode(text, "utf-8")  # An outside edit that was set aside may not be valid text.
            document.revert(version, Content.of(text))
            with files.storing(text):  # Search reads the current text often, so it is kept whole.
                return commit_document(uow, document)

    def rename(
        self, selector: ScopeSelector, id: str, filename: str, expected: Expected
    ) -> Outcome[DocumentRow]:
        """Its files are named by its id, so none has to move."""
        with self._changing(selector, id, expected, "live") as (uow, _, document):
            filename = checked_filename(filename)
            selector.authorize(Action.CHANGE, filename)
            scope = find_scope(self._database, selector)
            document.rename(filename, self._namesake(uow, scope, filename))
            return commit_document(uow, document)

    def set_locked(
        self, selector: ScopeSelector, id: str, locked: bool, expected: Expected
    ) -> Outcome[DocumentRow]:
        selector.authorize(Action.LOCK)
        with self._changing(selector, id, expected, "live") as (uow, _, document):
            document.set_locked(locked)
            return commit_document(uow, document)

    def trash(self, selector: ScopeSelector, id: str, expected: Expected) -> Outcome[DocumentRow]:
        with self._changing(selector, id, expected, "live", "trashed") as (uow, _, document):
            document.trash()
            return commit_document(uow, document)

    def restore(
        self,
        selector: ScopeSelector,
        id: str,
        filename: str | None,
        expected: Expected,
        *,
        reconvert: bool,
    ) -> Outcome[DocumentRow]:
        selector.authorize(Action.CHANGE)
        scope = find_scope(self._database, selector)
        before = find_document(self._database, scope, id, "trashed")
        converted = self.convert_original(selector, before) if reconvert else None
        with self._changing(selector, id, expected, "trashed") as (uow, row, document):
            filename = row.filename if filename is None else checked_filename(filename)
            selector.authorize(Action.CHANGE, filename)
            document.restore(filename, self._namesake(uow, scope, filename))
            if converted is None:
                return commit_document(uow, document)
            if row.original_hash != before.original_hash:
                raise StaleVersion("The document was replaced meanwhile. Try again.")
            return self._commit_text(uow, row, document, *converted)

    def convert_original(
        self, selector: ScopeSelector, row: DocumentRow
    ) -> tuple[bytes, Conversion]:
        """The Markdown that the document's original gives today. Nothing is stored."""
        require_visible(self._database, selector, row.id, row.original_hash)
        original = self._copies.files(row).version(row.original_hash)
        return _convert(Source(row.uploaded_as, original, row.charset))

    def replace_text(
        self,
        selector: ScopeSelector,
        id: str,
        text: bytes,
        conversion: Conversion,
        expected: Expected,
    ) -> Outcome[DocumentRow]:
        """Store what `convert_original` gave as the document's new version."""
        with self._changing(selector, id, expected, "live") as (uow, row, document):
            return self._commit_text(uow, row, document, text, conversion)

    def purge(self, selector: ScopeSelector, id: str, expected: Expected) -> Outcome[None]:
        selector.authorize(Action.PURGE)
        with (
            maintenance.allow_removal(self._uow_factory.users.home),
            self._uow_factory.open(selector.caller) as uow,
        ):
            uow.catch_up()  # Finish an interrupted purge before answering its retry.
            if uow.rows.find(DOCUMENTS, id):
                uow.defer(self._copies.finisher.unindex_purged, id)
            scope = find_scope(self._database, selector)
            row = find_document(self._database, scope, id, "live", "trashed")
            document = uow.load(Document, id)
            require_version(expected, row)
            document.purge()
            self._copies.storage(scope.base, row.project_id).require_versions()
            uow.commit(document)
            return uow.outcome(None)

    @contextmanager
    def _changing(
        self, selector: ScopeSelector, id: str, expected: Expected, *statuses: str
    ) -> Iterator[tuple[UnitOfWork, DocumentRow, Document]]:
        """Load a document for a command, with any outside change to its file recorded first."""
        with open_scope(self._uow_factory, selector) as (uow, scope):
            found = find_document(self._database, scope, id, *statuses)
            selector.authorize(Action.CHANGE, found.filename)
            row = self._copies.reconcile(uow, id)
            require_status(id, row.status, *statuses)
            document = uow.load(Document, id)
            require_version(expected, row)
            yield uow, row, document

    def _commit_text(
        self,
        uow: UnitOfWork,
        row: DocumentRow,
        document: Document,
        text: bytes,
        conversion: Conversion,
    ) -> Outcome[DocumentRow]:
        document.replace(document.original, document.charset, Content.of(text), conversion)
        with self._copies.files(row).storing(text):
            return commit_document(uow, document)

    def _namesake(self, uow: UnitOfWork, scope: DocumentScope, filename: str) -> Document | None:
        row = self.live_named(uow, scope, filename)
        return uow.load(Document, row.id) if row else None

    def live_named(
        self, uow: UnitOfWork, scope: DocumentScope, filename: str
    ) -> DocumentRow | None:
        """It also requires the scope's directories to be in place, since a write will follow."""
        uow.catch_up()
        if scope.base.id == PLACEHOLDER_BASE_ID:  # Made for this write, and then deleted.
            raise StaleVersion("The knowledge base was deleted meanwhile. Try again.")
        self._copies.storage(scope.base, scope.id).require()
        row = documents.live_named(self._database, scope.uid, scope.base.id, scope.id, filename)
        row = row and self._copies.reconcile(uow, row.id)
        return row if row and row.status == "live" else None


def _convert(source: Source) -> tuple[bytes, Conversion]:
    converted = convert_file(*source)
    conversion = Conversion(
        converter=CONVERTER_VERSION, ocr=has_ocr(), omissions=converted.omissions
    )
    return converted.markdown.encode(), conversion


def _store(
    uow: UnitOfWork,
    scope: DocumentScope,
    document: Document | None,
    source: Source,
    text: bytes,
    conversion: Conversion,
) -> Outcome[DocumentRow]:
    content = Content.of(source.data), source.charset, Content.of(text), conversion
    if document:
        document.replace(*content)
    else:
        document = Document.add(str(uuid4()), scope.base.id, scope.id, source.filename, *content)
    files = DocumentFiles(uow.users.home.of(uow.uid), scope.base.name, scope.id, document.id)
    with files.storing(source.data, text):
        return commit_document(uow, document)


def commit_document(uow: UnitOfWork, document: Document) -> Outcome[DocumentRow]:
    uow.commit(document)
    return uow.outcome(uow.rows.get(DOCUMENTS, document.id))
