"""All that the async client does differently from the sync one, which has a module to match."""

import asyncio
from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Generator,
)
from contextlib import AbstractAsyncContextManager
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar

import anyio

from .._bodies import Body

P = ParamSpec("P")
T = TypeVar("T")
Entered = TypeVar("Entered", bound=AbstractAsyncContextManager[Any])

sleep = asyncio.sleep
blocking = asyncio.to_thread


class Opening(Coroutine[Any, Any, Entered]):
    """Await it, or use it in `async with` directly."""

    def __init__(self, opening: Coroutine[Any, Any, Entered]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, Entered]:
        return self._opening.__await__()

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *error: Any) -> Any:
        return self._opening.throw(*error)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> Entered:
        self._opened = await self._opening
        await self._opened.__aenter__()
        return self._opened

    async def __aexit__(self, *raised: Any) -> None:
        await self._opened.__aexit__(*raised)


def enterable(method: Callable[P, Coroutine[Any, Any, Entered]]) -> Callable[P, Opening[Entered]]:
    @wraps(method)
    def opening(*args: P.args, **kwargs: P.kwargs) -> Opening[Entered]:
        return Opening(method(*args, **kwargs))

    return opening


class Listing(Generic[T]):
    """Awaiting it gives all its items."""

    async def all(self) -> list[T]:
        raise NotImplementedError

    def __await__(self) -> Generator[Any, None, list[T]]:
        return self.all().__await__()


class Repeating:
    """Calls `step` in the background. It returns how long to wait for the next, or None to end."""

    def __init__(self, step: Callable[[], Awaitable[float | None]], first_wait: float) -> None:
        async def repeat() -> None:
            wait: float | None = first_wait
            while wait is not None:
                await asyncio.sleep(wait)
                wait = await step()

        self._task = asyncio.create_task(repeat())

    def stop(self) -> None:
        self._task.cancel()


async def to_the_end(work: Callable[[], Awaitable[T]]) -> T:
    """A cancellation, by asyncio or by an AnyIO scope, waits until the work is done."""
    task = asyncio.ensure_future(work())
    with anyio.CancelScope(shield=True):
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            await asyncio.gather(task, return_exceptions=True)
            raise
    return task.result()


async def pieces_of(body: Body) -> AsyncIterator[bytes]:
    if isinstance(body.content, AsyncIterable):
        body.is_spent = True
        async for piece in body.content:
            yield piece
        return
    pieces = body.pieces()
    while (read := await asyncio.to_thread(lambda: next(pieces, None))) is not None:
        yield read
