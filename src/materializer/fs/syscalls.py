"""The system calls that Python's `os` lacks, or that only some filesystems answer."""

import ctypes
import errno
import fcntl
import os
import struct
import sys
from contextlib import suppress

_LIBC = ctypes.CDLL(None, use_errno=True)
_STATX = getattr(_LIBC, "statx", None)
_RENAMEAT2 = getattr(_LIBC, "renameat2", None)
_SYNCFS = getattr(_LIBC, "syncfs", None)

_AT_EMPTY_PATH = 0x1000
_AT_SYMLINK_NOFOLLOW = 0x100
_STATX_ATTR_MOUNT_ROOT = 0x2000
_STATX_ATTRIBUTES_OFFSET = 8
_STATX_KNOWN_ATTRIBUTES_OFFSET = 56
_STATX_BTIME = 0x800
_STATX_BTIME_OFFSET = 80
_FS_IOC_GETVERSION = 0x80087601
_RENAME_NOREPLACE = 1
_RENAME_EXCHANGE = 2
_LABEL = "user.workstead"
_SECOND = 10**9

NO_HARD_LINKS = (errno.EPERM, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)


def fingerprint(fd: int) -> str:
    """What tells a directory from a later one of the same name.

    ext4 reuses an inode number at once, hence the birth time and the generation. The device
    number is left out, because it changes between mounts.
    """
    return f"{os.fstat(fd).st_ino}:{_birth(fd)}:{_generation(fd)}"


def birth_time(fd: int) -> float | None:
    return float(_birth(fd) or 0) or None


def _birth(fd: int) -> str:
    """In seconds, or empty where the filesystem does not keep it."""
    answer = _statx(fd, "", _AT_EMPTY_PATH, _STATX_BTIME)
    if answer and struct.unpack_from("I", answer)[0] & _STATX_BTIME:
        return "{}.{:09}".format(*struct.unpack_from("qI", answer, _STATX_BTIME_OFFSET))
    return str(getattr(os.fstat(fd), "st_birthtime", ""))


def _statx(fd: int, name: str, flags: int, wanted: int) -> bytes | None:
    answer = ctypes.create_string_buffer(256)
    failed = not _STATX or _STATX(fd, os.fsencode(name), flags, wanted, answer)
    return None if failed else answer.raw


def _generation(fd: int) -> str:
    if sys.platform == "linux":
        with suppress(OSError):
            return fcntl.ioctl(fd, _FS_IOC_GETVERSION, bytes(8)).hex()
    return ""


def filesystem_type(fd: int) -> int | None:
    """Its number in Linux's `statfs`, where it is the first field."""
    answer = ctypes.create_string_buffer(256)
    if sys.platform != "linux" or _LIBC.fstatfs(fd, answer):
        return None
    return int(struct.unpack_from("L", answer)[0])


def time_tick(time_ns: int) -> int:
    """File times advance in ticks: of 10 ms at most, or up to 2 s where they have no fraction."""
    return _SECOND // 40 if time_ns % _SECOND else 3 * _SECOND


def is_mount_point(parent_fd: int, name: str, status: os.stat_result) -> bool:
    """A bind mount can have its parent's device number, so Linux is asked outright."""
    if answer := _statx(parent_fd, name, _AT_SYMLINK_NOFOLLOW, 0):
        [known] = struct.unpack_from("Q", answer, _STATX_KNOWN_ATTRIBUTES_OFFSET)
        [attributes] = struct.unpack_from("Q", answer, _STATX_ATTRIBUTES_OFFSET)
        if known & _STATX_ATTR_MOUNT_ROOT:
            return bool(attributes & _STATX_ATTR_MOUNT_ROOT)
    return status.st_dev != os.fstat(parent_fd).st_dev


def label(fd: int, project_id: str) -> None:
    """Only a hint, for finding a directory after a rename. Not every filesystem can keep one."""
    with suppress(OSError, AttributeError):
        os.setxattr(fd, _LABEL, project_id.encode())


def keeps_labels(fd: int) -> bool:
    try:
        os.getxattr(fd, _LABEL)
    except OSError as error:
        return error.errno != errno.ENOTSUP
    except AttributeError:
        return False
    return True


def label_of(fd: int) -> str | None:
    with suppress(OSError, AttributeError):
        return os.getxattr(fd, _LABEL).decode(errors="replace")
    return None


def sync_volume(fd: int) -> None:
    """Far cheaper than syncing each of many new files."""
    if _SYNCFS is None:
        os.sync()
    elif _SYNCFS(fd) != 0:
        raise OSError(code := ctypes.get_errno(), os.strerror(code))


def path_of(fd: int) -> bytes:
    if sys.platform == "darwin":
        return fcntl.fcntl(fd, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")
    return os.readlink(b"/proc/self/fd/%d" % fd)


def _rename(source_fd: int, source: str, target_fd: int, target: str, flag: int) -> bool:
    """False if the system or the filesystem lacks the flag."""
    if _RENAMEAT2 is None:
        return False
    if _RENAMEAT2(source_fd, os.fsencode(source), target_fd, os.fsencode(target), flag) == 0:
        return True
    if (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOSYS):
        raise OSError(code, os.strerror(code))
    return False


def exchange(one_fd: int, one: str, other_fd: int, other: str) -> bool:
    """Swap two entries in one step. False where that cannot be done, as on NFS."""
    return _rename(one_fd, one, other_fd, other, _RENAME_EXCHANGE)


def rename_without_replacing(
    source_fd: int, source: str, target_fd: int, target: str, *, may_link: bool = False
) -> None:
    """With `may_link`, a file may keep its old name as well, which the caller then removes."""
    if _rename(source_fd, source, target_fd, target, _RENAME_NOREPLACE):
        return
    # NFS and most FUSE filesystems lack that flag, but a hard link never replaces either.
    if may_link:
        try:
            os.link(source, target, src_dir_fd=source_fd, dst_dir_fd=target_fd)
        except OSError as error:
            if error.errno not in NO_HARD_LINKS:
                raise
        else:
            return
    # All that is left is to look first.
    try:
        os.lstat(target, dir_fd=target_fd)
    except FileNotFoundError:
        os.rename(source, target, src_dir_fd=source_fd, dst_dir_fd=target_fd)
    else:
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
