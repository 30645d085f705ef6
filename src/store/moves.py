"""The intent of a move, kept from before its rename until its relinks commit."""

from typing import NamedTuple

from .database import Reader, Write, delete_sql, insert_sql


class Intent(NamedTuple):
    uid: str
    source: str
    target: str
    fingerprint: str
    position: int
    """Projects created after this position were not in the directory that moved."""
    actor: str
    credential: str | None
    interface: str


def store(intent: Intent) -> Write:
    return insert_sql("moves", Intent._fields), intent


def drop(uid: str) -> Write:
    return delete_sql("moves", "uid"), [uid]


def unfinished(reader: Reader, uid: str) -> Intent | None:
    row = reader.one(f"SELECT {', '.join(Intent._fields)} FROM moves WHERE uid = ?", [uid])
    return Intent._make(row) if row else None


def users(reader: Reader) -> list[str]:
    return [uid for (uid,) in reader.query("SELECT uid FROM moves")]
