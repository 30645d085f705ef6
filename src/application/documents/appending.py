"""Adding to the end of a document. The user's lock keeps concurrent appends in order."""

from contextlib import suppress

from ...domain.document import Content, Conversion, Document, checked_filename, require_status
from ...domain.errors import EmptyDocument, RequestIdReused, UnsupportedDocument, WorksteadError
from ...domain.identity import new_id
from ...domain.policy import Action
from ...domain.preconditions import Expected, require_version
from ...materializer import maintenance
from ...materializer.documents.document_files import DocumentFiles
from ...projections import versions
from ...projections.appends import APPENDS
from ...projections.documents import DOCUMENTS, DocumentRow
from ...text.convert.conversion import CONVERTER_VERSION, needs_conversion
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from .bases import Bases
from .commands import DocumentCommands, commit_document
from .copies import Copies
from .lookup import DocumentScope, ScopeSelector, find_document, open_scope
from .requests import AppendByName, AppendToDocument

_Request = AppendToDocument | AppendByName
_UNCONVERTED = Conversion(converter=CONVERTER_VERSION, ocr=False, omissions=())


class Appends:
    def __init__(
        self,
        uow_factory: UnitOfWorkFactory,
        copies: Copies,
        commands: DocumentCommands,
        bases: Bases,
    ) -> None:
        self._uow_factory, self._copies = uow_factory, copies
        self._commands, self._bases = commands, bases

    def to_id(
        self, selector: ScopeSelector, id: str, request: AppendToDocument, expected: Expected
    ) -> Outcome[DocumentRow]:
        addition, key = self._addition(selector, request), _key(selector, id, request)
        with open_scope(self._uow_factory, selector) as (uow, scope):
            found = find_document(uow.database, scope, id, "live")
            selector.authorize(Action.CHANGE, found.filename)
            if repeat := self._repeat(uow, scope, key, addition):
                return repeat
            row = self._copies.reconcile(uow, id)
            return self._extend(uow, selector, row, addition, key, expected)

    def to_name(
        self, selector: ScopeSelector, request: AppendByName, expected: Expected
    ) -> Outcome[DocumentRow]:
        """The document is made if there is none, under the same lock as the look for it."""
        addition, filename = self._addition(selector, request), checked_filename(request.filename)
        selector.authorize(Action.CHANGE, filename)
        self._bases.ensure_default(selector)
        with open_scope(self._uow_factory, selector) as (uow, scope):
            key = _key(selector, f"{scope.base.id}/{scope.id}/{filename}", request)
            if repeat := self._repeat(uow, scope, key, addition):
                return repeat
            if row := self._commands.live_named(uow, scope, filename):
                return self._extend(uow, selector, row, addition, key, expected)
            require_version(expected, None)
            return _create(uow, scope, key, filename, addition)

    def _addition(self, selector: ScopeSelector, request: _Request) -> bytes:
        self._commands.require_addable(selector, len(addition := request.text.encode()))
        if not addition:
            raise EmptyDocument("text: it is empty. Send what is to be added.")
        return addition

    def _repeat(
        self, uow: UnitOfWork, scope: DocumentScope, key: str, addition: bytes
    ) -> Outcome[DocumentRow] | None:
        """The answer to a request that has been carried out already."""
        appended = uow.rows.find(APPENDS, key)
        # If it made the document, the key is its id.
        id = appended.document_id if appended else key
        if uow.rows.find(DOCUMENTS, id) is None:
            return None
        find_document(uow.database, scope, id, "live")
        row = self._copies.reconcile(uow, id)  # The first try may have died before its files.
        if appended:
            sent = self._copies.files(row).version(appended.text_hash)[appended.start :]
            first = Content.of(sent).hash
        else:
            first = versions.hash_at(uow.database, row.uid, id, 1)
        if first != Content.of(addition).hash:
            raise RequestIdReused("That request_id was used with another text. Use a new one.")
        return uow.outcome(row)

    def _extend(
        self,
        uow: UnitOfWork,
        selector: ScopeSelector,
        row: DocumentRow,
        addition: bytes,
        key: str,
        expected: Expected,
    ) -> Outcome[DocumentRow]:
        require_status(row.id, row.status, "live")
        require_version(expected, row)
        document, files = uow.load(Document, row.id), self._copies.files(row)
        earlier = document.text
        text = document.append(files.version(row.text_hash), addition, key)
        self._commands.require_addable(selector, len(text))
        with files.storing(text):
            outcome = commit_document(uow, document)
        if earlier != document.original:
            # Save space by storing the earlier text as a reference to the new one. Skip that on a
            # full disk, or during a backup, which may not hold the new text.
            with suppress(WorksteadError), maintenance.allow_removal(uow.users.home, patience=0):
                files.store_as_start(earlier, document.text)
        return outcome


def _key(selector: ScopeSelector, target: str, request: _Request) -> str:
    """Each guest, and each document, has request ids of its own. Without one, it is random."""
    return new_id(selector.caller.uid, "append", target, request.request_id)


def _create(
    uow: UnitOfWork, scope: DocumentScope, id: str, filename: str, text: bytes
) -> Outcome[DocumentRow]:
    """The first text is not converted, just as those after it will not be."""
    if needs_conversion(filename):
        raise UnsupportedDocument(
            f"There is no '{filename}', and text cannot make that kind of file. End it with .md."
        )
    if not text.decode().strip():
        raise EmptyDocument("text: a new document needs more than white space.")
    content = Content.of(text)
    document = Document.add(
        id, scope.base.id, scope.id, filename, content, None, content, _UNCONVERTED
    )
    files = DocumentFiles(uow.users.home.of(uow.uid), scope.base.name, scope.id, id)
    with files.storing(text):
        return commit_document(uow, document)
