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


class Appended(NamedTuple):
    records: list[Record]
    writes: list[Write]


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


def append(tx: Transaction, caller: Caller, events: Sequence[Event], now: str) -> Appended:
    """Give events their places, and return the writes that store them.

    `tx` must be exclusive. Positions then commit in order, so no follower can skip a late one.
    """
    uid = caller.uid
    position, time, link = tx.query(
        "SELECT log.position, log.time, chain.hash"
        " FROM log_head log LEFT JOIN chains chain ON chain.uid = ?",
        [uid],
    )[0]
    if link is None:
        tx.execute(*open_chain(uid))
        return append(tx, caller, events, now)
    time = max(time, now)
    origin = (caller.actor, caller.credential, caller.interface.value)
    records = []
    for event in events:
        position += 1
        about = (event.originator_id, event.originator_version, type(event).__name__)
        unsealed = Record(position, time, uid, *about, *origin, payload(event), link, "")
        link = unsealed.true_hash()
        records.append(Record(*unsealed[:-1], link))
    writes: list[Write] = [
        *((_INSERT, record) for record in records),
        ("UPDATE chains SET position = ?, hash = ? WHERE uid = ?", (position, link, uid)),
        ("UPDATE log_head SET position = ?, time = ?", (position, time)),
    ]
    return Appended(records, writes)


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


def _batches(reader: Reader, where: str, params: Params, after: int) -> Iterator[Record]:
    sql = f"{_SELECT} WHERE position > ?{where} ORDER BY position LIMIT {BATCH}"
    while True:
        rows = reader.query(sql, [after, *params])
        yield from map(Record._make, rows)
        if len(rows) < BATCH:
            return
        after = rows[-1][0]
