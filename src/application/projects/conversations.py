"""What users and platforms do with conversations."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from ...domain import resources
from ...domain.conversation import Conversation
from ...domain.errors import Deleted, ExternalIdExists, ProjectNotFound
from ...domain.events import Aggregate
from ...domain.identity import Caller, new_id
from ...domain.paging import Page, Window
from ...domain.paths import managed_names
from ...domain.policy import Action, authorize, is_allowed
from ...domain.preconditions import Expected, require_version
from ...domain.project import Project, SelectionStatus
from ...materializer import workdirs
from ...projections import conversations
from ...projections.conversations import CONVERSATIONS, Filter, Joined
from ...projections.projects import PROJECTS
from ..commit.materializing import require_done
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from ..past import Moment, views
from .requests import ConversationChanges, StartConversation
from .resolver import Resolver, no_conversation, usable_binding


class Workdir(NamedTuple):
    project_id: str
    workdir_path: str
    directory_mode: str
    runtime_scope_id: str
    workspace_host_path: str | None


class Conversations:
    def __init__(
        self, uow_factory: UnitOfWorkFactory, resolver: Resolver, timezone: ZoneInfo
    ) -> None:
        self._uow_factory, self._resolver, self._timezone = uow_factory, resolver, timezone
        self._database = uow_factory.database

    def start(self, caller: Caller, request: StartConversation) -> Outcome[Joined]:
        new = resources.Conversation(caller.acting_for, parent_id=request.parent_id)
        authorize(caller, Action.START, new)
        with self._uow_factory.open(caller) as uow:
            # A run's request ids are its own, or it could be answered with another's subagent.
            route = f"runs/{caller.run.id}/conversations" if caller.run else "conversations"
            id = new_id(caller.uid, route, "conversation", request.request_id)
            if request.request_id and (first := uow.rows.find(CONVERSATIONS, id)):
                request.require_same_as(first.request_digest)
                require_done(uow.catch_up(), first.project_id)
            else:
                uow.commit(*self._started(uow, id, request))
            return _answer(uow, id)

    def change(
        self, caller: Caller, id: str, changes: ConversationChanges, expected: Expected
    ) -> Outcome[Joined]:
        with self._changing(caller, id) as uow:
            conversation = _load(uow, id, expected)
            conversation.require_live()
            given = changes.model_fields_set
            if "title" in given:
                conversation.retitle(changes.title)
            if "metadata" in given:
                conversation.replace_metadata(changes.metadata or {})
            if "pinned" in given:
                conversation.set_pinned(changes.pinned)
            if "status" in given:
                conversation.set_archived(changes.status == "archived")
            uow.commit(conversation)
            return _answer(uow, id)

    def delete(self, caller: Caller, id: str, expected: Expected) -> Outcome[Joined]:
        with self._changing(caller, id) as uow:
            conversation = _load(uow, id, expected)
            subagents = _descendants(uow, id, lambda subagent: not subagent.deleted)
            conversation.delete()
            for subagent in subagents:
                subagent.delete(with_parent=True)
            uow.commit(conversation, *subagents)
            return _answer(uow, id)

    def restore(self, caller: Caller, id: str, expected: Expected) -> Outcome[Joined]:
        with self._changing(caller, id) as uow:
            conversation = _load(uow, id, expected)
            if conversation.parent_id:
                uow.load(Conversation, conversation.parent_id).require_live()
            subagents = _descendants(uow, id, lambda subagent: subagent.deleted_with_parent)
            for member in (conversation, *subagents):
                member.restore()
            uow.commit(conversation, *subagents)
            return _answer(uow, id)

    def resume(self, caller: Caller, id: str, expected: Expected = None) -> Outcome[Workdir]:
        with self._changing(caller, id) as uow:
            workdir = self.workdir(caller, id, uow=uow)
            conversation = _load(uow, id, expected)
            conversation.resume()
            uow.commit(conversation)
            return uow.outcome(workdir)

    def workdir(
        self, caller: Caller, id: str, as_of: Moment | None = None, uow: UnitOfWork | None = None
    ) -> Workdir:
        """Checked against the disk, unless it is a past one."""
        authorize(caller, Action.READ, resources.Workdir(caller.acting_for, id))
        if as_of is not None:
            reader = views(self._database, caller, as_of)
            bound = usable_binding(reader, caller.uid, id, past=True)
            path, mode = bound.workdir_path, bound.directory_mode
            return Workdir(bound.project_id, path, mode, bound.runtime_scope_id, None)
        bound, (directory, mode) = self._resolver.conversation(caller.uid, id, uow)
        directory.close()
        path, host_path = str(directory.path), None
        if is_allowed(caller, Action.SEE_HOST_PATH, resources.Workspace(caller.uid)):
            host_path = str(self._uow_factory.users.home.of(caller.uid).workspace)
        return Workdir(bound.project_id, path, mode, bound.runtime_scope_id, host_path)

    def get(self, caller: Caller, id: str, as_of: Moment | None = None) -> Joined:
        authorize(caller, Action.READ, resources.Conversation(caller.acting_for, id))
        reader = views(self._database, caller, as_of)
        found = conversations.find(reader, caller.uid, id)
        if found is None:
            raise no_conversation(id)
        return found

    def recent(
        self, caller: Caller, wanted: Filter, window: Window, as_of: Moment | None = None
    ) -> Page[Joined]:
        listed = resources.Conversation(caller.acting_for, parent_id=wanted.parent_id)
        authorize(caller, Action.READ, listed)
        reached = caller.run.conversation_ids if caller.run else None
        reader = views(self._database, caller, as_of)
        return conversations.recent(reader, caller.uid, wanted, window, reached)

    def _changing(self, caller: Caller, id: str) -> AbstractContextManager[UnitOfWork]:
        authorize(caller, Action.CHANGE, resources.Conversation(caller.acting_for, id))
        return self._uow_factory.open(caller)

    def _started(self, uow: UnitOfWork, id: str, request: StartConversation) -> list[Aggregate]:
        _require_unused(uow, request.external_id)
        details: dict[str, Any] = {
            "external_id": request.external_id,
            "agent_id": request.agent_id,
            "title": request.title,
            "metadata": request.metadata or {},
            "internal": request.internal,
            "request_digest": request.digest(),
        }
        if request.parent_id is not None:
            parent = _load(uow, request.parent_id)
            conversation = parent.start_subagent(id, request.project_id, **details)
        elif request.project_id is not None:
            _require_selectable(uow, request.project_id)
            conversation = Conversation.start(id, request.project_id, **details)
        else:
            project = self._implicit_project(uow, request)
            return [project, Conversation.start(id, project.id, **details)]
        bound = uow.rows.get(PROJECTS, conversation.project_id)
        self._resolver.project(bound, uow).directory.close()
        return [conversation]

    def _implicit_project(self, uow: UnitOfWork, request: StartConversation) -> Project:
        id = new_id(uow.uid, "conversations", "project", request.request_id)
        names = managed_names(id, uow.now.astimezone(self._timezone))
        with uow.users.workspace(uow.uid) as workspace:
            return Project.implicit(id, workdirs.first_free(workspace, names))


def _load(uow: UnitOfWork, id: str, expected: Expected = None) -> Conversation:
    if (row := uow.rows.find(CONVERSATIONS, id)) is None:
        raise no_conversation(id)
    if uow.rows.get(PROJECTS, row.project_id).status == "deleted":
        raise Deleted(f"Its project, {row.project_id}, is deleted. Restore the project first.")
    require_version(expected, row)
    return uow.load(Conversation, id)


def _descendants(
    uow: UnitOfWork, id: str, included: Callable[[Conversation], bool]
) -> list[Conversation]:
    found = []
    for subagent_id in conversations.subagents(uow.database, uow.uid, id):
        if included(subagent := _load(uow, subagent_id)):
            found += [subagent, *_descendants(uow, subagent_id, included)]
    return found


def _require_selectable(uow: UnitOfWork, project_id: str) -> None:
    project = uow.rows.find(PROJECTS, project_id)
    wanted = SelectionStatus.SELECTABLE, "active"
    if project is None or (project.selection_status, project.status) != wanted:
        raise ProjectNotFound(
            f"There is no active, selectable project '{project_id}'. Choose one from the list."
        )


def _require_unused(uow: UnitOfWork, external_id: str | None) -> None:
    if external_id and (
        first := conversations.with_external_id(uow.database, uow.uid, external_id)
    ):
        if not is_allowed(uow.caller, Action.READ, resources.Conversation(uow.uid, first)):
            raise ExternalIdExists(f"The external_id '{external_id}' is taken. Choose another.")
        raise ExternalIdExists(
            f"Conversation {first} already has the external_id '{external_id}'. Use that one.",
            conversation_id=first,
        )


def _answer(uow: UnitOfWork, id: str) -> Outcome[Joined]:
    return uow.outcome(conversations.joined_in(uow.rows, id))
