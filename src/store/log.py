"""The event log: one order for all users, and one hash chain for each."""

import secrets
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from ..domain.events import Event
from ..domain.identity import Caller
from ..domain.text import compact_json
from .database import Reader, Transaction, Write, insert_sql, placeholders, update_sql
from .log_filters import Wanted as Wanted
from .log_filters import matching as matching
from .records import Record, payload

BATCH = 2000
CLOCK_JITTER = timedelta(hours=1)
BEFORE_WORKSTEAD = "2026"  # An earlier time comes from a clock that was never set.

LATEST_TIME = """
    SELECT max((SELECT time FROM events WHERE position <= last ORDER BY position DESC LIMIT 1))
    FROM (
        SELECT position - 1 AS last FROM clock_setbacks WHERE position <= ? UNION ALL SELECT ?
    ) stretches
"""
"""Of any event up to a position, given twice: the last, or one just before a setback."""

_SELECT = f"SELECT {', '.join(Record._fields)} FROM events"
_INSERT = insert_sql("events", Record._fields)
_SET_BACK = insert_sql("clock_setbacks", ("position",))
_EXTEND_CHAIN = update_sql("chains", ("position", "hash"), "uid")
_ADVANCE = {
    dialect: "UPDATE log_head SET position = ?, time = ? WHERE position = ? AND ? = ("
    f"SELECT count(*) FROM {each_member}(?) AS link"
    " WHERE link.value = (SELECT hash FROM chains WHERE uid = link.key))"
    for dialect, each_member in (("sqlite", "json_each"), ("postgresql", "json_each_text"))
}

READ_HEAD = "SELECT position, time FROM log_head"
"""Run it in an exclusive transaction. Positions then commit in order, so no reader skips one."""


class Head(NamedTuple):
    """Where the log ends."""

    position: int
    time: str


class UserRange(NamedTuple):
    """The uids from one, up to but not including another."""

    start: str
    stop: str


_AFTER_EVERY_UID = chr(sys.maxunicode) * 256
_ALL_USERS = UserRange("", _AFTER_EVERY_UID)


class Chain(NamedTuple):
    id: str
    uid: str | None
    """None once the user is erased."""
    position: int
    hash: str


def open_chain(uid: str) -> Write:
    """A chain starts from its own random id, which stands in for the first previous hash."""
    chain_id = secrets.token_hex(32)
    sql = "INSERT INTO chains VALUES (?, ?, 0, ?) ON CONFLICT (uid) DO NOTHING"
    return sql, (chain_id, uid, chain_id)


def users(reader: Reader) -> list[str]:
    return [uid for (uid,) in reader.query("SELECT uid FROM chains WHERE uid <> '' ORDER BY uid")]


def has_user(reader: Reader, uid: str) -> bool:
    return reader.one("SELECT 1 FROM chains WHERE uid = ?", [uid]) is not None


def has_events(reader: Reader) -> bool:
    return reader.one("SELECT 1 FROM events ORDER BY position LIMIT 1") is not None


def chains(reader: Reader) -> list[Chain]:
    sql = "SELECT id, uid, position, hash FROM chains ORDER BY id"
    return [Chain._make(row) for row in reader.query(sql)]


def owners(reader: Reader, subject: str) -> list[str]:
    sql = "SELECT uid FROM events WHERE subject = ? AND version = 1 ORDER BY uid"
    return [uid for (uid,) in reader.query(sql, [subject])]


def chain_hash(reader: Reader, uid: str) -> str | None:
    """The hash of the user's last event."""
    row = reader.one("SELECT hash FROM chains WHERE uid = ?", [uid])
    return row[0] if row else None


def any_erased(reader: Reader) -> bool:
    return reader.one("SELECT 1 FROM chains WHERE uid IS NULL") is not None


def count_events(reader: Reader, uid: str) -> int:
    return int(reader.value("SELECT count(*) FROM events WHERE uid = ?", [uid]))


def successor(reader: Reader, position: int, hash: str) -> Record | None:
    """The first later event, of any user, that has this as its previous hash."""
    sql = f"{_SELECT} WHERE position > ? AND previous_hash = ? ORDER BY position LIMIT 1"
    row = reader.one(sql, (position, hash))
    return Record._make(row) if row else None


def head(reader: Reader) -> int:
    return int(reader.value("SELECT position FROM log_head"))


def head_time(reader: Reader) -> str:
    """Of the last event, or empty."""
    return str(reader.value("SELECT time FROM log_head"))


def hash_at(reader: Reader, position: int) -> str | None:
    row = reader.one("SELECT hash FROM events WHERE position = ?", [position])
    return row[0] if row else None


def last_of(reader: Reader, uid: str, through: int) -> Record | None:
    sql = f"{_SELECT} WHERE uid = ? AND position <= ? ORDER BY position DESC LIMIT 1"
    row = reader.one(sql, (uid, through))
    return Record._make(row) if row else None


