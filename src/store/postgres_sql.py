"""SQL as PostgreSQL gets it: with numbered placeholders, and many writes in one statement."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

from .database import Params, Statement, Write

_CLOSED_BY = {"'": "'", '"': '"', "--": "\n", "/*": "*/"}
# A row's `bytes` are all that JSON lacks, and `bytea` reads them from this text.
_JSON = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, default=lambda b: rf"\x{b.hex()}"
)


@lru_cache(maxsize=1024)
def numbered(sql: str) -> bytes:
    """PostgreSQL spells placeholders `$1`, `$2`. A `?` in quotes or in a comment is not one."""
    numbers, parts, closer = count(1), [], ""
    for previous, character in pairwise(f" {sql}"):
        pair = previous + character
        if not closer:
            closer = _CLOSED_BY.get(character) or _CLOSED_BY.get(pair, "")
        elif closer in (character, pair):
            closer = ""
        parts.append(f"${next(numbers)}" if character == "?" and not closer else character)
    return "".join(parts).encode()


@lru_cache(maxsize=1024)
def combined(statements: tuple[str, ...]) -> str:
    *others, last = statements
    steps = ", ".join(f"step{number} AS ({sql})" for number, sql in enumerate(others))
    return f"WITH {steps} {last}" if others else last


def guarded(guard: Write, writes: Iterable[tuple[Statement, Params]]) -> Write:
    """One statement that makes the writes if `guard` changes a row, and then returns a row.

    Writes with the same SQL are one step, which gets its rows as JSON. So a batch of any size has
    the same text, and PostgreSQL plans it once.
    """
    rows: dict[Statement, list[dict[str, Any]]] = defaultdict(list)
    for sql, params in writes:
        rows[sql].append(dict(zip(sql.columns + sql.keys, params, strict=True)))
    steps = tuple(sorted(rows))
    return _guarded(guard[0], steps), [*guard[1], *(_JSON.encode(rows[sql]) for sql in steps)]


@lru_cache(maxsize=1024)
def _guarded(guard: str, steps: tuple[Statement, ...]) -> str:
    writes = "".join(f", step{number} AS ({_for_rows(sql)})" for number, sql in enumerate(steps))
    return f"WITH guard AS ({guard} RETURNING 1){writes} SELECT 1 FROM guard"


def _for_rows(sql: Statement) -> str:
    table, columns = sql.table, ", ".join(sql.columns)
    matches = [f"{table}.{key} = given.{key}" for key in sql.keys]
    condition = " AND ".join([*matches, "EXISTS (SELECT FROM guard)"])
    rows = f"json_populate_recordset(NULL::{table}, ?) AS given WHERE {condition}"
    if not sql.keys:
        return f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {rows}"
    if not sql.columns:
        return f"DELETE FROM {table} USING {rows}"
    values = ", ".join(f"{column} = given.{column}" for column in sql.columns)
    return f"UPDATE {table} SET {values} FROM {rows}"
