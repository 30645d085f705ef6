"""Who calls a tool, and in which scope."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from ...application.documents.locating import ResolvedScope
from ...application.documents.lookup import ScopeSelector, require_scope
from ...application.documents.readable import BasesSelector
from ...application.workstead import Workstead
from ...domain import resources
from ...domain.errors import (
    Deleted,
    Forbidden,
    ProjectMismatch,
    ProjectNotFound,
)
from ...domain.identity import Caller, RunReach
from ...domain.policy import Action, authorize
from ...materializer.documents.checkouts import Disk, WholeDisk, WorkspaceOnly
from .working_directory import Roots, WorkingDirectory

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class ToolContext:
    """One call of a tool, with its scope resolved."""

    workstead: Workstead
    caller: Caller
    scope: ResolvedScope

    def selector(self, base: str, include_global: bool = False) -> ScopeSelector:
        return ScopeSelector(self.caller, base, self.scope.id, include_global, is_resolved=True)

    def bases(self, name: str | None, owner: str | None, include_global: bool) -> BasesSelector:
        """For reading. With no name and no owner, it takes in all that the caller may read."""
        return BasesSelector(self.caller, self.scope.id, include_global, True, name, owner)

    def answer(self, model: type[M], /, **fields: Any) -> M:
        return model.model_validate({"project_id": self.scope.id, **fields})


@dataclass(frozen=True)
class ToolCaller:
    workstead: Workstead
    caller: Caller
    own_directory: Path | None = None
    """The process's working directory, on stdio. A caller over HTTP has none."""
    follows_roots: bool = True
    """False if the user named the directory."""

    def context(
        self,
        project_id: str | None,
        conversation_id: str | None,
        cwd: str | None,
        ask_roots: Callable[[], Roots] = Roots,
    ) -> ToolContext:
        """`ask_roots` costs a round trip, so it is called only if the arguments leave a doubt."""
        self.workstead.pairing.require_home()  # Over HTTP, authentication checks this too.
        scope = self._scope(
            project_id, conversation_id, cwd, ask_roots if self.follows_roots else Roots
        )
        return ToolContext(self.workstead, self.caller, scope)

    def _scope(
        self,
        project_id: str | None,
        conversation_id: str | None,
        cwd: str | None,
        ask_roots: Callable[[], Roots],
    ) -> ResolvedScope:
        if run := self.caller.run:
            self._require_in_run(run, project_id, cwd)
            if not project_id:
                conversation_id = conversation_id or run.conversation_id
            elif not conversation_id:
                require_scope(self.workstead.database, self.caller.uid, project_id)
                return ResolvedScope(project_id)
        if conversation_id:
            found = self.workstead.conversations.get(self.caller, conversation_id)
            if found.conversation.status == "deleted":
                raise Deleted(f"Conversation {conversation_id} is deleted. Restore it first.")
            if project_id and project_id != found.project.id:
                raise ProjectMismatch("Pass a project_id or a conversation_id, not both.")
            return ResolvedScope(found.project.id)
        # Finding a scope looks through the user's projects, and a refusal may name them.
        authorize(self.caller, Action.READ, resources.Project(self.caller.acting_for, project_id))
        directory = WorkingDirectory(
            self.workstead.locator, self.caller.uid, self._disk(), self.own_directory, ask_roots
        )
        if not project_id:
            return directory.scope(cwd)
        try:
            require_scope(self.workstead.database, self.caller.uid, project_id)
        except ProjectNotFound:
            # A result may have named a checkout here, though nothing has been written to it yet.
            if here := directory.find(project_id, cwd):
                return here
            raise
        return ResolvedScope(project_id)

    def _require_in_run(self, run: RunReach, project_id: str | None, cwd: str | None) -> None:
        """A run's scope is its project's, so an argument can only repeat that, or be refused."""
        uid = self.caller.uid
        authorize(self.caller, Action.READ, resources.Documents(uid, scope=project_id))
        if cwd:
            path = self.workstead.conversations.workdir(self.caller, run.conversation_id)
            workdir = self.workstead.home.of(uid).workspace.resolve() / path.workdir_path
            directory = self._disk().real(Path(cwd))
            if directory is None or not directory.is_relative_to(workdir):
                raise Forbidden("That cwd is not in this run's workdir. Leave it out.")

    def _disk(self) -> Disk:
        if self.own_directory:
            return WholeDisk()
        return WorkspaceOnly(self.workstead.home.of(self.caller.uid).workspace)
