"""The one way to visit a tree: depth first, by descriptor, and never through a link.

    with Walker(top, leaving=True) as walker:
        for step in walker:
            if step.name == ".git":
                walker.prune()
            elif step.is_file:
                os.open(step.name, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=walker.fd)

It holds a fixed number of descriptors. For each level it keeps one name and the names still to
visit, and it builds a path only when asked.
"""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ...domain.errors import PermissionDenied
from ...domain.paths import RelativePath
from .directory import Directory, to_domain_error
from .directory_stack import DirectoryStack

# The entry was removed, or became something else, since it was listed.
CHANGED = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class Step(NamedTuple):
    """An entry of the walker's current directory."""

    name: str
    status: os.stat_result
    """Of the entry itself, not of what a link points at, and as it was when first met."""
    leaving: bool = False
    """Whether this is a directory's second step, after all that is in it."""

    @property
    def is_directory(self) -> bool:
        return stat.S_ISDIR(self.status.st_mode)

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.status.st_mode)


def unsorted(walker: "Walker") -> list[str]:
    return os.listdir(walker.fd)


def in_byte_order(walker: "Walker") -> list[str]:
    return sorted(os.listdir(walker.fd), key=os.fsencode)


def subdirectories(walker: "Walker") -> list[str]:
    with os.scandir(walker.fd) as entries:
        return [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]


def fail(path: RelativePath, error: PermissionDenied) -> None:
    raise error


def skip(path: RelativePath, error: PermissionDenied) -> None:
    pass


class Walker(DirectoryStack):
    """Yields a step for each entry under `top`, a directory before its contents.

    During a step, `fd`, `path`, `depth` and `directory` describe the directory that holds the
    entry. What vanishes meanwhile is passed by. A failing disk raises StorageUnavailable.

    `only` limits the walk to one entry of `top`, and all under it.
    `names` is called on entering each directory, and returns the names to visit there, in order.
    It must read the disk before it returns.
    `leaving` adds a second step for each directory that was not pruned, readable or not.
    `on_denied` is told the path, from `top`, of what the server may not read. If it returns, the
    walk goes on without that.
    """

    def __init__(
        self,
        top: Directory,
        *,
        only: str | None = None,
        names: Callable[["Walker"], Iterable[str]] = unsorted,
        leaving: bool = False,
        on_denied: Callable[[RelativePath, PermissionDenied], None] = fail,
    ) -> None:
        super().__init__(top)
        self._only, self._list, self._leaving, self._on_denied = only, names, leaving, on_denied
        self._pruned = False

    def prune(self) -> None:
        """Do not enter the directory of the current step."""
        self._pruned = True

    def __iter__(self) -> Iterator[Step]:
        above: list[tuple[Iterator[str], Step]] = []
        names = self._names_here() if self._only is None else iter([self._only])
        while True:
            for name in names:
                try:
                    status = os.lstat(name, dir_fd=self.fd)
                except OSError as error:
                    self._report(error, name)
                    continue
                self._pruned = False
                yield (step := Step(name, status))
                if stat.S_ISDIR(status.st_mode) and not self._pruned:
                    if self._enter(name):
                        above.append((names, step))
                        names = self._names_here()
                        break
                    if self._leaving:
                        yield Step(name, status, leaving=True)
            else:
                if not above:
                    return
                names, step = above.pop()
                self.up()
                if self._leaving:
                    yield Step(step.name, step.status, leaving=True)

    def _enter(self, name: str) -> bool:
        try:
            self.down(name)
        except OSError as error:
            self._report(error, name)
            return False
        return True

    def _names_here(self) -> Iterator[str]:
        try:
            return iter(self._list(self))
        except OSError as error:
            self._report(error)
            return iter(())

    def _report(self, error: OSError, *name: str) -> None:
        if error.errno not in CHANGED:
            translated = to_domain_error(error, self.directory.path / name)
            if not isinstance(translated, PermissionDenied):
                raise translated from error
            self._on_denied(self.path / name, translated)
