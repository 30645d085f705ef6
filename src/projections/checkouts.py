"""Git checkouts that have been written to."""

from dataclasses import dataclass

from ..domain.checkout import CheckoutRecorded, CheckoutRelinked
from ..store.database import Reader
from ..store.records import Record
from .view import Rows, View, ViewRow


@dataclass(slots=True)
class CheckoutRow(ViewRow):
    path: str
    position: int
    """Of the event that put it at this path."""
    created_at: str
    version: int


CHECKOUTS = View(
    "checkouts",
    CheckoutRow,
    version=1,
    group="checkouts",
    table="""
        path TEXT NOT NULL,
        position INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        version INTEGER NOT NULL
    """,
    indexes=[],
)


@CHECKOUTS.on(CheckoutRecorded)
def _recorded(rows: Rows, event: CheckoutRecorded, record: Record) -> None:
    facts = event.path, record.position, record.time, record.version
    rows.add(CHECKOUTS, CheckoutRow(record.uid, record.subject, *facts))


@CHECKOUTS.on(CheckoutRelinked)
def _relinked(rows: Rows, event: CheckoutRelinked, record: Record) -> None:
    checkout = rows.get(CHECKOUTS, record.subject)
    checkout.path, checkout.position, checkout.version = event.path, record.position, record.version


def at(reader: Reader, uid: str, path: str) -> str | None:
    """The id of the checkout that was last attached to the path."""
    sql = "SELECT position, id FROM view_checkouts WHERE uid = ? AND path = ?"
    rows = reader.query(sql, (uid, path))
    return str(max(rows)[1]) if rows else None
