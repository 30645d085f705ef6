"""Each run's snapshots: its first, its steps and its last. And the paths that steps changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from heapq import merge
from typing import NamedTuple

from ..domain.file_change import PathSpan, relative_to
from ..domain.paging import Page, Window
from ..domain.run import Counts, RunExpired, RunFinished, RunStarted, RunStepTaken
from ..store.database import Reader
from ..store.ddl import Index
from ..store.records import Record
from .path_keys import keys_at_or_above, path_key
from .projects import PROJECTS
from .runs import RUNS, RunRow, located_in
from .timeline import AddedRows
from .view import Rows, View, ViewRow

Snapshotted = RunStarted | RunStepTaken | RunFinished | RunExpired


class Point(NamedTuple):
    """A workdir at one moment."""

    root: str | None
    mode: int
    workdir_path: str
    scan_position: int
    position: int


@dataclass(slots=True)
class SnapshotRow(ViewRow):
    run_id: str
    place: str
    workdir_path: str
    """Where the workdir was then."""
    path_key: str
    kind: str
    """`first`, `step` or `last`."""
    number: int
    """0 for the first, then the step's number. The last comes after them."""
    root: str | None
    """None if the workdir was gone."""
    mode: int
    scan_position: int
    """Where the log ended as the scan began."""
    position: int
    created_at: str
    actor: str
    new_bytes: int
    counts_json: str
    label: str | None
    request_id: str | None
    has_path_rows: int
    """Set for a step whose event lists all its paths. A path's versions skip other such steps."""

    @property
    def point(self) -> Point:
        return Point(self.root, self.mode, self.workdir_path, self.scan_position, self.position)

    @property
    def counts(self) -> Counts:
        return Counts.model_validate_json(self.counts_json)


@dataclass(slots=True)
class StepPathRow(ViewRow):
    """Says that a step changed a path."""

    path_hash: str
    position: int
    snapshot_id: str


RUN_SNAPSHOTS = View(
    "run_snapshots",
    SnapshotRow,
    version=1,
    reads=[RUNS, PROJECTS],
    indexes=[
        Index("uid", "run_id", "number"),
        Index("uid", "run_id", "scan_position"),
        Index("uid", "place", "position"),
        Index("uid", "path_key", "position", where="has_path_rows = 0"),
        Index("uid", "request_id", "run_id", where="request_id IS NOT NULL"),
    ],
    timeline=AddedRows(),
)
STEP_PATHS = View(
    "step_paths",
    StepPathRow,
    version=1,
    reads=[RUNS, PROJECTS],
    indexes=[Index("uid", "path_hash", "position")],
)


def _path_hash(path: str) -> str:
    """A whole path may be too long for a PostgreSQL index."""
    return sha256(path.encode()).hexdigest()[:32]


@RUN_SNAPSHOTS.on(RunStarted, RunStepTaken, RunFinished, RunExpired)
def _taken(rows: Rows, event: Snapshotted, record: Record) -> None:
    step = event if isinstance(event, RunStepTaken) else None
    run, workdir_path = located_in(rows, record.subject)
    number = run.steps + isinstance(event, RunFinished | RunExpired)
    snapshot = SnapshotRow(
        uid=record.uid,
        id=f"{record.subject}/{number}",
        run_id=record.subject,
        place=run.place,
        workdir_path=workdir_path,
        path_key=path_key(workdir_path),
        kind="step" if step else "last" if number else "first",
        number=number,
        root=event.snapshot.root,
        mode=event.snapshot.mode,
        scan_position=event.snapshot.position,
        position=record.position,
        created_at=record.time,
        actor=record.actor,
        new_bytes=event.snapshot.new_bytes,
        counts_json=event.snapshot.counts.model_dump_json(),
        label=step.label if step else None,
        request_id=step.request_id if step else None,
        has_path_rows=int(step is not None and not step.snapshot.truncated),
    )
    rows.add(RUN_SNAPSHOTS, snapshot)


@STEP_PATHS.on(RunStepTaken)
def _stepped(rows: Rows, event: RunStepTaken, record: Record) -> None:
    workdir_path = located_in(rows, record.subject).workdir_path
    step = record.position, f"{record.subject}/{event.number}"
    for index, changed in enumerate(() if event.snapshot.truncated else event.snapshot.paths):
        id, hash = f"{record.position}/{index}", _path_hash(f"{workdir_path}/{changed.path}")
        rows.add(STEP_PATHS, StepPathRow(record.uid, id, hash, *step))


