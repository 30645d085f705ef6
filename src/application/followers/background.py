"""Repeats a follower's step in a thread, whatever fails."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...domain.errors import WorksteadError

POLL_SECONDS = 0.5

logger = logging.getLogger(__name__)


@contextmanager
def in_background(
    check: Callable[[], None],
    step: Callable[[], None],
    first: Callable[[], None] | None = None,
    is_due: Callable[[], bool] = lambda: True,
    seconds: float | None = None,
) -> Iterator[None]:
    """Nothing is done while `check` raises. Even that is spared until a step `is_due`."""
    stopping = threading.Event()

    def run() -> None:
        last_failure, work = "", first or step
        while not stopping.is_set():
            try:
                if work is not step or is_due():
                    check()
                    work()
                    last_failure = ""
            except Exception as error:
                if str(error) != last_failure:
                    unexpected = not isinstance(error, WorksteadError)
                    logger.error(
                        "A follower failed, and will retry: %s", error, exc_info=unexpected
                    )
                last_failure = str(error)
            if work is step:
                stopping.wait(seconds or POLL_SECONDS)
            work = step

    thread = threading.Thread(target=run, name="follower", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
