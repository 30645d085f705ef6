"""A list that the server gives a page at a time."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any, Generic, Protocol, TypeVar

from .._calls import Call
from .concurrency import Listing
from .transport import AsyncTransport


class _Page(Protocol):
    @property
    def items(self) -> Sequence[Any]: ...
    @property
    def next_cursor(self) -> str | None: ...


Item = TypeVar("Item")
Page = TypeVar("Page", bound=_Page)


class AsyncPages(Listing[Item], Generic[Item, Page]):
    """Iterate over it for every item. A page is fetched when it is needed; `limit` is its size."""

    def __init__(self, transport: AsyncTransport, call: Call, kind: type[Page]) -> None:
        self._transport, self._call, self._kind = transport, call, kind

    async def __aiter__(self) -> AsyncIterator[Item]:
        async for page in self.pages():
            for item in page.items:
                yield item

    def __bool__(self) -> bool:
        raise TypeError("Nothing has been fetched yet. Test the result of all() or first().")

    async def all(self) -> list[Item]:
        return [item async for page in self.pages() for item in page.items]

    async def first(self) -> Item | None:
        page = await self.page()
        while not page.items and page.next_cursor is not None:
            page = await self._after(page)
        return page.items[0] if page.items else None

    async def page(self) -> Page:
        """One page, with its `next_cursor` and whatever else the route says of it."""
        return await self._transport.json(self._call, self._kind)

    async def pages(self) -> AsyncIterator[Page]:
        yield (page := await self.page())
        while page.next_cursor is not None:
            yield (page := await self._after(page))

    async def _after(self, page: Page) -> Page:
        call = replace(self._call, query={**self._call.query, "cursor": page.next_cursor})
        return await self._transport.json(call, self._kind)
