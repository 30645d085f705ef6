"""Keeps a home and its database paired, so that neither is used with a wrong or older other.

Each holds the installation's id, a generation and a random stamp. Soon after a change, a new
stamp is synced to the home and then committed to the database, so an older copy of either has a
stamp that the other has left behind. Between those two writes the home accepts both stamps, which
is why no crash can split a pair.

Two things cover the moment between a commit and the next stamp. The home notes each commit, without
a sync, and the log must have that event. And at a start, files that later events name must exist.
"""

import logging
import os
import secrets
from typing import NoReturn

from ...domain.errors import StorageUnavailable, WorksteadError
from ...materializer import marker as markers
from ...materializer.fs.directory import Directory
from ...materializer.fs.lock import Lock
from ...materializer.home import Home
from ...materializer.marker import Marker
from ...store import installation, log, schema
from ...store.database import Database
from ...store.installation import Installation
from ...store.records import Record
from . import checks

logger = logging.getLogger(__name__)


class Pairing:
    def __init__(self, home: Home, database: Database) -> None:
        self._home, self._database = home, database
        self.id = ""
        """The installation's, once the pair is open."""
        self._generation = 0
        self._checked_marker: tuple[int, int] | None = None
        self._last_mismatch: str | None = None
        self._needs_stamp = self._has_committed = False

    def open(self) -> None:
        """Migrate, and pair the two if they are empty or agree. A refusal leaves no trace."""
        checks.is_pair(self._home, self._database)
        self._home.create()
        schema.migrate(self._database)
        marker = markers.read(self._home)
        if not (marker and checks.stamps_match(marker, checks.stored_installation(self._database))):
            with self._lock():
                # Another process may just have paired them.
                if not checks.is_pair(self._home, self._database):
                    self._renew()
        if not (marker := markers.read(self._home)):
            raise checks.NotAPair(self._home, "The home has just gone away.")
        self.id, self._generation = marker.id, marker.generation

    def renew(self) -> None:
        """Make a new installation of the home and the database, whatever they hold.

        It is for a restore, once its rows are committed, and for `workstead pair`.
        """
        with self._lock():
            self._renew()

    def require_home(self) -> None:
        """Whether the home is still the one that was opened. Cheap enough for every request.

        It asks the database nothing, but repeats a refusal of `require_pair` until that passes.
        """
        self._require_same_files()
        if reason := self._last_mismatch:
            self._stop(reason)

    def require_pair(self) -> None:
        """Whether the database, too, is still the right one."""
        self._require_same_files()
        while True:
            marker = self._require_own_marker()
            stored = installation.read(self._database)
            reason = checks.mismatch(self._home, self._database, marker, stored)
            if not reason or markers.read(self._home) == marker:
                break
        self._last_mismatch = reason
        if reason:
            self._stop(reason)

    def last_commit(self) -> int:
        """A position that the log has reached, by the home's note."""
        return markers.last_commit(self._home)[0]

    def require_log_through(self, noted: int, head: int) -> None:
        """For a writer that has read `last_commit`, and then the log's head."""
        if head < noted:
            self._stop(checks.OLDER_DATABASE)

    def committed(self, last: Record) -> None:
        markers.note_commit(self._home, last.position, last.hash)
        self._has_committed = True

    def touch(self) -> None:
        """Note a change that is no event and must not be lost, like a revocation or an erasure."""
        self._needs_stamp = True

    def step(self) -> None:
        """Draw a new stamp if anything has changed since the last."""
        was_needed, self._needs_stamp = self._needs_stamp, False
        try:
            if was_needed or self._is_behind(self._require_own_marker()):
                with self._lock():
                    self._restamp(even_without_events=was_needed)
        except BaseException:
            self._needs_stamp |= was_needed
            raise

    def close(self) -> None:
        if self._needs_stamp or self._has_committed:
            try:
                self.step()
            except WorksteadError as error:  # The old stamp still holds, so the pair opens again.
                logger.warning("The pairing was not brought up to date: %s", error)

    def _require_same_files(self) -> None:
        try:
            found = os.stat(self._home.marker)
        except OSError:
            self._stop(checks.NO_HOME)
        if (signature := (found.st_ino, found.st_ctime_ns)) != self._checked_marker:
            self._require_own_marker()
            self._checked_marker = signature
        self._database.require_in_place()

    def _require_own_marker(self) -> Marker:
        known = self._generation
        marker = markers.read(self._home)
        if marker is None or marker.id != self.id:
            self._stop("The home is not the one that this process opened, or was paired anew.")
        if marker.generation < known:
            self._stop("The home has been swapped for an older copy.")
        self._generation = marker.generation
        return marker

    def _is_behind(self, marker: Marker) -> bool:
        return marker.previous_stamp is not None or marker.position != log.head(self._database)

    def _restamp(self, *, even_without_events: bool) -> None:
        self.require_pair()
        marker = self._require_own_marker()
        # An interrupted stamp is finished, not replaced, since its commit may yet take effect.
        if marker.previous_stamp is not None:
            marker = self._commit_stamp(marker)
        if even_without_events or self._is_behind(marker):
            # First, so that `users` is never behind the marker.
            markers.write_users_generation(self._home, marker.id, marker.generation + 1)
            self._stamp(marker.id, marker.generation + 1, marker.stamp)

    def _renew(self) -> None:
        stored = checks.stored_installation(self._database)
        self._home.last_commit.unlink(missing_ok=True)
        self._home.users_generation.unlink(missing_ok=True)
        with Directory.at(self._home.users) as users:
            users.sync()
        self._stamp(secrets.token_hex(16), 0, stored.stamp if stored else "")

    def _stamp(self, id: str, generation: int, previous_stamp: str) -> None:
        marker = Marker(
            id=id,
            database=self._database.dialect,
            generation=generation,
            stamp=secrets.token_hex(16),
            previous_stamp=previous_stamp,
            position=log.head(self._database),
        )
        markers.write(self._home, marker)
        self.id, self._generation = id, generation
        self._commit_stamp(marker)

    def _commit_stamp(self, marker: Marker) -> Marker:
        new = Installation(marker.id, marker.generation, marker.stamp)
        self._database.write(installation.replace(marker.previous_stamp or "", new))
        if installation.read(self._database) != new:
            self._stop("Another home is using the database.")
        markers.write(self._home, settled := marker.model_copy(update={"previous_stamp": None}))
        return settled

    def _lock(self) -> Lock:
        try:
            return Lock(self._home.locks / "pairing")
        except FileNotFoundError:
            self._stop(checks.NO_HOME)

    @staticmethod
    def _stop(reason: str) -> NoReturn:
        raise StorageUnavailable(f"{reason} {checks.WAY_OUT}")
