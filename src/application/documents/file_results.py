"""What became of each file that a command added, synced or removed."""

from typing import Literal, NamedTuple, Self

from ...domain.errors import Unavailable, WorksteadError
from ...domain.omission import Omission
from ...projections.documents import DocumentRow

Result = Literal["added", "replaced", "unchanged", "trashed", "kept", "skipped", "failed"]


class FileResult(NamedTuple):
    filename: str
    result: Result
    document_id: str | None = None
    reason: str | None = None
    omissions: tuple[Omission, ...] = ()

    @classmethod
    def of(cls, filename: str, result: Result, row: DocumentRow, reason: str | None = None) -> Self:
        return cls(filename, result, row.id, reason, row.omissions)


def failure(filename: str, error: WorksteadError | OSError) -> FileResult:
    """The result for a file that failed. An outage is raised instead, to end the whole run."""
    if isinstance(error, Unavailable):
        raise error
    if isinstance(error, OSError):
        return FileResult(filename, "failed", reason=f"It cannot be read: {error.strerror}.")
    return FileResult(filename, "failed", reason=str(error))
