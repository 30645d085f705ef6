"""Lets event streams sleep. One task watches the log, and wakes those that its news concerns."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import Context

from ...application.log_watcher import LogWatcher, News
from ...application.workstead import Workstead
from ...store.log_filters import Wanted
from .lifecycle import server_is_stopping
from .protocol import Endless
from .threads import in_thread

POLL_SECONDS = 0.033


class Listener:
    """One stream. A needless wake costs it only a read, so `wanted` may let too much through."""

    def __init__(self, wanted: Wanted, answer: Endless) -> None:
        self._wanted, self._answer = wanted, answer
        self._woken = asyncio.Event()
        self.wake = self._woken.set
        self.wake_at: str | None = None
        """A time at which to wake it without any event, such as the end of its token."""

    async def wait(self, seconds: float) -> bool:
        """Whether it has been woken since the last wait, or is within this time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._woken.wait()
        is_woken = self._woken.is_set()
        self._woken.clear()
        return is_woken

    def is_concerned(self, news: News) -> bool:
        if news.records is None or self._answer.must_end:
            return True
        if self.wake_at and self.wake_at <= news.time:
            return True
        uid, subjects, types = self._wanted.uid, self._wanted.subjects, self._wanted.types
        for record in news.records:
            if (
                uid in (None, record.uid)
                and (not subjects or record.subject in subjects)
                and (not types or record.type in types)
            ):
                return True
        return False


class Streams:
    """The task runs only while a stream is open. Each event loop has its own."""

    def __init__(self) -> None:
        self._watches: dict[asyncio.AbstractEventLoop, tuple[asyncio.Task[None], set[Listener]]]
        self._watches = {}

    @contextmanager
    def waking(self, listener: Listener, workstead: Workstead) -> Iterator[None]:
        """Enter it before the first read, so that no event can fall between the two."""
        loop = asyncio.get_running_loop()
        if loop not in self._watches:
            listeners: set[Listener] = set()
            watch = self._watch(workstead.watch_log(), listeners)
            self._watches[loop] = loop.create_task(watch, context=Context()), listeners
        _, listeners = self._watches[loop]
        listeners.add(listener)
        try:
            yield
        finally:
            listeners.remove(listener)

    async def _watch(self, watcher: LogWatcher, listeners: set[Listener]) -> None:
        try:
            while listeners:
                if watcher.may_have_news():
                    news, is_stopping = await in_thread(watcher.news), server_is_stopping()
                    for listener in listeners:
                        if is_stopping or listener.is_concerned(news):
                            listener.wake()
                await asyncio.sleep(POLL_SECONDS)
        finally:
            del self._watches[asyncio.get_running_loop()]
