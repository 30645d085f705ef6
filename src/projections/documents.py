"""Documents: live, trashed and purged."""

import json
import sys
from dataclasses import dataclass
from hashlib import sha256
from heapq import nlargest
from typing import NamedTuple
from unicodedata import normalize

from ..domain.document import (
    Conversion,
    DocumentAdded,
    DocumentAppended,
    DocumentChangesUndone,
    DocumentEdited,
    DocumentEditSetAside,
    DocumentLocked,
    DocumentPurged,
    DocumentRenamed,
    DocumentReplaced,
    DocumentRestored,
    DocumentReverted,
    DocumentTrashed,
    DocumentUnlocked,
    suffix_of,
)
from ..domain.events import Event
from ..domain.omission import Omission
from ..domain.paging import Page, Window
from ..domain.text import folded
from ..store.database import Reader, Row
from ..store.ddl import Index
from ..store.records import Record
from .knowledge_bases import BASES
from .listing import ViewListing
from .timeline import ChangingRows
from .view import AggregateRow, Rows, View, created_by


@dataclass(slots=True)
class DocumentRow(AggregateRow):
    base_id: str
    knowledge_base: str
    project_id: str
    """Its scope: `global`, or the id of a project or a checkout."""
    filename: str
    filename_key: str
    prefix_key: str
    uploaded_as: str
    """Its filename when the original arrived. That says how to convert it, whatever it is now."""
    size: int
    original_hash: str
    original_size: int
    suffix: str
    charset: str | None
    text_hash: str
    position: int
    status: str = "live"
    """`live`, `trashed` or `purged`."""
    source_mode: str = "converted"
    locked: int = 0
    deleted_at: str | None = None
    trashed_position: int = 0
    """Of the event that last moved it to the trash."""
    converter: int = 1
    ocr: int = 0
    omissions_json: str = "[]"
    former_suffixes: str = ""
    """Those that the original's copy had before, with spaces between."""
    text_count: int = 1
    """How many texts it has had, counting those that were set aside."""

    @property
    def omissions(self) -> tuple[Omission, ...]:
        return tuple(Omission(*it) for it in json.loads(self.omissions_json))


DOCUMENTS = View(
    "documents",
    DocumentRow,
    version=5,
    references={"base_id": BASES},
    indexes=[
        Index("uid", "base_id", "project_id", "status", "position"),
        Index("uid", "filename_key"),
        Index("uid", "prefix_key"),
    ],
    timeline=ChangingRows(large=("omissions_json",)),
)


def _filename_key(base_id: str, scope: str, filename: str) -> str:
    """A whole filename may be too long for a PostgreSQL index."""
    return sha256(f"{base_id}/{scope}/{filename}".encode()).hexdigest()[:32]


_PREFIX_CHARACTERS = 200


def _prefix_key(base_id: str, scope: str, filename: str) -> str:
    return f"{base_id}/{scope}/{filename[:_PREFIX_CHARACTERS]}"


def _set_filename(document: DocumentRow, filename: str) -> None:
    named = document.base_id, document.project_id, filename
    document.filename = filename
    document.filename_key, document.prefix_key = _filename_key(*named), _prefix_key(*named)


@DOCUMENTS.on(DocumentAdded)
def _added(rows: Rows, event: DocumentAdded, record: Record) -> None:
    document = DocumentRow(
        *created_by(record),
        base_id=event.base_id,
        knowledge_base=rows.get(BASES, event.base_id).name,
        project_id=event.scope,
        filename=event.filename,
        filename_key=_filename_key(event.base_id, event.scope, event.filename),
        prefix_key=_prefix_key(event.base_id, event.scope, event.filename),
        uploaded_as=event.filename,
        size=event.original.size,
        original_hash=event.original.hash,
        original_size=event.original.size,
        suffix=suffix_of(event.filename),
        charset=event.charset,
        text_hash=event.text.hash,
        position=record.position,
    )
    _set_conversion(document, event.conversion)
    rows.add(DOCUMENTS, document)


@DOCUMENTS.on(DocumentReplaced)
def _replaced(rows: Rows, event: DocumentReplaced, record: Record) -> None:
    document = rows.changed(DOCUMENTS, record)
    if event.original.hash != document.original_hash:
        suffixes = {*document.former_suffixes.split(), document.suffix}
        document.uploaded_as, document.suffix = document.filename, suffix_of(document.filename)
        document.former_suffixes = " ".join(sorted(suffixes - {document.suffix}))
    document.original_hash, document.charset = event.original.hash, event.charset
    document.size = document.original_size = event.original.size
    document.text_hash, document.source_mode = event.text.hash, "converted"
    document.text_count += 1
    _set_conversion(document, event.conversion)


