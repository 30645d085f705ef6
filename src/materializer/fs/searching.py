"""The regular files that a search visits, in the order of the tree.

It does without `Walker`, whose `lstat` of each entry would take a fifth of a search's time.
"""

import os
import stat
from collections.abc import Iterator

from ...domain.paths import MAX_PATH_BYTES, RelativePath
from .directory import Directory
from .directory_stack import DirectoryStack
from .sorted_names import sorted_names
from .staging import is_temporary
from .tree import PathFilter, Visibility
from .walker import CHANGED

_OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK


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

    def __iter__(self) -> Iterator[tuple[str, int | None]]:
        """Each entry's path from `top`, with a descriptor if it is a file to search.

        The others are yielded so that the caller can stop at any point.
        """
        glob = self._glob
        with DirectoryStack(self._top) as stack:
            levels = [("", self._listed(stack))]
            while levels:
                prefix, listed = levels[-1]
                for name, is_directory in listed:
                    if len(path := prefix + name) > MAX_PATH_BYTES:
                        self.skipped += 1
                    elif is_directory:
                        yield path, None
                        if (not glob or glob.may_match_under(path)) and self._enter(stack, name):
                            levels.append((f"{path}/", self._listed(stack)))
                            break
                    elif glob and not glob.matches(path, False):
                        yield path, None
                    else:
                        try:
                            fd = os.open(name, _OPEN_FILE, dir_fd=stack.fd)
                        except OSError as error:
                            self._pass_by(error)
                            continue
                        try:
                            yield path, fd
                        finally:
                            os.close(fd)
                else:
                    levels.pop()
                    if levels:
                        stack.up()

    def _enter(self, stack: DirectoryStack, name: str) -> bool:
        try:
            stack.down(name)
        except OSError as error:
            self._pass_by(error)
            return False
        return True

    def _pass_by(self, error: OSError) -> None:
        if isinstance(error, PermissionError | BlockingIOError):
            self.skipped += 1
        elif error.errno not in CHANGED:
            raise error

    def _listed(self, stack: DirectoryStack) -> Iterator[tuple[str, bool]]:
        """The files and directories here, and which of the two each is."""
        shown = self._visibility.names_in(stack.directory.path) if self._visibility else None
        if self._only is not None:
            return iter([(self._only, False)] if shown is None else [])
        first = b""
        if stack.depth < len(self._start) and self._start.is_at_or_under(stack.path):
            first = os.fsencode(self._start[stack.depth])
        return (
            (name, kind == stat.S_IFDIR)
            for name, kind in sorted_names(stack.fd, "bytes", first)
            if kind
            and (name[0] != "." or not (name == ".git" or is_temporary(name)))
            and (shown is None or (name in shown and kind == stat.S_IFDIR))
        )
