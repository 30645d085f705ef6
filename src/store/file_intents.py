"""A file event, kept from before the disk changes until the event commits."""

from typing import NamedTuple

from .database import Reader, Write, delete_sql, insert_sql


class Intent(NamedTuple):
    uid: str
    subject: str
    type: str
    data: str
    etag: str
    """Of the entry that is replaced or moved, or empty if there is none."""
    actor: str
    credential: str | None
    interface: str


def store(intent: Intent) -> Write:
    return insert_sql("file_intents", Intent._fields), intent


def drop(uid: str) -> Write:
    return delete_sql("file_intents", "uid"), [uid]


def unfinished(reader: Reader, uid: str) -> Intent | None:
    row = reader.one(f"SELECT {', '.join(Intent._fields)} FROM file_intents WHERE uid = ?", [uid])
    return Intent._make(row) if row else None


def pending(reader: Reader) -> list[tuple[str, str]]:
    """The uid and subject of each."""
    return [(uid, id) for uid, id in reader.query("SELECT uid, subject FROM file_intents")]
