"""Reading a file, and writing one so that it appears whole or not at all."""

import errno
import os
import secrets
import stat
import time
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path

from ..domain.errors import InvalidPath, PathExists
from ..domain.paths import RelativePath
from .directory import Directory, explain, explained
from .syscalls import rename_without_replacing
from .tree import Entry, describe

ABANDONED_AFTER_SECONDS = 24 * 3600


def open_file(root: Directory, path: RelativePath) -> FileIO:
    _require_name(path)
    with root.open(path.parent) as parent, explained(path):
        name = parent.spelling(path.name)
        # Look first, since merely opening a device can act on it. Look again, in case of a swap.
        _require_file(path, os.lstat(name, dir_fd=parent.fd))
        fd = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent.fd)
        try:
            _require_file(path, os.fstat(fd))
        except InvalidPath:
            os.close(fd)
            raise
        return FileIO(fd)


class Upload:
    """A file that has no name in the workspace until `publish`. Closing it before drops it."""

    def __init__(self, root: Directory, path: RelativePath, overwrite: bool, staging: Path) -> None:
        _require_name(path)
        self._path, self._overwrite = path, overwrite
        self._temporary = f".workstead-{secrets.token_hex(8)}"
        with ExitStack() as stack, explained(path):
            self._nearest, self._missing = root.open_existing_part(path.parent)
            stack.enter_context(self._nearest)
            if not self._missing:
                self._existing(self._nearest, self._nearest.spelling(path.name))
            self._staging = None
            fd = _unnamed_file(self._nearest)
            if fd is None:
                self._staging = stack.enter_context(Directory.at(staging))
                stack.callback(self._remove_temporary, self._staging)
                flags = os.O_CREAT | os.O_EXCL | os.O_WRONLY
                fd = os.open(self._temporary, flags, 0o666, dir_fd=self._staging.fd)
            self._file = stack.enter_context(FileIO(fd, "w"))
            self.close = stack.pop_all().close

    def write(self, chunk: bytes | bytearray) -> None:
        with explained(self._path):
            rest = memoryview(chunk)
            while rest:
                rest = rest[self._file.write(rest) :]

    def publish(self) -> tuple[Entry, bool]:
        """The file, and whether it is new."""
        with explained(self._path):
            os.fsync(self._file.fileno())
            with self._nearest.make(self._missing) as parent:
                name = parent.spelling(self._path.name)
                if old := self._existing(parent, name):
                    os.fchmod(self._file.fileno(), old.st_mode & 0o777)
                self._put_in_place(parent, name)
                parent.sync()
                return describe(parent.path / name, os.fstat(self._file.fileno())), old is None

    def _put_in_place(self, parent: Directory, name: str) -> None:
        holder = self._staging or parent
        try:
            if self._staging is None:
                unnamed = f"/proc/self/fd/{self._file.fileno()}"
                os.link(unnamed, self._temporary, dst_dir_fd=parent.fd, follow_symlinks=True)
            if self._overwrite:
                os.rename(self._temporary, name, src_dir_fd=holder.fd, dst_dir_fd=parent.fd)
            else:
                rename_without_replacing(holder.fd, self._temporary, parent.fd, name)
        finally:
            self._remove_temporary(holder)

    def _existing(self, parent: Directory, name: str) -> os.stat_result | None:
        if status := parent.status(name):
            _require_file(self._path, status)
            if not self._overwrite:
                raise PathExists(f"'{self._path}' exists. Pass overwrite=true to replace it.")
        return status

    def _remove_temporary(self, holder: Directory) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._temporary, dir_fd=holder.fd)


def sweep(staging: Path) -> None:
    """Remove what killed uploads left, on a filesystem that has no unnamed files."""
    with suppress(FileNotFoundError):
        for file in staging.glob(".workstead-*"):
            if time.time() - file.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                file.unlink()


def _unnamed_file(directory: Directory) -> int | None:
    """Such a file leaves nothing behind even if the server is killed. NFS has none."""
    if not hasattr(os, "O_TMPFILE"):
        return None
    try:
        return os.open(".", os.O_TMPFILE | os.O_WRONLY, 0o666, dir_fd=directory.fd)
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            return None
        raise


def _require_name(path: RelativePath) -> None:
    if not path:
        raise InvalidPath("The root is a directory. Give a file's path in the parameter 'path'.")


def _require_file(path: RelativePath, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise explain(OSError(errno.EISDIR, ""), path)
    if stat.S_ISLNK(status.st_mode):
        raise explain(OSError(errno.ELOOP, ""), path)
    if not stat.S_ISREG(status.st_mode):
        raise InvalidPath(f"'{path}' is a pipe, socket or device, not a regular file.")
