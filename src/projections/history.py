"""History candidates: the latest conversation that worked in each directory."""

from dataclasses import dataclass
from typing import NamedTuple

from ..domain.conversation import (
    ConversationArchived,
    ConversationBound,
    ConversationDeleted,
    ConversationImported,
    ConversationRestored,
    ConversationResumed,
    ConversationUnarchived,
)
from ..domain.events import Event
from ..domain.paging import Page, Window
from ..domain.project import ProjectCreated, ProjectDeleted, ProjectRestored
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .conversations import CONVERSATIONS, recency_ceiling
from .listing import Listing, ViewListing, contains
from .past import ever
from .projects import PROJECTS
from .timeline import ChangingRows
from .view import Rows, View, ViewRow


@dataclass(slots=True)
class LatestRow(ViewRow):
    """One project's latest counted conversation. `id` is the project's."""

    conversation_id: str | None = None
    active_at: str = ""
    active_position: int = 0


HISTORY = View(
    "history",
    LatestRow,
    version=2,
    reads=[PROJECTS, CONVERSATIONS],
    indexes=[Index("uid", "active_at", "active_position", where="conversation_id IS NOT NULL")],
    timeline=ChangingRows(is_blank=lambda row: row.conversation_id is None),
)


@HISTORY.on(ProjectCreated)
def _created(rows: Rows, event: ProjectCreated, record: Record) -> None:
    rows.add(HISTORY, LatestRow(record.uid, record.subject))


@HISTORY.on(
    ConversationBound,
    ConversationResumed,
    ConversationArchived,
    ConversationUnarchived,
    ConversationDeleted,
    ConversationRestored,
)
def _conversation_changed(rows: Rows, event: Event, record: Record) -> None:
    conversation = rows.get(CONVERSATIONS, record.subject)
    latest = rows.get(HISTORY, conversation.project_id)
    if conversation.is_counted:
        recency = conversation.active_at, conversation.active_position
        if recency > (latest.active_at, latest.active_position):
            latest.conversation_id = conversation.id
            latest.active_at, latest.active_position = recency
    elif latest.conversation_id == conversation.id:
        _choose_again(rows, latest.id)


@HISTORY.on(ConversationImported)
def _imported(rows: Rows, event: ConversationImported, record: Record) -> None:
    conversation = rows.get(CONVERSATIONS, record.subject)
    latest = rows.get(HISTORY, conversation.project_id)
    # The import gives it an earlier time. Being alone in its project, it is still the latest.
    if latest.conversation_id == conversation.id:
        latest.active_at = conversation.active_at


@HISTORY.on(ProjectDeleted, ProjectRestored)
def _project_changed(rows: Rows, event: Event, record: Record) -> None:
    _choose_again(rows, record.subject)


def _choose_again(rows: Rows, project_id: str) -> None:
    choice = (None, "", 0)
    if rows.get(PROJECTS, project_id).conversation_count:
        [choice] = rows.select(
            CONVERSATIONS,
            "id, active_at, active_position",
            "project_id = ? AND kind = 'main' AND status = 'active'"
            " ORDER BY active_at DESC, active_position DESC LIMIT 1",
            project_id,
        )
    latest = rows.get(HISTORY, project_id)
    latest.conversation_id, latest.active_at, latest.active_position = choice


class Candidate(NamedTuple):
    conversation_id: str
    title: str | None
    workdir_path: str


_RECENT_FIRST: dict[str, type[str | int]] = {"h.active_at": str, "h.active_position": int}


def candidates(reader: Reader, uid: str, q: str | None, window: Window) -> Page[Candidate]:
    listing = _matching(reader, uid, q) if q else _latest(reader, uid)
    return listing.page(reader, window, _RECENT_FIRST, Candidate)


def _latest(reader: Reader, uid: str) -> Listing:
    projects, conversations = reader.keyed(PROJECTS.table), reader.keyed(CONVERSATIONS.table)
    # LEFT JOIN and CROSS JOIN fix the order of the loops.
    listing = ViewListing(
        HISTORY,
        "h",
        "c.id, c.title, p.workdir_path",
        f"LEFT JOIN {projects} p ON p.id = h.id AND p.uid = h.uid"
        f" LEFT JOIN {conversations} c ON c.id = h.conversation_id AND c.uid = h.uid",
        ceilings=lambda past: [recency_ceiling(past, uid)],
    )
    return listing.where("h.uid = ? AND h.conversation_id IS NOT NULL", uid).where_joined(
        f"""(
            SELECT 1 FROM {ever(reader, PROJECTS, "path_key")} near
            CROSS JOIN {projects} sharer CROSS JOIN {reader.keyed(HISTORY.table)} later
            WHERE near.uid = p.uid AND near.path_key = p.path_key AND near.id <> p.id
            AND sharer.uid = near.uid AND sharer.id = near.id
            AND sharer.workdir_path = p.workdir_path
            AND later.id = sharer.id AND later.uid = sharer.uid
            AND (later.active_at, later.active_position) > (h.active_at, h.active_position)
            LIMIT 1
        ) IS NULL"""
    )


def _matching(reader: Reader, uid: str, q: str) -> Listing:
    """A search also finds a directory by an older conversation's title."""
    matches, pattern = contains("c.folded_title", q)
    source = f"""(
        SELECT c.id, c.title, p.workdir_path, c.active_at, c.active_position, row_number() OVER (
            PARTITION BY p.workdir_path ORDER BY c.active_at DESC, c.active_position DESC
        ) AS place
        FROM view_conversations c
        LEFT JOIN {reader.keyed(PROJECTS.table)} p ON p.id = c.project_id AND p.uid = c.uid
        WHERE c.uid = ? AND c.kind = 'main' AND c.status = 'active' AND {matches}
    ) h"""
    return Listing("h.id, h.title, h.workdir_path", source, uid, pattern).where("h.place = 1")
