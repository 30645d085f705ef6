"""The bodies of requests about projects and conversations."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ...domain.text import Id, Instructions, Label, Metadata, ProjectName, Title
from ..requests import Create, Request, example

_EXAMPLE_ID = "3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b"

_ExternalId = Annotated[Label | None, Field(description="The platform's own id, unique per user.")]
_FirstMetadata = Annotated[
    Metadata | None,
    AfterValidator(lambda metadata: metadata or None),  # To a retry, `{}` is the same as none.
    Field(description="At most 64 KiB and 32 levels."),
]
_NewMetadata = Annotated[Metadata | None, Field(description="Replaces all of it. Null clears it.")]


class WorkdirChoice(Request):
    mode: Literal["linked"] = Field(description="Only the server makes managed directories.")
    path: str = Field(min_length=1, description="An existing directory in the workspace.")


class LinkProject(Create):
    model_config = example(
        request_id="link-1", name="Reports", workdir={"mode": "linked", "path": "reports"}
    )

    name: ProjectName
    instructions: Instructions = ""
    workdir: WorkdirChoice
    external_id: _ExternalId = None
    metadata: _FirstMetadata = None


class PromoteProject(Request):
    model_config = example(name="Launch")

    name: ProjectName
    external_id: _ExternalId = None
    metadata: _FirstMetadata = None


class ProjectChanges(Request):
    """A field that is left out stays as it is."""

    model_config = example(name="Quarterly reports", instructions="Write in British English.")

    name: ProjectName = ""
    instructions: Instructions | None = Field(None, description="Null clears them.")
    metadata: _NewMetadata = None


class Relink(Request):
    model_config = example(path="reports-2026")

    path: str = Field(min_length=1, description="An existing directory in the workspace.")


class StartConversation(Create):
    """With no project and no parent, the conversation gets a project and directory of its own."""

    model_config = example(request_id="start-1", title="Plan the launch", project_id=_EXAMPLE_ID)

    external_id: _ExternalId = None
    agent_id: Label | None = None
    title: Title | None = None
    metadata: _FirstMetadata = None
    internal: bool = Field(False, description="Keeps it out of lists, counts and history.")
    project_id: Id | None = Field(None, description="A selectable project to work in.")
    parent_id: Id | None = Field(None, description="Makes it a subagent, in its parent's project.")


class ConversationChanges(Request):
    """A field that is left out stays as it is."""

    model_config = example(title="Launch plan", pinned=True)

    title: Title | None = Field(None, description="Null clears it.")
    metadata: _NewMetadata = None
    pinned: bool = False
    status: Literal["active", "archived"] = "active"
