"""The views as they were at a position, for the same queries that read the present."""

import re
from functools import lru_cache
from typing import Any

from ..store.database import Params, Reader, Row
from .timeline import ChangingRows
from .view import LIVE, View


class Past(Reader):
    """Within each query, a view's name stands for its rows at the position."""

    def __init__(self, present: Reader, position: int, views: tuple[View[Any], ...]) -> None:
        self.present, self.position, self._views = present, position, views
        self.parameter = _FIRST_PARAMETER[present.dialect]
        """The position, in SQL."""

    def query(self, sql: str, params: Params = ()) -> list[Row]:
        statement = _at_a_position(sql, self.present.dialect, self._views)
        return self.present.query(statement, (self.position, *params))

    def keyed(self, table: str) -> str:
        return f"by_id_{table.removeprefix(LIVE)}"


def ever(reader: Reader, view: View[Any], column: str) -> str:
    """A table of `uid`, `id` and a large column, with every value that the rows may have had."""
    if not isinstance(reader, Past):
        return view.table
    select = f"SELECT uid, id, {column} FROM"
    return f"({select} live_{view.name} UNION ALL {select} saved_{view.name})"


# The driver sends a small number as a small type, which arithmetic would overflow.
_FIRST_PARAMETER = {"sqlite": "?1", "postgresql": "CAST($1 AS BIGINT)"}


@lru_cache(maxsize=512)
def _at_a_position(sql: str, dialect: str, views: tuple[View[Any], ...]) -> str:
    """The query, after a WITH clause that defines the names which it uses."""
    named = set(re.findall(rf"\b(?:{LIVE}|by_id_|live_)(\w+)", sql))
    position, tables = _FIRST_PARAMETER[dialect], {}
    # SQLite would take a table's bare name for the definition of that name further on.
    schema = "main." if dialect == "sqlite" else ""
    for view in (view for view in views if view.name in named):
        if (timeline := view.timeline) is None:
            raise TypeError(f"The view {view.name} has no timeline, so its past cannot be read.")
        tables[f"live_{view.name}"] = f"SELECT * FROM {schema}{view.table}"
        if isinstance(timeline, ChangingRows):
            tables[f"saved_{view.name}"] = f"SELECT * FROM {LIVE}{view.saved_name}"
        tables[f"by_id_{view.name}"] = timeline.by_id(view.name, view.columns, position)
        tables[view.table] = timeline.valid(view.name, view.columns, position)
    definitions = "".join(f", {name} AS NOT MATERIALIZED ({it})" for name, it in tables.items())
    return f"WITH moment AS (SELECT CAST(? AS BIGINT)){definitions} {sql}"