def _set_conversion(document: DocumentRow, conversion: Conversion) -> None:
    document.converter, document.ocr = conversion.converter, int(conversion.ocr)
    document.omissions_json = json.dumps([[it.what, it.where] for it in conversion.omissions])


@DOCUMENTS.on(DocumentRenamed)
def _renamed(rows: Rows, event: DocumentRenamed, record: Record) -> None:
    _set_filename(rows.changed(DOCUMENTS, record), event.filename)


@DOCUMENTS.on(DocumentEdited, DocumentAppended, DocumentReverted, DocumentChangesUndone)
def _edited(
    rows: Rows,
    event: DocumentEdited | DocumentAppended | DocumentReverted | DocumentChangesUndone,
    record: Record,
) -> None:
    document = rows.changed(DOCUMENTS, record)
    document.text_hash, document.size = event.text.hash, event.text.size
    document.source_mode = "edited"
    document.text_count += 1


@DOCUMENTS.on(DocumentEditSetAside)
def _set_aside(rows: Rows, event: DocumentEditSetAside, record: Record) -> None:
    rows.changed(DOCUMENTS, record).text_count += 1


@DOCUMENTS.on(DocumentLocked, DocumentUnlocked)
def _locked_or_unlocked(rows: Rows, event: Event, record: Record) -> None:
    rows.changed(DOCUMENTS, record).locked = int(isinstance(event, DocumentLocked))


@DOCUMENTS.on(DocumentTrashed)
def _trashed(rows: Rows, event: DocumentTrashed, record: Record) -> None:
    document = rows.changed(DOCUMENTS, record)
    document.status, document.deleted_at = "trashed", record.time
    document.trashed_position = record.position


@DOCUMENTS.on(DocumentRestored)
def _restored(rows: Rows, event: DocumentRestored, record: Record) -> None:
    document = rows.changed(DOCUMENTS, record)
    document.status, document.deleted_at = "live", None
    _set_filename(document, event.filename)


@DOCUMENTS.on(DocumentPurged)
def _purged(rows: Rows, event: DocumentPurged, record: Record) -> None:
    rows.changed(DOCUMENTS, record).status = "purged"


def listed(
    reader: Reader,
    uid: str,
    base_ids: list[str],
    scopes: tuple[str, ...],
    status: str,
    window: Window,
    trashed_since: int = 0,
    names: "NameFilter | None" = None,
) -> Page[DocumentRow]:
    """Newest first. Each base and scope gives its own newest from the index, so none is sorted."""
    pages = [
        _by_name(reader, uid, id, scope, status, window, trashed_since, names)
        if names
        else ViewListing(DOCUMENTS, "document")
        .where("uid = ? AND base_id = ? AND project_id = ? AND status = ?", uid, id, scope, status)
        .where("(status = 'live' OR trashed_position >= ?)", trashed_since)
        .page(reader, Window(window.limit + 1, window.cursor), _NEWEST_FIRST, DocumentRow)
        .items
        for id in base_ids
        for scope in scopes
    ]
    found = sorted((row for page in pages for row in page), key=lambda row: -row.position)
    return window.page(found, lambda row: [row.position])


_NEWEST_FIRST: dict[str, type[str | int]] = {"document.position": int}


def named(
    reader: Reader,
    uid: str,
    base_id: str,
    scopes: tuple[str, ...],
    filename: str,
    status: str,
) -> list[DocumentRow]:
    """In the order of the scopes. The trash may hold several of one name."""
    condition = "uid = ? AND filename_key = ? AND status = ?"
    keys = [_filename_key(base_id, scope, filename) for scope in scopes]
    return [row for key in keys for row in DOCUMENTS.where(reader, condition, uid, key, status)]


class NameFilter(NamedTuple):
    filename: str | None = None
    prefix: str = ""
    contains: str = ""

    @classmethod
    def of(
        cls, filename: str | None = None, prefix: str | None = None, contains: str | None = None
    ) -> "NameFilter | None":
        """Accents are composed, as they are in a stored filename. None lets all through."""
        if filename is None and not prefix and not contains:
            return None
        whole, start = filename and normalize("NFC", filename), normalize("NFC", prefix or "")
        return cls(whole, start, folded(contains or ""))

    def matches(self, filename: str) -> bool:
        return (
            self.filename in (None, filename)
            and filename.startswith(self.prefix)
            and (not self.contains or self.contains in folded(filename))
        )


