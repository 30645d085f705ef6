"""A conversation: bound to one project when it starts, and for good."""

from enum import StrEnum
from typing import Any, Self

from pydantic import Field

from .errors import Deleted, NestingTooDeep, ProjectMismatch
from .events import Aggregate, Creation, Event
from .text import compact_json

MAX_SUBAGENT_DEPTH = 32


class ConversationStatus(StrEnum):
    ACTIVE = "active"
    ARCHIVED = "archived"
    DELETED = "deleted"


class ConversationStarted(Creation):
    originator_topic: str = Field(f"{__name__}:Conversation", exclude=True)

    external_id: str | None = None
    agent_id: str | None = None
    title: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    internal: bool = False
    parent_id: str | None = None
    depth: int = 0
    runtime_scope_id: str
    request_digest: str | None = None


class ConversationBound(Event):
    project_id: str

    def apply(self, aggregate: "Conversation") -> None:
        aggregate.project_id = self.project_id


class ConversationRetitled(Event):
    title: str | None

    def apply(self, aggregate: "Conversation") -> None:
        aggregate.title = self.title


class ConversationMetadataChanged(Event):
    metadata: dict[str, Any]

    def apply(self, aggregate: "Conversation") -> None:
        aggregate.metadata = self.metadata


class ConversationPinned(Event):
    def apply(self, aggregate: "Conversation") -> None:
        aggregate.pinned = True


class ConversationUnpinned(Event):
    def apply(self, aggregate: "Conversation") -> None:
        aggregate.pinned = False


class ConversationArchived(Event):
    def apply(self, aggregate: "Conversation") -> None:
        aggregate.archived = True


class ConversationUnarchived(Event):
    def apply(self, aggregate: "Conversation") -> None:
        aggregate.archived = False


class ConversationResumed(Event):
    pass


class ConversationDeleted(Event):
    with_parent: bool

    def apply(self, aggregate: "Conversation") -> None:
        aggregate.deleted = True
        aggregate.deleted_with_parent = self.with_parent


class ConversationRestored(Event):
    def apply(self, aggregate: "Conversation") -> None:
        aggregate.deleted = aggregate.deleted_with_parent = False


class ConversationImported(Event):
    """Ends the events of an import. Those are dated now, so this holds the source's own times."""

    source: str
    created_at: str | None
    updated_at: str | None
    originals: dict[str, str] = Field(default_factory=dict)
    """The source's text of each field that could not be kept as it was."""


class Conversation(Aggregate):
    title: str | None
    metadata: dict[str, Any]
    parent_id: str | None
    depth: int
    runtime_scope_id: str
    project_id: str = ""
    pinned: bool = False
    archived: bool = False
    deleted: bool = False
    deleted_with_parent: bool = False

    @classmethod
    def start(cls, id: str, project_id: str, **details: Any) -> Self:
        """`details` are the optional fields of `ConversationStarted`."""
        conversation = cls._create(ConversationStarted, id=id, **{"runtime_scope_id": id} | details)
        conversation.trigger_event(ConversationBound, project_id=project_id)
        return conversation

    def start_subagent(self, id: str, project_id: str | None, **details: Any) -> Self:
        self.require_live()
        if project_id not in (None, self.project_id):
            raise ProjectMismatch(
                f"A subagent works in its parent's project, {self.project_id}. "
                "Leave project_id out."
            )
        if self.depth >= MAX_SUBAGENT_DEPTH:
            raise NestingTooDeep(
                f"Subagents nest at most {MAX_SUBAGENT_DEPTH} deep. Choose a parent higher up."
            )
        return self.start(
            id,
            self.project_id,
            parent_id=self.id,
            depth=self.depth + 1,
            runtime_scope_id=self.runtime_scope_id,
            **details,
        )

    def retitle(self, title: str | None) -> None:
        self.require_live()
        if title != self.title:
            self.trigger_event(ConversationRetitled, title=title)

    def replace_metadata(self, metadata: dict[str, Any]) -> None:
        self.require_live()
        # As text, because Python holds 1, 1.0 and True to be equal.
        if compact_json(metadata) != compact_json(self.metadata):
            self.trigger_event(ConversationMetadataChanged, metadata=metadata)

    def set_pinned(self, pinned: bool) -> None:
        self.require_live()
        if pinned != self.pinned:
            self.trigger_event(ConversationPinned if pinned else ConversationUnpinned)

    def set_archived(self, archived: bool) -> None:
        self.require_live()
        if archived != self.archived:
            self.trigger_event(ConversationArchived if archived else ConversationUnarchived)

    def resume(self) -> None:
        self.require_live()
        self.trigger_event(ConversationResumed)

    def delete(self, *, with_parent: bool = False) -> None:
        if not self.deleted:
            self.trigger_event(ConversationDeleted, with_parent=with_parent)

    def restore(self) -> None:
        if self.deleted:
            self.trigger_event(ConversationRestored)

    def finish_import(
        self, source: str, created_at: str | None, updated_at: str | None, originals: dict[str, str]
    ) -> None:
        self.trigger_event(
            ConversationImported,
            source=source,
            created_at=created_at,
            updated_at=updated_at,
            originals=originals,
        )

    def require_live(self) -> None:
        if self.deleted:
            raise Deleted(f"Conversation {self.id} is deleted. Restore it first.")
