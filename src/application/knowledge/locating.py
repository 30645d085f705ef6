"""Which scope a working directory belongs to, and keeping that true when a checkout moves."""

from pathlib import Path
from typing import NamedTuple

from ...domain.checkout import Checkout, checkout_ids
from ...domain.document import GLOBAL
from ...domain.errors import AmbiguousScope, InvalidPath, ProjectNotFound
from ...domain.identity import Caller
from ...domain.paths import RelativePath
from ...domain.project import SelectionStatus
from ...domain.text import UNSTORABLE
from ...materializer.checkouts import Disk, WholeDisk, main_worktree
from ...projections import checkouts, documents, knowledge_bases, projects
from ...projections.checkouts import CHECKOUTS
from ...projections.projects import ProjectRow
from ..resolver import Resolver
from ..session import Sessions


class Located(NamedTuple):
    id: str
    checkout: Path | None = None
    """Where it is, if it is a checkout. It may not have been recorded yet."""


class Locator:
    def __init__(self, sessions: Sessions, resolver: Resolver) -> None:
        self._sessions, self._resolver, self._database = sessions, resolver, sessions.database

    def locate(self, uid: str, disk: Disk, directory: Path) -> Located:
        """The scope of the nearest checkout or workdir at or above a real path."""
        workspace = self._sessions.users.home.of(uid).workspace.resolve()
        for place in disk.lineage(directory):
            main = main_worktree(disk, place)
            checkout = Located(self._checkout_id(uid, main), main) if main else None
            sharers = self._projects_in(uid, workspace, place)
            if not (checkout or sharers):
                continue
            if main and main != place:  # A worktree goes wherever its clone does.
                sharers = sharers or self._projects_in(uid, workspace, main)
            return self._choose(uid, checkout, sharers)
        return Located(GLOBAL)

    def record(self, caller: Caller, scope: Located) -> None:
        """Before the first write to a checkout's scope."""
        if scope.checkout:
            with self._sessions.open(caller) as session:
                if session.rows.find(CHECKOUTS, scope.id) is None:
                    session.commit(Checkout.record(scope.id, str(scope.checkout)))

    def relink(self, caller: Caller, id: str, path: Path) -> Path:
        disk = WholeDisk()
        roots = (main_worktree(disk, place) for place in disk.lineage(disk.real(path) or Path()))
        if (main := next(filter(None, roots), None)) is None:
            raise InvalidPath(f"{path} is not in a git checkout. Give the checkout's new place.")
        with self._sessions.open(caller) as session:
            if session.rows.find(CHECKOUTS, id) is None:
                raise ProjectNotFound(
                    f"There is no checkout {id}. See `workstead knowledge scopes`."
                )
            if (present := self._checkout_id(caller.uid, main)) != id:
                if self._holds_documents(caller.uid, present, "live"):
                    raise AmbiguousScope(
                        f"{main} already has documents, in the scope {present}. "
                        "Move what you need out of it and delete them, then relink."
                    )
                checkout = session.load(Checkout, id)
                checkout.relink(str(main))
                session.commit(checkout)
        return main

    def _checkout_id(self, uid: str, main: Path) -> str:
        if UNSTORABLE.search(path := str(main)):
            raise InvalidPath("The checkout's path is not UTF-8. Rename it, or pass a project_id.")
        unused = (id for id in checkout_ids(path) if not CHECKOUTS.find(self._database, uid, id))
        return checkouts.at(self._database, uid, path) or next(unused)

    def _projects_in(self, uid: str, workspace: Path, directory: Path) -> list[ProjectRow]:
        if workspace not in directory.parents or UNSTORABLE.search(str(directory)):
            return []
        path = RelativePath(directory.relative_to(workspace).parts)
        return projects.active_at(self._database, uid, path)

    def _choose(self, uid: str, checkout: Located | None, sharers: list[ProjectRow]) -> Located:
        by_id = {project.id: project for project in sharers}
        everyone = [*map(Located, by_id), *([checkout] if checkout else [])]
        holders = [it for it in everyone if self._holds_documents(uid, it.id, "live")]
        # Or else the scope would change under an agent that has deleted its last document.
        holders = holders or [it for it in everyone if self._holds_documents(uid, it.id, "trashed")]
        selectable = [p for p in sharers if p.selection_status == SelectionStatus.SELECTABLE]
        best = holders or [Located(project.id) for project in selectable or sharers] or everyone
        if len(best) > 1:
            names = {id: f"{id} ({project.name or 'implicit'})" for id, project in by_id.items()}
            listed = ", ".join(names.get(it.id, f"{it.id} (the checkout)") for it in best)
            raise AmbiguousScope(
                f"Several scopes share this directory: {listed}. Pass one as project_id."
            )
        if project := by_id.get(best[0].id):
            self._resolver.project(project).directory.close()
        return best[0]

    def _holds_documents(self, uid: str, scope: str, status: str) -> bool:
        bases = knowledge_bases.ids(self._database, uid)
        return any(documents.any_in(self._database, uid, id, scope, status) for id in bases)
