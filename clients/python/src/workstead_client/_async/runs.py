"""A run that this program started."""

import logging
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Self

from msgspec.structs import asdict

from .._problems import WorksteadError
from .._retries import LONGEST_DELAY, is_transient
from ..models import Run, StartedRun, Step
from .concurrency import Repeating, to_the_end

if TYPE_CHECKING:
    from .client import AsyncWorkstead
    from .routes import AsyncFiles

logger = logging.getLogger("workstead_client")

DEFAULT_SECONDS = 3600
"""What the server gives a run that asks for no `expires_in`."""


class AsyncActiveRun(StartedRun, kw_only=True, dict=True):
    """In a `with` block, it is renewed in the background, and finished however the block ends.

    Its fields, such as `status` and `counts`, follow each renewal and the finish.
    """

    @classmethod
    def of(cls, started: StartedRun, owner: "AsyncWorkstead", expires_in: int | None) -> Self:
        run = cls(**asdict(started))
        run._attach(owner, expires_in)
        return run

    def _attach(self, owner: "AsyncWorkstead", expires_in: int | None) -> None:
        self._owner, self._expires_in = owner, expires_in
        self._client = owner.with_token(self.token)
        self._renewal: Repeating | None = None
        # A subagent's run may get less time than it asked for. A third leaves room for a failure.
        granted = (self.expires_at - self.started_at).total_seconds()
        self._interval = min(granted, expires_in or DEFAULT_SECONDS) / 3

    @property
    def client(self) -> "AsyncWorkstead":
        """A client with the run's token, which reaches only what the run may."""
        return self._client

    @property
    def files(self) -> "AsyncFiles":
        """The workdir's files, through the run's token."""
        return self._client.files(str(self.conversation_id))

    async def step(self, label: str | None = None, *, request_id: str | None = None) -> Step:
        """Take a snapshot, which an undo can go back to."""
        return await self._client.runs.step(self.id, label=label, request_id=request_id)

    async def renew(self, expires_in: int | None = None) -> Run:
        """Give it this many seconds from now, or as many as it started with."""
        seconds = self._expires_in if expires_in is None else expires_in
        return self._update(await self._owner.runs.renew(self.id, expires_in=seconds))

    async def finish(self) -> Run:
        """Take the last snapshot and end the token. Repeating it is harmless."""
        if self._renewal:
            self._renewal.stop()
            self._renewal = None
        return self._update(await self._owner.runs.finish(self.id))

    async def __aenter__(self) -> Self:
        if self._renewal is None:
            left = (self.expires_at - datetime.now(UTC)).total_seconds()
            self._renewal = Repeating(self._keep_alive, max(0, min(self._interval, left / 3)))
        return self

    async def __aexit__(self, _: object, raised: BaseException | None, __: object) -> None:
        try:
            await to_the_end(self.finish)
        except Exception as error:
            if raised is None:
                raise
            logger.warning("Run %s could not be finished, and will expire: %s", self.id, error)

    async def _keep_alive(self) -> float | None:
        """Renew once, and say how long to wait. A stalled request must not use up the time left."""
        transport = replace(self._owner._transport, retries=0, timeout=max(self._interval, 1))
        try:
            runs = self._owner._through(transport).runs
            self._update(await runs.renew(self.id, expires_in=self._expires_in))
        except Exception as error:
            if self._renewal is None:  # It was finished meanwhile.
                return None
            logger.warning("Run %s could not be renewed: %s", self.id, error)
            if isinstance(error, WorksteadError) and (is_transient(error) or error.status == 500):
                return error.retry_after or min(self._interval / 4, LONGEST_DELAY)
            return None
        return self._interval

    def _update(self, run: Run) -> Run:
        if run.version >= self.version:  # A renewal's answer can arrive after the finish's.
            for name, value in asdict(run).items():
                setattr(self, name, value)
        return run
