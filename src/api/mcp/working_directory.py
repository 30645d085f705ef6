"""The scope of where a client works: its `cwd` argument, its roots, or the process's directory."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...application.documents.locating import Locator, ResolvedScope
from ...domain.document import GLOBAL
from ...domain.errors import AmbiguousScope, InvalidPath, ProjectNotFound
from ...materializer.documents.checkouts import Disk

_ADVICE = "Pass the directory that you work in as cwd, or a project_id, which may be 'global'."


@dataclass(frozen=True)
class Roots:
    """What a client says of the directories that it works in."""

    paths: tuple[Path | None, ...] = ()
    """None stands for a root that is no path on this machine."""
    has_failed: bool = False
    """The client offered roots, and did not give them."""


@dataclass(frozen=True)
class WorkingDirectory:
    locator: Locator
    uid: str
    disk: Disk
    own: Path | None
    """This process's working directory on stdio, and None over HTTP."""
    ask_roots: Callable[[], Roots]

    def scope(self, cwd: str | None) -> ResolvedScope:
        roots = self._roots(cwd)
        directories = self._directories(cwd, roots)
        # A process that was started inside a root knows best which part the client works in.
        scopes = {}
        if self.own and roots.paths and not cwd and any(map(self.own.is_relative_to, directories)):
            scopes = self._scopes([self.own])
        scopes = scopes or self._scopes(directories)
        if len(scopes) > 1:
            named = ", ".join(f"{id} ({path})" for id, (_, path) in scopes.items())
            raise AmbiguousScope(f"Your client's roots are in several scopes: {named}. {_ADVICE}")
        for scope, _ in scopes.values():
            return scope
        if roots.has_failed:
            raise AmbiguousScope(f"Your client offers roots, but did not list them. {_ADVICE}")
        return ResolvedScope(GLOBAL)

    def find(self, id: str, cwd: str | None) -> ResolvedScope | None:
        """The scope with this id, if the client works in it."""
        with suppress(InvalidPath):
            for directory in (*self._directories(cwd, self._roots(cwd)), self.own):
                with suppress(ProjectNotFound):
                    return self.locator.named(self.uid, id, self.disk, directory)
        return None

    def _roots(self, cwd: str | None) -> Roots:
        """Over HTTP a relative `cwd` starts at the workspace, so it needs no roots either."""
        if cwd and (not self.own or os.path.isabs(os.path.expanduser(cwd))):
            return Roots()
        return self.ask_roots()

    def _directories(self, cwd: str | None, roots: Roots) -> list[Path]:
        if not self.own:
            # A remote client's roots are mostly on its own machine, and say nothing of a scope.
            found = self._real([Path(cwd)] if cwd else list(filter(None, roots.paths)))
            if cwd and not found:
                raise InvalidPath(
                    "That cwd is not a directory in your workspace. Pass a project_id instead."
                )
            return found
        starts = [it.parent if os.path.isfile(it) else it for it in roots.paths if it]
        wanted = [
            it / os.path.expanduser(cwd or "") for it in (starts if roots.paths else [self.own])
        ]
        if not (found := self._real(wanted)):
            what = wanted[0] if wanted else "Your client's root"
            raise InvalidPath(f"{what} is not a directory. Pass another cwd, or a project_id.")
        return found

    def _real(self, paths: list[Path]) -> list[Path]:
        return list(filter(None, map(self.disk.real, paths)))

    def _scopes(self, directories: list[Path]) -> dict[str, tuple[ResolvedScope, Path]]:
        """By id, each with a directory in it. A directory that has no scope adds none."""
        found = ((self.locator.locate(self.uid, self.disk, it), it) for it in directories)
        return {scope.id: (scope, path) for scope, path in found if scope.id != GLOBAL}
