"""Each change that a run's token made to a document."""

from dataclasses import dataclass

from ..domain.document import (
    DocumentAdded,
    DocumentAppended,
    DocumentChangesUndone,
    DocumentEdited,
    DocumentRenamed,
    DocumentReplaced,
    DocumentRestored,
    DocumentReverted,
    DocumentTrashed,
)
from ..domain.events import Event
from ..domain.identity import run_of
from ..domain.run import RunFinished
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .runs import RUNS
from .view import Rows, View, ViewRow

DOCUMENT_CHANGES = (
    DocumentAdded,
    DocumentReplaced,
    DocumentEdited,
    DocumentAppended,
    DocumentChangesUndone,
    DocumentReverted,
    DocumentRenamed,
    DocumentTrashed,
    DocumentRestored,
)


@dataclass(slots=True)
class RunDocumentRow(ViewRow):
    """A subagent's change has a row for its own run, and one for each run above it."""

    run_id: str
    document_id: str
    version: int
    position: int


RUN_DOCUMENTS = View(
    "run_documents",
    RunDocumentRow,
    version=1,
    reads=[RUNS],
    indexes=[Index("uid", "run_id", "position")],
)


@RUN_DOCUMENTS.on(*DOCUMENT_CHANGES)
def _changed(rows: Rows, event: Event, record: Record) -> None:
    if (id := run_of(record.credential)) and (run := rows.find(RUNS, id)):
        for run_id in run.lineage.split():
            change = run_id, record.subject, record.version, record.position
            rows.add(RUN_DOCUMENTS, RunDocumentRow(run.uid, f"{record.position}/{run_id}", *change))


@RUN_DOCUMENTS.on(RunFinished)
def _undone(rows: Rows, event: RunFinished, record: Record) -> None:
    for document_id, versions in event.document_versions.items():
        for version in versions:
            id = f"{record.position}/{document_id}/{version}"
            change = record.subject, document_id, version, record.position
            rows.add(RUN_DOCUMENTS, RunDocumentRow(record.uid, id, *change))


def versions_made(
    reader: Reader, uid: str, run_id: str, after: int, through: int
) -> dict[str, list[int]]:
    """The versions of each document that the run made between two positions."""
    condition = "uid = ? AND run_id = ? AND position > ? AND position <= ? ORDER BY position"
    found: dict[str, list[int]] = {}
    for row in RUN_DOCUMENTS.where(reader, condition, uid, run_id, after, through):
        found.setdefault(row.document_id, []).append(row.version)
    return found
