"""Replacing a file with a changed copy of itself, without losing what a shell writes meanwhile."""

import os
from typing import Self

from ...domain.errors import FileBusy
from ...domain.paths import RelativePath
from . import files, leases
from .directory import Directory, translate_errors


class Original:
    """The file as it is before the change. Writers wait until it is closed."""

    def __init__(self, root: Directory, path: RelativePath) -> None:
        self._root, self._path = root, path
        self._file = files.open_file(root, path)
        self._fd = self._file.fileno()
        if not leases.keep_writers_out(self._fd):
            self._file.close()
            raise FileBusy(f"A program has '{path}' open for writing. Edit it once that is done.")
        self.status = os.fstat(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read(self) -> bytes:
        with translate_errors(self._path):
            return os.pread(self._fd, os.fstat(self._fd).st_size, 0)

    def pass_on_late_writes(self, before: bytes, upload: files.Upload) -> bool:
        """Call it after the copy took the file's name, since a writer that waited has the old one.

        What that appends goes to the end of the copy. If it does anything else, its content takes
        the copy's place, and the answer is False: the change must be made again. So it is if
        the writer keeps the old file open, which then gets its name back.
        """
        if not leases.has_writer(self._fd) and self.read() == before:
            return True
        with translate_errors(self._path), self._root.open(self._path.parent) as parent:
            flags = os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
            name = parent.spelling(self._path.name)
            with open(os.open(name, flags, dir_fd=parent.fd), "ab") as copy:
                leases.keep_all_out(copy.fileno())  # So that the writer's next line comes after.
                leases.release(self._fd)
                if not leases.keep_writers_out(self._fd) and upload.take_back(parent, name):
                    return False
                latest = self.read()
                if is_append := latest.startswith(before):
                    copy.write(latest[len(before) :])
                else:
                    copy.truncate(0)
                    copy.write(latest)
                return is_append
