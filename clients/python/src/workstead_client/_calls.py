"""A call to one route, and how its arguments are spelled in HTTP."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Final
from urllib.parse import quote
from uuid import UUID, uuid4

import msgspec

from ._bodies import Body


class NotGiven(enum.Enum):
    """Leaves a field as it is, where `None` would clear it."""

    NOT_GIVEN = enum.auto()

    def __repr__(self) -> str:
        return "NOT_GIVEN"


NOT_GIVEN: Final = NotGiven.NOT_GIVEN


@dataclass(slots=True)
class Call:
    method: str
    path: str
    query: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str | int | None] = field(default_factory=dict)
    json: Mapping[str, Any] | None = None
    body: Body | None = None
    idempotent: bool = False
    timeout: float | None = None

    @property
    def is_repeatable(self) -> bool:
        """Whether it may be sent again when the first may have been carried out."""
        if self.method == "GET" or (self.json and "request_id" in self.json):
            return True
        # A repeat would fail a condition that the first request met, and report a false conflict.
        is_conditional = any(value is not None for value in self.headers.values())
        return self.idempotent and not is_conditional

    def target(self) -> str:
        pairs = [
            f"{name}={quote(_spelled(value), safe='')}"
            for name, given in self.query.items()
            if given is not None
            for value in _values(name, given)
        ]
        return f"{self.path}?{'&'.join(pairs)}" if pairs else self.path

    def spelled_headers(self) -> dict[str, str]:
        """A number is a record's `version`, which stands for its ETag."""
        headers = {
            name: f'"{value}"' if isinstance(value, int) else value
            for name, value in self.headers.items()
            if value is not None
        }
        if self.json is not None:
            headers["Content-Type"] = "application/json"
        return headers | self.body.headers if self.body else headers

    def encoded_json(self) -> bytes | None:
        if self.json is None:
            return None
        absent = NOT_GIVEN if self.method == "PATCH" else None
        return msgspec.json.encode({k: v for k, v in self.json.items() if v is not absent})


def or_new(request_id: str | None) -> str:
    return str(uuid4()) if request_id is None else request_id


def segment(value: str, *, slashes: bool = False) -> str:
    """An id or a name as one part of a path. What would lead to another route is refused.

    `slashes` is for a uid, whose route takes the whole rest of the path.
    """
    if not isinstance(value, str | UUID):
        raise TypeError(f"Expected an id or a name, but got a {type(value).__name__}.")
    if (text := str(value)) in ("", ".", "..") or ("/" in text and not slashes):
        raise ValueError(f"{text!r} is not an id or a name.")
    return quote(text, safe="")


def _values(name: str, given: Any) -> list[Any]:
    if not isinstance(given, list | tuple | set | frozenset):
        return [given]
    if not given:
        raise ValueError(f"`{name}` is empty. Give a value, or None for no filter.")
    return list(given)


def _spelled(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return value.isoformat() if isinstance(value, datetime) else str(value)
