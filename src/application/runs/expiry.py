"""The follower that ends the runs whose time is up, or whose command was killed."""

from datetime import timedelta
from functools import partial

from ...projections import runs
from ...store.records import timestamp
from ..commit.unit_of_work import UnitOfWorkFactory
from ..followers.follower import REST_SECONDS, Follower, Pass, for_each_user
from .commands import RunCommands


class RunExpiry(Follower):
    name = "run-expiry"
    has_position = False

    def __init__(self, uow_factory: UnitOfWorkFactory, commands: RunCommands) -> None:
        super().__init__(uow_factory)
        self._commands = commands

    def work(self) -> Pass:
        now = self._uow_factory.clock()
        overdue = runs.users_with_overdue(self._database, timestamp(now))
        uids = {*overdue, *runs.users_with_commands(self._database)}
        after_rest = timestamp(now + timedelta(seconds=REST_SECONDS))
        if not (uids or runs.users_with_overdue(self._database, after_rest)):
            self._rest()
        return Pass(0, for_each_user(uids, partial(self._commands.expire, checkouts=True)))
