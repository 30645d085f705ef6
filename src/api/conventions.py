"""What the routes share: paging, ids, If-Match, and the headers of an answer."""

import re
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Header, Path, Query, Response
from pydantic import BaseModel, Field, PlainValidator

from ..application.past import Moment, moment
from ..application.session import Outcome
from ..domain.events import Versions
from ..domain.text import Id, Title

T = TypeVar("T")

PathId = Annotated[Id, Path()]
Limit = Annotated[int, Query(ge=1, le=500)]
Cursor = Annotated[str | None, Query(description="The `next_cursor` of the page before.")]
Search = Annotated[Title | None, Query(description="Text to look for, in any letter case.")]
AsOf = Annotated[
    Moment | None,
    PlainValidator(moment, json_schema_input_type=str),
    Query(description="Answer as of this position in the log, or this time with an offset."),
]
IfMatch = Annotated[str | None, Header(description="Refuse the change unless the ETag is this.")]

_STRING = {"schema": {"type": "string"}}
ETAG = {"ETag": {"description": "The version, in quotes.", **_STRING}}
POSITION = {
    "Workstead-Position": {
        "description": "The position of the last event recorded. Absent if nothing changed.",
        **_STRING,
    }
}
READ: dict[int | str, dict[str, Any]] = {200: {"headers": ETAG}}
CHANGED: dict[int | str, dict[str, Any]] = {200: {"headers": ETAG | POSITION}}


def created(model: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    repeat = {"model": model, "description": "A repeat of an earlier request.", "headers": ETAG}
    return {201: {"headers": ETAG | POSITION}, 200: repeat}


class Listed(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="Null on the last page.")


class Versioned(BaseModel):
    version: int


V = TypeVar("V", bound=Versioned)


def tags(if_match: str | None) -> frozenset[str] | None:
    """What If-Match lists. Proxies weaken ETags, and people drop their quotes."""
    if if_match is None:
        return None
    return frozenset(tag.strip().removeprefix("W/").strip('"') for tag in if_match.split(","))


def versions(if_match: str | None) -> Versions:
    if (listed := tags(if_match)) is None or "*" in listed:
        return None
    return frozenset(int(tag) for tag in listed if re.fullmatch("[0-9]{1,18}", tag))


def tagged(response: Response, resource: V) -> V:
    response.headers["ETag"] = f'"{resource.version}"'
    return resource


def recorded(response: Response, outcome: Outcome[T]) -> T:
    if outcome.position is None:
        response.status_code = 200
    else:
        response.headers["Workstead-Position"] = str(outcome.position)
    return outcome.resource
