"""What an agent needs before it starts: where it works, its instructions, notes and documents."""

from typing import NamedTuple

from ..domain.document import GLOBAL
from ..domain.identity import Caller
from ..domain.notes import DEFAULT_BASE
from ..domain.paging import Window
from ..domain.policy import Action
from ..projections.documents import DocumentRow
from ..projections.projects import PROJECTS
from ..projections.runs import RunRow
from ..store.database import Reader
from .documents import scopes
from .documents.locating import ResolvedScope
from .documents.lookup import ScopeSelector
from .documents.notes import NoteStart, index_notes, notes_guide
from .documents.queries import DocumentQueries
from .documents.readable import BasesSelector
from .projects.conversations import Conversations, Workdir


class Context(NamedTuple):
    kind: str
    name: str | None
    path: str | None
    instructions: str
    notes: list[NoteStart]
    notes_guide: str
    documents: list[DocumentRow]
    next_cursor: str | None
    workdir: Workdir | None = None
    """Only a conversation's context has one."""


class Contexts:
    def __init__(
        self, database: Reader, conversations: Conversations, documents: DocumentQueries
    ) -> None:
        self._database, self._conversations, self._documents = database, conversations, documents

    def of_conversation(self, caller: Caller, id: str, window: Window) -> Context:
        workdir = self._conversations.workdir(caller, id)
        context = self.of_scope(caller, ResolvedScope(workdir.project_id), window)
        return context._replace(workdir=workdir)

    def of_run(self, caller: Caller, run: RunRow, workdir: Workdir) -> Context:
        """For whoever starts it. The guide says what the run may do, not what they may."""
        context = self.of_scope(caller, ResolvedScope(workdir.project_id), Window())
        guide = notes_guide(
            may_write=run.access == "write", may_write_global=bool(run.global_notes)
        )
        return context._replace(workdir=workdir, notes_guide=guide)

    def of_scope(self, caller: Caller, scope: ResolvedScope, window: Window) -> Context:
        """Whoever may list a scope's documents may read its name and instructions."""
        selector = BasesSelector(caller, scope.id, is_resolved=True)
        selector.authorize(Action.READ)
        notes, guide = [], ""
        if not window.cursor:  # Later pages hold documents alone.
            notes = index_notes(self._database, self._documents, caller, scope.id)
            guide = _guide(caller, scope.id)
        page = self._documents.across_bases(selector, window)
        kind, name, path = scopes.described(self._database, caller.uid, scope)
        project = PROJECTS.find(self._database, caller.uid, scope.id)
        instructions = project.instructions if project else ""
        return Context(kind, name, path, instructions, notes, guide, page.items, page.next_cursor)


def _guide(caller: Caller, scope: str) -> str:
    here, everywhere = (
        ScopeSelector(caller, DEFAULT_BASE, id).allows(Action.CHANGE) for id in (scope, GLOBAL)
    )
    return notes_guide(may_write=here, may_write_global=everywhere)
