"""Opens the Workstead and closes it again, whether or not the server runs the app's lifespan.

Starlette tells a mounted app neither of the start nor of the end. Such an app opens at its first
request, and closes when the server stops and its last request has been answered.
"""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager

from starlette.types import ASGIApp, Receive, Scope, Send

from ...domain.errors import Unavailable, WorksteadError

# Uvicorn pauses for 0.1 seconds as it stops, so a check this frequent comes before its exit.
CHECK_SECONDS = 0.05


def server_is_stopping() -> bool:
    """ASGI has no message for this, but uvicorn's signal handler is a method of its server."""
    server = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return bool(getattr(server, "should_exit", False))


class Lifecycle:
    """Keeps what `running` opens open for as long as anything holds it."""

    def __init__(self, running: Callable[[], AbstractContextManager[None]]) -> None:
        self._running = running
        self._opened: ExitStack | None = None
        self._holders = 0
        self._counting, self._opening = threading.Lock(), threading.Lock()
        self._until_stopped: asyncio.Task[None] | None = None
        self.has_lifespan = False

    @asynccontextmanager
    async def lifespan(self, app: object) -> AsyncIterator[None]:
        self._hold()
        try:
            self._open()
            self.has_lifespan = True
            yield
        finally:
            self.has_lifespan = False
            self._release()

    @asynccontextmanager
    async def request(self) -> AsyncIterator[None]:
        """Takes the lifespan's place."""
        self._hold()
        try:
            if not self._opened:
                await asyncio.to_thread(self._open_for_request)
            if not self._until_stopped or self._until_stopped.done():
                self._hold()
                # Under any other server, the end of the event loop cancels this task.
                self._until_stopped = asyncio.create_task(_wait_until_stopping())
                self._until_stopped.add_done_callback(lambda _: self._release())
            yield
        finally:
            self._release()

    def _open_for_request(self) -> None:
        try:
            self._open()
        except WorksteadError as error:
            if isinstance(error, Unavailable):
                raise
            # The reason names the server's files, and this caller has shown no token yet.
            raise RuntimeError(f"Workstead cannot start. {error}") from error

    def _open(self) -> None:
        with self._opening:
            if not self._opened:
                opened = ExitStack()
                opened.enter_context(self._running())
                self._opened = opened

    def _hold(self) -> None:
        with self._counting:
            self._holders += 1

    def _release(self) -> None:
        """Closing blocks the event loop on purpose, so that the server cannot exit halfway."""
        with self._counting:
            self._holders -= 1
            if self._opened and not self._holders:
                opened, self._opened = self._opened, None
                opened.close()


async def _wait_until_stopping() -> None:
    while not server_is_stopping():
        await asyncio.sleep(CHECK_SECONDS)


class OpenOnRequest:
    def __init__(self, app: ASGIApp, lifecycle: Lifecycle, is_given: bool) -> None:
        """`is_given` says that the app's maker opened the Workstead. Unless the app is mounted,
        they then also choose whether its followers run, by running the lifespan or not."""
        self._app, self._lifecycle, self._is_given = app, lifecycle, is_given

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_left_to_maker = self._is_given and "app_root_path" not in scope  # A mount sets this.
        if self._lifecycle.has_lifespan or is_left_to_maker or scope["type"] != "http":
            await self._app(scope, receive, send)
        else:
            async with self._lifecycle.request():
                await self._app(scope, receive, send)
