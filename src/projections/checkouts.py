"""Git checkouts that have been written to."""

from dataclasses import dataclass

from ..domain.checkout import CheckoutIdentified, CheckoutRecorded, CheckoutRelinked, Repository
from ..store.database import Reader
from ..store.records import Record
from .timeline import ChangingRows
from .view import Rows, View, ViewRow


@dataclass(slots=True)
class CheckoutRow(ViewRow):
    path: str
    position: int
    """Of the event that put it at this path."""
    created_at: str
    version: int
    repository_json: str | None = None
    """None for a checkout that release 0.1.0 recorded, until it is next used."""

    @property
    def repository(self) -> Repository | None:
        stored = self.repository_json
        return Repository.model_validate_json(stored) if stored else None


CHECKOUTS = View("checkouts", CheckoutRow, version=3, timeline=ChangingRows())


@CHECKOUTS.on(CheckoutRecorded)
def _recorded(rows: Rows, event: CheckoutRecorded, record: Record) -> None:
    facts = event.path, record.position, record.time, record.version
    rows.add(CHECKOUTS, CheckoutRow(record.uid, record.subject, *facts))


@CHECKOUTS.on(CheckoutRelinked)
def _relinked(rows: Rows, event: CheckoutRelinked, record: Record) -> None:
    checkout = rows.get(CHECKOUTS, record.subject)
    checkout.path, checkout.position, checkout.version = event.path, record.position, record.version


@CHECKOUTS.on(CheckoutIdentified)
def _identified(rows: Rows, event: CheckoutIdentified, record: Record) -> None:
    checkout = rows.get(CHECKOUTS, record.subject)
    checkout.repository_json, checkout.version = event.repository.model_dump_json(), record.version


def at(reader: Reader, uid: str, path: str) -> list[CheckoutRow]:
    """The checkouts that are attached to the path, the latest first."""
    return sorted(
        CHECKOUTS.where(reader, "uid = ? AND path = ?", uid, path), key=lambda row: -row.position
    )
