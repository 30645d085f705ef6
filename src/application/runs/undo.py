"""Undo: take a snapshot, plan, change the files under a journal, and record it all as a run."""

from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from hashlib import sha256
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from ...domain import resources
from ...domain.errors import HistoryExpired, InvalidPath, RunInProgress, UndoConflict
from ...domain.identity import Caller, new_id
from ...domain.paths import ROOT, RelativePath
from ...domain.policy import Action, authorize
from ...domain.preconditions import Expected, require_version
from ...domain.run import RunFinished, RunStatus, Snapshot
from ...domain.text import compact_json
from ...domain.undo import Conflict, Reason
from ...materializer import maintenance
from ...materializer.fs.directory import quoted
from ...materializer.history import trees
from ...materializer.history.entries import EMPTY_TREE
from ...materializer.history.store import Writer
from ...materializer.history.trees import Change, compare
from ...materializer.undo.journal import ChangedMeanwhile
from ...materializer.undo.plan import Plan
from ...projections import runs
from ...projections.runs import RUNS, Located
from ...store import log
from ..commit.unit_of_work import Outcome, UnitOfWorkFactory
from ..documents.copies import Copies
from ..projects.resolver import Resolver
from ..requests import Create, example
from .changes import RunChanges
from .commands import RunCommands
from .documents import DocumentChange
from .queries import ListedChange, RunQueries
from .undo_documents import DocumentPlan
from .undo_recovery import Intent, UndoRecovery
from .undo_selection import after_earlier_undos, select
from .undo_workdir import UndoWorkdir, adopt, open_workdir, projects_in

# Files that change during an undo make it start again, up to this many times in all.
TRIES = 5
MAX_SKIPPED_IN_EVENT = 1000


class UndoRun(Create):
    model_config = example(request_id="undo-1", paths=["reports"], on_conflict="skip")

    paths: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)] | None = Field(
        None, description="Only these, and all under them. A document goes by its filename or id."
    )
    after_step: Annotated[int, Field(ge=0)] | None = Field(
        None, description="Keep this step and all before it."
    )
    on_conflict: Literal["refuse", "skip", "overwrite"] = "refuse"
    dry_run: bool = Field(False, description="Change nothing, and say what would change.")

    def digest(self) -> str:
        """Even with no `request_id`, so that a second click is known for one."""
        asked = [self.paths, self.after_step or 0, self.on_conflict]
        return sha256(compact_json(asked).encode()).hexdigest()


class Undone(NamedTuple):
    located: Located
    skipped: list[Conflict]


class DryRun(NamedTuple):
    changes: list[ListedChange]
    conflicts: list[Conflict]
    not_kept: list[str]


class _Planned(NamedTuple):
    first: Snapshot
    files: Plan
    documents: DocumentPlan
    mode: int | None
    """That the workdir is to have. None if it is gone, and stays so."""

    @property
    def conflicts(self) -> list[Conflict]:
        files = sorted(self.files.conflicts.items())
        return [Conflict(path=p.escaped, reason=it) for p, it in files] + self.documents.conflicts

    @property
    def skipped(self) -> list[Conflict]:
        lost = [Conflict(path=it.escaped, reason=Reason.NOT_KEPT) for it in self.files.not_kept]
        return self.conflicts + lost


