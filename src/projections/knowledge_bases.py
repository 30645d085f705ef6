"""Knowledge bases, by name."""

from dataclasses import dataclass

from ..domain.knowledge_base import KnowledgeBaseCreated, KnowledgeBaseDeleted
from ..domain.paging import Page, Window
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .listing import ViewListing
from .timeline import ChangingRows
from .view import AggregateRow, Rows, View, created_by


@dataclass(slots=True)
class BaseRow(AggregateRow):
    name: str
    title: str | None
    request_digest: str | None
    position: int
    status: str = "active"

    @property
    def owner(self) -> str:
        return self.uid


BASES = View(
    "knowledge_bases",
    BaseRow,
    version=2,
    indexes=[
        Index("uid", "name", where="status = 'active'", unique=True),
        # The second condition keeps it from serving a look-up by name.
        Index("uid", "position", where="status = 'active' AND position > 0"),
    ],
    timeline=ChangingRows(),
)


@BASES.on(KnowledgeBaseCreated)
def _created(rows: Rows, event: KnowledgeBaseCreated, record: Record) -> None:
    details = event.name, event.title, event.request_digest, record.position
    rows.add(BASES, BaseRow(*created_by(record), *details))


@BASES.on(KnowledgeBaseDeleted)
def _deleted(rows: Rows, event: KnowledgeBaseDeleted, record: Record) -> None:
    rows.changed(BASES, record).status = "deleted"


def named(reader: Reader, uid: str, name: str) -> BaseRow | None:
    return BASES.first(reader, "uid = ? AND name = ? AND status = 'active'", uid, name)


def last_named(reader: Reader, uid: str, name: str) -> BaseRow | None:
    """It may be a deleted one."""
    namesakes = BASES.where(reader, "uid = ? AND name = ?", uid, name)
    return max(namesakes, key=lambda base: base.position, default=None)


def reuses_name(reader: Reader, base: BaseRow) -> bool:
    """Whether an earlier base, since deleted, had this one's name."""
    sql = "SELECT 1 FROM view_knowledge_bases WHERE uid = ? AND name = ? AND position < ? LIMIT 1"
    return bool(reader.one(sql, (base.uid, base.name, base.position)))


def active(reader: Reader, uid: str, window: Window) -> Page[BaseRow]:
    return (
        ViewListing(BASES, "base")
        .where("uid = ? AND status = 'active' AND position > 0", uid)
        .page(reader, window, {"base.position": int}, BaseRow)
    )


def ids(reader: Reader, uid: str) -> list[str]:
    sql = "SELECT id FROM view_knowledge_bases WHERE uid = ? AND status = 'active'"
    return [id for (id,) in reader.query(sql, [uid])]


def of_user(reader: Reader, uid: str) -> list[BaseRow]:
    return BASES.where(reader, "uid = ? AND status = 'active'", uid)


def of_all_users(reader: Reader) -> list[BaseRow]:
    return BASES.where(reader, "status = 'active'")
