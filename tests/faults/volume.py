"""A small tmpfs to hold a home, which can be filled or made read-only."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from tests.support.server import wait_until

MEGABYTES, INODES = 256, 500_000


class CannotMount(Exception):
    pass


def may_mount():
    return bool(shutil.which("unshare")) and _succeeds("unshare", "--mount", "true")


class Volume:
    def __init__(self, home):
        self._home, self._users = home, home / "users"

    def __enter__(self):
        self._home.mkdir()
        options = f"size={MEGABYTES}m,nr_inodes={INODES},mode=700"
        if not _succeeds("mount", "-t", "tmpfs", "-o", options, "workstead-faults", self._home):
            raise CannotMount("The full and read-only volume were skipped: cannot mount a tmpfs.")
        try:
            # A mount with a file open for writing cannot turn read-only, and SQLite's always is.
            self._users.mkdir()
            subprocess.run(["mount", "--bind", self._users, self._users], check=True)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self._home], check=True)

    @contextmanager
    def full(self):
        """Of blocks and of inodes, since a tmpfs needs no block for a directory."""
        (filler := self._home / "filler").mkdir()
        try:
            wait_until(self._shrink)
            with suppress(OSError), (filler / "blocks").open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(65536))
            with suppress(OSError):
                for number in count():
                    (filler / str(number)).touch()
            yield
        finally:
            assert _remount(self._home, f"size={MEGABYTES}m,nr_inodes={INODES}")
            shutil.rmtree(filler)

    @contextmanager
    def read_only(self):
        wait_until(lambda: _remount(self._users, "bind,ro"))
        try:
            yield
        finally:
            assert _remount(self._users, "bind,rw")

    def _shrink(self):
        now = os.statvfs(self._home)
        size = (now.f_blocks - now.f_bfree) * now.f_frsize + 2**20
        return _remount(self._home, f"size={size},nr_inodes={now.f_files - now.f_ffree + 100}")


def _remount(path, options):
    return _succeeds("mount", "-o", f"remount,{options}", path)


def _succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0
