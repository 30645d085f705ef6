"""A file on its way from the server."""

import os
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Self
from uuid import uuid4

import httpx2

from .._calls import Call
from .._retries import connection_failed
from .concurrency import blocking
from .transport import AsyncTransport


class AsyncDownload:
    """Iterate over it, or call `read` or `save`, once. To stop early, use it in a `with` block.

    If the connection breaks, it goes on from where it was, provided that the file is unchanged.
    """

    def __init__(self, transport: AsyncTransport, call: Call, response: httpx2.Response) -> None:
        self._transport, self._call, self._response = transport, call, response
        self.headers = response.headers
        self.etag: str | None = response.headers.get("etag")
        """Pass it as `if_match`, to change the file only if it is still this one."""

    @classmethod
    async def start(cls, transport: AsyncTransport, call: Call) -> Self:
        # A range counts the file's own bytes, so a proxy must not compress them.
        call = replace(call, headers={**call.headers, "Accept-Encoding": "identity"})
        return cls(transport, call, await transport.send(call, stream=True))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._response.aclose()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        received, breaks_left = 0, self._transport.retries
        async with self:
            while True:
                try:
                    async for piece in self._response.aiter_bytes():
                        received += len(piece)
                        yield piece
                    return
                except httpx2.RequestError as error:
                    if not (breaks_left and await self._resume(received)):
                        raise connection_failed(error) from error
                    breaks_left -= 1

    async def read(self) -> bytes:
        return b"".join([piece async for piece in self])

    async def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a local file, which appears whole or not at all."""
        partial = Path(path).with_name(f".{uuid4().hex}.part")
        async with self:
            try:
                with partial.open("xb") as file:
                    async for piece in self:
                        await blocking(file.write, piece)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    async def _resume(self, received: int) -> bool:
        if self.etag is None or self._call.headers.get("Range"):
            return False
        await self.aclose()
        rest = {"Range": f"bytes={received}-", "If-Range": self.etag}
        call = replace(self._call, headers={**self._call.headers, **rest})
        self._response = await self._transport.send(call, stream=True)
        return self._response.status_code == 206
