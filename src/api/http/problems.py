"""Every error as RFC 9457 problem details, in answers and in the OpenAPI spec."""

from collections import defaultdict
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ...domain import errors
from ...domain.errors import WorksteadError
from ...domain.undo import Conflict
from ...projections.catalog import ProjectionFailed
from ...store.records import UnreadableEvent
from ..schemas.base import absent_if_none
from .conditional import NotModified

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS_SHOWN = 10
# Any other error is a fault of ours, which is logged as well as answered.
EXPECTED = (WorksteadError, RequestValidationError, HTTPException, ClientDisconnect, NotModified)

Responses = dict[int | str, dict[str, Any]]
"""A route's answers by status, as the OpenAPI spec declares them."""

# An error gets the status of its nearest base class here, so a new one seldom needs a line.
_STATUSES: dict[type, int] = {
    errors.Malformed: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Purged: 410,
    errors.HistoryExpired: 410,
    errors.StaleVersion: 412,
    errors.TooLarge: 413,
    errors.UnsupportedDocument: 415,
    errors.RangeNotSatisfiable: 416,
    errors.InvalidRequest: 422,
    errors.TooManyRequests: 429,
    errors.Unavailable: 503,
}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}
_FAULT = "Workstead met a fault of its own. The server's log has the cause."
_WHY_NO_SUCH_FIELD = {
    "workdir_path": "a conversation's directory comes from its project, and cannot be set",
    "project_id": "a conversation's project never changes",
}


class Problem(BaseModel):
    """An error. Each optional member names the codes that it comes with."""

    model_config = ConfigDict(extra="allow")

    type: str
    title: str
    status: int
    code: str = Field(description="Stable. Branch on this. `ErrorCode` lists the codes.")
    detail: str = Field(description="What is wrong, and what to do about it.")
    project_id: str | None = absent_if_none(
        "`workdir_unavailable`, `workdir_in_use`, `external_id_exists`: the project concerned."
    )
    workdir_path: str | None = absent_if_none(
        "`workdir_unavailable`, `workdir_in_use`: that project's directory."
    )
    workdir_status: str | None = absent_if_none("`workdir_unavailable`: what became of it.")
    suggested_path: str | None = absent_if_none("`workdir_unavailable`: where it was renamed to.")
    conversation_id: str | None = absent_if_none("`external_id_exists`: the one that has it.")
    document_id: str | None = absent_if_none("`document_exists`, `document_locked`: which one.")
    run_id: str | None = absent_if_none("`run_in_progress`: the run that must end first.")
    conflicts: list[Conflict] | None = absent_if_none("`undo_conflict`: each path, and why.")
    matches: int | None = absent_if_none("`ambiguous_match`: how often the text occurs.")
    version: int | None = absent_if_none("`stale_version`: the present one, if it has versions.")
    limit: int | None = absent_if_none("`too_large`: the most bytes that may be sent or read.")
    size: int | None = absent_if_none("`range_not_satisfiable`: the file's, in bytes.")


def status_of(kind: type[WorksteadError]) -> int:
    return next((_STATUSES[base] for base in kind.__mro__ if base in _STATUSES), 500)


def documented(*kinds: type[WorksteadError]) -> Responses:
    """OpenAPI responses for these errors, and for those that any route under /v1 can give."""
    anywhere = (
        errors.Malformed,
        errors.UserRequired,
        errors.Unauthenticated,
        errors.Forbidden,
        errors.InvalidRequest,
        errors.TooManyRequests,
        errors.DatabaseUnavailable,
        errors.StorageUnavailable,
        errors.Busy,
        errors.IssuerUnavailable,
    )
    by_status = defaultdict(list)
    for kind in dict.fromkeys((*kinds, *anywhere)):
        by_status[status_of(kind)].append(kind)
    return {status: described(*by_status[status]) for status in sorted(by_status)}


def described(*kinds: type[WorksteadError]) -> dict[str, Any]:
    examples = {
        kind.code: {"value": _problem(status_of(kind), kind.code, str(kind.__doc__)).model_dump()}
        for kind in kinds
    }
    schema = {"$ref": "#/components/schemas/Problem"}
    return {
        "description": "\n\n".join(f"`{kind.code}`: {kind.__doc__}" for kind in kinds),
        "content": {MEDIA_TYPE: {"schema": schema, "examples": examples}},
    }


def of_no_route() -> list[dict[str, Any]]:
    """Examples of the errors that no route declares."""
    kinds = (errors.NotFound, ProjectionFailed, UnreadableEvent)
    examples = [
        *(_problem(status_of(kind), kind.code, str(kind.__doc__)) for kind in kinds),
        _problem(405, "method_not_allowed", "The address does not take this method."),
        _problem(500, "internal_error", _FAULT),
    ]
    return [example.model_dump() for example in examples]


def install(app: FastAPI) -> None:
    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, handle)


async def handle(request: Request, error: Exception) -> Response:
    match error:
        case WorksteadError():
            return refusal(error)
        case RequestValidationError():
            faults = map(_sentence, error.errors()[:MOST_FAULTS_SHOWN])
            return refusal(errors.InvalidRequest(" ".join(faults)))
        case HTTPException(status_code=status):
            code = HTTPStatus(status).name.lower()
            advice = f"See {request.scope.get('root_path', '')}/docs for the routes."
            detail = f"{request.method} {request.url.path}: {error.detail}. {advice}"
            return _response(_problem(status, code, detail), dict(error.headers or {}))
        case NotModified():
            return Response(status_code=304, headers=error.headers)
        case ClientDisconnect():
            return refusal(errors.Malformed("The connection closed before the body ended."))
    return _response(_problem(500, "internal_error", _FAULT), {})


def refusal(error: WorksteadError) -> Response:
    status = status_of(type(error))
    headers = dict(HEADERS.get(status, {}))
    if isinstance(error, errors.RangeNotSatisfiable):
        headers["Content-Range"] = f"bytes */{error.facts['size']}"
    return _response(_problem(status, error.code, str(error), **error.facts), headers)


def _sentence(fault: dict[str, Any]) -> str:
    where = ".".join(map(str, fault["loc"][1:] or fault["loc"]))[:100]
    if fault["type"] == "extra_forbidden":
        return f"{where}: {_WHY_NO_SUCH_FIELD.get(where, 'there is no such field')}. Leave it out."
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}."


def _problem(status: int, code: str, detail: str, **facts: Any) -> Problem:
    # The detail may quote a lone surrogate, which JSON in UTF-8 cannot carry.
    detail = detail.encode(errors="backslashreplace").decode()
    facts |= {"status": status, "code": code, "detail": detail}
    return Problem(type="about:blank", title=HTTPStatus(status).phrase, **facts)


def _response(problem: Problem, headers: dict[str, str]) -> Response:
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)
