"""Conversations, joined with their projects."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..domain.conversation import (
    ConversationArchived,
    ConversationBound,
    ConversationDeleted,
    ConversationImported,
    ConversationMetadataChanged,
    ConversationPinned,
    ConversationRestored,
    ConversationResumed,
    ConversationRetitled,
    ConversationStarted,
    ConversationUnarchived,
    ConversationUnpinned,
)
from ..domain.events import Event
from ..domain.identity import run_of
from ..domain.paging import Page, Window
from ..domain.project import ProjectDeleted, ProjectRestored
from ..domain.text import compact_json, folded
from ..store import log
from ..store.database import Reader, Row
from ..store.ddl import Index
from ..store.records import Record
from .listing import ViewListing
from .past import Past
from .projects import PROJECTS
from .timeline import ChangingRows
from .view import AggregateRow, Rows, View, created_by


@dataclass(slots=True)
class ConversationRow(AggregateRow):
    project_id: str
    parent_id: str | None
    runtime_scope_id: str
    external_id: str | None
    agent_id: str | None
    title: str | None
    folded_title: str
    metadata: str
    internal: int
    kind: str
    """`main`, `internal` or `subagent`. Only main ones are listed and counted by default."""
    request_digest: str | None
    active_at: str
    active_position: int
    started_by_run: str | None
    """The run whose token started this subagent."""
    pinned: int = 0
    archived: int = 0
    deleted_at: str | None = None
    status: str = "active"
    """As users see it: also `deleted` while its project is."""
    postdated: str | None = None
    """The time that an import gave it, if that was still to come."""

    @property
    def is_counted(self) -> bool:
        return self.kind == "main" and self.status == "active"


_LIST_ORDER = "status", "pinned", "active_at", "active_position"

CONVERSATIONS = View(
    "conversations",
    ConversationRow,
    version=3,
    references={"project_id": PROJECTS},
    indexes=[
        Index("uid", "kind", *_LIST_ORDER),
        Index("uid", "project_id", "kind", *_LIST_ORDER),
        Index("uid", "parent_id", *_LIST_ORDER, where="parent_id IS NOT NULL"),
        Index("uid", "postdated", where="postdated IS NOT NULL"),
        Index("uid", "started_by_run", where="started_by_run IS NOT NULL"),
        Index("uid", "external_id", where="external_id IS NOT NULL", unique=True),
    ],
    timeline=ChangingRows(large=("metadata",)),
)


@CONVERSATIONS.on(ConversationStarted)
def _started(rows: Rows, event: ConversationStarted, record: Record) -> None:
    # The table refuses a conversation with no project, so the row waits for its binding.
    rows.waiting[record.uid, record.subject] = event


@CONVERSATIONS.on(ConversationBound)
def _bound(rows: Rows, event: ConversationBound, record: Record) -> None:
    start: ConversationStarted = rows.waiting.pop((record.uid, record.subject))
    project = rows.get(PROJECTS, event.project_id)
    conversation = ConversationRow(
        *created_by(record),
        project_id=event.project_id,
        parent_id=start.parent_id,
        runtime_scope_id=start.runtime_scope_id,
        external_id=start.external_id,
        agent_id=start.agent_id,
        title=start.title,
        folded_title=folded(start.title or ""),
        metadata=compact_json(start.metadata) if start.metadata else "{}",
        internal=int(start.internal),
        kind="subagent" if start.parent_id else "internal" if start.internal else "main",
        request_digest=start.request_digest,
        active_at=record.time,
        active_position=record.position,
        started_by_run=run_of(record.credential),
    )
    rows.add(CONVERSATIONS, conversation)
    project.conversation_count += conversation.is_counted


@CONVERSATIONS.on(ConversationRetitled)
def _retitled(rows: Rows, event: ConversationRetitled, record: Record) -> None:
    conversation = rows.changed(CONVERSATIONS, record)
    conversation.title, conversation.folded_title = event.title, folded(event.title or "")


@CONVERSATIONS.on(ConversationMetadataChanged)
def _described(rows: Rows, event: ConversationMetadataChanged, record: Record) -> None:
    rows.changed(CONVERSATIONS, record).metadata = compact_json(event.metadata)


@CONVERSATIONS.on(ConversationPinned, ConversationUnpinned)
def _pinned_or_unpinned(rows: Rows, event: Event, record: Record) -> None:
    rows.changed(CONVERSATIONS, record).pinned = int(isinstance(event, ConversationPinned))


@CONVERSATIONS.on(ConversationResumed)
def _resumed(rows: Rows, event: ConversationResumed, record: Record) -> None:
    conversation = rows.changed(CONVERSATIONS, record)
    conversation.active_at, conversation.active_position = record.time, record.position


@CONVERSATIONS.on(ConversationArchived, ConversationUnarchived)
def _archived_or_unarchived(rows: Rows, event: Event, record: Record) -> None:
    conversation = rows.changed(CONVERSATIONS, record)
    conversation.archived = int(isinstance(event, ConversationArchived))
    _update_status(rows, conversation)


@CONVERSATIONS.on(ConversationDeleted, ConversationRestored)
def _deleted_or_restored(rows: Rows, event: Event, record: Record) -> None:
    conversation = rows.changed(CONVERSATIONS, record)
    conversation.deleted_at = record.time if isinstance(event, ConversationDeleted) else None
    _update_status(rows, conversation)


@CONVERSATIONS.on(ConversationImported)
def _imported(rows: Rows, event: ConversationImported, record: Record) -> None:
    conversation = rows.changed(CONVERSATIONS, record)
    conversation.created_at = event.created_at or event.updated_at or record.time
    conversation.updated_at = conversation.active_at = event.updated_at or conversation.created_at
    if conversation.active_at > record.time:
        conversation.postdated = conversation.active_at
    _update_status(rows, conversation)  # A subagent may have joined a project that is deleted.


@CONVERSATIONS.on(ProjectDeleted, ProjectRestored)
def _hidden_or_shown_with_project(rows: Rows, event: Event, record: Record) -> None:
    for conversation in rows.where(CONVERSATIONS, "project_id", record.subject):
        _update_status(rows, conversation)


def _update_status(rows: Rows, conversation: ConversationRow) -> None:
    project = rows.get(PROJECTS, conversation.project_id)
    project.conversation_count -= conversation.is_counted
    if conversation.deleted_at or project.status == "deleted":
        conversation.status = "deleted"
    else:
        conversation.status = "archived" if conversation.archived else "active"
    project.conversation_count += conversation.is_counted


class ProjectSummary(NamedTuple):
    id: str
    name: str | None
    selection_status: str
    directory_mode: str
    workdir_path: str
    status: str
    version: int


class Joined(NamedTuple):
    conversation: ConversationRow
    project: ProjectSummary


class Binding(NamedTuple):
    """The little that the resolver needs."""

    status: str
    runtime_scope_id: str
    project_id: str
    directory_mode: str
    workdir_path: str
    fingerprint: str | None


@dataclass(frozen=True)
class Filter:
    project_id: str | None = None
    parent_id: str | None = None
    external_id: str | None = None
    status: str | None = None
    internal: bool = False
    q: str | None = None
    selection_status: str | None = None


_COLUMNS = ", ".join(
    [f"c.{name}" for name in CONVERSATIONS.columns]
    + [f"p.{name}" for name in ProjectSummary._fields]
)
_RECENT_FIRST: dict[str, type[str | int]] = {
    "c.pinned": int,
    "c.active_at": str,
    "c.active_position": int,
}


def _with_project(reader: Reader) -> str:
    # LEFT, though a project is always there, so that no planner starts from the projects.
    return f"LEFT JOIN {reader.keyed(PROJECTS.table)} p ON p.id = c.project_id AND p.uid = c.uid"


def _one(reader: Reader, columns: str, uid: str, id: str) -> Row | None:
    source = f"{reader.keyed(CONVERSATIONS.table)} c {_with_project(reader)}"
    return reader.one(f"SELECT {columns} FROM {source} WHERE c.uid = ? AND c.id = ?", (uid, id))


def _joined(*values: Any) -> Joined:
    split = len(CONVERSATIONS.columns)
    return Joined(ConversationRow(*values[:split]), ProjectSummary(*values[split:]))


def joined_in(rows: Rows, id: str) -> Joined:
    conversation = rows.get(CONVERSATIONS, id)
    project = rows.get(PROJECTS, conversation.project_id)
    summary = ProjectSummary._make(getattr(project, name) for name in ProjectSummary._fields)
    return Joined(conversation, summary)


def find(reader: Reader, uid: str, id: str) -> Joined | None:
    row = _one(reader, _COLUMNS, uid, id)
    return _joined(*row) if row else None


def binding(reader: Reader, uid: str, id: str, *, past: bool = False) -> Binding | None:
    """Includes the directory's fingerprint, to save a round trip. Past views have none."""
    fingerprint = "SELECT directory FROM fingerprints f WHERE f.uid = p.uid AND f.project_id = p.id"
    columns = "c.status, c.runtime_scope_id, p.id, p.directory_mode, p.workdir_path"
    row = _one(reader, f"{columns}, ({'NULL' if past else fingerprint})", uid, id)
    return Binding._make(row) if row else None


