"""All that the sync client does differently from the async one. The rest here is generated."""

import threading
import time
from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

from .._bodies import Body

P = ParamSpec("P")
T = TypeVar("T")

sleep = time.sleep
pieces_of = Body.pieces


def blocking(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return work(*args, **kwargs)


def enterable(method: T) -> T:
    return method


class Listing(Generic[T]):
    pass


class Repeating:
    """Calls `step` in the background. It returns how long to wait for the next, or None to end."""

    def __init__(self, step: Callable[[], float | None], first_wait: float) -> None:
        self._stopped = threading.Event()

        def repeat() -> None:
            wait: float | None = first_wait
            while wait is not None and not self._stopped.wait(wait):
                wait = step()

        threading.Thread(target=repeat, name="workstead-renewal", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()


def to_the_end(work: Callable[[], T]) -> T:
    return work()
