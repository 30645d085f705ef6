"""Tells what is new in the log, whichever process or machine wrote it, at little cost when idle."""

from collections.abc import Callable
from datetime import datetime
from time import monotonic
from typing import NamedTuple

from ..materializer import marker
from ..materializer.home import Home
from ..store import log
from ..store.database import Reader
from ..store.records import Record, timestamp
from .identity.token_cache import TokenCache
from .pairing.pair import Pairing

CHECK_SECONDS = 0.5
MOST_RECORDS = 200


class News(NamedTuple):
    time: str
    records: list[Record] | None
    """None if any reader may be concerned: by a revocation, a failure or a flood of events."""


class LogWatcher:
    """Each commit is noted in the home, and reading that note costs far less than a query.

    The note is only a hint, since a writer can die before it. So the database is asked twice a
    second all the same.
    """

    def __init__(
        self,
        database: Reader,
        home: Home,
        pairing: Pairing,
        tokens: TokenCache,
        clock: Callable[[], datetime],
    ) -> None:
        self._database, self._home, self._pairing = database, home, pairing
        self._tokens, self._clock = tokens, clock
        self._position: int | None = None
        self._note, self._revocation, self._check_at = (0, ""), b"", 0.0

    def may_have_news(self) -> bool:
        """It asks the database nothing."""
        return monotonic() >= self._check_at or marker.last_commit(self._home) != self._note

    def news(self) -> News:
        """Since the last call. The first concerns everyone."""
        self._note = marker.last_commit(self._home)
        try:
            records = self._new_records()
            if monotonic() >= self._check_at:
                self._check_at = monotonic() + CHECK_SECONDS
                self._pairing.require_home()
                # Not at every call, so that many revocations wake the readers only once.
                earlier, self._revocation = self._revocation, self._tokens.last_revocation()
                if earlier != self._revocation:
                    records = None
        except Exception:
            records = None  # Each reader then meets the failure itself, and reports it.
        return News(timestamp(self._clock()), records)

    def _new_records(self) -> list[Record] | None:
        after, self._position = self._position, log.head(self._database)
        if after is None or not 0 <= self._position - after <= MOST_RECORDS:
            return None
        if after == self._position:
            return []
        return list(log.read(self._database, after=after, through=self._position))
