"""Each request from its first byte to its answer's last: its id, permit and log line."""

import asyncio
import json
import logging
import random
import re
import sys
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from time import perf_counter

from starlette.routing import Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...domain.identity import Caller
from ...store.records import timestamp
from .concurrency import ConcurrencyLimiter, Permit
from .metrics import Metrics

# An X-Request-ID of this form is reused. No token matches it, so none is logged by mistake.
_PROXY_ID = re.compile(rb"[A-Za-z0-9-]{1,64}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

logger = logging.getLogger("workstead.requests")


class RequestContext:
    def __init__(self, id: bytes, limiter: ConcurrencyLimiter) -> None:
        self.id, self._limiter = id, limiter
        self.status = 500
        self.credential: str | None = None
        self.permit: Permit | None = None
        # Set by a poll that found nothing. An open console would fill the log with those.
        self.is_idle_poll = False

    def acquire_permit(self, caller: Caller) -> Permit:
        self.credential = caller.credential
        self.permit = self._limiter.acquire(caller)
        return self.permit


REQUEST_CONTEXT: ContextVar[RequestContext] = ContextVar("context")


class RequestContextMiddleware:
    def __init__(self, app: ASGIApp, limiter: ConcurrencyLimiter, metrics: Metrics) -> None:
        self._app, self._limiter, self._metrics = app, limiter, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, context = perf_counter(), RequestContext(_request_id(scope), self._limiter)
        REQUEST_CONTEXT.set(context)

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                context.status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", context.id)]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            if context.permit:
                self._limiter.release(context.permit)
            # In the loop's next turn, since uvloop sends the answer only at the end of this one.
            seconds = perf_counter() - began
            asyncio.get_running_loop().call_soon(self._report, scope, context, seconds)

    def _report(self, scope: Scope, context: RequestContext, seconds: float) -> None:
        # The route's pattern, never the URL, which may hold users' text or a token.
        # If none of ours matched, the last route that did may be the mount that leads here.
        matched = scope.get("route")
        route = "other" if matched is None or isinstance(matched, Mount) else matched.path
        method = scope["method"] if scope["method"] in _METHODS else "OTHER"
        self._metrics.count_request(method, route, context.status, seconds)
        if logger.isEnabledFor(logging.INFO) and not context.is_idle_poll:
            # Written here, since `logging` would cost a tenth of a quick request.
            with suppress(OSError):
                sys.stderr.write(
                    f'{{"time": "{timestamp(datetime.now(UTC))}", "level": "info", '
                    f'"logger": "{logger.name}", "message": "request", "method": "{method}", '
                    f'"route": "{route}", "status": {context.status}, "ms": {seconds * 1000:.2f}, '
                    f'"credential": {json.dumps(context.credential)}, '
                    f'"request_id": "{context.id.decode()}"}}\n'
                )


def _request_id(scope: Scope) -> bytes:
    for name, value in scope["headers"]:
        if name == b"x-request-id" and _PROXY_ID.fullmatch(value):
            return bytes(value)
    return b"%016x" % random.getrandbits(64)  # It is no secret, so it needs no system call.