def recency_ceiling(past: Past, uid: str) -> tuple[str, int]:
    """An `active_at` and `active_position` above all that the user's conversations had then."""
    sql = "SELECT max(postdated) FROM view_conversations WHERE uid = ? AND postdated IS NOT NULL"
    both = f"SELECT ({sql}), ({log.LATEST_TIME})"
    [times] = past.present.query(both, (uid, past.position, past.position))
    return max(time or "" for time in times), past.position + 1


def recent(
    reader: Reader, uid: str, wanted: Filter, window: Window, ids: Collection[str] | None = None
) -> Page[Joined]:
    def ceilings(past: Past) -> list[tuple[int, str, int]]:
        recency = recency_ceiling(past, uid)
        return [(pinned, *recency) for pinned in (1, 0)]

    listing = ViewListing(CONVERSATIONS, "c", _COLUMNS, _with_project(reader), ceilings)
    listing.where("c.uid = ?", uid).among("c.id", ids)
    for column in ("project_id", "parent_id", "external_id"):
        if (value := getattr(wanted, column)) is not None:
            listing.where(f"c.{column} = ?", value)
    if wanted.status or wanted.external_id is None:
        listing.where("c.status = ?", str(wanted.status or "active"))
    if wanted.parent_id is None and wanted.external_id is None:
        listing.where("c.kind = ?", "internal" if wanted.internal else "main")
    if wanted.selection_status:
        # Without `coalesce`, the planner would start the join from the projects.
        listing.where_joined("coalesce(p.selection_status, '') = ?", str(wanted.selection_status))
    listing.containing("c.folded_title", wanted.q)
    return listing.page(reader, window, _RECENT_FIRST, _joined)