def _by_name(
    reader: Reader,
    uid: str,
    base_id: str,
    scope: str,
    status: str,
    window: Window,
    trashed_since: int,
    names: NameFilter,
) -> list[DocumentRow]:
    """The newest that match. Unlike LIKE, a range has no wildcards, and minds case in SQLite."""
    first = last = names.filename
    if first is None or last is None:
        first, last = names.prefix, names.prefix.ljust(_PREFIX_CHARACTERS, chr(sys.maxunicode))
    [before] = window.after(int) or [sys.maxsize]
    # Only the range is in SQL, so that no planner walks the whole scope by position instead.
    rows = reader.query(
        "SELECT position, id, filename, status, trashed_position FROM view_documents"
        " WHERE uid = ? AND prefix_key >= ? AND prefix_key <= ?",
        (uid, _prefix_key(base_id, scope, first), _prefix_key(base_id, scope, last)),
    )
    matches = (
        (position, id)
        for position, id, filename, its_status, trashed_position in rows
        if names.matches(filename)
        if its_status == status and (status == "live" or trashed_position >= trashed_since)
        if position < before
    )
    found = (DOCUMENTS.find(reader, uid, id) for _, id in nlargest(window.limit + 1, matches))
    return [row for row in found if row]


def live_named(
    reader: Reader, uid: str, base_id: str, scope: str, filename: str
) -> DocumentRow | None:
    return next(iter(named(reader, uid, base_id, (scope,), filename, "live")), None)


def of_base(reader: Reader, uid: str, base_id: str) -> list[DocumentRow]:
    return DOCUMENTS.where(reader, "uid = ? AND base_id = ?", uid, base_id)


def live_in(reader: Reader, uid: str, base_id: str, scope: str) -> list[DocumentRow]:
    condition = "uid = ? AND base_id = ? AND project_id = ? AND status = 'live'"
    return DOCUMENTS.where(reader, condition, uid, base_id, scope)


def live_scopes_and_ids(reader: Reader, uid: str, base_id: str) -> list[Row]:
    sql = "SELECT project_id, id FROM view_documents WHERE uid = ? AND base_id = ?"
    return reader.query(f"{sql} AND status = 'live'", (uid, base_id))


def live_texts(
    reader: Reader, uid: str, base_id: str, scopes: tuple[str, ...], first: int
) -> list[Row]:
    """Each live document's position, id, text hash, filename, scope and name at upload.

    They are those from position `first` on.
    """
    sql = (
        "SELECT position, id, text_hash, filename, project_id, uploaded_as FROM view_documents"
        " WHERE uid = ? AND base_id = ? AND project_id = ? AND status = 'live' AND position >= ?"
    )
    return sorted(
        row for scope in scopes for row in reader.query(sql, (uid, base_id, scope, first))
    )


def totals(reader: Reader, uid: str, base_id: str, scope: str, trashed_since: int = 0) -> Row:
    """How many documents are live, their size, and how many are trashed."""
    sql = """
        SELECT count(*) FILTER (WHERE status = 'live'), sum(size) FILTER (WHERE status = 'live'),
        count(*) FILTER (WHERE status = 'trashed' AND trashed_position >= ?)
        FROM view_documents WHERE uid = ? AND base_id = ? AND project_id = ?
    """
    return reader.query(sql, (trashed_since, uid, base_id, scope))[0]


def any_in(reader: Reader, uid: str, base_id: str, scope: str, status: str) -> bool:
    sql = "SELECT 1 FROM view_documents WHERE uid = ? AND base_id = ? AND project_id = ?"
    return bool(reader.one(f"{sql} AND status = ? LIMIT 1", (uid, base_id, scope, status)))


class ScopeCounts(NamedTuple):
    project_id: str
    documents: int
    trashed: int


def counts_by_scope(reader: Reader, uid: str, trashed_since: int = 0) -> list[ScopeCounts]:
    """Each scope that holds documents, over all knowledge bases."""
    rows = reader.query(
        "SELECT project_id, count(*) FILTER (WHERE status = 'live'),"
        " count(*) FILTER (WHERE status = 'trashed')"
        " FROM view_documents WHERE uid = ? AND base_id IS NOT NULL"  # So that its index applies.
        " AND (status = 'live' OR status = 'trashed' AND trashed_position >= ?)"
        " GROUP BY project_id",
        (uid, trashed_since),
    )
    return sorted(map(ScopeCounts._make, rows))
