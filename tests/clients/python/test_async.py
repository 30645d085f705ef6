"""What the async client does in its own way. The rest is the code that the sync one comes from."""

import asyncio
from contextlib import aclosing

import anyio
import pytest

from tests.support.server import wait_until

pytestmark = pytest.mark.anyio


async def test_a_run_starts_with_or_without_await(async_alice, conversation):
    async with async_alice.runs.start(conversation.id) as first:
        await first.files.write("a", "1")
    async with await async_alice.runs.start(conversation.id) as second:
        await second.files.edit("a", "1", "2")
    third = await asyncio.create_task(async_alice.runs.start(conversation.id))
    assert [it.status for it in (first, second, third)] == ["finished", "finished", "running"]
    assert [change.change async for change in async_alice.runs.changes(first.id)] == ["added"]
    assert [change.change for change in await async_alice.runs.changes(second.id)] == ["modified"]


async def test_a_run_is_renewed(async_alice, conversation):
    async with async_alice.runs.start(conversation.id, expires_in=3) as run:
        first = run.expires_at
        await asyncio.to_thread(wait_until, lambda: run.expires_at > first)
    assert run.status == "finished"


async def test_a_run_is_finished_though_its_task_is_cancelled_twice(async_alice, conversation):
    started = asyncio.Future()

    async def work():
        async with async_alice.runs.start(conversation.id) as run:
            started.set_result(run)
            try:
                await asyncio.Future()
            finally:
                asyncio.get_running_loop().call_soon(task.cancel)

    task = asyncio.create_task(work())
    run = await started
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert run.status == "finished"


async def test_a_run_is_finished_in_a_cancelled_scope(async_alice, conversation):
    """Starlette cancels a response this way when its client leaves."""
    with anyio.CancelScope() as scope:
        async with async_alice.runs.start(conversation.id) as run:
            scope.cancel()
            await anyio.sleep_forever()
    assert (scope.cancelled_caught, run.status) == (True, "finished")


async def test_files_stream_both_ways(async_alice, proxy, tmp_path):
    async def pieces():
        yield b"one "
        yield b"two"

    workspace, local = async_alice.workspace, tmp_path / "local"
    await workspace.upload("a", pieces())
    async with workspace.download("a") as download:
        await download.save(local)
    proxy.fail("PUT")
    await workspace.write("b", local)
    assert await workspace.read("b") == "one two"


async def test_the_feed_is_followed_across_a_break(async_alice, proxy, conversation):
    known = await async_alice.events.list()
    proxy.fail("/stream", after_bytes=1000)
    async with aclosing(async_alice.events.follow()) as feed:
        assert [await anext(feed) for _ in known] == known
