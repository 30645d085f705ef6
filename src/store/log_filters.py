"""Finds the events that match filters, through the index of whichever filter is rarest.

Each filter has one index, and no combination has any, since every index slows every write. A
planner cannot tell which of two values is the rarer, so the choice is made here, by looking.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from .database import Reader, Row, placeholders
from .records import Record

Order = Literal["asc", "desc"]

# The filters' indexes end in this expression. A query that orders by it cannot be planned as a
# walk through the primary key, which PostgreSQL would otherwise often choose.
_INDEXED_POSITION = "position + 0"
_BY_A_RUN = "substr(credential, 1, 4) = 'run:'"
_END = 2**63 - 1
_LONGEST_STRIDE = 10_000
_COLUMNS = ", ".join(Record._fields)


class Wanted(NamedTuple):
    uid: str | None = None
    subject: str | None = None
    types: Sequence[str] = ()
    runs: Sequence[str] = ()
    """Only the events of these runs: those about them, and those that their tokens caused."""
    with_runs: Sequence[str] = ()
    """Other subjects whose events count as the runs'."""
    since: int = 0
    """The first position."""
    actor: str | None = None
    credential: str | None = None
    run: str | None = None
    conversation: str | None = None
    """These two are the parts of a `RunCredential`."""


class _Index(NamedTuple):
    """As `schema.py` declares it."""

    key: str
    where: str = "TRUE"
    position: str = _INDEXED_POSITION


_USER = _Index("uid", position="position")
_SUBJECT, _TYPE, _ACTOR = _Index("subject"), _Index("type"), _Index("actor")
_CREDENTIAL = _Index("credential")
_RUN = _Index("substr(credential, 5, 36)", _BY_A_RUN)
_CONVERSATION = _Index("substr(credential, 42)", _BY_A_RUN)

_Filter = dict[_Index, Sequence[str]]
"""An event passes if it has any of the values, under any of the keys."""


class _Span(NamedTuple):
    """The positions that are left to look through, and from which end."""

    after: int
    through: int
    order: Order

    def cut(self, position: int) -> tuple["_Span", "_Span"]:
        """As far as the position, and beyond it."""
        if self.order == "asc":
            return self._replace(through=position), self._replace(after=position)
        return self._replace(after=position - 1), self._replace(through=position - 1)


def matching(
    reader: Reader,
    wanted: Wanted,
    after: int,
    through: int | None,
    limit: int,
    order: Order = "asc",
) -> list[Record]:
    first = max(after, wanted.since - 1) if wanted.since else after
    span, filters = _Span(first, _END if through is None else through, order), _filters(wanted)
    if through is None and (wanted.types or wanted.runs or len(filters) > 1):
        # Several queries may follow. An event that came between them could be passed over.
        span = span._replace(through=reader.value("SELECT position FROM log_head"))
    if not filters or span.through - span.after <= limit:  # Nothing to skip, or next to nothing.
        rows = _select(reader, _COLUMNS, "position", "TRUE", [], filters, span, limit)
    elif len(filters) == 1 or wanted.subject is not None:  # One subject has few events.
        rows = _along(reader, _COLUMNS, filters[0], filters[1:], span, limit)
    else:
        rows = _along_rarest(reader, filters, span, limit)
    return list(map(Record._make, rows))


def _filters(wanted: Wanted) -> list[_Filter]:
    single = {
        _SUBJECT: wanted.subject,
        _RUN: wanted.run,
        _CONVERSATION: wanted.conversation,
        _USER: wanted.uid,
        _CREDENTIAL: wanted.credential,
        _ACTOR: wanted.actor,
    }
    filters: list[_Filter] = [{key: [value]} for key, value in single.items() if value is not None]
    if wanted.types:
        filters.append({_TYPE: sorted(set(wanted.types))})
    if wanted.runs:
        filters.append({_SUBJECT: [*wanted.runs, *wanted.with_runs], _RUN: wanted.runs})
    return filters


def _along_rarest(reader: Reader, filters: list[_Filter], span: _Span, limit: int) -> list[Row]:
    """Looks a stride ahead in each filter's index, and follows the one that gets furthest."""
    found: list[Row] = []
    stride, furthest = limit, max if span.order == "asc" else min
    while len(found) < limit:
        reaches = []
        for each in filters:
            ahead = _along(reader, "position", each, [], span, stride)
            if len(ahead) < stride:
                return found + _along(reader, _COLUMNS, each, filters, span, limit - len(found))
            reaches.append(ahead[-1][0])
        rarest = filters[reaches.index(reach := furthest(reaches))]
        covered, span = span.cut(reach)
        found += _along(reader, _COLUMNS, rarest, filters, covered, limit - len(found))
        stride = min(2 * stride, _LONGEST_STRIDE)
    return found


def _along(
    reader: Reader,
    columns: str,
    followed: _Filter,
    checked: list[_Filter],
    span: _Span,
    limit: int,
) -> list[Row]:
    """The first rows in one filter's indexes that pass the others."""
    found = {}
    for index, values in followed.items():
        condition = f"{index.where} AND {index.key} = ?"
        for value in values:
            rows = _select(
                reader, columns, index.position, condition, [value], checked, span, limit
            )
            found.update({row[0]: row for row in rows})
    return [found[position] for position in sorted(found, reverse=span.order == "desc")[:limit]]


def _select(
    reader: Reader,
    columns: str,
    position: str,
    condition: str,
    params: list[Any],
    checked: list[_Filter],
    span: _Span,
    limit: int,
) -> list[Row]:
    conditions = [condition]
    for each in checked:
        # With `|| ''`, the planner cannot take this filter's index in place of the chosen one.
        options = (
            f"{index.where} AND {index.key} || '' IN ({placeholders(len(values))})"
            for index, values in each.items()
        )
        conditions.append(f"({' OR '.join(options)})")
        params = [*params, *(value for values in each.values() for value in values)]
    return reader.query(
        f"SELECT {columns} FROM events WHERE {' AND '.join(conditions)}"
        f" AND {position} > ? AND {position} <= ? ORDER BY {position} {span.order} LIMIT {limit}",
        [*params, span.after, span.through],
    )
