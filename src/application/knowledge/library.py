"""The parts that deal in documents, wired together."""

from collections.abc import Callable

from ...knowledge.limits import MARKDOWN_BYTES
from ...projections import documents, knowledge_bases
from ..resolver import Resolver
from ..session import Sessions, system
from ..settings import Settings
from .bases import Bases
from .copies import Copies
from .documents import Documents
from .indexing import Indexer
from .locating import Locator
from .reading import Reading
from .scanning import Scanner
from .search import Search


class Library:
    def __init__(self, sessions: Sessions, resolver: Resolver, settings: Settings) -> None:
        self._sessions, self._database = sessions, sessions.database
        self._indexer = Indexer(sessions.database)
        # Text in a legacy charset can triple in size as UTF-8.
        longest = max(MARKDOWN_BYTES, 3 * settings.max_document_bytes)
        self._copies = Copies(sessions, self._indexer.update, longest)
        self.bases = Bases(sessions, self._copies)
        self.documents = Documents(sessions, self._copies, settings.max_document_bytes)
        self.reading = Reading(sessions.database, self._copies)
        self.locator = Locator(sessions, resolver)
        self.scanner = Scanner(sessions, self._copies, self.documents)
        self.search = Search(sessions, settings)

    def reindex(self, uid: str, progress: Callable[[int], None] = lambda count: None) -> int:
        """Make a user's index, and any missing copies, again. It returns how many are live."""
        self._indexer.clear(uid)
        live = 0
        for base_id in knowledge_bases.ids(self._database, uid):
            for document in documents.of_base(self._database, uid, base_id):
                with self._sessions.open(system(uid)) as session:
                    self._copies.write_out(session.rows, document.id, lost=True)
                live += document.status == "live"
                progress(1)
        return live
