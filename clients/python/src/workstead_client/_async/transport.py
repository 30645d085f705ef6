"""Sends calls, and tries them again where that is safe."""

from collections.abc import AsyncIterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import count
from typing import TypeVar

import httpx2
import msgspec

from .. import _retries
from .._bodies import Body
from .._calls import Call
from .._problems import WorksteadError, error_from, unexpected
from .concurrency import pieces_of, sleep

T = TypeVar("T")


@dataclass(frozen=True)
class AsyncTransport:
    http: httpx2.AsyncClient
    url: str
    retries: int
    credentials: dict[str, str] = field(repr=False)
    timeout: float | None = None

    async def json(self, call: Call, *kinds: type[T]) -> T:
        """The answer, as the first of these kinds that it fits."""
        response = await self.send(call)
        for kind in kinds:
            try:
                return msgspec.json.decode(response.content, type=kind)
            except ValueError as error:
                fault = f"is not a {kind.__name__} ({error})"
        raise unexpected(response, fault)

    async def send(self, call: Call, *, stream: bool = False) -> httpx2.Response:
        """A successful answer. With `stream`, its body is unread, and the caller closes it."""
        with call.body or nullcontext():
            for failures in count():
                try:
                    return await self.send_once(call, stream=stream)
                except WorksteadError as error:
                    await sleep(self._delay_or_raise(call, error, failures))
        raise AssertionError("unreachable")

    async def send_once(self, call: Call, *, stream: bool = False) -> httpx2.Response:
        request = self.http.build_request(
            call.method,
            self.url + call.target(),
            content=_content(call.body) if call.body else call.encoded_json(),
            headers=self.credentials | call.spelled_headers(),
            timeout=call.timeout or self.timeout or httpx2.USE_CLIENT_DEFAULT,
        )
        try:
            response = await self.http.send(request, stream=stream)
            if response.is_success:
                return response
            await response.aread()
        except httpx2.LocalProtocolError as error:
            raise ValueError(f"The request cannot be sent: {error}") from error
        except httpx2.RequestError as error:
            raise _retries.connection_failed(error) from error
        raise error_from(response)

    def _delay_or_raise(self, call: Call, error: WorksteadError, failures: int) -> float:
        if not _retries.is_transient(error):
            raise error
        is_spent = call.body is not None and call.body.is_spent
        if not _retries.changed_nothing(error) and (is_spent or not call.is_repeatable):
            raise _retries.not_repeated(error)
        asks_too_much = (error.retry_after or 0) > _retries.LONGEST_RETRY_AFTER
        if is_spent or asks_too_much or failures >= self.retries:
            raise error
        return _retries.delay(failures, error.retry_after)


def _content(body: Body) -> bytes | AsyncIterator[bytes]:
    async def framed() -> AsyncIterator[bytes]:
        yield body.head
        async for piece in pieces_of(body):
            yield piece
        yield body.tail

    whole = body.whole()
    return framed() if whole is None else whole
