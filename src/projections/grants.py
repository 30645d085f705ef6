"""Grants: whom an owner shares a base with, and which bases are shared with a guest.

The rows are the owner's. Three indexes start with the grantee, to lead a guest to those owners.
"""

from collections import defaultdict
from dataclasses import dataclass

from ..domain.events import Event
from ..domain.grant import (
    Access,
    GrantAccepted,
    GrantChanged,
    GrantCreated,
    GrantDeclined,
    GrantLeft,
    GrantRevoked,
    Share,
    grant_id,
)
from ..domain.knowledge_base import KnowledgeBaseDeleted
from ..domain.paging import Page, Window
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .knowledge_bases import BASES
from .listing import Listing, ViewListing
from .timeline import ChangingRows
from .view import AggregateRow, Rows, View, created_by

EVERYONE = ""
"""In place of a grantee. No uid is empty, and a null could not be looked up with `IN`."""


@dataclass(slots=True)
class GrantRow(AggregateRow):
    base_id: str
    knowledge_base: str
    base_position: int
    grantee: str
    access: str | None = None
    """Null while it gives nothing."""
    position: int = 0
    """Of the event that gave it, or gave it again after it was revoked."""
    accepted: int = 0
    has_left: int = 0
    dismissed: int = 0


GRANTS = View(
    "grants",
    GrantRow,
    version=3,
    reads=[BASES],
    indexes=[
        Index("uid", "base_id", "position"),
        Index("grantee", "base_position", where="access IS NOT NULL"),
        Index("grantee", "base_position", where="accepted = 1"),
        Index("grantee", "base_position", where="has_left = 1"),
    ],
    timeline=ChangingRows(),
)


@GRANTS.on(GrantCreated, GrantDeclined)
def _created(rows: Rows, event: GrantCreated | GrantDeclined, record: Record) -> None:
    base = rows.get(BASES, event.base_id)
    row = GrantRow(
        *created_by(record), base.id, base.name, base.position, event.grantee or EVERYONE
    )
    if isinstance(event, GrantCreated):
        _give(row, event.access, record)
    else:
        row.has_left = row.dismissed = 1
    rows.add(GRANTS, row)


@GRANTS.on(GrantChanged)
def _changed(rows: Rows, event: GrantChanged, record: Record) -> None:
    _give(rows.changed(GRANTS, record), event.access, record)


def _give(row: GrantRow, access: Access, record: Record) -> None:
    if row.access is None:
        row.position, row.accepted = record.position, int(row.grantee == EVERYONE)
        row.dismissed = 0
    row.access = access.value


@GRANTS.on(GrantRevoked)
def _revoked(rows: Rows, event: Event, record: Record) -> None:
    row = rows.changed(GRANTS, record)
    row.access, row.accepted, row.dismissed = None, 0, row.has_left


@GRANTS.on(GrantAccepted)
def _accepted(rows: Rows, event: Event, record: Record) -> None:
    row = rows.changed(GRANTS, record)
    row.accepted, row.has_left, row.dismissed = int(row.access is not None), 0, 0


@GRANTS.on(GrantLeft)
def _left(rows: Rows, event: Event, record: Record) -> None:
    row = rows.changed(GRANTS, record)
    row.accepted, row.has_left, row.dismissed = 0, 1, 1


@GRANTS.on(KnowledgeBaseDeleted)
def _base_deleted(rows: Rows, event: Event, record: Record) -> None:
    for row in rows.where(GRANTS, "base_id", record.subject):
        row.access, row.accepted = None, 0


def of_base(reader: Reader, uid: str, base_id: str, window: Window) -> Page[GrantRow]:
    """Those in force, newest first."""
    return (
        ViewListing(GRANTS, "g")
        .where("uid = ? AND base_id = ? AND access IS NOT NULL", uid, base_id)
        .page(reader, window, {"g.position": int}, GrantRow)
    )


def naming(reader: Reader, guest: str) -> list[GrantRow]:
    """Ended ones too, which no index holds: this is for an export or an erasure, not a request."""
    return sorted(GRANTS.where(reader, "grantee = ?", guest), key=lambda row: row.base_position)


def share(reader: Reader, owner: str, base_id: str, guest: str) -> Share | None:
    """What the guest has of one base, if anything."""
    # Given `id IN (…)`, PostgreSQL may read all the owner's grants.
    one = f"SELECT {GRANTS.column_list} FROM {reader.keyed(GRANTS.table)} WHERE uid = ? AND id = ?"
    keys = owner, grant_id(base_id, guest), owner, grant_id(base_id, None)
    return _combined(
        [GrantRow(*row) for row in reader.query(f"{one} UNION ALL {one}", keys)], guest
    )


def _combined(rows: list[GrantRow], guest: str) -> Share | None:
    """`rows` are one base's grant to the guest and its grant to everyone, where they exist."""
    if not (given := [row for row in rows if row.access]) or given[0].uid == guest:
        return None
    may_write = any(row.access == Access.WRITE for row in given)
    return Share(
        owner=given[0].uid,
        base_id=given[0].base_id,
        name=given[0].knowledge_base,
        guest=guest,
        access=Access.WRITE if may_write else Access.READ,
        accepted=any(row.accepted for row in given) and not any(row.has_left for row in rows),
        since=min(row.position for row in given),
    )


def accepted_by(reader: Reader, guest: str) -> list[Share]:
    """Oldest base first. Offers that were never accepted are not read, however many there are."""
    by_base: dict[int, list[GrantRow]] = defaultdict(list)
    for row in GRANTS.where(reader, "grantee IN (?, ?) AND accepted = 1", guest, EVERYONE):
        by_base[row.base_position].append(row)
    shares = (
        # Beside a grant to everyone, the guest may have a row that is not accepted: they left.
        share(reader, rows[0].uid, rows[0].base_id, guest)
        if all(row.grantee == EVERYONE for row in rows)
        else _combined(rows, guest)
        for _, rows in sorted(by_base.items())
    )
    return [it for it in shares if it and it.accepted]


def shared_with(reader: Reader, guest: str, window: Window, *, offers: bool) -> Page[Share]:
    """Newest base first. `offers` includes those that wait for an answer."""
    left = "SELECT base_position FROM view_grants WHERE grantee = ? AND has_left = 1"
    unwanted = f"{left} AND dismissed = 1" if offers else left
    wider = Window(window.limit + 1, window.cursor)
    rows = [
        row
        for grantee in (guest, EVERYONE)
        for row in Listing(GRANTS.column_list, "view_grants g")
        .where("grantee = ? AND uid <> ?", grantee, guest)
        .where("access IS NOT NULL" if offers else "accepted = 1")
        .where(f"base_position NOT IN ({unwanted})", guest)
        .page(reader, wider, {"g.base_position": int}, GrantRow)
        .items
    ]
    by_base = {row.base_position: row for row in rows}
    newest_first = [by_base[position] for position in sorted(by_base, reverse=True)]
    page = window.page(newest_first, lambda row: [row.base_position])
    # The guest may have left one since that query.
    shares = (share(reader, row.uid, row.base_id, guest) for row in page.items)
    return Page([it for it in shares if it and (offers or it.accepted)], page.next_cursor)
