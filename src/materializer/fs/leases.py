"""Keeping a shell's writes apart from an edit. A shell takes no lock, but it honours a lease.

While a lease is held, the kernel makes others wait in `open`. Only a file's owner or root gets one,
and not on every filesystem. Without one, an edit relies on comparing the file before and after.
"""

import fcntl
import signal
import sys
import time
from contextlib import suppress

WAIT_SECONDS = 2


def keep_writers_out(fd: int) -> bool:
    """Wait until nobody has the file open for writing. False if somebody still does."""
    deadline, pause = time.monotonic() + WAIT_SECONDS, 0.0001
    while not _lease(fd, fcntl.F_RDLCK):
        if time.monotonic() > deadline:
            return False
        time.sleep(pause := min(2 * pause, 0.01))  # The kernel offers no way to wait for this.
    return True


def keep_all_out(fd: int) -> None:
    _lease(fd, fcntl.F_WRLCK)


def has_writer(fd: int) -> bool:
    """One that waits for our lease counts too."""
    return not _lease(fd, fcntl.F_RDLCK)


def release(fd: int) -> None:
    _lease(fd, fcntl.F_UNLCK)


def _lease(fd: int, kind: int) -> bool:
    """False only if another's open file stands in the way."""
    if sys.platform == "linux":
        with suppress(OSError):
            try:
                # The holder is signalled when someone waits. SIGIO, the default, would end us.
                fcntl.fcntl(fd, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(fd, fcntl.F_SETLEASE, kind)
            except BlockingIOError:
                return False
    return True
