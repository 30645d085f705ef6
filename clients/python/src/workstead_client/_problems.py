"""The base of all errors, and how an answer becomes one."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar

import httpx2
import msgspec

from .models import Problem


class WorksteadError(Exception):
    """A call failed. A problem's extra members, such as `conflicts`, are attributes too."""

    _by_code: ClassVar[dict[str, type["WorksteadError"]]] = {}

    code: str | None = None
    """None unless Workstead itself refused."""
    status: int | None = None
    problem: Mapping[str, Any] = {}
    """The problem details, as they came."""
    retry_after: float | None = None
    """In seconds."""
    x_request_id: str | None = None
    """Names the request in the server's log."""

    def __init_subclass__(cls) -> None:
        if cls.code:
            cls._by_code.setdefault(cls.code, cls)

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.detail = detail

    def __getattr__(self, name: str) -> Any:
        if name in Problem.__struct_fields__:
            with suppress(msgspec.ValidationError):
                return getattr(msgspec.convert(self.problem, Problem), name)
        if name in self.problem:
            return self.problem[name]
        raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")


class ConnectionFailed(WorksteadError):
    """The server could not be reached, or its answer did not arrive."""


class OutcomeUnknown(ConnectionFailed):
    """The answer was lost, and a repeat could do harm. Check whether the change was made."""


class FeedReplaced(WorksteadError):
    """The feed comes from another log than before, as after a restore. Read it again from 0."""


def error_from(response: httpx2.Response) -> WorksteadError:
    try:
        problem = msgspec.json.decode(response.content)
    except ValueError:
        problem = None
    match problem:
        case {"code": str(code), "detail": str(detail)}:
            error = WorksteadError._by_code.get(code, WorksteadError)(detail)
            error.code, error.problem = code, problem
        case _:
            error = unexpected(response, "is not from Workstead")
    error.status = response.status_code
    error.retry_after = _seconds(response.headers.get("retry-after", ""))
    error.x_request_id = response.headers.get("x-request-id")
    return error


def unexpected(response: httpx2.Response, fault: str) -> WorksteadError:
    """It leaves the body out, since a proxy's error page may quote the request's token."""
    request = response.request
    error = WorksteadError(
        f"The answer to {request.method} {request.url.copy_with(query=None)}, "
        f"{response.status_code} {response.reason_phrase}, {fault}. Check the URL and any proxy."
    )
    error.status = response.status_code
    return error


def _seconds(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
