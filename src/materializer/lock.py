"""Locks that hold across threads and processes, and end with the process that holds them."""

import fcntl
import os
from pathlib import Path
from typing import Self

from ..domain.errors import StorageUnavailable, Unavailable


class Busy(Unavailable):
    """Another request or command holds the lock."""


class Lock:
    """Taken when it is made. It also keeps one number for its holders, cheaply and not durably."""

    def __init__(self, path: Path, *, wait: bool = True, shared: bool = False) -> None:
        mode = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
        while True:
            try:
                self._fd = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
            except FileNotFoundError:
                raise
            except OSError as error:
                raise _unusable(error) from error
            try:
                fcntl.flock(self._fd, mode)
            except OSError as error:
                os.close(self._fd)
                if isinstance(error, BlockingIOError):
                    raise Busy("It is busy with another change. Try again.") from None
                raise _unusable(error) from error
            # The holder that we waited for may have removed the file.
            if os.fstat(self._fd).st_nlink:
                return
            os.close(self._fd)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._fd)

    @staticmethod
    def peek(path: Path) -> int:
        """The mark, without waiting for the holder."""
        try:
            return int.from_bytes(path.read_bytes())
        except FileNotFoundError:
            return 0

    @property
    def mark(self) -> int:
        return int.from_bytes(os.pread(self._fd, 8, 0))

    @mark.setter
    def mark(self, number: int) -> None:
        try:
            os.pwrite(self._fd, number.to_bytes(8), 0)
        except OSError as error:
            raise _unusable(error) from error


def _unusable(error: OSError) -> StorageUnavailable:
    return StorageUnavailable(f"The home cannot be written: {error.strerror}. Check the volume.")
