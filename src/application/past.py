"""A user's views as they are now, or as they were at a past moment."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ..domain import resources
from ..domain.errors import Forbidden, InvalidRequest
from ..domain.grant import Share
from ..domain.identity import Caller
from ..domain.policy import Action, authorize, history_start
from ..projections.catalog import VIEWS
from ..projections.past import Past
from ..store import log
from ..store.database import Reader
from ..store.records import timestamp

Moment = int | datetime
"""A position in the log, or a time with an offset."""

_EXAMPLE = "2026-03-01T09:30:00+08:00"


def moment(text: str) -> Moment:
    if re.fullmatch("[0-9]{1,30}", text):
        return int(text)
    # In a query, a `+` that was not percent-encoded arrives as a space.
    mended = re.sub(r"(:[0-9.]+) ([0-9]{2}(:?[0-9]{2})?)$", r"\1+\2", text)
    try:
        time = datetime.fromisoformat(mended.upper())
        if time.tzinfo:
            return time.astimezone(UTC)
    except (ValueError, OverflowError):
        raise ValueError(f"give a position like 42, or a time like {_EXAMPLE}") from None
    raise ValueError(f"the time has no offset; give one, as in {_EXAMPLE}, or Z for UTC")


def position_of(reader: Reader, moment: Moment) -> int:
    if isinstance(moment, datetime):
        return log.position_at(reader, timestamp(moment))
    if moment > (head := log.head(reader)):
        raise InvalidRequest(f"Position {moment} is past the log's end. Give at most {head}.")
    return moment


class Period(NamedTuple):
    """Both moments are included. None leaves that end open."""

    since: Moment | None = None
    until: Moment | None = None

    def positions(self, reader: Reader, after: int, through: int) -> tuple[int, int]:
        """The part of the positions `after` one and `through` another that lies in the period."""
        if self.since is not None:
            after = max(after, _just_before(reader, self.since))
        if self.until is not None:
            through = min(through, position_of(reader, self.until))
        return after, through


def _just_before(reader: Reader, since: Moment) -> int:
    if isinstance(since, datetime):
        return position_of(reader, since - timedelta.resolution) if since.year > 1 else 0
    return position_of(reader, max(since - 1, 0))


def views(
    database: Reader, caller: Caller, as_of: Moment | None, share: Share | None = None
) -> Reader:
    """The ordinary view queries work on the present views and on past ones.

    With a `share`, the query must keep to that base's global scope.
    """
    if as_of is None:
        return database
    position = _visible_position(database, caller, as_of)
    if share and position < share.since:
        raise Forbidden(f"A guest sees nothing from before the grant. Give at least {share.since}.")
    return views_at(database, position)


def _visible_position(database: Reader, caller: Caller, as_of: Moment) -> int:
    authorize(caller, Action.READ, resources.Events(caller.acting_for))
    position = position_of(database, as_of)
    if position < (start := history_start(caller)):
        raise Forbidden(f"A run sees nothing from before its start. Give at least {start}.")
    return position


def views_at(database: Reader, position: int) -> Reader:
    return Past(database, position, tuple(VIEWS))
