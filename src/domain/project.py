"""A project: an identity, with exactly one directory that its conversations work in."""

from enum import StrEnum
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from .errors import Deleted, InvalidPath, ProjectAlreadySelectable, ProjectNotSelectable
from .events import Aggregate, Creation, Event
from .paths import RelativePath, is_managed_path
from .text import compact_json


class SelectionStatus(StrEnum):
    IMPLICIT = "implicit"
    SELECTABLE = "selectable"


class DirectoryMode(StrEnum):
    MANAGED = "managed"
    LINKED = "linked"


class ProjectCreated(Creation):
    class_version: ClassVar[int] = 2
    originator_topic: str = Field(f"{__name__}:Project", exclude=True)

    name: str | None
    selection_status: SelectionStatus
    directory_mode: DirectoryMode
    workdir_path: str
    request_digest: str | None = None
    external_id: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    @staticmethod
    def upcast_v1_v2(fields: dict[str, Any]) -> None:
        fields.update(external_id=None, metadata={})


class ProjectPromoted(Event):
    """An implicit project became selectable, and stayed where it was."""

    name: str
    external_id: str | None
    workdir_path: str

    def apply(self, aggregate: "Project") -> None:
        aggregate.selection_status = SelectionStatus.SELECTABLE
        aggregate.name, aggregate.external_id = self.name, self.external_id


class ProjectRenamed(Event):
    name: str

    def apply(self, aggregate: "Project") -> None:
        aggregate.name = self.name


class ProjectInstructionsChanged(Event):
    instructions: str

    def apply(self, aggregate: "Project") -> None:
        aggregate.instructions = self.instructions


class ProjectMetadataChanged(Event):
    metadata: dict[str, Any]

    def apply(self, aggregate: "Project") -> None:
        aggregate.metadata = self.metadata


class ProjectRelinked(Event):
    workdir_path: str
    previous_path: str
    directory_mode: DirectoryMode
    cause: Literal["relink", "move"]

    def apply(self, aggregate: "Project") -> None:
        aggregate.workdir_path = self.workdir_path
        aggregate.directory_mode = self.directory_mode


class ProjectDirectoryReclaimed(Event):
    workdir_path: str


class ProjectDeleted(Event):
    def apply(self, aggregate: "Project") -> None:
        aggregate.deleted = True


class ProjectRestored(Event):
    def apply(self, aggregate: "Project") -> None:
        aggregate.deleted = False


class Project(Aggregate):
    class_version: ClassVar[int] = 2

    name: str | None
    selection_status: SelectionStatus
    directory_mode: DirectoryMode
    workdir_path: str
    external_id: str | None
    metadata: dict[str, Any]
    instructions: str = ""
    deleted: bool = False

    @classmethod
    def implicit(cls, id: str, path: RelativePath) -> Self:
        if not is_managed_path(path):
            raise InvalidPath(f"'{path}' is not a name that a managed directory can have.")
        return cls._create(
            ProjectCreated,
            id=id,
            name=None,
            selection_status=SelectionStatus.IMPLICIT,
            directory_mode=DirectoryMode.MANAGED,
            workdir_path=str(path),
        )

    @classmethod
    def link(
        cls, id: str, name: str, path: RelativePath, request_digest: str | None, **details: Any
    ) -> Self:
        """`details` are the `external_id` and the `metadata`."""
        return cls._create(
            ProjectCreated,
            id=id,
            name=name,
            selection_status=SelectionStatus.SELECTABLE,
            directory_mode=DirectoryMode.LINKED,
            workdir_path=str(path),
            request_digest=request_digest,
            **details,
        )

    def promote(self, name: str, external_id: str | None) -> None:
        """A repeat changes nothing."""
        self.require_active()
        if self.selection_status is SelectionStatus.IMPLICIT:
            self.trigger_event(
                ProjectPromoted, name=name, external_id=external_id, workdir_path=self.workdir_path
            )
        elif name != self.name or external_id not in (None, self.external_id):
            raise ProjectAlreadySelectable(
                f"Project {self.id} is selectable already, as '{self.name}'. PATCH can rename it, "
                "but its external_id stays as it is."
            )

    def rename(self, name: str) -> None:
        self.require_editable()
        if name != self.name:
            self.trigger_event(ProjectRenamed, name=name)

    def instruct(self, instructions: str) -> None:
        self.require_editable()
        if instructions != self.instructions:
            self.trigger_event(ProjectInstructionsChanged, instructions=instructions)

    def replace_metadata(self, metadata: dict[str, Any]) -> None:
        self.require_editable()
        # As text, because Python holds 1, 1.0 and True to be equal.
        if compact_json(metadata) != compact_json(self.metadata):
            self.trigger_event(ProjectMetadataChanged, metadata=metadata)

    def relink(self, path: RelativePath) -> None:
        """The path may be the same, when the directory at it was replaced."""
        self.require_active()
        self._point_at(path, DirectoryMode.LINKED, "relink")

    def accept_replacement(self, path: RelativePath) -> None:
        """Allowed while deleted too, so that the project works when it is restored."""
        self._point_at(path, DirectoryMode.LINKED, "relink")

    def follow_move(self, path: RelativePath) -> None:
        self._point_at(path, self.directory_mode, "move")

    def reclaim_directory(self) -> None:
        self.trigger_event(ProjectDirectoryReclaimed, workdir_path=self.workdir_path)

    def delete(self) -> None:
        self._require_selectable()
        if not self.deleted:
            self.trigger_event(ProjectDeleted)

    def restore(self) -> None:
        self._require_selectable()
        if self.deleted:
            self.trigger_event(ProjectRestored)

    def require_active(self) -> None:
        if self.deleted:
            raise Deleted(f"Project {self.id} is deleted. Restore it first.")

    def require_editable(self) -> None:
        self._require_selectable()
        self.require_active()

    def _require_selectable(self) -> None:
        if self.selection_status is SelectionStatus.IMPLICIT:
            raise ProjectNotSelectable(
                f"Project {self.id} is implicit. Change or delete its conversation instead, "
                "or promote it first."
            )

    def _point_at(self, path: RelativePath, mode: DirectoryMode, cause: str) -> None:
        self.trigger_event(
            ProjectRelinked,
            workdir_path=str(path),
            previous_path=self.workdir_path,
            directory_mode=mode,
            cause=cause,
        )
