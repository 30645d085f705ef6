"""What users do with projects."""

from collections.abc import Callable
from typing import NamedTuple

from ...domain import resources
from ...domain.errors import ExternalIdExists, ProjectNotFound, WorksteadError
from ...domain.identity import Caller, new_id
from ...domain.paging import Page, Window
from ...domain.paths import RelativePath
from ...domain.policy import Action, authorize
from ...domain.preconditions import Expected, require_version
from ...domain.project import DirectoryMode, Project, SelectionStatus
from ...materializer.fs import spelling
from ...projections import history, projects
from ...projections.projects import PROJECTS, Filter, ProjectRow
from ...store import fingerprints
from ...store.fingerprints import Fingerprint
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from ..files.moves import finish_interrupted
from ..past import Moment, views
from .requests import LinkProject, ProjectChanges, PromoteProject
from .resolver import Resolver


class Inspected(NamedTuple):
    project: ProjectRow
    workdir_status: str | None = None
    """None for a past moment, since only the disk knows it."""
    suggested_path: str | None = None


class Projects:
    def __init__(self, uow_factory: UnitOfWorkFactory, resolver: Resolver) -> None:
        self._uow_factory, self._resolver = uow_factory, resolver
        self._database = uow_factory.database

    def link(self, caller: Caller, request: LinkProject) -> Outcome[Inspected]:
        authorize(caller, Action.CREATE, resources.Project(caller.acting_for))
        with self._uow_factory.open(caller) as uow:
            id = new_id(caller.uid, "projects", "project", request.request_id)
            if first := uow.rows.find(PROJECTS, id):
                request.require_same_as(first.request_digest)
            else:
                _require_unused(uow, request.external_id)
                finish_interrupted(uow)
                path, taken = _choose(uow, RelativePath.parse_workdir(request.workdir.path))
                project = Project.link(
                    id,
                    request.name,
                    path,
                    request.digest(),
                    external_id=request.external_id,
                    metadata=request.metadata or {},
                )
                project.instruct(request.instructions)
                uow.commit(project, also=[fingerprints.save(caller.uid, id, taken)])
            return self._answer(uow, id)

    def promote(
        self, caller: Caller, id: str, request: PromoteProject, expected: Expected
    ) -> Outcome[Inspected]:
        authorize(caller, Action.CHANGE, resources.Project(caller.acting_for, id))
        with self._uow_factory.open(caller) as uow:
            finish_interrupted(uow)
            project = _load(uow, id, expected)
            is_first_time = project.selection_status is SelectionStatus.IMPLICIT
            project.promote(request.name, request.external_id)
            if is_first_time:
                _require_unused(uow, request.external_id)
                # As with a link, the directory must be there. Clean-up may have taken it.
                self._resolver.project(uow.rows.get(PROJECTS, id), uow).directory.close()
                project.replace_metadata(request.metadata or {})
                uow.commit(project)
            return self._answer(uow, id)

    def change(
        self, caller: Caller, id: str, changes: ProjectChanges, expected: Expected
    ) -> Outcome[Inspected]:
        def change(project: Project) -> None:
            project.require_editable()
            if "name" in changes.model_fields_set:
                project.rename(changes.name)
            if "instructions" in changes.model_fields_set:
                project.instruct(changes.instructions or "")
            if "metadata" in changes.model_fields_set:
                project.replace_metadata(changes.metadata or {})

        return self._command(caller, id, expected, change)

    def relink(self, caller: Caller, id: str, text: str, expected: Expected) -> Outcome[Inspected]:
        authorize(caller, Action.CHANGE, resources.Project(caller.acting_for, id))
        with self._uow_factory.open(caller) as uow:
            finish_interrupted(uow)
            project = _load(uow, id, expected)
            project.require_active()
            path, taken = _choose(uow, RelativePath.parse_workdir(text))
            known = fingerprints.of_project(self._database, caller.uid, id)
            if (str(path), taken) != (project.workdir_path, known):
                project.relink(path)
                uow.commit(project, also=[fingerprints.save(caller.uid, id, taken)])
            return self._answer(uow, id)

    def accept_replaced(
        self, caller: Caller, dry_run: bool
    ) -> tuple[list[ProjectRow], dict[str, WorksteadError]]:
        """Relink each replaced project to its own path. Returns those, and by id the failures."""
        authorize(caller, Action.CHANGE, resources.Project(caller.acting_for))
        accepted, failures, relinked, writes = [], {}, [], []
        with self._uow_factory.open(caller) as uow:
            finish_interrupted(uow)
            for row in projects.of_user(self._database, caller.uid):
                if row.directory_mode != DirectoryMode.LINKED:
                    continue
                if self._resolver.status(row, uow)[0] != "replaced":
                    continue
                try:
                    path, taken = _choose(uow, RelativePath.stored(row.workdir_path))
                except WorksteadError as error:
                    if row.status == "active":
                        failures[row.id] = error
                    continue
                project = uow.load(Project, row.id)
                project.accept_replacement(path)
                accepted.append(row)
                relinked.append(project)
                writes.append(fingerprints.save(caller.uid, row.id, taken))
            if not dry_run:
                uow.commit(*relinked, also=writes)
        return accepted, failures

    def delete(self, caller: Caller, id: str, expected: Expected) -> Outcome[Inspected]:
        return self._command(caller, id, expected, Project.delete)

    def restore(self, caller: Caller, id: str, expected: Expected) -> Outcome[Inspected]:
        return self._command(caller, id, expected, Project.restore)

    def get(self, caller: Caller, id: str, as_of: Moment | None = None) -> Inspected:
        authorize(caller, Action.READ, resources.Project(caller.acting_for, id))
        reader = views(self._database, caller, as_of)
        project = PROJECTS.find(reader, caller.uid, id)
        if project is None:
            raise no_project(id)
        if as_of is not None:
            return Inspected(project)
        return Inspected(project, *self._resolver.status(project))

    def selectable(
        self, caller: Caller, wanted: Filter, window: Window, as_of: Moment | None = None
    ) -> Page[ProjectRow]:
        authorize(caller, Action.READ, resources.Project(caller.acting_for))
        reader = views(self._database, caller, as_of)
        return projects.selectable(reader, caller.uid, wanted, window)

    def history(
        self, caller: Caller, q: str | None, window: Window, as_of: Moment | None = None
    ) -> Page[history.Candidate]:
        authorize(caller, Action.READ, resources.Project(caller.acting_for))
        reader = views(self._database, caller, as_of)
        return history.candidates(reader, caller.uid, q, window)

    def _command(
        self, caller: Caller, id: str, expected: Expected, decide: Callable[[Project], None]
    ) -> Outcome[Inspected]:
        authorize(caller, Action.CHANGE, resources.Project(caller.acting_for, id))
        with self._uow_factory.open(caller) as uow:
            project = _load(uow, id, expected)
            decide(project)
            uow.commit(project)
            return self._answer(uow, id)

    def _answer(self, uow: UnitOfWork, id: str) -> Outcome[Inspected]:
        project = uow.rows.get(PROJECTS, id)
        return uow.outcome(Inspected(project, *self._resolver.status(project, uow)))


def _choose(uow: UnitOfWork, path: RelativePath) -> tuple[RelativePath, Fingerprint]:
    """The directory to link, with its path as the disk spells it."""
    with (
        uow.users.workspace(uow.uid) as workspace,
        workspace.open(spelling.as_listed(workspace, path)) as directory,
    ):
        return directory.path, Fingerprint(directory.fingerprint(), workspace.fingerprint())


def _require_unused(uow: UnitOfWork, external_id: str | None) -> None:
    if external_id and (first := projects.with_external_id(uow.database, uow.uid, external_id)):
        advice = "Use" if first.status == "active" else "Restore"
        raise ExternalIdExists(
            f"Project {first.id} already has the external_id '{external_id}'. {advice} that one.",
            project_id=first.id,
        )


def _load(uow: UnitOfWork, id: str, expected: Expected) -> Project:
    if (row := uow.rows.find(PROJECTS, id)) is None:
        raise no_project(id)
    require_version(expected, row)
    return uow.load(Project, id)


def no_project(id: str) -> ProjectNotFound:
    return ProjectNotFound(f"There is no project '{id}'. Check the id in the project list.")