def position_at(reader: Reader, time: str) -> int:
    """Where the log ended at that time.

    Between two setbacks of the clock times never decrease, so they need no index. If several such
    stretches pass through the time, the one with an event closest before it had the right clock.
    """
    sql = "SELECT position, time FROM events WHERE position <= ? ORDER BY position DESC LIMIT 1"

    def time_at(position: int) -> str:
        # An erased position has no event, so use the time of the one before it in this stretch.
        row = reader.one(sql, [position])
        return row[1] if row and row[0] >= stretch.start else ""

    setbacks = reader.query("SELECT position FROM clock_setbacks ORDER BY position")
    starts, end = [1, *(position for (position,) in setbacks)], head(reader) + 1
    candidates = [("", 0)]
    for stretch in map(range, starts, [*starts[1:], end]):
        passed = bisect_right(stretch, time, key=time_at)
        if passed and (passed < len(stretch) or stretch.stop == end):
            candidates.append((time_at(stretch[passed - 1]), stretch[passed - 1]))
    return max(candidates)[1]


def first_vacant(reader: Reader, after: int, before: int) -> int | None:
    """The first position between the two that no event has."""
    sql = "SELECT count(*) FROM events WHERE position > ? AND position <= ?"
    span = range(after + 1, before)
    filled = bisect_right(span, 0, key=lambda end: end - after - reader.value(sql, (after, end)))
    return span[filled] if filled < len(span) else None


def head_of(tx: Transaction) -> Head:
    return Head._make(tx.query(READ_HEAD)[0])


def link_of(tx: Transaction, uid: str) -> str:
    """The hash that the user's next event follows. It opens their chain if need be."""
    while not (link := chain_hash(tx, uid)):
        tx.apply([open_chain(uid)])
    return link


def place(head: Head, link: str, caller: Caller, events: Sequence[Event], now: str) -> list[Record]:
    """Give the events their positions, time and hashes, following on from `head` and `link`."""
    position, time = head.position, _time_after(head.time, now)
    origin = (caller.actor, caller.credential, caller.interface.value)
    records = []
    for event in events:
        position += 1
        about = (caller.uid, event.originator_id, event.originator_version, type(event).__name__)
        unsealed = Record(position, time, *about, *origin, payload(event), link, "")
        link = unsealed.true_hash()
        records.append(Record(*unsealed[:-1], link))
    return records


def _time_after(last: str, now: str) -> str:
    """The time for a new event. If the clock went back a little, keep `last`, so times rise.

    After a large step back, trust the clock: `last` may be far in the future.
    """
    if now >= last:
        return now
    step = datetime.fromisoformat(last) - datetime.fromisoformat(now)
    return last if step <= CLOCK_JITTER or now < BEFORE_WORKSTEAD else now


def store(head: Head, records: Sequence[Record]) -> list[Write]:
    """The writes that add one user's records, and move the end of that user's chain."""
    first, last = records[0], records[-1]
    inserts: list[Write] = [(_INSERT, record) for record in records]
    if first.time < head.time:
        inserts.append((_SET_BACK, [first.position]))
    return [*inserts, (_EXTEND_CHAIN, (last.position, last.hash, last.uid))]


def advance(tx: Transaction, appended: Sequence[Sequence[Record]]) -> Write:
    """Move the log's end past each user's new records, if it and their chains end just before."""
    start, last = appended[0][0].position - 1, appended[-1][-1]
    links = compact_json({first.uid: first.previous_hash for first, *_ in appended})
    return _ADVANCE[tx.dialect], (last.position, last.time, start, len(appended), links)


def of_subject(reader: Reader, uid: str, subject: str, after_version: int) -> list[Record]:
    sql = f"{_SELECT} WHERE subject = ? AND uid = ? AND version > ? ORDER BY version"
    return [Record._make(row) for row in reader.query(sql, (subject, uid, after_version))]


def read(
    reader: Reader, *, uid: str | None = None, after: int = 0, through: int | None = None
) -> Iterator[Record]:
    """Records in order, fetched in batches, with no transaction held between them."""
    return every(reader, Wanted(uid), after, through)


def every(reader: Reader, wanted: Wanted, after: int, through: int | None) -> Iterator[Record]:
    while True:
        records = matching(reader, wanted, after, through, BATCH)
        yield from records
        if len(records) < BATCH:
            return
        after = records[-1].position


def user_ranges(reader: Reader, count: int) -> list[UserRange]:
    """About this many, with equally many users. Together they hold every uid there could be."""
    uids = users(reader)
    step = max(len(uids) // max(count, 1), 1)
    return [UserRange(*ends) for ends in pairwise(["", *uids[step::step], _AFTER_EVERY_UID])]


def by_user(
    reader: Reader, through: int, users: UserRange = _ALL_USERS, without: Sequence[str] = ()
) -> Iterator[Record]:
    """The records up to a position, one user's after another's, `without` those of some types."""
    wanted = f" AND type NOT IN ({placeholders(len(without))})" if without else ""
    sql = (
        f"{_SELECT} WHERE (uid, position) > (?, ?) AND uid < ? AND position + 0 <= ?{wanted}"
        f" ORDER BY uid, position LIMIT {BATCH}"
    )
    after = users.start, 0
    while rows := reader.query(sql, (*after, users.stop, through, *without)):
        yield from map(Record._make, rows)
        last = Record._make(rows[-1])
        after = last.uid, last.position
