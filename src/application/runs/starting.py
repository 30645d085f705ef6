"""Starting a run: in a conversation's workdir, or in a git checkout."""

from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from ...domain import resources
from ...domain.conversation import Conversation
from ...domain.errors import Forbidden, RunEnded
from ...domain.identity import Caller, Interface, new_id
from ...domain.paths import RelativePath
from ...domain.policy import Action, authorize, is_allowed
from ...domain.preconditions import Expected, require_version
from ...domain.run import Run, RunStatus, Snapshot
from ...projections import runs
from ...projections.conversations import CONVERSATIONS
from ...projections.projects import PROJECTS
from ...projections.runs import RUNS, Located, RunRow
from ...store.records import timestamp
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from ..context import Context, Contexts
from ..identity import run_tokens
from ..projects.conversations import Workdir
from ..projects.resolver import Resolver
from .commands import RunCommands
from .requests import StartRun
from .snapshots import OnProgress, open_checkout
from .undo_recovery import UndoRecovery


class Started(NamedTuple):
    located: Located
    token: str
    context: Context


class RunStarter:
    def __init__(
        self,
        uow_factory: UnitOfWorkFactory,
        resolver: Resolver,
        commands: RunCommands,
        contexts: Contexts,
        undos: UndoRecovery,
    ) -> None:
        self._uow_factory, self._database = uow_factory, uow_factory.database
        self._resolver, self._contexts, self._undos = resolver, contexts, undos
        self._commands, self._snapshots = commands, commands.snapshots

    def in_conversation(
        self,
        caller: Caller,
        conversation_id: str,
        request: StartRun,
        expected: Expected = None,
        progress: OnProgress = None,
    ) -> Outcome[Started]:
        """`expected` is about the conversation, as when it is resumed."""
        authorize(caller, Action.START, resources.Run(caller.acting_for, None, conversation_id))
        id = new_id(caller.uid, f"conversations/{conversation_id}/runs", "run", request.request_id)
        outcome = None
        # A try fails only if another request got in during its scan, so one always gets through.
        while outcome is None:
            if request.request_id and RUNS.find(self._database, caller.uid, id):
                self._commands.settle(caller)
                outcome = self._repeat(caller, id, request)
            else:
                outcome = self._try(caller, id, conversation_id, request, expected, progress)
        located, token, workdir = outcome.resource
        context = self._contexts.of_run(caller, located.run, workdir)
        return Outcome(Started(located, token, context), outcome.position)

    def in_checkout(
        self,
        caller: Caller,
        worktree: Path,
        request: StartRun,
        progress: OnProgress = None,
        parent: RunRow | None = None,
    ) -> Outcome[Located]:
        """Such a run has no token. `worktree` lies outside the workspace."""
        authorize(caller, Action.START, resources.Run(caller.acting_for))
        if caller.interface is not Interface.CLI:
            raise Forbidden("Only the command line starts a run outside the workspace.")
        uid, root = caller.uid, RelativePath.stored(str(worktree.resolve())).escaped
        id = new_id(uid, f"checkouts/{root}/runs", "run", request.request_id)
        self._uow_factory.users.ensure(uid)
        self._commands.settle(caller)
        with (
            self._undos.claim(uid, root),
            open_checkout(root) as directory,
            self._snapshots.budget(uid, parent.top_id if parent else None) as budget,
            self._snapshots.store(uid).writing() as writer,
        ):
            snapshot = self._snapshots.take(writer, directory, budget, progress)
            snapshot = self._snapshots.as_first(writer.store, uid, runs.place_of(root), snapshot)
            with self._uow_factory.open(caller, create=False) as uow:
                if first := uow.rows.find(RUNS, id):
                    request.require_same_as(first.request_digest)
                else:
                    uow.commit(_new_run(uow, id, snapshot, request, parent, root=root))
                return uow.outcome(runs.located_in(uow.rows, id))

    def _try(
        self,
        caller: Caller,
        id: str,
        conversation_id: str,
        request: StartRun,
        expected: Expected,
        progress: OnProgress,
    ) -> Outcome[tuple[Located, str, Workdir]] | None:
        uid = caller.uid
        binding, (directory, _) = self._resolver.conversation(uid, conversation_id)
        with directory, self._undos.claim(uid, binding.workdir_path):
            self._commands.settle(caller)  # Or a run that is over would count as an overlap.
            previous = runs.latest_in_conversation(self._database, uid, conversation_id)
            is_subagent = binding.runtime_scope_id != conversation_id
            parent = self._parent(caller, conversation_id) if is_subagent else None
            if parent and _id(previous) != id:
                self._snapshots.require_room(uid, parent.top_id)
            if previous and previous.status == RunStatus.RUNNING:
                if previous.id != id:  # That is this same request, which was sent twice.
                    require_version(
                        expected, CONVERSATIONS.find(self._database, uid, conversation_id)
                    )
                    self._commands.end(caller, previous.id, by="next_run")
                return None
            with (
                self._snapshots.budget(uid, parent.top_id if parent else None) as budget,
                self._snapshots.store(uid).writing() as writer,
            ):
                snapshot = self._snapshots.take(writer, directory, budget, progress)
                snapshot = self._snapshots.as_first(writer.store, uid, binding.project_id, snapshot)
                with self._uow_factory.open(caller, create=False) as uow:
                    row = uow.rows.get(CONVERSATIONS, conversation_id)
                    latest = runs.latest_in_conversation(self._database, uid, conversation_id)
                    above = self._parent(caller, conversation_id) if is_subagent else None
                    if (
                        (_id(latest), _id(above)) != (_id(previous), _id(parent))
                        or (request.request_id and uow.rows.find(RUNS, id))
                        or row.status == "deleted"
                        or uow.rows.get(PROJECTS, row.project_id).workdir_path
                        != binding.workdir_path
                    ):
                        return None
                    require_version(expected, row)
                    conversation = uow.load(Conversation, conversation_id)
                    conversation.resume()
                    run = _new_run(uow, id, snapshot, request, parent, conversation_id=row.id)
                    token, write = run_tokens.mint(caller, id, conversation_id, uow.now)
                    uow.commit(conversation, run, also=[write])
                    return self._answer(uow, id, token)

    def _parent(self, caller: Caller, conversation_id: str) -> RunRow | None:
        """The running run of the nearest conversation above, whoever starts the subagent's."""
        now, at_work = (
            timestamp(self._uow_factory.clock()),
            runs.running(self._database, caller.uid),
        )
        running = {it.run.conversation_id: it.run for it in at_work if it.run.expires_at > now}
        above: str | None = conversation_id
        while running and above and (row := CONVERSATIONS.find(self._database, caller.uid, above)):
            parent = running.get(above) if (above := row.parent_id) else None
            if parent and (caller.run is None or parent.is_part_of(caller.run.id)):
                return parent
        if caller.run:
            raise RunEnded(f"Run {caller.run.id} has ended, so it can start no subagent's run.")
        return None

    def _repeat(
        self, caller: Caller, id: str, request: StartRun
    ) -> Outcome[tuple[Located, str, Workdir]]:
        with self._uow_factory.open(caller, create=False) as uow:
            first = uow.rows.get(RUNS, id)
            request.require_same_as(first.request_digest)
            authorize(caller, Action.READ, resources.Run(caller.uid, id))
            token, write = run_tokens.mint(caller, id, str(first.conversation_id), uow.now)
            uow.commit(also=[write])
            return self._answer(uow, id, token)

    def _answer(
        self, uow: UnitOfWork, id: str, token: str
    ) -> Outcome[tuple[Located, str, Workdir]]:
        located, host_path = runs.located_in(uow.rows, id), None
        conversation = uow.rows.get(CONVERSATIONS, str(located.run.conversation_id))
        project = uow.rows.get(PROJECTS, conversation.project_id)
        if is_allowed(uow.caller, Action.SEE_HOST_PATH, resources.Workspace(uow.uid)):
            host_path = str(uow.users.home.of(uow.uid).workspace)
        place = project.id, project.workdir_path, project.directory_mode
        workdir = Workdir(*place, conversation.runtime_scope_id, host_path)
        return uow.outcome((located, token, workdir))


def _id(run: RunRow | None) -> str | None:
    return run.id if run else None


def _new_run(
    uow: UnitOfWork,
    id: str,
    snapshot: Snapshot,
    request: StartRun,
    parent: RunRow | None,
    **place: Any,
) -> Run:
    expires_at = timestamp(uow.now + timedelta(seconds=request.expires_in))
    details = request.model_dump(exclude={"request_id", "expires_in"}) | place
    details["request_digest"] = request.digest()
    if parent is None:
        return Run.start(id, snapshot, expires_at, **details)
    above = uow.load(Run, parent.id)
    return above.start_subagent(id, snapshot, expires_at, now=timestamp(uow.now), **details)
