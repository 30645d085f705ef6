"""Takes back what a run did to documents: decided without the user's lock, and checked under it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from ...domain.document import Document
from ...domain.paths import RelativePath
from ...domain.undo import Conflict, Reason
from ...materializer.undo.journal import ChangedMeanwhile
from ...projections import documents
from ...projections.documents import DOCUMENTS, DocumentRow
from ..commit.unit_of_work import UnitOfWork, UnitOfWorkFactory
from ..documents.copies import Copies
from .document_history import DocumentHistory
from .document_reversal import DocumentReversal
from .documents import DocumentChange


class DocumentPlan:
    def __init__(
        self, uow_factory: UnitOfWorkFactory, copies: Copies, uid: str, *, overwrite: bool
    ) -> None:
        self._uow_factory, self._database = uow_factory, uow_factory.database
        self._copies, self._uid, self._overwrite = copies, uid, overwrite
        self.changed: list[tuple[DocumentRow, Document]] = []
        """Each document's row, and its aggregate with the events that undo the run's change."""
        self.conflicts: list[Conflict] = []
        self._new_texts: dict[str, bytes] = {}

    def reverse(self, changes: Iterable[DocumentChange]) -> None:
        # Those that go to the trash come first, since another may need the filename.
        for change in sorted(changes, key=lambda it: it.before is not None):
            row = DOCUMENTS.find(self._database, self._uid, change.document.id)
            assert row
            row = self._copies.refreshed(self._uow_factory, row)
            history = DocumentHistory.of(self._database, row.uid, row.id, row.version)
            read = self._copies.files(row).version
            reversal = DocumentReversal(change, history, read, overwrite=self._overwrite)
            if reason := reversal.decide():
                self.conflicts.append(Conflict(path=row.filename, reason=reason))
            elif reversal.document.pending_events:
                self.changed.append((row, reversal.document))
                if reversal.new_text:
                    self._new_texts[row.id] = reversal.new_text
        # Names come last, since two may be swapped. One that stays put may block yet another.
        while blocked := self._blocked():
            self.changed = [it for it in self.changed if it[0] is not blocked]
            self.conflicts.append(Conflict(path=blocked.filename, reason=Reason.NAME_TAKEN))

    @contextmanager
    def storing(self, uow: UnitOfWork) -> Iterator[list[Document]]:
        """The documents to commit inside, once it is sure that none has changed meanwhile."""
        for row, _ in self.changed:
            if self._copies.reconcile(uow, row.id).version != row.version:
                raise ChangedMeanwhile(RelativePath.stored(row.filename))
        if blocked := self._blocked():
            raise ChangedMeanwhile(RelativePath.stored(blocked.filename))
        with ExitStack() as stack:
            for row, _ in self.changed:
                if row.id in self._new_texts:
                    stack.enter_context(self._copies.files(row).storing(self._new_texts[row.id]))
            yield [document for _, document in self.changed]

    def _blocked(self) -> DocumentRow | None:
        """A document that is to get a name which another would have too."""
        planned = {row.id for row, _ in self.changed}
        names = [
            (row, (row.base_id, row.project_id, document.filename))
            for row, document in self.changed
            if document.status == "live"
        ]
        wanted = Counter(name for _, name in names)
        for row, name in names:
            if (row.status, row.filename) != ("live", name[-1]):
                holder = documents.live_named(self._database, row.uid, *name)
                if wanted[name] > 1 or (holder and holder.id not in planned):
                    return row
        return None
