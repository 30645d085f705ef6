"""Each user's share of a worker, so that one user's flood cannot starve the others."""

import asyncio

from ..domain.errors import TooManyRequests
from ..domain.identity import Caller
from ..knowledge.limits import CONVERSIONS_AT_ONCE

# Half of the PostgreSQL pool. A user's other requests wait without a thread or a connection.
WORKING_AT_ONCE = 8

Holder = tuple[str | None, str | None]


class Share:
    def __init__(self, holder: Holder) -> None:
        self.holder, self.in_flight = holder, 0
        self.turn = asyncio.Semaphore(WORKING_AT_ONCE)
        # So that nobody waits at the converters for all of another user's files.
        self.turn_to_add = asyncio.Semaphore(CONVERSIONS_AT_ONCE)


class Seats:
    def __init__(self, per_user: int) -> None:
        self._per_user = per_user
        self._shares: dict[Holder, Share] = {}

    def take(self, caller: Caller) -> Share:
        """A service or an auditor that names no user counts as one, by its token."""
        holder = caller.acting_for, None if caller.acting_for else caller.credential
        share = self._shares.get(holder) or self._shares.setdefault(holder, Share(holder))
        if share.in_flight >= self._per_user:
            raise TooManyRequests(
                f"This user has {self._per_user} requests in flight, streams and uploads "
                "included. Wait for one to end."
            )
        share.in_flight += 1
        return share

    def leave(self, share: Share) -> None:
        share.in_flight -= 1
        if not share.in_flight:
            self._shares.pop(share.holder, None)
