"""Every text that a document has had."""

from dataclasses import dataclass

from ..domain.document import (
    DocumentAdded,
    DocumentAppended,
    DocumentChangesUndone,
    DocumentEdited,
    DocumentEditSetAside,
    DocumentReplaced,
    DocumentReverted,
)
from ..domain.events import Event
from ..domain.paging import Page, Window
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .documents import DOCUMENTS, DocumentRow
from .listing import Listing
from .timeline import AddedRows
from .view import Rows, View, ViewRow

_CAUSES: dict[type[Event], str] = {
    DocumentAdded: "added",
    DocumentReplaced: "replaced",
    DocumentEdited: "edited",
    DocumentAppended: "appended",
    DocumentReverted: "reverted",
    DocumentChangesUndone: "edited",
    DocumentEditSetAside: "set_aside",
}


@dataclass(slots=True)
class VersionRow(ViewRow):
    document_id: str
    version: int
    cause: str
    hash: str
    size: int
    original_hash: str | None
    actor: str
    created_at: str
    position: int
    number: int
    """Counts texts alone. `version` counts every event, such as a lock or a rename."""


VERSIONS = View(
    "versions",
    VersionRow,
    version=3,
    reads=[DOCUMENTS],
    indexes=[Index("uid", "document_id", "version")],
    timeline=AddedRows(),
)


@VERSIONS.on(*_CAUSES)
def _written(
    rows: Rows,
    event: DocumentAdded
    | DocumentReplaced
    | DocumentEdited
    | DocumentAppended
    | DocumentReverted
    | DocumentChangesUndone
    | DocumentEditSetAside,
    record: Record,
) -> None:
    original = event.original if isinstance(event, DocumentAdded | DocumentReplaced) else None
    version = VersionRow(
        uid=record.uid,
        id=f"{record.subject}/{record.version}",
        document_id=record.subject,
        version=record.version,
        cause=_CAUSES[type(event)],
        hash=event.text.hash,
        size=event.text.size,
        original_hash=original.hash if original else None,
        actor=record.actor,
        created_at=record.time,
        position=record.position,
        number=rows.get(DOCUMENTS, record.subject).text_count,
    )
    rows.add(VERSIONS, version)


def listed(
    reader: Reader, document: DocumentRow, window: Window, since: int = 0, also: int = 0
) -> Page[VersionRow]:
    """Those from a position on, and the version `also`."""
    listing = (
        Listing(VERSIONS.column_list, "view_versions v")
        .where("uid = ? AND document_id = ?", document.uid, document.id)
        .where("(position >= ? OR version = ?)", since, also)
    )
    if not window.cursor:  # So that a list of the past does not walk the later ones.
        listing.where("version <= ?", document.version)
    return listing.page(reader, window, {"v.version": int}, VersionRow)


def hash_at(reader: Reader, uid: str, document_id: str, version: int) -> str:
    """The text that this version set aside, or else the one that was current then."""
    sql = (
        "SELECT hash FROM view_versions WHERE uid = ? AND document_id = ? AND version <= ?"
        " AND (version = ? OR cause <> 'set_aside') ORDER BY version DESC LIMIT 1"
    )
    return str(reader.value(sql, (uid, document_id, version, version)))


def current_at(reader: Reader, uid: str, document_id: str, version: int) -> str | None:
    """The text that was current at a version. None before the first."""
    sql = (
        "SELECT hash FROM view_versions WHERE uid = ? AND document_id = ? AND version <= ?"
        " AND cause <> 'set_aside' ORDER BY version DESC LIMIT 1"
    )
    row = reader.one(sql, (uid, document_id, version))
    return row[0] if row else None


def last_before(reader: Reader, uid: str, document_id: str, position: int) -> int:
    """The version whose text was current at a position. 0 before the first."""
    sql = (
        "SELECT version FROM view_versions WHERE uid = ? AND document_id = ? AND position < ?"
        " AND cause <> 'set_aside' ORDER BY version DESC LIMIT 1"
    )
    row = reader.one(sql, (uid, document_id, position))
    return row[0] if row else 0


def hashes(reader: Reader, uid: str, document_id: str, since: int = 0, also: int = 0) -> set[str]:
    """Of every text and original that an event names, from a position on and at `also`."""
    sql = "SELECT hash, original_hash FROM view_versions WHERE uid = ? AND document_id = ?"
    rows = reader.query(
        f"{sql} AND (position >= ? OR version = ?)", (uid, document_id, since, also)
    )
    return {hash for row in rows for hash in row if hash}
