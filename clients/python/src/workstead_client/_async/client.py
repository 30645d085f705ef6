"""The client itself: where the server is, and who calls it."""

import copy
import re
from dataclasses import replace
from typing import Self
from urllib.parse import quote, urlsplit

import httpx2

from .routes import AsyncResources
from .transport import AsyncTransport

CONNECT_SECONDS = 10
# With no cap, feeds and downloads cannot keep a renewal waiting. An idle connection is dropped
# before the server drops it, since a request that meets a closing one has an unknown outcome.
_LIMITS = httpx2.Limits(max_connections=None, max_keepalive_connections=100, keepalive_expiry=4)


class AsyncWorkstead(AsyncResources):
    """A client for one Workstead server. Make one and share it, since it holds the connections.

    Args:
        url: Where the server is, with any path prefix.
        token: The bearer token.
        on_behalf_of: For a service's or an auditor's token, the user to act for.
        timeout: How many seconds of silence fail a request.
        retries: How many more times to try, where that is safe.
        http_client: Your own, for certificates or proxies. It keeps its timeout, and you close it.
    """

    def __init__(
        self,
        url: str,
        token: str,
        *,
        on_behalf_of: str | None = None,
        timeout: float | None = 300,
        retries: int = 5,
        http_client: httpx2.AsyncClient | None = None,
    ) -> None:
        url = _base_url(url)
        credentials = _bearer(token) | ({} if on_behalf_of is None else _user(on_behalf_of))
        connect = min(CONNECT_SECONDS, timeout or CONNECT_SECONDS)
        self._owns_http = http_client is None
        http = http_client or httpx2.AsyncClient(
            timeout=httpx2.Timeout(timeout, connect=connect), limits=_LIMITS
        )
        self._transport = AsyncTransport(http, url, retries, credentials)

    @property
    def url(self) -> str:
        return self._transport.url

    def for_user(self, uid: str) -> Self:
        """A client with the same token and connections, which acts for this user."""
        credentials = self._transport.credentials | _user(uid)
        return self._through(replace(self._transport, credentials=credentials))

    def with_token(self, token: str) -> Self:
        """A client with the same connections and another token, which names no user."""
        return self._through(replace(self._transport, credentials=_bearer(token)))

    async def aclose(self) -> None:
        """Close the connections, unless they belong to another client."""
        if self._owns_http:
            await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __repr__(self) -> str:
        user = self._transport.credentials.get("X-On-Behalf-Of")
        return f"{type(self).__name__}({self.url!r}, on_behalf_of={user!r})"

    def _through(self, transport: AsyncTransport) -> Self:
        other = copy.copy(self)
        other._transport, other._owns_http = transport, False
        return other


def _base_url(url: str) -> str:
    """The message leaves the URL out, since it may be a token that was passed in its place."""
    parts = urlsplit(url := str(url).strip())
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("The URL must start with http:// or https://, and name a host.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("The URL cannot have a user, a password, a query or a fragment.")
    return url.rstrip("/")


def _bearer(token: str) -> dict[str, str]:
    """Checked here, because the HTTP library's own error would quote the token."""
    if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token.strip()):
        raise ValueError("The token is missing, or has a space or a character that no token has.")
    return {"Authorization": f"Bearer {token.strip()}"}


def _user(uid: str) -> dict[str, str]:
    if not isinstance(uid, str):
        raise TypeError(f"A uid is text, but this is a {type(uid).__name__}.")
    if not uid:
        raise ValueError("The user's uid is empty.")
    return {"X-On-Behalf-Of": quote(uid, safe="")}
