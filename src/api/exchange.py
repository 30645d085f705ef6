"""Each request from its first byte to its answer's last: its id, its seat, its log line."""

import json
import logging
import re
import secrets
import sys
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..domain.identity import Caller
from ..store.records import timestamp
from .metrics import Metrics
from .seats import Seats, Share

# A proxy's id is kept. A token has a `_` or a `.`, so one sent here by mistake is not.
_FOREIGN_ID = re.compile(rb"[A-Za-z0-9-]{1,64}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

logger = logging.getLogger("workstead.requests")


class Exchange:
    def __init__(self, id: bytes, seats: Seats) -> None:
        self.id, self._seats = id, seats
        self.status = 500
        self.credential: str | None = None
        self.share: Share | None = None

    def seat(self, caller: Caller) -> Share:
        self.credential = caller.credential
        self.share = self._seats.take(caller)
        return self.share


EXCHANGE: ContextVar[Exchange] = ContextVar("exchange")


class Exchanges:
    def __init__(self, app: ASGIApp, seats: Seats, metrics: Metrics) -> None:
        self._app, self._seats, self._metrics = app, seats, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, exchange = perf_counter(), Exchange(_request_id(scope), self._seats)
        EXCHANGE.set(exchange)

        async def stamp(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", exchange.id)]
            await send(message)

        try:
            await self._app(scope, receive, stamp)
        finally:
            if exchange.share:
                self._seats.leave(exchange.share)
            self._note(scope, exchange, perf_counter() - began)

    def _note(self, scope: Scope, exchange: Exchange, seconds: float) -> None:
        # The route's pattern, never the URL, which may hold users' text or a token.
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "OTHER"
        self._metrics.count_request(method, route, exchange.status, seconds)
        if logger.isEnabledFor(logging.INFO):
            # Written here, since `logging` would cost a tenth of a quick request.
            with suppress(OSError):
                sys.stderr.write(
                    f'{{"time": "{timestamp(datetime.now(UTC))}", "level": "info", '
                    f'"logger": "{logger.name}", "message": "request", "method": "{method}", '
                    f'"route": "{route}", "status": {exchange.status}, "ms": {seconds * 1000:.2f}, '
                    f'"credential": {json.dumps(exchange.credential)}, '
                    f'"request_id": "{exchange.id.decode()}"}}\n'
                )


def _request_id(scope: Scope) -> bytes:
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _FOREIGN_ID.fullmatch(value):
            return bytes(value)
    return secrets.token_hex(8).encode()
