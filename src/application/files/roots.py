"""Where a request's paths start: in a conversation's workdir, or else in the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from ...domain import resources
from ...domain.errors import InvalidPath, PathNotFound
from ...domain.identity import Caller
from ...domain.paths import PROJECTS, ROOT, RelativePath, loose_form
from ...domain.policy import Action, authorize, history_start, is_allowed
from ...materializer.fs import spelling
from ...materializer.fs.directory import Directory
from ...materializer.fs.tree import Visibility
from ...projections import visibility
from ..commit.unit_of_work import UnitOfWork, UnitOfWorkFactory
from ..projects.resolver import Resolver, usable_binding
from . import moves


class RootSelector(NamedTuple):
    caller: Caller
    conversation_id: str | None = None

    def authorize(self, action: Action) -> None:
        owner, id = self.caller.acting_for, self.conversation_id
        resource = resources.Workspace(owner) if id is None else resources.Workdir(owner, id)
        authorize(self.caller, action, resource)

    @property
    def since(self) -> int:
        """The caller sees only the history that is after this position."""
        return history_start(self.caller)


class Roots:
    def __init__(self, uow_factory: UnitOfWorkFactory, resolver: Resolver) -> None:
        self._uow_factory, self._resolver = uow_factory, resolver
        self._users = uow_factory.users

    @contextmanager
    def open(
        self, selector: RootSelector, uow: UnitOfWork | None = None
    ) -> Iterator[tuple[Directory, RelativePath]]:
        """The directory that the request's paths start from, and its own path in the workspace."""
        caller, conversation_id = selector
        if conversation_id is None:
            create = is_allowed(caller, Action.CHANGE, resources.Workspace(caller.uid))
            root = self._users.workspace(caller.uid, create=create)
        else:
            _, (root, _) = self._resolver.conversation(caller.uid, conversation_id, uow)
        with root:
            base, root.path = root.path, ROOT
            yield root, base

    @contextmanager
    def locked(
        self, selector: RootSelector
    ) -> Iterator[tuple[UnitOfWork, Directory, RelativePath]]:
        with self._uow_factory.open(selector.caller) as uow:
            moves.finish_interrupted(uow)
            with self.open(selector, uow) as (root, base):
                yield uow, root, base

    def visibility(self, selector: RootSelector) -> Visibility | None:
        """What a listing or a search leaves out. In a workdir, that is nothing."""
        if selector.conversation_id is not None:
            return None
        database, uid = self._uow_factory.database, selector.caller.uid
        return Visibility(partial(visibility.roots, database, uid))

    def in_workspace(self, selector: RootSelector, text: str = "") -> RelativePath:
        """A path as history spells it. History outlasts a workdir, so that need not exist."""
        (caller, conversation_id), base = selector, ROOT
        if conversation_id is not None:
            binding = usable_binding(self._uow_factory.database, caller.uid, conversation_id)
            base = RelativePath.stored(binding.workdir_path)
        path = base / RelativePath.parse_escaped(text).within_limits()
        with suppress(PathNotFound), self.open(RootSelector(caller)) as (workspace, _):
            return base / spelling.as_listed(workspace, path)[len(base) :]
        return path


def keep_projects_free(workspace: Directory, path: RelativePath) -> None:
    """Refuse to give a top-level entry the name `projects`, in any spelling of it."""
    if len(path) != 1 or loose_form(path.name) != PROJECTS:
        return
    if path.name != PROJECTS:
        # Whether `Projects` is the same name shows only once the directory exists.
        workspace.make_child(PROJECTS)
    if PROJECTS in (path.name, spelling.as_listed(workspace, path).name):
        raise InvalidPath(f"'{PROJECTS}' is kept for conversations' directories. Use another name.")
