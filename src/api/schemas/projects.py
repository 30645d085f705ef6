"""Projects."""

import json
import zlib
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from ...application.projects.projects import Inspected
from ...application.requests import example
from ...domain.project import DirectoryMode, SelectionStatus
from .base import EXAMPLE_TIMES, Listed, Schema, Time, Versioned, absent_if_none

ProjectStatus = Literal["active", "deleted"]

EXAMPLE_PROJECT = {
    "id": "3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b",
    "name": "Reports",
    "selection_status": "selectable",
    "directory_mode": "linked",
    "workdir_path": "reports",
    "status": "active",
}
_PROJECT = {
    **EXAMPLE_PROJECT,
    **EXAMPLE_TIMES,
    "uid": "ann",
    "external_id": "team-7",
    "instructions": "",
    "metadata": {"source": "web"},
    "conversation_count": 2,
}


class ProjectSummary(Schema):
    model_config = example(**EXAMPLE_PROJECT)

    id: str
    name: str | None = Field(description="Null for an implicit project.")
    selection_status: SelectionStatus
    directory_mode: DirectoryMode
    workdir_path: str = Field(description="Relative to the workspace.")
    status: ProjectStatus


class Project(Versioned, ProjectSummary):
    model_config = example(**_PROJECT, version=1)

    uid: str
    external_id: str | None
    instructions: str
    metadata: dict[str, Any]
    conversation_count: int = Field(description="Active, top-level and not internal.")
    created_at: Time
    updated_at: Time

    @field_validator("metadata", mode="before")
    @classmethod
    def _decoded(cls, metadata: object) -> object:
        """A view's row holds it as JSON text."""
        return json.loads(metadata) if isinstance(metadata, str) else metadata


class ProjectDetail(Project):
    model_config = example(**_PROJECT, version=1, workdir_status="available")

    workdir_status: Literal["available", "missing", "replaced"] | None = absent_if_none(
        "What the disk holds now."
    )
    suggested_path: str | None = absent_if_none("The new name of a directory that was renamed.")

    @classmethod
    def of(cls, inspected: Inspected) -> Self:
        project = dict(Project.model_validate(inspected.project))
        return cls.model_validate(project | inspected._asdict())

    def etag(self) -> str:
        if not self.conversation_count and self.workdir_status in (None, "available"):
            return super().etag()
        others = json.dumps([self.conversation_count, self.workdir_status, self.suggested_path])
        return f'"{self.version}.{zlib.crc32(others.encode()):x}"'


class ProjectPage(Listed[Project]):
    pass
