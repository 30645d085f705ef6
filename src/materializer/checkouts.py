"""Finds git checkouts by reading git's own files. Nothing of a checkout is ever run."""

import os
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from ..domain.errors import InvalidPath, PathNotFound, PermissionDenied
from ..domain.paths import RelativePath
from . import files
from .directory import Directory

MOST_BYTES_READ = 64 * 1024

_UNREACHABLE = (PathNotFound, InvalidPath, PermissionDenied)


class Disk(ABC):
    """The part of the filesystem that a caller may have looked at."""

    root: Path

    @abstractmethod
    def real(self, path: Path) -> Path | None:
        """The directory's one true path, or None if it is not to be seen."""

    def lineage(self, directory: Path) -> list[Path]:
        return [path for path in (directory, *directory.parents) if path.is_relative_to(self.root)]

    def read(self, directory: Path | None, name: str) -> str | None:
        if directory is not None:
            with (
                suppress(OSError, *_UNREACHABLE),
                self._open(directory) as parent,
                files.open_file(parent, RelativePath([name])) as file,
            ):
                return os.fsdecode(file.read(MOST_BYTES_READ)).rstrip("\r\n")
        return None

    @abstractmethod
    def _open(self, directory: Path) -> Directory: ...


class WholeDisk(Disk):
    """For a caller on this machine, who can see it anyway."""

    root = Path("/")

    def real(self, path: Path) -> Path | None:
        return Path(os.path.realpath(path)) if os.path.isdir(path) else None

    def _open(self, directory: Path) -> Directory:
        return Directory.at(directory)


class WorkspaceOnly(Disk):
    """For a remote caller. No path outside is touched, and no link is followed."""

    def __init__(self, workspace: Path) -> None:
        self._spellings = workspace, workspace.resolve()
        self.root = self._spellings[-1]

    def real(self, path: Path) -> Path | None:
        path = Path(os.path.normpath(self.root / path))
        for workspace in self._spellings:
            if path.is_relative_to(workspace):
                with (
                    suppress(OSError, ValueError, *_UNREACHABLE),
                    self._open(self.root / path.relative_to(workspace)) as directory,
                ):
                    return self.root.joinpath(*directory.path)
        return None

    def _open(self, directory: Path) -> Directory:
        with Directory.at(self.root) as workspace:
            return workspace.open(directory.relative_to(self.root).parts)


def main_worktree(disk: Disk, directory: Path) -> Path | None:
    """If the directory is a checkout's root, the root of that clone's main worktree."""
    if disk.read(disk.real(directory / ".git"), "HEAD") is not None:
        return directory
    pointer = disk.read(directory, ".git") or ""
    if not pointer.startswith("gitdir: "):
        return None
    if (git := disk.real(directory / pointer.removeprefix("gitdir: "))) is None:
        raise _stranded(directory)
    if (shared := disk.read(git, "commondir")) is None:
        return directory  # A submodule.
    if (common := disk.real(git / shared)) is None:
        raise _stranded(directory)
    if common.name == ".git":
        return common.parent
    # A submodule's repository names its main worktree. A bare one has none, and stands for it.
    named = re.search(r'^\s*worktree\s*=\s*"?(.+?)"?\s*$', disk.read(common, "config") or "", re.M)
    return (named and disk.real(common / named[1])) or common


def is_checkout(path: Path) -> bool:
    """Whether a recorded path still holds a checkout, or a bare repository."""
    return any(os.path.exists(path / name) for name in (".git", "HEAD"))


def _stranded(directory: Path) -> InvalidPath:
    return InvalidPath(
        f"The checkout '{directory.name}' points at a repository that cannot be reached from here. "
        "Run `git worktree repair` if it has moved, or pass a project_id."
    )