def with_external_id(reader: Reader, uid: str, external_id: str) -> str | None:
    sql = "SELECT id FROM view_conversations WHERE external_id = ? AND uid = ?"
    row = reader.one(sql, (external_id, uid))
    return row[0] if row else None


def subagents(reader: Reader, uid: str, parent_id: str) -> list[str]:
    sql = (
        "SELECT id FROM view_conversations WHERE parent_id = ? AND uid = ? ORDER BY created_at, id"
    )
    return [id for (id,) in reader.query(sql, (parent_id, uid))]


def started_by(reader: Reader, uid: str, run_id: str) -> list[str]:
    sql = "SELECT id FROM view_conversations WHERE started_by_run = ? AND uid = ?"
    return [id for (id,) in reader.query(sql, (run_id, uid))]


def last_deletion(reader: Reader, uid: str, project_id: str) -> str | None:
    """When the project's last conversation was deleted, if none is left."""
    sql = (
        "SELECT max(deleted_at) FROM view_conversations WHERE project_id = ? AND uid = ?"
        " GROUP BY project_id HAVING count(*) = count(deleted_at)"
    )
    row = reader.one(sql, (project_id, uid))
    return row[0] if row else None


def projects_with_all_deleted(reader: Reader, uid: str) -> list[str]:
    """The ids of the projects whose conversations are all deleted."""
    sql = (
        "SELECT project_id FROM view_conversations WHERE uid = ? GROUP BY project_id"
        " HAVING count(*) = count(deleted_at) ORDER BY max(deleted_at), project_id"
    )
    return [id for (id,) in reader.query(sql, [uid])]


def any_undeleted(reader: Reader, uid: str, project_id: str) -> bool:
    sql = "SELECT 1 FROM view_conversations WHERE project_id = ? AND uid = ? AND deleted_at IS NULL"
    return reader.one(f"{sql} LIMIT 1", (project_id, uid)) is not None


def first_in_project(reader: Reader, uid: str, project_id: str) -> ConversationRow | None:
    """One that is not deleted, and is no subagent's."""
    condition = "uid = ? AND project_id = ? AND parent_id IS NULL AND status != 'deleted'"
    return CONVERSATIONS.first(reader, condition, uid, project_id)
