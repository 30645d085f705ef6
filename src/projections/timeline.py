"""How a view's rows at any position are kept, and the SQL that finds them.

A live row has `valid_from`, the position of the event that last changed it. The next change saves
the row as it was in a second table, with its own position as `valid_until`.

No index on two ends finds just the rows that span a position. So the log is cut into blocks of
several sizes, and a saved row is filed under its **block**: the smallest that holds its whole life.
A position lies in one block of each size, and a block holds only a few states of any one row.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from ..store.database import Row

SAVED_COLUMNS = ("valid_from", "valid_until", "block")
BLOCK_BITS = (4, 6, 8, 10, 12, 14, 16, 18, 21, 24, 28, 63)
"""Each size of block, as a power of two. Views must be rebuilt if these change."""

_SMALLEST_BITS = [min(bits for bits in BLOCK_BITS if bits >= needed) for needed in range(64)]


def block_of(valid_from: int, valid_until: int) -> int:
    bits = _SMALLEST_BITS[(valid_from ^ (valid_until - 1)).bit_length()]
    return (valid_from >> bits) * 64 + bits


def blocks_around(position: str) -> list[str]:
    """The same numbers in SQL, for the blocks that hold a position."""
    return [f"({position} >> {bits}) * 64 + {bits}" for bits in BLOCK_BITS]


@dataclass(frozen=True)
class AddedRows:
    """For a view whose rows never change, and have the `position` of the event that added them."""

    def valid(self, name: str, columns: Sequence[str], position: str) -> str:
        return f"SELECT * FROM live_{name} WHERE position <= {position}"

    by_id = valid


@dataclass(frozen=True)
class ChangingRows:
    """For a view whose rows change. Its SQL calls the two tables `live_NAME` and `saved_NAME`."""

    large: Collection[str] = ()
    """Text columns that are saved only by a change to them. Null stands for the next value."""
    is_blank: Callable[[Any], bool] | None = None
    """Whether a row means the same to every query as no row, and so need not be saved."""

    def saved(self, columns: Sequence[str], before: Row, after: Row, start: int, end: int) -> Row:
        values: list[Any] = [*before, start, end, block_of(start, end)]
        for at in map(columns.index, self.large):
            if before[at] == after[at]:
                values[at] = None
        return tuple(values)

    def valid(self, name: str, columns: Sequence[str], position: str) -> str:
        """The rows at a position. A condition on them uses the indexes of both tables."""
        return (
            f"SELECT {', '.join(columns)} FROM live_{name} WHERE valid_from <= {position}"
            f" UNION ALL SELECT {self._whole(name, columns, position)} FROM saved_{name} it"
            f" WHERE block IN ({', '.join(blocks_around(position))})"
            # The sum keeps planners from walking a user's saved rows by their primary key.
            f" AND valid_from <= {position} AND valid_until + 0 > {position}"
        )

    def by_id(self, name: str, columns: Sequence[str], position: str) -> str:
        """The same rows, in a form that joins well but has an index only on `uid` and `id`."""

        def then(column: str) -> str:
            saved = self._next_saved(name, column, position)
            value = f"coalesce({saved}, it.{column})" if column in self.large else saved
            return f"CASE WHEN it.valid_from <= {position} THEN it.{column} ELSE {value} END"

        values = ", ".join(f"{then(column)} AS {column}" for column in columns[2:])
        existed = f"{then('valid_from')} <= {position}"
        return f"SELECT uid, id, {values} FROM live_{name} it WHERE {existed}"

    def in_order(
        self,
        name: str,
        columns: Sequence[str],
        position: str,
        alias: str,
        condition: str,
        key: Sequence[str],
    ) -> tuple[str, int]:
        """The rows that meet a condition, by a descending key. And how often it is repeated.

        The live table and each block are read in order and merged, only as far as a page needs.
        Validity is checked after the merge, or a block with no valid row would be read to its end.
        """
        order = ", ".join(f"{column} DESC" for column in key)
        select = f"SELECT {', '.join(columns)}, valid_from"
        parts = [f"{select}, {position} + 1 AS valid_until FROM live_{name} {alias} WHERE"] + [
            f"{select}, valid_until + 0 FROM saved_{name} {alias} WHERE block = {block} AND"
            for block in blocks_around(position)
        ]
        merged = " UNION ALL ".join(
            f"SELECT * FROM ({part} {condition} ORDER BY {order}) part" for part in parts
        )
        # The limit keeps planners from moving the check into the parts.
        return (
            f"SELECT {self._whole(name, columns, position)}"
            f" FROM ({merged} ORDER BY {order} LIMIT {2**62}) it"
            f" WHERE valid_from <= {position} AND valid_until > {position}"
        ), len(parts)

    def _whole(self, name: str, columns: Sequence[str], position: str) -> str:
        """The columns of the saved row `it`, with the large ones filled in."""

        def filled(column: str) -> str:
            live = f"(SELECT {column} FROM live_{name} WHERE uid = it.uid AND id = it.id)"
            saved = self._next_saved(name, column, position)
            return f"CAST(coalesce(it.{column}, {saved}, {live}) AS TEXT) AS {column}"

        return ", ".join(filled(column) if column in self.large else column for column in columns)

    def _next_saved(self, name: str, column: str, position: str) -> str:
        is_set = f" AND {column} IS NOT NULL" if column in self.large else ""
        return (
            f"(SELECT {column} FROM saved_{name} WHERE uid = it.uid AND id = it.id"
            f" AND valid_until > {position}{is_set} ORDER BY valid_until LIMIT 1)"
        )
