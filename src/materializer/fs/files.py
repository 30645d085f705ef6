"""Reading a file, and writing one so that it appears whole or not at all."""

import errno
import os
import shutil
import stat
from contextlib import ExitStack, suppress
from io import FileIO
from pathlib import Path

from ...domain.errors import InvalidPath, PathExists, PathNotFound, WorksteadError
from ...domain.paths import RelativePath
from ...domain.preconditions import Expected
from .directory import Directory, to_domain_error, translate_errors
from .staging import temporary_in, temporary_name
from .syscalls import NO_HARD_LINKS, exchange, rename_without_replacing
from .tree import Entry, describe

COPY_BYTES = 1024**2
_NEW_FILE = os.O_CREAT | os.O_EXCL | os.O_RDWR


def open_file(root: Directory, path: RelativePath) -> FileIO:
    _require_name(path)
    with root.open(path.parent) as parent, translate_errors(path):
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


def etag(status: os.stat_result) -> str:
    return f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}"


def change_stamp(status: os.stat_result) -> tuple[int, int, int, int]:
    """Unlike the ETag, it differs after a write that put the modification time back."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def require_match(path: RelativePath, status: os.stat_result | None, expected: Expected) -> None:
    if expected:
        expected.require(f"'{path}'", status and etag(status), status and status.st_mtime)


class Upload:
    """A file that has no name in the workspace until `publish`. Closing it sooner drops it."""

    def __init__(
        self,
        root: Directory,
        path: RelativePath,
        staging: Path,
        overwrite: bool,
        expected: Expected,
    ) -> None:
        _require_name(path)
        self.path, self._overwrite, self._expected = path, overwrite, expected
        self._temporary = temporary_name()
        self._exchanged: tuple[Directory, os.stat_result] | None = None
        """Where the replaced file has the temporary name, and what took its place."""
        with ExitStack() as stack, translate_errors(path):
            nearest, missing = root.open_existing_part(path.parent)
            self._nearest = stack.enter_context(nearest)
            self.check(old := None if missing else nearest.status(nearest.spelling(path.name)))
            self._old = old
            self._staging = stack.enter_context(Directory.at(staging))
            stack.callback(self._unstage, self._temporary)
            self._holder: Directory | None = None
            """Where the file has its temporary name, if it has one."""
            if (fd := _unnamed_file(nearest)) is None:
                fd = os.open(self._temporary, _NEW_FILE, 0o666, dir_fd=self._staging.fd)
                self._holder = self._staging
            self._file = stack.enter_context(FileIO(fd, "r+"))
            self._cleanup = stack.pop_all()

    def close(self) -> None:
        self._cleanup.close()

    def fileno(self) -> int:
        return self._file.fileno()

    def write(self, chunk: bytes | bytearray) -> None:
        with translate_errors(self.path):
            rest = memoryview(chunk)
            while rest:
                rest = rest[self._file.write(rest) :]

    def sync(self) -> None:
        """The slow part, to be done before any lock is taken."""
        with translate_errors(self.path):
            if self._holder is self._staging and not _on_one_device(self._staging, self._nearest):
                # If that directory has gone, `publish` makes it again and copies then.
                with suppress(FileNotFoundError, PathNotFound):
                    self._copy_into(self._nearest)
            os.fsync(self._file.fileno())

    def publish(self, root: Directory) -> tuple[Entry, bool]:
        """The file, and whether it is new. The path is walked again, as it may have moved."""
        with translate_errors(self.path), root.make(self.path.parent) as parent:
            name = parent.spelling(self.path.name)
            self.check(old := parent.status(name))
            try:
                self._put(parent, name, old)
            except OSError as error:
                if error.errno not in (errno.EXDEV, *NO_HARD_LINKS):
                    raise
                self._copy_into(parent)
                self._put(parent, name, old)
            status = os.fstat(self._file.fileno())
            if self._exchanged:
                self._file.close()  # The replaced file stays until `close`, for `take_back`.
            else:
                self.close()
            parent.sync()
            return describe(parent.path / name, status), old is None

    def take_back(self, parent: Directory, name: str) -> bool:
        """Give the name back to the very file that was replaced. False if that was not kept."""
        if not self._exchanged:
            return False
        (holder, placed), self._exchanged = self._exchanged, None
        while True:
            returning = os.lstat(self._temporary, dir_fd=holder.fd)
            exchange(holder.fd, self._temporary, parent.fd, name)
            if os.path.samestat(os.lstat(self._temporary, dir_fd=holder.fd), placed):
                return True
            placed = returning  # What came out is a shell's, and newer still. It goes back in.

    def check(self, old: os.stat_result | None) -> None:
        require_match(self.path, old, self._expected)
        if old:
            _require_file(self.path, old)
            if not self._overwrite:
                raise PathExists(f"'{self.path}' exists. Pass overwrite=true to replace it.")

    def _put(self, parent: Directory, name: str, old: os.stat_result | None) -> None:
        # Only if it differs, since a volume that has no modes may refuse the call.
        if old and (old.st_mode ^ os.fstat(self._file.fileno()).st_mode) & 0o777:
            os.fchmod(self._file.fileno(), old.st_mode & 0o777)
        if old:  # Only a rename replaces, so the file needs a name first.
            holder = self._holder or self._name_temporarily(parent)
            if not (self._expected and self._exchange(holder, parent, name)):
                os.rename(self._temporary, name, src_dir_fd=holder.fd, dst_dir_fd=parent.fd)
        elif self._holder:
            holder = self._holder
            rename_without_replacing(holder.fd, self._temporary, parent.fd, name, may_link=True)
        else:
            self._link(parent, name)

    def _exchange(self, holder: Directory, parent: Directory, name: str) -> bool:
        """A shell may replace the file after the last check. An exchange shows what was there."""
        if not exchange(holder.fd, self._temporary, parent.fd, name):
            return False
        self._exchanged = holder, os.fstat(self._file.fileno())
        try:
            self.check(os.lstat(self._temporary, dir_fd=holder.fd))
        except WorksteadError:
            self.take_back(parent, name)
            raise
        return True

    def _name_temporarily(self, parent: Directory) -> Directory:
        """In staging, where no user sees it, unless that is on another volume."""
        try:
            self._link(holder := self._staging, self._temporary)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            holder, self._temporary = self._reserve_name_in(parent)
            self._link(holder, self._temporary)
        self._holder = holder
        return holder

    def _copy_into(self, directory: Directory) -> None:
        """No rename crosses a mount, so the whole file goes beside its target first."""
        holder, name = self._reserve_name_in(directory)
        staged = os.fstat(self._file.fileno())
        fd = os.open(name, _NEW_FILE, (self._old or staged).st_mode & 0o777, dir_fd=holder.fd)
        copy = self._cleanup.enter_context(FileIO(fd, "r+"))
        self._file.seek(0)
        with open(fd, "wb", closefd=False) as buffered:
            shutil.copyfileobj(self._file, buffered, COPY_BYTES)
        with suppress(PermissionError):  # A share may give every file to one owner.
            os.utime(fd, ns=(staged.st_atime_ns, staged.st_mtime_ns))
        os.fsync(fd)
        self._unstage(self._temporary)
        self._file, self._holder, self._temporary = copy, holder, name

    def _reserve_name_in(self, directory: Directory) -> tuple[Directory, str]:
        holder, name = self._cleanup.enter_context(directory.duplicate()), temporary_name()
        self._cleanup.enter_context(temporary_in(holder, name, self._staging))
        return holder, name

    def _link(self, directory: Directory, name: str) -> None:
        os.link(f"/proc/self/fd/{self._file.fileno()}", name, dst_dir_fd=directory.fd)

    def _unstage(self, name: str) -> None:
        # On a read-only volume, unlink fails even for a missing file. `sweep` removes leftovers.
        with suppress(OSError):
            os.unlink(name, dir_fd=self._staging.fd)


def _on_one_device(one: Directory, other: Directory) -> bool:
    return os.fstat(one.fd).st_dev == os.fstat(other.fd).st_dev


def _unnamed_file(directory: Directory) -> int | None:
    """Such a file leaves nothing behind even if the server is killed. NFS has none."""
    if not hasattr(os, "O_TMPFILE"):
        return None
    try:
        return os.open(".", os.O_TMPFILE | os.O_RDWR, 0o666, dir_fd=directory.fd)
    except OSError as error:
        if error.errno in (errno.EOPNOTSUPP, errno.EISDIR, errno.EINVAL, errno.ENOSYS):
            return None
        raise


def _require_name(path: RelativePath) -> None:
    if not path:
        raise InvalidPath("The root is a directory. Give a file's path in the parameter 'path'.")


def _require_file(path: RelativePath, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise to_domain_error(OSError(errno.EISDIR, ""), path)
    if stat.S_ISLNK(status.st_mode):
        raise to_domain_error(OSError(errno.ELOOP, ""), path)
    if not stat.S_ISREG(status.st_mode):
        raise InvalidPath(f"'{path}' is a pipe, socket or device, not a regular file.")
