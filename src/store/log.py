"""The event log: one order for all users, and one hash chain for each."""

import secrets
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..domain.events import Event
from ..domain.identity import Caller
from .database import Params, Reader, Transaction, Write, insert_sql
from .records import Record, payload

BATCH = 2000

_SELECT = f"SELECT {', '.join(Record._fields)} FROM events"
_INSERT = insert_sql("events", Record._fields)


class Head(NamedTuple):
    """Where the log ends, and the hash that ends one user's chain."""

    position: int
    time: str
    link: str


def open_chain(uid: str) -> Write:
    """A chain starts from its own random id, which stands in for the first previous hash."""
    chain_id = secrets.token_hex(32)
    sql = "INSERT INTO chains VALUES (?, ?, 0, ?) ON CONFLICT (uid) DO NOTHING"
    return sql, (chain_id, uid, chain_id)


def users(reader: Reader) -> list[str]:
    return [uid for (uid,) in reader.query("SELECT uid FROM chains WHERE uid <> '' ORDER BY uid")]


def head(reader: Reader) -> int:
    return int(reader.value("SELECT position FROM log_head"))


def hash_at(reader: Reader, position: int) -> str | None:
    row = reader.one("SELECT hash FROM events WHERE position = ?", [position])
    return row[0] if row else None


def head_for(tx: Transaction, uid: str) -> Head:
    """`tx` is exclusive. Positions then commit in order, so no follower can skip a late one."""
    sql = "SELECT position, time, (SELECT hash FROM chains WHERE uid = ?) FROM log_head"
    head = Head._make(tx.query(sql, [uid])[0])
    if head.link:
        return head
    tx.execute(*open_chain(uid))
    return head_for(tx, uid)


def place(head: Head, caller: Caller, events: Sequence[Event], now: str) -> list[Record]:
    position, time, link = head.position, max(head.time, now), head.link
    origin = (caller.actor, caller.credential, caller.interface.value)
    records = []
    for event in events:
        position += 1
        about = (caller.uid, event.originator_id, event.originator_version, type(event).__name__)
        unsealed = Record(position, time, *about, *origin, payload(event), link, "")
        link = unsealed.true_hash()
        records.append(Record(*unsealed[:-1], link))
    return records


def store(records: Sequence[Record]) -> list[Write]:
    last = records[-1]
    chain = "UPDATE chains SET position = ?, hash = ? WHERE uid = ?"
    inserts = ((_INSERT, record) for record in records)
    return [*inserts, (chain, (last.position, last.hash, last.uid))]


def advance(head: Head, last: Record) -> Write:
    """It changes a row only if the log and the chain still end at `head`."""
    sql = (
        "UPDATE log_head SET position = ?, time = ?"
        " WHERE position = ? AND ? = (SELECT hash FROM chains WHERE uid = ?)"
    )
    return sql, (last.position, last.time, head.position, head.link, last.uid)


def of_subject(reader: Reader, uid: str, subject: str, after_version: int) -> list[Record]:
    sql = f"{_SELECT} WHERE subject = ? AND uid = ? AND version > ? ORDER BY version"
    return [Record._make(row) for row in reader.query(sql, (subject, uid, after_version))]


def read(
    reader: Reader, *, uid: str | None = None, after: int = 0, through: int | None = None
) -> Iterator[Record]:
    """Records in order, fetched in batches, with no transaction held between them."""
    where, params = "", list[str | int]()
    for condition, value in (("uid = ?", uid), ("position <= ?", through)):
        if value is not None:
            where += f" AND {condition}"
            params.append(value)
    return _batches(reader, where, params, after)


def by_user(reader: Reader, through: int) -> Iterator[Record]:
    """All records up to a position, one user's after another's."""
    sql = f"{_SELECT} WHERE (uid, position) > (?, ?) ORDER BY uid, position LIMIT {BATCH}"
    after = "", 0
    while records := [Record._make(row) for row in reader.query(sql, after)]:
        yield from (record for record in records if record.position <= through)
        after = records[-1].uid, records[-1].position


def _batches(reader: Reader, where: str, params: Params, after: int) -> Iterator[Record]:
    sql = f"{_SELECT} WHERE position > ?{where} ORDER BY position LIMIT {BATCH}"
    while True:
        rows = reader.query(sql, [after, *params])
        yield from map(Record._make, rows)
        if len(rows) < BATCH:
            return
        after = rows[-1][0]
