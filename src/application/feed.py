"""The log as CloudEvents 1.0, for those who follow it from outside."""

from collections.abc import Callable
from datetime import datetime, timedelta

from pydantic_core import from_json

from ..domain import resources
from ..domain.errors import InvalidRequest
from ..domain.events import EVENT_TYPES
from ..domain.identity import Caller, RunCredential
from ..domain.paging import Page, Window
from ..domain.policy import Action, authorize
from ..domain.text import compact_json
from ..store import log
from ..store.database import Reader
from ..store.log_filters import Order, Wanted
from ..store.records import Record, UnreadableEvent, timestamp
from .past import Period

TYPE_PREFIX = "workstead."
BATCH = 200
ALWAYS = Period()
COMMIT_ALLOWANCE = timedelta(seconds=2)
"""An event gets its time just before it commits, so it can appear after that time has passed."""
LONGEST_WAIT = timedelta(minutes=5)
"""A token can end without notice, as when its issuer withdraws a key."""


class Feed:
    def __init__(
        self, database: Reader, installation_id: str, clock: Callable[[], datetime]
    ) -> None:
        self._database = database
        self._clock = clock
        # A restore draws a new id, so a position that is used again has another source.
        self.source = f"/workstead/{installation_id}"

    def require_in_log(self, position: int) -> None:
        """A reader who is ahead of the log has read another, and would miss events silently."""
        if position and position > (head := log.head(self._database)):
            raise InvalidRequest(
                f"Position {position} is past the log's end, {head}. It comes from another "
                "installation, or from before a restore. Read the feed again from 0."
            )

    def require_valid(self, after: int, period: Period) -> None:
        """Refuses what a later read would, for a stream that has yet to send its status."""
        self.require_in_log(after)
        period.positions(self._database, after, after)

    def page(
        self, wanted: Wanted, after: int, window: Window, order: Order, period: Period = ALWAYS
    ) -> Page[Record]:
        self.require_in_log(after)
        through = log.head(self._database)
        if key := window.after(int):
            [last] = key
            self.require_in_log(last)
            after, through = (last, through) if order == "asc" else (after, last - 1)
        after, through = period.positions(self._database, after, through)
        found = log.matching(self._database, wanted, after, through, window.limit + 1, order)
        return window.page(found, lambda record: [record.position])

    def next_batch(
        self, wanted: Wanted, after: int, period: Period = ALWAYS
    ) -> tuple[list[Record], int]:
        """Some records, and the position that the next batch starts after."""
        # Positions commit in order, so nothing can still appear before the head.
        if (head := log.head(self._database)) <= after:
            return [], after
        # Each time anew, since a time that is yet to come has no position.
        after, through = period.positions(self._database, after, head)
        records = log.matching(self._database, wanted, after, through, BATCH)
        return records, records[-1].position if len(records) == BATCH else head

    def is_over(self, period: Period) -> bool:
        """Whether the log has all of the period's events. Ask before reading the last of them."""
        if isinstance(period.until, datetime):
            return period.until <= self._clock() - COMMIT_ALLOWANCE
        return period.until is not None  # A position that is yet to come is refused.

    def next_check(self, period: Period, token_ends: str | None) -> str:
        """When a reader must look again though no event came, since it may have to stop."""
        due = self._clock() + LONGEST_WAIT
        if isinstance(period.until, datetime) and period.until < due:
            due = min(due, period.until + COMMIT_ALLOWANCE)
        return min(timestamp(due), token_ends) if token_ends else timestamp(due)

    def has_no_more(self, wanted: Wanted, after: int, period: Period) -> bool:
        return self.is_over(period) and not self.next_batch(wanted, after, period)[0]

    @staticmethod
    def is_last_batch(records: list[Record]) -> bool:
        """Whether it reached the end that the log had when it was read."""
        return len(records) < BATCH


def visible_to(caller: Caller, asked: Wanted) -> Wanted:
    """A caller who names no user asks for the events of all users."""
    authorize(caller, Action.READ, resources.Events(caller.acting_for))
    wanted = asked._replace(uid=caller.acting_for, types=list(map(stored_type, asked.types)))
    if run := caller.run:
        runs, conversations = sorted(run.run_ids), sorted(run.conversation_ids)
        # Not its own start, which names the files that were changed or deleted before it.
        return wanted._replace(runs=runs, with_runs=conversations, since=run.position + 1)
    return wanted


def stored_type(type: str) -> str:
    if (name := type.removeprefix(TYPE_PREFIX)) not in EVENT_TYPES:
        known = ", ".join(sorted(EVENT_TYPES))
        raise InvalidRequest(f"There is no event type {type!r}. Give one of: {known}.")
    return name


def cloud_event(source: str, record: Record) -> str:
    """One line of JSON. `data` comes last, in the very characters that were hashed."""
    run, conversation = RunCredential.parse(record.credential) or (None, None)
    attributes = {
        "specversion": "1.0",
        "id": str(record.position),
        "source": source,
        "type": TYPE_PREFIX + record.type,
        "subject": record.subject,
        "time": record.time,
        "datacontenttype": "application/json",
        "position": str(record.position),
        "version": record.version,
        "uid": record.uid,
        "actor": record.actor,
        "credential": record.credential,
        "run": run,
        "conversation": conversation,
        "interface": record.interface,
        "previoushash": record.previous_hash,
        "hash": record.hash,
    }
    present = {name: value for name, value in attributes.items() if value is not None}
    return f'{compact_json(present)[:-1]},"data":{_checked_data(record)}}}'


def _checked_data(record: Record) -> str:
    """Damaged text could otherwise pass for attributes, or for another event."""
    try:
        from_json(record.data)
    except ValueError as error:
        raise UnreadableEvent(
            f"The event at position {record.position} is damaged. Run `workstead audit verify`."
        ) from error
    return record.data
