"""Shares a rebuild's users among this process and others, which each load a range at a time."""

import gc
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from ..domain.errors import Busy, WorksteadError
from ..store import log
from ..store.database import Database
from .catalog import VIEWS
from .loading import Loader
from .replay import Progress
from .view import View

EVENTS_PER_RANGE = 5000
EVENTS_PER_PROCESS = 40_000
"""For fewer, starting a process costs more than it saves."""
MOST_PROCESSES = 4


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(usable or 1, MOST_PROCESSES)


def load(database: Database, views: Sequence[View[Any]], through: int, progress: Progress) -> None:
    ranges = deque(log.user_ranges(database, through // EVENTS_PER_RANGE))
    events_per_range, reporting = through // len(ranges), threading.Lock()

    def work_with(load_range: Callable[[log.UserRange], None]) -> None:
        try:
            while users := _take(ranges):
                load_range(users)
                with reporting:
                    progress(events_per_range)
        finally:
            ranges.clear()  # After a failure, this stops the others.

    def work_in_process() -> None:
        with _Process() as process:
            process.ask((database, [view.name for view in views], through))
            work_with(process.ask)

    others = min(cores(), len(ranges), through // EVENTS_PER_PROCESS) - 1
    with ThreadPoolExecutor() as threads, closing(Loader(database, views, through)) as own:
        started = [threads.submit(work_in_process) for _ in range(others)]
        work_with(own.load)
        for process in started:
            process.result()


def _take(ranges: deque[log.UserRange]) -> log.UserRange | None:
    with suppress(IndexError):
        return ranges.popleft()
    return None


class _Process:
    """Not one of `multiprocessing`, which would run again the program that embeds Workstead."""

    def __enter__(self) -> "_Process":
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )
        return self

    def ask(self, request: object) -> None:
        try:
            self._pipe.send(request)
            error = self._pipe.recv()
        except (EOFError, OSError):
            raise Busy(
                "One of the rebuild's processes died. The old views still serve. Try again."
            ) from None
        if error:
            raise error

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._pipe.close()


def _serve(pipe: Connection) -> None:
    """Answers each request with None, or with the error that ends this process."""
    try:
        database, names, through = pipe.recv()
        loader = Loader(database, [view for view in VIEWS if view.name in names], through)
        while True:
            pipe.send(None)
            loader.load(pipe.recv())
    except WorksteadError as error:
        pipe.send(error)


def _end_with_parent() -> None:
    """Standard input closes even if the parent is killed, and its maintenance lock with it."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    gc.set_threshold(20_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