class Undo:
    def __init__(
        self,
        uow_factory: UnitOfWorkFactory,
        resolver: Resolver,
        copies: Copies,
        commands: RunCommands,
        queries: RunQueries,
        recovery: UndoRecovery,
    ) -> None:
        self._uow_factory, self._database = uow_factory, uow_factory.database
        self._resolver, self._copies, self._recovery = resolver, copies, recovery
        self._commands, self._queries = commands, queries

    def undo(
        self, caller: Caller, id: str, request: UndoRun, expected: Expected = None
    ) -> Outcome[Undone | DryRun]:
        authorize(caller, Action.UNDO, resources.Run(caller.acting_for, id))
        undo_id = new_id(caller.uid, f"runs/{id}/undo", "run", request.request_id)
        self._commands.settle(caller)
        home, races = self._uow_factory.users.home, Counter[RelativePath]()
        with nullcontext() if request.dry_run else maintenance.allow_removal(home):
            while True:
                if first := self._repeated(caller.uid, undo_id, request):
                    return first
                changes = self._queries.changes_of(caller, id, Action.UNDO, request.after_step)
                require_version(expected, changes.run)
                busy = {path for path, times in races.items() if times > 1}
                try:
                    return self._try(caller, undo_id, changes, request, busy)
                except ChangedMeanwhile as race:
                    races[race.path] += 1
                    if races.total() == TRIES:
                        changing = Conflict(path=race.path.escaped, reason=Reason.CHANGING)
                        raise _refusal([changing]) from None

    def _try(
        self,
        caller: Caller,
        undo_id: str,
        changes: RunChanges,
        request: UndoRun,
        busy: set[RelativePath],
    ) -> Outcome[Undone | DryRun]:
        located = Located(changes.run, changes.workdir_path)
        self._require_over(located, [])
        files, documents = select(changes, request.paths)
        with self._recovery.claim(caller.uid, located.workdir_path, exclusive=True):
            if first := self._repeated(caller.uid, undo_id, request):
                return first
            self._require_over(located, files)
            with (
                open_workdir(self._uow_factory, self._resolver, located) as workdir,
                changes.store.writing() as writer,
            ):
                plan = self._plan(writer, workdir, changes, files, documents, request, busy)
                if request.dry_run:
                    lost = [path.escaped for path in plan.files.not_kept]
                    return Outcome(DryRun(list(_preview(writer, plan)), plan.conflicts, lost), None)
                if plan.conflicts and request.on_conflict == "refuse":
                    raise _refusal(plan.conflicts)
                try:
                    return self._apply(caller, undo_id, located, request, writer, workdir, plan)
                except ChangedMeanwhile as race:
                    raise ChangedMeanwhile(
                        RelativePath(race.path[len(workdir.missing) :])
                    ) from None

    def _plan(
        self,
        writer: Writer,
        workdir: UndoWorkdir,
        changes: RunChanges,
        files: list[Change],
        documents: list[DocumentChange],
        request: UndoRun,
        busy: set[RelativePath],
    ) -> _Planned:
        store, start, end = changes.store, changes.start, changes.end
        if ".git" in workdir.path / workdir.missing and files:
            raise InvalidPath("The workdir is inside `.git`, where an undo changes nothing.")
        first = self._commands.snapshots.take(writer, None if workdir.missing else workdir.top)
        now, overwrite = first.root or EMPTY_TREE, request.on_conflict == "overwrite"
        # A workdir that is gone or replaced is the run's doing only if the run left it just so.
        if workdir.problem and (
            bool(first.root) != bool(end.root) or any(compare(store, now, end.root or EMPTY_TREE))
        ):
            raise workdir.problem
        others = projects_in(self._uow_factory, Located(changes.run, changes.workdir_path))
        workdirs = {path for path, project in others if project.status != "deleted"}
        plan = Plan(store, now, changes, overwrite=overwrite, workdirs=workdirs, busy=busy)
        plan.reverse(after_earlier_undos(self._database, changes, files, plan, request.digest()))
        forgotten = [path for path, it in plan.conflicts.items() if it is Reason.FORGOTTEN]
        if forgotten and request.on_conflict != "skip":
            raise HistoryExpired(
                f"What the run found at {quoted(forgotten[0])} has passed its retention, or was "
                "forgotten. To undo the rest, set on_conflict to skip."
            )
        reverted = DocumentPlan(
            self._uow_factory, self._copies, changes.run.uid, overwrite=overwrite
        )
        reverted.reverse(documents)
        is_whole = start.root and request.paths is None
        if workdir.missing:
            mode = start.mode if plan.targets or (is_whole and not plan.conflicts) else None
        else:
            mode = start.mode if is_whole and end.root and first.mode == end.mode else first.mode
        return _Planned(first, plan, reverted, mode)

    def _apply(
        self,
        caller: Caller,
        undo_id: str,
        located: Located,
        request: UndoRun,
        writer: Writer,
        workdir: UndoWorkdir,
        plan: _Planned,
    ) -> Outcome[Undone | DryRun]:
        run, first = located.run, plan.first
        last, items = first.model_copy(update={"new_bytes": 0, "tree_bytes": 0}), {}
        if plan.mode is not None:
            for data in plan.files.merged.values():
                writer.put(data)
            root = trees.replace(writer, first.root or EMPTY_TREE, plan.files.targets)
            last = last.model_copy(update={"root": root, "mode": plan.mode})
            items = dict(workdir.with_itself(plan.files.items(), first.mode, plan.mode))
        undo = self._commands.undo_as_run(
            undo_id,
            run,
            first,
            last,
            [document for _, document in plan.documents.changed],
            request_digest=request.digest(),
            skipped=plan.skipped[:MAX_SKIPPED_IN_EVENT],
        )
        project_id = None if workdir.problem else run.project_id
        intent = Intent(run.uid, undo_id, located.workdir_path, project_id, workdir.path)
        with self._recovery.journalled(intent, workdir.top) as journal:
            journal.apply(workdir.top, items)
            with (
                self._uow_factory.open(caller, create=False) as uow,
                plan.documents.storing(uow) as documents,
            ):
                if runs.located_in(uow.rows, run.id).workdir_path != located.workdir_path:
                    raise ChangedMeanwhile(ROOT)
                uow.commit(*documents, undo, also=adopt(uow, located, workdir, items))
                return uow.outcome(Undone(runs.located_in(uow.rows, undo_id), plan.skipped))

    def _repeated(
        self, uid: str, undo_id: str, request: UndoRun
    ) -> Outcome[Undone | DryRun] | None:
        if request.dry_run or not (first := RUNS.find(self._database, uid, undo_id)):
            return None
        request.require_same_as(first.request_digest)
        finished = log.of_subject(self._database, uid, undo_id, 1)[0].event()
        assert isinstance(finished, RunFinished)
        return Outcome(Undone(runs.get(self._database, uid, undo_id), finished.skipped), None)

    def _require_over(self, located: Located, files: list[Change]) -> None:
        """The run must be over, like all at or above its workdir, or below it around `files`."""
        run, own = located.run, RelativePath.from_escaped(located.workdir_path)
        if run.status == RunStatus.RUNNING:
            raise RunInProgress(f"Run {run.id} is still going. Finish it first.", run_id=run.id)
        for other, path in runs.running(self._database, run.uid):
            theirs = RelativePath.from_escaped(path)
            if own.is_at_or_under(theirs) or (
                theirs.is_at_or_under(own)
                and any((own / it.path).is_at_or_under(theirs) for it in files)
            ):
                raise RunInProgress(
                    f"Run {other.id} is at work on these files. Finish it first.", run_id=other.id
                )


def _preview(writer: Writer, plan: _Planned) -> Iterator[ListedChange]:
    """As the undo's own changes would be listed."""
    now = plan.first.root or EMPTY_TREE
    for it in compare(writer.store, now, trees.replace(writer, now, plan.files.targets)):
        if it.listed:
            yield ListedChange(it.path.escaped, it.change, it.entry.kind, it.entry.size, it.kept)
    for row, document in plan.documents.changed:
        was, will_be = row.status == "live", document.status == "live"
        yield ListedChange(
            document.filename,
            "added" if not was else "modified" if will_be else "deleted",
            "document",
            document.text.size,
            True,
            document_id=row.id,
        )


def _refusal(conflicts: list[Conflict]) -> UndoConflict:
    first, others = conflicts[0], len(conflicts) - 1
    more = f" and {others:,} more" if others else ""
    return UndoConflict(
        f"Nothing was changed, because of a conflict at '{first.path}' ({first.reason}){more}. "
        "Set on_conflict to skip or overwrite, or name other paths.",
        conflicts=[it.model_dump(mode="json") for it in conflicts],
    )