def get(reader: Reader, uid: str, run_id: str, number: int) -> SnapshotRow:
    if (row := RUN_SNAPSHOTS.find(reader, uid, f"{run_id}/{number}")) is None:
        raise LookupError(f"Run {run_id} has no snapshot {number}.")
    return row


def latest_of(reader: Reader, run: RunRow) -> SnapshotRow:
    return get(reader, run.uid, run.id, run.steps + (run.end_position is not None))


def first_after(reader: Reader, uid: str, run_id: str, position: int) -> SnapshotRow | None:
    """The run's first snapshot whose scan began once the event at that position was recorded."""
    condition = "uid = ? AND run_id = ? AND scan_position >= ? ORDER BY scan_position LIMIT 1"
    return RUN_SNAPSHOTS.first(reader, condition, uid, run_id, position)


def step_requested(reader: Reader, uid: str, run_id: str, request_id: str) -> SnapshotRow | None:
    condition = "uid = ? AND request_id = ? AND run_id = ?"
    return RUN_SNAPSHOTS.first(reader, condition, uid, request_id, run_id)


def latest_in(reader: Reader, uid: str, place: str) -> SnapshotRow | None:
    condition = "uid = ? AND place = ? ORDER BY position DESC LIMIT 1"
    return RUN_SNAPSHOTS.first(reader, condition, uid, place)


def steps(reader: Reader, run: RunRow, window: Window) -> Page[SnapshotRow]:
    """In the order that they were taken."""
    [after] = window.after(int) or [0]
    condition = "uid = ? AND run_id = ? AND number > ? AND number <= ? AND kind = 'step'"
    page = f"{condition} ORDER BY number LIMIT {window.limit + 1}"
    found = RUN_SNAPSHOTS.where(reader, page, run.uid, run.id, after, run.steps)
    return window.page(found, lambda row: [row.number])


# A run's snapshots last together, until its end has passed the retention.
_IS_KEPT = (
    "EXISTS (SELECT 1 FROM view_runs r WHERE r.uid = s.uid AND r.id = s.run_id"
    " AND (r.finished_at IS NULL OR r.finished_at >= ?))"
)


def with_ends(
    reader: Reader, uid: str, after: int
) -> Iterator[tuple[SnapshotRow, tuple[str, int] | None]]:
    """The snapshots after a position, each with the time and position of its run's end, if any."""
    columns = ", ".join(f"s.{name}" for name in RUN_SNAPSHOTS.columns)
    sql = (
        f"SELECT {columns}, r.finished_at, r.end_position FROM view_run_snapshots s"
        " LEFT JOIN view_runs r ON r.uid = s.uid AND r.id = s.run_id"
        " WHERE s.uid = ? AND s.id > ? AND s.position > ? ORDER BY s.id LIMIT 1000"
    )
    last = ""
    while found := reader.query(sql, (uid, last, after)):
        for *values, time, position in found:
            yield (row := SnapshotRow(*values)), (time, position) if time else None
            last = row.id


def covering(
    reader: Reader, uid: str, span: PathSpan, kept_from: str
) -> Iterator[tuple[SnapshotRow, bool]]:
    """The snapshots that may hold a version of a path, newest first, and whether each is kept.

    Steps that are known to have left the path alone are not read, however many there are.
    """
    columns = f"{', '.join(f's.{name}' for name in RUN_SNAPSHOTS.columns)}, {_IS_KEPT}"
    of_workdir = "view_run_snapshots s WHERE s.uid = ? AND s.path_key = ? AND has_path_rows = 0"
    of_path = (
        "view_step_paths p LEFT JOIN view_run_snapshots s ON s.uid = p.uid AND s.id = p.snapshot_id"
        " WHERE p.uid = ? AND p.path_hash = ?"
    )

    def newest(source: str, position: str, key: str) -> Iterator[tuple[SnapshotRow, bool]]:
        sql = (
            f"SELECT {columns} FROM {source} AND {position} > ? AND {position} <= ?"
            f" ORDER BY {position} DESC LIMIT 200"
        )
        through = span.through
        while found := reader.query(sql, (kept_from, uid, key, span.after, through)):
            for values in found:
                row = SnapshotRow(*values[:-1])
                through = row.position - 1
                if relative_to(row.workdir_path, span.path):
                    yield row, bool(values[-1])

    sources = [newest(of_workdir, "s.position", key) for key in keys_at_or_above(span.path)]
    sources.append(newest(of_path, "p.position", _path_hash(span.path)))
    return merge(*sources, key=lambda it: -it[0].position)
