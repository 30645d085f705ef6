"""Blocking work, run away from the event loop."""

import asyncio
import gc
import threading
import weakref
from contextlib import suppress
from contextvars import ContextVar

import pytest

from workstead.api.http.threads import Threads


def test_work_runs_in_one_other_thread_with_the_callers_context():
    threads, name = Threads(4), ContextVar("name")

    async def calls():
        name.set("ann")
        return {await threads.run(lambda: (threading.get_ident(), name.get())) for _ in range(20)}

    [(thread, seen)] = asyncio.run(calls())
    assert (thread != threading.get_ident(), seen) == (True, "ann")


@pytest.mark.parametrize(
    ("raised", "seen"), [(KeyError, KeyError), (StopIteration, RuntimeError)], ids=str
)
def test_an_error_reaches_the_caller_and_the_thread_lives_on(raised, seen):
    threads = Threads(1)

    def fail():
        raise raised

    with pytest.raises(seen):
        asyncio.run(threads.run(fail))
    assert asyncio.run(threads.run(int, "7")) == 7


def test_what_failed_work_held_is_freed_without_the_garbage_collector():
    threads, held = Threads(1), weakref.WeakSet()

    def fail():
        held.add(resource := threading.Event())
        raise KeyError(id(resource))

    async def calls():
        with suppress(KeyError):
            await threads.run(fail)
        await threads.run(int)  # The thread has left the first job behind.

    gc.disable()
    try:
        asyncio.run(calls())
        assert list(held) == []
    finally:
        gc.enable()


def test_as_many_jobs_as_the_limit_run_at_once_and_the_rest_wait():
    threads, all_three = Threads(3), threading.Barrier(3, timeout=30)

    def meet():
        all_three.wait()
        return threading.get_ident()

    async def calls():
        return await asyncio.gather(*(threads.run(meet) for _ in range(12)))

    assert len(set(asyncio.run(calls()))) == 3


def test_a_job_that_is_cancelled_while_it_waits_never_runs():
    threads, go, done = Threads(1), threading.Event(), []

    async def calls():
        first = asyncio.create_task(threads.run(go.wait, 30))
        second = asyncio.create_task(threads.run(done.append, "second"))
        await asyncio.sleep(0)  # Both are queued.
        second.cancel()
        go.set()
        await first
        await threads.run(done.append, "third")

    asyncio.run(calls())
    assert done == ["third"]


def test_a_thread_outlasts_the_loop_that_gave_it_work():
    threads, started, go = Threads(1), threading.Event(), threading.Event()

    async def abandon():
        task = asyncio.create_task(threads.run(lambda: (started.set(), go.wait(30))))
        await asyncio.to_thread(started.wait, 30)
        task.cancel()

    asyncio.run(abandon())
    go.set()
    assert asyncio.run(asyncio.wait_for(threads.run(int, "7"), 30)) == 7
