"""Finds the events that match filters, through the index of whichever filter is rarest.

Each filter has one index, and no combination has any, since every index slows every write. A
planner cannot tell which of two values is the rarer, so the choice is made here, by looking.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from .database import Reader, Row, placeholders
from .records import Record

Order = Literal["asc", "desc"]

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
    subjects: Sequence[str] = ()
    """Only the events of any of these."""


class _Index(NamedTuple):
    """As `schema.py` declares it."""

    key: str
    where: str = "TRUE"


_USER = _Index("uid")
_SUBJECT, _TYPE, _ACTOR = _Index("subject"), _Index("type"), _Index("actor")
_CREDENTIAL = _Index("credential")
_RUN = _Index("substr(credential, 5, 36)", _BY_A_RUN)
_CONVERSATION = _Index("substr(credential, 42)", _BY_A_RUN)

_Filter = dict[_Index, Sequence[str]]
"""An event passes if it has any of the values, under any of the keys."""


class _Scan(NamedTuple):
    """The SQL that makes a query read one stretch of one index."""

    condition: str
    params: Sequence[str | int]
    order: str


class _Span(NamedTuple):
    """The positions that are left to look through, and from which end."""

    after: int
    through: int
    order: Order

    def scan(self, position: str, condition: str = "TRUE", *params: str) -> _Scan:
        within = f"{condition} AND {position} > ? AND {position} <= ?"
        return _Scan(within, [*params, self.after, self.through], f"{position} {self.order}")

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
    if through is None and (wanted.types or wanted.runs or wanted.subjects or len(filters) > 1):
        # Several queries may follow. An event that came between them could be passed over.
        span = span._replace(through=reader.value("SELECT position FROM log_head"))
    if not filters or span.through - span.after <= limit:  # Nothing to skip, or next to nothing.
        rows = _select(reader, _COLUMNS, span.scan("position"), filters, limit)
    elif len(filters) == 1 or wanted.subjects or wanted.subject is not None:
        # A subject has few events.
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
    if wanted.subjects:
        filters.insert(0, {_SUBJECT: sorted(set(wanted.subjects))})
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
        for value in values:
            rows = _select(reader, columns, _scan(index, value, span), checked, limit)
            found.update({row[0]: row for row in rows})
    return [found[position] for position in sorted(found, reverse=span.order == "desc")[:limit]]


def _scan(index: _Index, value: str, span: _Span) -> _Scan:
    """PostgreSQL likes to walk the primary key instead. This asks for an order that it lacks."""
    if index is not _USER:
        return span.scan("position + 0", f"{index.where} AND {index.key} = ?", value)
    # This index ends in the plain position. With `=`, the planner would drop `uid` from the order.
    scan = span.scan("position", "uid IN (?, ?)", value, value)
    return scan._replace(order=f"uid {span.order}, {scan.order}")


def _select(
    reader: Reader, columns: str, scan: _Scan, checked: list[_Filter], limit: int
) -> list[Row]:
    conditions, params = [scan.condition], list(scan.params)
    for each in checked:
        # With `|| ''`, the planner cannot take this filter's index in place of the chosen one.
        options = (
            f"{index.where} AND {index.key} || '' IN ({placeholders(len(values))})"
            for index, values in each.items()
        )
        conditions.append(f"({' OR '.join(options)})")
        params += [value for values in each.values() for value in values]
    where = " AND ".join(conditions)
    return reader.query(
        f"SELECT {columns} FROM events WHERE {where} ORDER BY {scan.order} LIMIT {limit}", params
    )
