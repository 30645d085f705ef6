"""What all background work shares: election, position, parking and back-off."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import suppress
from time import monotonic
from typing import ClassVar, NamedTuple

from ...domain.errors import Busy, WorksteadError
from ...materializer import marker
from ...materializer.fs.lock import Lock
from ...store.followers import Progress
from ..commit.unit_of_work import UnitOfWorkFactory

REST_SECONDS = 5

_BUSY = "A change is under way."

logger = logging.getLogger(__name__)


class Pass(NamedTuple):
    """The result of one complete round of a follower's work."""

    position: int
    """The work is done up to this event, for everyone but the parked users."""
    parked: dict[str, str]
    """Why a user's work failed, by uid. The others go on, and a later pass tries again."""


class Follower(ABC):
    """A subclass gives a `name` and its `work`, and is listed in `bootstrap.py`."""

    name: ClassVar[str]
    """Of its lock file and its stored position, and its label in metrics."""
    has_position: ClassVar[bool] = True
    """False for one that watches something other than the log, and so has no lag to report."""

    def __init__(self, uow_factory: UnitOfWorkFactory) -> None:
        self._uow_factory = uow_factory
        self._database, self._home = uow_factory.database, uow_factory.users.home
        self.progress = Progress(self.name)
        self._paused_until = self._resting_until = 0.0
        self._last_commit, self._quiet_since = (0, ""), monotonic()

    def start(self) -> None:  # noqa: B027  (Most followers need nothing here.)
        """Runs once in every process, before the first step."""

    @abstractmethod
    def work(self) -> Pass | None:
        """Do what is due, for a few seconds at most. None means that there is no result yet."""

    def is_due(self) -> bool:
        """Whether a step is worth its queries. This makes none."""
        if (last_commit := marker.last_commit(self._home)) != self._last_commit:
            self._last_commit, self._quiet_since = last_commit, monotonic()
            self._resting_until = 0.0
        return monotonic() >= max(self._paused_until, self._resting_until)

    def step(self) -> None:
        """Work once, unless this follower is backing off or another process is running it."""
        if monotonic() >= self._paused_until:
            with suppress(Busy), self._lock(wait=False):
                if finished := self.work():
                    self._record(finished)

    def _back_off(self, seconds: float) -> None:
        self._paused_until = monotonic() + seconds

    def _rest(self) -> None:
        """With nothing left to do, skip steps until the next commit, or for a few seconds.

        Not soon after a commit, since what comes in its wake, such as indexing, has no event.
        """
        if monotonic() >= self._quiet_since + REST_SECONDS:
            self._resting_until = monotonic() + REST_SECONDS

    def _lock(self, *, wait: bool) -> Lock:
        """Whoever holds it is the leader. It dies with its process, so another takes over."""
        return Lock(self._home.locks / self.name, wait=wait)

    def _record(self, finished: Pass) -> None:
        progress, database = self.progress, self._database
        position, parked = progress.position(database), progress.parked(database)
        writes = [progress.release(uid) for uid in parked.keys() - finished.parked.keys()]
        for uid, reason in finished.parked.items() - parked.items():
            writes.append(progress.park(uid, position, reason))
            if reason != _BUSY:
                logger.warning("The %s is behind for user %r: %s", self.name, uid, reason)
        if writes or finished.position > position:
            # An erasure is exclusive too, so a user is never parked just as their rows go.
            with database.transaction(exclusive=bool(writes)) as tx:
                tx.apply([*writes, progress.advance(max(finished.position, position))])


def for_each_user(uids: Iterable[str], work: Callable[[str], None]) -> dict[str, str]:
    """Returns the users to park, with the reasons, so that one's trouble stalls nobody else."""
    parked = {}
    for uid in sorted(uids):
        try:
            work(uid)
        except Busy:
            parked[uid] = _BUSY
        except (WorksteadError, OSError, LookupError) as error:
            parked[uid] = str(error)
    return parked
