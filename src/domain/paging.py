"""Pages of a list. A cursor holds the sort key of the last item, so inserts shift nothing."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .errors import InvalidRequest
from .text import UNSTORABLE

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None


@dataclass(frozen=True)
class Window:
    limit: int = 50
    cursor: str | None = None

    def after(self, *kinds: type[str | int]) -> list[Any] | None:
        """The sort key that the page starts after, if this is not the first page."""
        if not self.cursor:
            return None
        try:
            key = json.loads(urlsafe_b64decode(self.cursor + "=="))
            if all(_is(kind, part) for kind, part in zip(kinds, key, strict=True)):
                return list(key)
        except (ValueError, TypeError, RecursionError):
            pass
        raise InvalidRequest("cursor: pass a next_cursor from this same list, unchanged.")

    def page(self, found: list[T], key: Callable[[T], Sequence[str | int]]) -> Page[T]:
        """`found` holds one item more than the limit if there is another page."""
        items = found[: self.limit]
        if len(found) <= self.limit:
            return Page(items, None)
        return Page(items, cursor_after(key(items[-1])))


def cursor_after(key: Sequence[str | int]) -> str:
    return urlsafe_b64encode(json.dumps(key, ensure_ascii=False).encode()).decode().rstrip("=")


def _is(kind: type[str | int], part: Any) -> bool:
    if type(part) is not kind:
        return False
    return not UNSTORABLE.search(part) if isinstance(part, str) else 0 <= part < 2**63
