"""The follower that applies the history's retention and cap."""

from contextlib import suppress
from datetime import datetime, timedelta
from time import monotonic

from ...domain.errors import Busy
from ...materializer.fs.lock import Lock
from ...settings import Settings
from ...store import followers, log
from ...store.records import timestamp
from ..commit.unit_of_work import UnitOfWorkFactory
from ..followers.follower import Follower, Pass, for_each_user
from .believed_time import believed_time
from .pruning import Pruning

RETRY_SECONDS = 2
_STEP_SECONDS = 3


class RetentionFollower(Follower):
    """It reads nothing of a user's until they write, or something of theirs is due."""

    name = "retention"
    has_position = False

    def __init__(self, uow_factory: UnitOfWorkFactory, settings: Settings) -> None:
        super().__init__(uow_factory)
        self._settings = settings
        half = timedelta(days=settings.history_days / 2)
        self._leap = min(max(half, timedelta(hours=1)), timedelta(days=7))
        self._head: int | None = None
        self._last_event: datetime | None = None
        self._due: dict[str, str] = {}
        self._next = ""
        self._parked: dict[str, str] = {}
        self._retry_at: dict[str, float] = {}

    def work(self) -> Pass | None:
        now, head, began = self._now(), log.head(self._database), monotonic()
        if head == self._head and timestamp(now) < self._next:
            self._rest()
            return None
        if self._head is None:
            self._due = dict.fromkeys(log.users(self._database), "")
        else:
            self._due |= dict.fromkeys(followers.active_users(self._database, self._head, head), "")
        self._head, moment = head, timestamp(now)
        for uid in [uid for uid, due in self._due.items() if due <= moment]:
            if monotonic() > began + _STEP_SECONDS:
                break
            if monotonic() >= self._retry_at.get(uid, 0):
                self._visit(uid, now)
        self._next = min(self._due.values(), default="9999")
        return Pass(0, dict(self._parked))

    def catch_up(self, uids: list[str]) -> dict[str, str]:
        """For a command, which has no followers. Returns why it failed for some users."""

        def prune(uid: str) -> None:
            while self._prune(uid, self._now()) == "":
                pass

        with suppress(Busy), self._lock(wait=False):  # Otherwise a server is at it.
            return for_each_user(uids, prune)
        return {}

    def _visit(self, uid: str, now: datetime) -> None:
        def prune(uid: str) -> None:
            if (due := self._prune(uid, now)) is None:
                del self._due[uid]
            else:
                self._due[uid] = due

        began = monotonic()
        self._parked.pop(uid, None)
        self._retry_at.pop(uid, None)
        self._due[uid] = self._due.pop(uid)  # To the back of the queue.
        if failed := for_each_user([uid], prune):
            self._parked |= failed
            self._retry_at[uid] = monotonic() + RETRY_SECONDS * max(1, 5 * (monotonic() - began))

    def _prune(self, uid: str, now: datetime) -> str | None:
        return Pruning(self._database, self._home, self._settings, uid, now).apply_if_due()

    def _now(self) -> datetime:
        now = self._uow_factory.clock()
        if self._last_event is None:
            last = log.head_time(self._database)
            self._last_event = datetime.fromisoformat(last) if last else now
        with Lock(self._home.locks / "retention-clock") as lock:
            return believed_time(lock, now, self._last_event, self._leap)
