"""A list query: conditions, a descending sort key, and one page of it."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, Self, TypeVar

from ..domain.paging import Page, Window
from ..domain.text import folded
from ..store.database import Reader, Row, placeholders
from .past import Past
from .view import View

T = TypeVar("T")
Key = Sequence[Any]


class Listing:
    def __init__(self, columns: str, source: str, *params: Any) -> None:
        self._columns, self._source = columns, source
        self._conditions: list[str] = []
        self._params = list(params)

    def where(self, condition: str, *params: Any) -> Self:
        self._conditions.append(condition)
        self._params += params
        return self

    def among(self, column: str, values: Collection[str] | None) -> Self:
        """None stands for any value."""
        if values is None:
            return self
        return self.where(f"{column} IN ({placeholders(len(values))})", *values)

    def containing(self, column: str, text: str | None) -> Self:
        return self.where(*contains(column, text)) if text else self

    def page(
        self,
        reader: Reader,
        window: Window,
        order: dict[str, type[str | int]],
        item: Callable[..., T],
    ) -> Page[T]:
        rows = self._rows(reader, list(order), window.after(*order.values()), window.limit + 1)
        page = window.page(rows, lambda row: row[: len(order)])
        return Page([item(*row[len(order) :]) for row in page.items], page.next_cursor)

    def _rows(self, reader: Reader, key: list[str], after: Key | None, limit: int) -> list[Row]:
        if after:
            self.where(_below(key), *after)
        return reader.query(
            f"SELECT {', '.join(key)}, {self._columns} FROM {self._source}"
            f" WHERE {' AND '.join(self._conditions)}"
            f" ORDER BY {' DESC, '.join(key)} DESC LIMIT {limit}",
            self._params,
        )


class ViewListing(Listing):
    """Of a view's rows, in the present or the past. `where` takes only the view's own columns.

    A list of the past starts below a **ceiling**, a key above all that existed then, so that it
    does not walk the rows that came later. `ceilings` gives one, which suits a key that is a
    position. If the key starts with a flag, give one for each value of it, the higher first.
    """

    def __init__(
        self,
        view: View[Any],
        alias: str,
        columns: str | None = None,
        joins: str = "",
        ceilings: Callable[[Past], Sequence[Key]] = lambda past: [(past.position + 1,)],
    ) -> None:
        super().__init__(columns or view.column_list, f"{view.table} {alias} {joins}")
        self._view, self._alias, self._joins, self._ceilings = view, alias, joins, ceilings
        self._joined_condition: tuple[str, Sequence[Any]] = "TRUE", ()

    def where_joined(self, condition: str, *params: Any) -> Self:
        """The one condition that may use the joined tables."""
        self._joined_condition = condition, params
        return self

    def _rows(self, reader: Reader, key: list[str], after: Key | None, limit: int) -> list[Row]:
        if not isinstance(reader, Past):
            self.where(self._joined_condition[0], *self._joined_condition[1])
            return super()._rows(reader, key, after, limit)
        ceilings, rows = self._ceilings(reader), list[Row]()
        flags = int(len(ceilings) > 1)
        for ceiling in ceilings:
            top = min(tuple(after or ceiling), tuple(ceiling))
            if len(rows) < limit and top[:flags] == tuple(ceiling[:flags]):
                rows += self._past_rows(reader, key, flags, top, limit)
        return rows[:limit]

    def _past_rows(self, past: Past, key: list[str], flags: int, top: Key, limit: int) -> list[Row]:
        conditions = [*self._conditions, *(f"{flag} = ?" for flag in key[:flags])]
        condition = " AND ".join([*conditions, _below(key[flags:])])
        order = tuple(column.removeprefix(f"{self._alias}.") for column in key[flags:])
        rows, repeats = _in_order(self._view, past.parameter, self._alias, condition, order)
        joined_condition, joined_params = self._joined_condition
        # The rows arrive in order, and the joins keep it. Asked for it again, SQLite would sort.
        return past.query(
            f"SELECT {', '.join(key)}, {self._columns} FROM ({rows}) {self._alias} {self._joins}"
            f" WHERE {joined_condition} LIMIT {limit}",
            [*self._params, *top] * repeats + [*joined_params],
        )


@lru_cache(maxsize=256)
def _in_order(
    view: View[Any], position: str, alias: str, condition: str, key: tuple[str, ...]
) -> tuple[str, int]:
    if view.saving is None:
        raise TypeError(f"The view {view.name} saves no rows. Use a plain Listing.")
    return view.saving.in_order(view.name, view.columns, position, alias, condition, key)


def _below(key: Sequence[str]) -> str:
    return f"({', '.join(key)}) < ({placeholders(len(key))})"


def contains(column: str, text: str) -> tuple[str, str]:
    """A condition on a column of folded text, and its parameter. Wildcards are plain text."""
    literal = re.sub(r"[%_!]", r"!\g<0>", folded(text))
    return f"{column} LIKE ? ESCAPE '!'", f"%{literal}%"
