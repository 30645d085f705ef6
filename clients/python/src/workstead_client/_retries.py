"""Which failures are tried again, and after how long."""

import random

import httpx2

from ._problems import ConnectionFailed, OutcomeUnknown, WorksteadError

FIRST_DELAY = 0.25
LONGEST_DELAY = 8.0
LONGEST_RETRY_AFTER = 120.0
"""A server that asks for a longer wait gets its error raised, with `retry_after`."""

_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)
_GATEWAY_STATUSES = (502, 503, 504)


def connection_failed(cause: httpx2.RequestError) -> ConnectionFailed:
    where = f"{cause.request.method} {cause.request.url.copy_with(query=None)}"
    error = ConnectionFailed(f"{where} failed: {str(cause) or type(cause).__name__}")
    error.__cause__ = cause
    return error


def is_transient(error: WorksteadError) -> bool:
    if error.code == "history_damaged":  # A 503 that only an operator can mend.
        return False
    return isinstance(error, ConnectionFailed) or error.status in (429, *_GATEWAY_STATUSES)


def changed_nothing(error: WorksteadError) -> bool:
    """Whether a transient failure came before any work. Other 503s may follow a commit."""
    return (
        isinstance(error.__cause__, _NEVER_SENT)
        or error.status == 429
        or error.code in ("busy", "issuer_unavailable")
    )


def not_repeated(error: WorksteadError) -> WorksteadError:
    """The error for a change that may have been made. Workstead's own keeps its class."""
    if error.code:
        return error
    unknown = OutcomeUnknown(f"{error} The change may have been made, so it was not sent again.")
    unknown.status, unknown.__cause__ = error.status, error
    return unknown


def delay(failures: int, retry_after: float | None = None) -> float:
    """It doubles with each failure. The random part keeps many clients from coming back at once."""
    backoff = min(FIRST_DELAY * 2.0 ** min(failures, 16), LONGEST_DELAY)
    return max(backoff, retry_after or 0) + random.uniform(0, backoff / 4)
