"""The regular files that a search visits, in the order of the tree."""

import os
import stat
from bisect import bisect_left
from collections.abc import Iterator

from ...domain.errors import PermissionDenied
from ...domain.paths import MAX_PATH_BYTES, RelativePath
from .directory import Directory
from .staging import is_temporary
from .tree import PathFilter, Visibility
from .walker import Walker, subdirectories

OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


class SearchWalk:
    """Goes through `top`, or through its entry `only`, from the path `start` on."""

    def __init__(
        self,
        top: Directory,
        only: str | None,
        start: RelativePath,
        visibility: Visibility | None,
        glob: PathFilter | None,
    ) -> None:
        self._top, self._only, self._start = top, only, start
        self._visibility, self._glob = visibility, glob
        self.skipped = 0
        """Entries that are closed to the server, or lie deeper than a path can name."""

    def __iter__(self) -> Iterator[tuple[str, int | None, int]]:
        """Each entry's path from `top`; and, if it is a file to search, its descriptor and size.

        The others are yielded so that the caller can stop at any point.
        """
        glob, prefixes = self._glob, [""]
        with Walker(self._top, names=self._names, on_denied=self._count) as walker:
            for name, status, _ in walker:
                path, fd = prefixes[depth := walker.depth] + name, None
                if name[0] == "." and (name == ".git" or is_temporary(name)):
                    walker.prune()
                elif len(path) > MAX_PATH_BYTES:
                    self.skipped += 1
                    walker.prune()
                    continue
                elif stat.S_ISREG(status.st_mode):
                    if glob is None or glob.matches(path, False):
                        fd = self._open(walker, name)
                elif glob is None or glob.may_match_under(path):
                    prefixes[depth + 1 :] = [f"{path}/"]
                else:
                    walker.prune()
                try:
                    yield path, fd, status.st_size
                finally:
                    if fd is not None:
                        os.close(fd)

    def _open(self, walker: Walker, name: str) -> int | None:
        try:
            return os.open(name, OPEN_FILE, dir_fd=walker.fd)
        except FileNotFoundError:
            return None
        except OSError:
            self.skipped += 1
            return None

    def _names(self, walker: Walker) -> list[str]:
        shown = self._visibility.names_in(walker.directory.path) if self._visibility else None
        if self._only is not None:
            return [self._only] if shown is None else []
        if shown is None:
            names = os.listdir(walker.fd)
        else:
            names = [name for name in subdirectories(walker) if name in shown]
        names.sort(key=None if "".join(names).isascii() else os.fsencode)
        if walker.depth < len(self._start) and self._start.is_at_or_under(walker.path):
            first = os.fsencode(self._start[walker.depth])
            return names[bisect_left(names, first, key=os.fsencode) :]
        return names

    def _count(self, path: RelativePath, error: PermissionDenied) -> None:
        self.skipped += 1
