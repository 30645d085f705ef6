"""Conversations, their workdirs and their contexts."""

import json
from typing import Any, Self

from pydantic import AliasChoices, Field
from pydantic.json_schema import SkipJsonSchema

from ...application.documents.notes import NOTE_BYTES
from ...application.requests import example
from ...domain.conversation import ConversationStatus
from ...domain.project import DirectoryMode
from ...projections.conversations import Joined
from .base import EXAMPLE_TIMES, Listed, Schema, Time, Versioned, absent_if_none
from .documents import EXAMPLE_DOCUMENT, Document
from .projects import EXAMPLE_PROJECT, ProjectSummary

_CONVERSATION_ID = "b81d4fae-7dec-41d0-a765-00a0c91e6bf6"
_WORKDIR = {
    "project_id": EXAMPLE_PROJECT["id"],
    "workdir_path": "reports",
    "directory_mode": "linked",
    "runtime_scope_id": _CONVERSATION_ID,
}


class _ConversationFields(Schema):
    id: str
    uid: str
    external_id: str | None
    agent_id: str | None
    title: str | None
    metadata: dict[str, Any]
    parent_id: str | None
    internal: bool
    pinned: bool
    status: ConversationStatus
    project_id: str
    workdir_path: str = Field(description="The project's, relative to the workspace.")
    project: ProjectSummary
    created_at: Time
    updated_at: Time


class Conversation(Versioned, _ConversationFields):
    model_config = example(
        id=_CONVERSATION_ID,
        uid="ann",
        external_id="thread-7",
        agent_id="writer",
        title="Plan",
        metadata={"source": "web"},
        parent_id="0c5e1b52-8f0e-4a43-b2a4-6f1d0a9e7c11",
        internal=False,
        pinned=False,
        status="active",
        project_id=EXAMPLE_PROJECT["id"],
        workdir_path="reports",
        project=EXAMPLE_PROJECT,
        version=2,
        **EXAMPLE_TIMES,
    )

    project_version: SkipJsonSchema[int] = Field(1, exclude=True)

    @classmethod
    def of(cls, joined: Joined) -> Self:
        row, project = joined
        fields = {name: getattr(row, name) for name in _OWN_FIELDS}
        fields["metadata"] = json.loads(row.metadata)
        fields["project_version"] = project.version
        return cls(**fields, project=project._asdict(), workdir_path=project.workdir_path)

    def etag(self) -> str:
        if self.project_version == 1:
            return super().etag()
        return f'"{self.version}.{self.project_version}"'


_OWN_FIELDS = Conversation.model_fields.keys() - {"project", "project_version", "workdir_path"}


class ConversationPage(Listed[Conversation]):
    pass


class HistoryCandidate(Schema):
    model_config = example(conversation_id=_CONVERSATION_ID, title="Plan", workdir_path="reports")

    conversation_id: str
    title: str | None
    workdir_path: str


class HistoryPage(Listed[HistoryCandidate]):
    pass


class Workdir(Schema):
    model_config = example(**_WORKDIR)

    project_id: str
    workdir_path: str = Field(description="Relative to the workspace.")
    directory_mode: DirectoryMode
    runtime_scope_id: str = Field(description="The id of the root conversation.")
    workspace_host_path: str | None = absent_if_none("For a service: what a sandbox mounts.")


_NOTE = {
    "document_id": EXAMPLE_DOCUMENT["id"],
    "project_id": "global",
    "filename": "notes/index.md",
    "text": "- Reports go out on Fridays.\n",
    "truncated": True,
    "notice": "This is only the start. …",
}
_OWNED_DOCUMENT = EXAMPLE_DOCUMENT | {"owner": "ann"}


class NoteStart(Schema):
    model_config = example(**_NOTE)

    document_id: str
    project_id: str = Field(description="Its scope: the project's id, or `global`.")
    filename: str
    text: str = Field(description=f"Its start: at most {NOTE_BYTES:,} bytes.")
    truncated: bool = Field(description="Whether the note holds more than `text`.")
    notice: str | None = Field(description="For the model, if it is cut or cannot be read.")


class ContextDocument(Document):
    model_config = example(**_OWNED_DOCUMENT)

    owner: str = Field(
        validation_alias=AliasChoices("owner", "uid"),
        description="The uid of its base's owner. For a shared one, pass it as `owner`.",
    )


EXAMPLE_CONTEXT: dict[str, Any] = {
    "workdir": _WORKDIR,
    "instructions": "Write in British English.",
    "notes": [_NOTE],
    "notes_guide": "Notes outlast this conversation. …",
    "documents": [_OWNED_DOCUMENT],
    "next_cursor": "WzQyXQ",
}


class Context(Schema):
    model_config = example(**EXAMPLE_CONTEXT)

    workdir: Workdir
    instructions: str
    notes: list[NoteStart] = Field(
        description="The project's `notes/index.md`, then the global one. On the first page only."
    )
    notes_guide: str = Field(description="Tells a model how to keep notes. On the first page only.")
    documents: list[ContextDocument] = Field(
        description="The project's and the global ones in all bases, and accepted shared ones."
    )
    next_cursor: str | None = Field(description="Pass it as `cursor` for more documents.")
