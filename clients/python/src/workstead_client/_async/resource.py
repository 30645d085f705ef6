"""What each group of routes, such as `client.runs`, is built on."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .client import AsyncWorkstead


class AsyncResource:
    def __init__(self, client: "AsyncWorkstead") -> None:
        self._client, self._transport = client, client._transport
