"""What users do with files: in their whole workspace, or in one conversation's directory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from typing import NamedTuple
from uuid import uuid4

from ...domain import resources
from ...domain.errors import InvalidPath, PathExists
from ...domain.file_change import FileDirectoryMade, FileMoved
from ...domain.identity import Caller
from ...domain.paging import Page, Window
from ...domain.paths import RelativePath
from ...domain.policy import Action, authorize
from ...domain.preconditions import Expected
from ...materializer import maintenance
from ...materializer.fs import entries, files, spelling, tree
from ...materializer.fs.ordering import Order
from ...materializer.fs.tree import Entry, Kind
from ...projections import visibility
from ...text.globs import Glob
from ..commit.unit_of_work import Outcome, UnitOfWorkFactory
from ..past import Moment, views
from . import intents, moves
from .arrivals import Arrivals
from .roots import Roots, RootSelector, keep_projects_free


class VisibleRoot(NamedTuple):
    workdir_path: str
    project_ids: list[str]


class Workspace:
    def __init__(self, uow_factory: UnitOfWorkFactory, roots: Roots, arrivals: Arrivals) -> None:
        self._roots, self._arrivals = roots, arrivals
        self._database, self._users = uow_factory.database, uow_factory.users

    def tree(
        self,
        selector: RootSelector,
        path: str,
        window: Window,
        *,
        recursive: bool,
        kind: Kind | None,
        include_unbound: bool,
        glob: str | None = None,
        order: Order = "bytes",
    ) -> Page[Entry]:
        selector.authorize(Action.READ)
        rule = None if include_unbound else self._roots.visibility(selector)
        wanted = Glob(glob) if glob else None
        with (
            self._roots.open(selector) as (root, _),
            root.open(spelling.as_listed(root, RelativePath.parse(path))) as top,
        ):
            return tree.page(
                top,
                window,
                recursive=recursive,
                kind=kind,
                visibility=rule,
                glob=wanted,
                order=order,
            )

    def without_host_path(self, selector: RootSelector, path: str) -> str:
        """An absolute path on the server, from the root on. Any other path stays as it is."""
        selector.authorize(Action.READ)
        workspace = self._users.home.of(selector.caller.uid).workspace
        base = str(self._roots.in_workspace(selector))
        for host in (workspace / base, workspace.resolve() / base):
            if f"{path}/".startswith(f"{host}/"):
                return path[len(f"{host}/") :]
        return path

    def visible_roots(
        self, caller: Caller, window: Window, as_of: Moment | None = None
    ) -> Page[VisibleRoot]:
        authorize(caller, Action.READ, resources.Workspace(caller.acting_for))
        [after] = window.after(str) or [""]
        reader = views(self._database, caller, as_of)
        roots = visibility.roots(reader, caller.uid).items()
        later = [VisibleRoot(*root) for root in roots if root[0] > after]
        return window.page(later, lambda root: [root.workdir_path])

    def make_directory(
        self, selector: RootSelector, text: str, expected: Expected = None
    ) -> Outcome[Entry]:
        """If it exists already, nothing is recorded."""
        selector.authorize(Action.CHANGE)
        with self._roots.locked(selector) as (uow, root, base):
            if not (path := spelling.as_listed(root, RelativePath.parse(text))):
                raise InvalidPath("The root exists already. Give a path inside it.")
            at = str((base / path).within_limits())
            nearest, missing = root.open_existing_part(path.parent)
            with nearest:
                status = None if missing else nearest.status(nearest.spelling(path.name))
                files.require_match(path, status, expected)
                if status is None:
                    with (
                        intents.recording(uow, FileDirectoryMade, str(uuid4()), None, path=at),
                        nearest.make(missing / path.name) as made,
                    ):
                        status = os.fstat(made.fd)
                elif (kind := tree.kind_of(status)) != "directory":
                    raise PathExists(f"'{path}' exists as a {kind}. Choose another name.")
            return uow.outcome(tree.describe(path, status))

    def open_file(self, selector: RootSelector, path: str) -> FileIO:
        selector.authorize(Action.READ_CONTENT)
        with self._roots.open(selector) as (root, _):
            return files.open_file(root, RelativePath.parse(path))

    def move(
        self, selector: RootSelector, source: str, target: str, expected: Expected = None
    ) -> Outcome[Entry]:
        selector.authorize(Action.CHANGE)

        @contextmanager
        def plan() -> Iterator[tuple[entries.Located, RelativePath]]:
            with self._roots.open(selector) as (root, base):
                to = entries.free_path(root, spelling.as_listed(root, RelativePath.parse(target)))
                with entries.locate(root, RelativePath.parse(source)) as entry:
                    yield entry, base / to

        with (
            maintenance.allow_removal(self._users.home),
            self._arrivals.keeping(selector.caller.uid, plan) as arrival,
            self._roots.locked(selector) as (uow, root, base),
            entries.locate(root, spelling.as_listed(root, RelativePath.parse(source))) as moving,
            self._users.workspace(uow.uid) as workspace,
        ):
            files.require_match(moving.path, moving.status, expected)
            wanted = spelling.as_listed(root, RelativePath.parse(target))
            destination = entries.free_path(root, wanted)
            if destination.is_at_or_under(moving.path):
                raise InvalidPath(f"'{moving.path}' cannot be moved into itself.")
            if not moving.is_directory:
                keep_projects_free(root, base / destination)
            base = spelling.as_listed(workspace, base)
            to = (base / destination).within_limits()
            with entries.locate(workspace, base / moving.path) as entry:
                moves.require_room(entry, entry.path, to)
                kind = tree.kind_of(entry.status)
                facts = {"path": str(to), "previous_path": str(entry.path), "kind": kind}
                id, content = str(uuid4()), arrival.content_of(entry)
                with intents.recording(uow, FileMoved, id, entry.status, content=content, **facts):
                    moves.move(uow, workspace, entry, to)
            return uow.outcome(tree.describe(destination, moving.status))
