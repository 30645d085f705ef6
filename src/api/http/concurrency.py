"""Limits on each user's requests in a worker, so that one user cannot starve the others."""

import asyncio
from functools import cached_property

from ...domain.errors import TooManyRequests
from ...domain.identity import Caller
from ...text.convert.limits import CONVERSIONS_AT_ONCE

# Half of the PostgreSQL pool. A user's other requests wait without a thread or a connection.
WORKING_AT_ONCE = 8

Key = tuple[str | None, str | None]
"""A uid, or else a token's id."""


class Permit:
    """Shared by all the requests that one user has in flight."""

    def __init__(self, key: Key) -> None:
        self.key, self.in_flight = key, 0
        self.working = asyncio.Semaphore(WORKING_AT_ONCE)

    @cached_property
    def converting(self) -> asyncio.Semaphore:
        """So that one user's uploads cannot fill the queue for the converters."""
        return asyncio.Semaphore(CONVERSIONS_AT_ONCE)


class ConcurrencyLimiter:
    def __init__(self, per_user: int) -> None:
        self._per_user = per_user
        self._permits: dict[Key, Permit] = {}

    def acquire(self, caller: Caller) -> Permit:
        """A service or an auditor that names no user is limited by its token."""
        key = caller.acting_for, None if caller.acting_for else caller.credential
        permit = self._permits.get(key) or self._permits.setdefault(key, Permit(key))
        if permit.in_flight >= self._per_user:
            raise TooManyRequests(
                f"This user has {self._per_user} requests in flight, streams and uploads "
                "included. Wait for one to end."
            )
        permit.in_flight += 1
        return permit

    def release(self, permit: Permit) -> None:
        permit.in_flight -= 1
        if not permit.in_flight:
            self._permits.pop(permit.key, None)
