"""Runs blocking work in a thread, away from the event loop.

`run_in_executor` passes each result through two futures and their locks, and its thread goes on
holding Python's global lock after it has woken the loop.
"""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

Outcome = tuple[Any, BaseException | None]
"""What the work returned, or else what it raised."""
Answer = asyncio.Future[Outcome]


class Threads:
    """Starts a thread only when none is idle. Past `most`, jobs wait their turn."""

    def __init__(self, most: int) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Answer]] = SimpleQueue()
        self._may_start = threading.Semaphore(most)
        # An entry for each idle thread. Changing a list is atomic, and cheaper than a semaphore.
        self._idle: list[None] = []

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        answer: Answer = asyncio.get_running_loop().create_future()
        try:
            self._idle.pop()
        except IndexError:
            if self._may_start.acquire(blocking=False):
                threading.Thread(target=self._serve, name="request", daemon=True).start()
        self._jobs.put((partial(copy_context().run, work, *args, **kwargs), answer))
        result, error = await answer
        if error:
            try:
                raise error
            finally:
                del error, answer  # Or the traceback's frames would wait for the garbage collector.
        return cast(T, result)

    def _serve(self) -> None:
        while True:
            self._do(*self._jobs.get())

    def _do(self, work: Callable[[], Any], answer: Answer) -> None:
        outcome = (None, None) if answer.cancelled() else _attempt(work)
        self._idle.append(None)
        with suppress(RuntimeError):  # The loop has closed, so nobody waits for the answer.
            answer.get_loop().call_soon_threadsafe(_settle, answer, outcome)
        del answer, outcome  # An error's traceback leads back to this frame.


def _attempt(work: Callable[[], Any]) -> Outcome:
    try:
        return work(), None
    except BaseException as error:
        return None, error


def _settle(answer: Answer, outcome: Outcome) -> None:
    if not answer.cancelled():
        answer.set_result(outcome)


# Many, so that requests which wait for one user's lock leave threads for everyone else.
in_thread = Threads(256).run
