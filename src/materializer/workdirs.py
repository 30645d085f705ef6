"""Projects' directories on disk: naming and making managed ones, and finding renamed ones."""

import os
from collections.abc import Iterator
from contextlib import suppress

from ..domain.errors import InvalidPath, PathNotFound, PermissionDenied, WorkdirUnavailable
from ..domain.paths import PROJECTS, RelativePath
from ..domain.text import UNSTORABLE
from .directory import Directory


def first_free(workspace: Directory, names: Iterator[str]) -> RelativePath:
    try:
        with workspace.child(PROJECTS) as projects:
            return projects.path / next(name for name in names if not projects.status(name))
    except PathNotFound:
        return RelativePath((PROJECTS, next(names)))
    except InvalidPath as error:
        raise WorkdirUnavailable(
            f"{error} New conversations get their directories in '{PROJECTS}', so move it away."
        ) from error


def make_managed(workspace: Directory, path: RelativePath) -> None:
    """Not synced: the follower syncs the parent before it passes the project."""
    try:
        parent = workspace.open(path.parent, exact=True)
    except PathNotFound:
        parent = workspace.make(path.parent)
    with parent:
        parent.make_child(path.name)


def sync_managed(workspace: Directory) -> None:
    with suppress(PathNotFound, InvalidPath), workspace.child(PROJECTS) as projects:
        projects.sync()


def fingerprint_at(workspace: Directory, path: RelativePath) -> str | None:
    with suppress(PathNotFound, InvalidPath), workspace.open(path, exact=True) as directory:
        return directory.fingerprint()
    return None


def renamed_to(workspace: Directory, path: RelativePath, fingerprint: str) -> RelativePath | None:
    """Where in the same parent the directory with this fingerprint is now."""
    with (
        suppress(PathNotFound, InvalidPath, PermissionDenied),
        workspace.open(path.parent, exact=True) as parent,
        os.scandir(parent.fd) as entries,
    ):
        for entry in entries:
            if (
                fingerprint.startswith(f"{entry.inode()}:")
                and not UNSTORABLE.search(entry.name)
                and fingerprint_at(parent, RelativePath([entry.name])) == fingerprint
            ):
                return parent.path / entry.name
    return None
