"""Runs, joined with their projects, and which of them were at work on the same files."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, NamedTuple

from ..domain.errors import RunNotFound
from ..domain.paging import Page, Window
from ..domain.paths import RelativePath
from ..domain.project import ProjectRelinked
from ..domain.run import (
    Counts,
    RunExpired,
    RunFinished,
    RunRenewed,
    RunStarted,
    RunStatus,
    RunStepTaken,
    Snapshot,
)
from ..domain.text import compact_json
from ..store.database import Reader, placeholders
from ..store.ddl import Index
from ..store.records import Record
from .conversations import CONVERSATIONS
from .listing import Listing, ViewListing
from .projects import PROJECTS
from .timeline import ChangingRows
from .view import AggregateRow, Rows, View, created_by

# In the metadata of a run that lasts as long as a command: the name of the lock that it holds.
COMMAND_LOCK = "command_lock"
_WITH_COMMAND_LOCK = re.compile(f'{{"{COMMAND_LOCK}":"([0-9a-f]{{32}})"}}')


@dataclass(slots=True)
class RunRow(AggregateRow):
    conversation_id: str | None
    project_id: str | None
    root: str | None
    """A git checkout's absolute path. Such a run has no conversation and no project."""
    place: str
    """Equal for the runs of one project, or of one checkout."""
    first_path: str
    """Where the workdir was when the run started."""
    parent_id: str | None
    lineage: str
    """The ids from the top run down to this one, with spaces between them."""
    label: str | None
    metadata: str
    access: str
    global_notes: int
    undoes: str | None
    expires_at: str
    request_digest: str | None
    position: int
    counts_json: str
    status: str = "running"
    """As recorded. `status_at` also knows of a run whose time is up."""
    finished_by: str | None = None
    finished_at: str | None = None
    end_position: int | None = None
    steps: int = 0
    shared_bytes: int = 0
    """Of a top run: the new content that its steps and its subagents' snapshots have taken."""
    shared_tree_bytes: int = 0
    overlap_ids: str = ""
    """The ids of the other runs that were at work on its files, with spaces between them."""

    @property
    def top_id(self) -> str:
        return self.lineage.partition(" ")[0]

    @property
    def counts(self) -> Counts:
        return Counts.model_validate_json(self.counts_json)

    @property
    def overlapped_by(self) -> list[str]:
        return self.overlap_ids.split()

    @property
    def command_lock(self) -> str | None:
        found = _WITH_COMMAND_LOCK.fullmatch(self.metadata)
        return found[1] if found else None

    def is_part_of(self, run_id: str) -> bool:
        """Whether this is that run, or a subagent's run at any depth below it."""
        return run_id in self.lineage.split()


RUNS = View(
    "runs",
    RunRow,
    version=3,
    reads=[CONVERSATIONS, PROJECTS],
    indexes=[
        Index("uid", "position"),
        Index("uid", "status", "position"),
        Index("uid", "conversation_id", "position"),
        Index("uid", "place", "position"),
        Index("uid", "end_position"),
        Index("uid", "expires_at", where="status = 'running'"),
    ],
    timeline=ChangingRows(large=("metadata", "overlap_ids")),
)


def place_of(root: str) -> str:
    """A checkout's `place`. A whole path may be too long for a PostgreSQL index."""
    return sha256(root.encode()).hexdigest()


def share_files(workdir: str, other: str) -> bool:
    """Whether two workdirs are the same, or one is inside the other."""
    first, second = RelativePath.stored(workdir), RelativePath.stored(other)
    return first.is_at_or_under(second) or second.is_at_or_under(first)


def _charge(top: RunRow, snapshot: Snapshot) -> None:
    top.shared_bytes += snapshot.new_bytes
    top.shared_tree_bytes += snapshot.tree_bytes


@RUNS.on(RunStarted)
def _started(rows: Rows, event: RunStarted, record: Record) -> None:
    conversation = rows.get(CONVERSATIONS, event.conversation_id) if event.conversation_id else None
    project = rows.get(PROJECTS, conversation.project_id) if conversation else None
    # A run that ended while this one's first snapshot was being taken overlaps it too.
    others = rows.select(RUNS, "id", "end_position > ?", event.snapshot.position)
    others += rows.select(RUNS, "id", "status = 'running'")
    above = rows.get(RUNS, event.parent_id).lineage.split() if event.parent_id else []
    run = RunRow(
        *created_by(record),
        conversation_id=event.conversation_id,
        project_id=project.id if project else None,
        root=event.root,
        place=project.id if project else place_of(str(event.root)),
        first_path=project.workdir_path if project else str(event.root),
        parent_id=event.parent_id,
        lineage=" ".join([*above, record.subject]),
        label=event.label,
        metadata=compact_json(event.metadata),
        access=event.access,
        global_notes=int(event.global_notes),
        undoes=event.undoes,
        expires_at=event.expires_at,
        request_digest=event.request_digest,
        position=record.position,
        counts_json=Counts().model_dump_json(),
    )
    rows.add(RUNS, run)
    if run.parent_id:
        _charge(rows.get(RUNS, run.top_id), event.snapshot)
    for (other_id,) in sorted(others):
        _note_overlap(rows, run, rows.get(RUNS, other_id))


@RUNS.on(RunStepTaken)
def _stepped(rows: Rows, event: RunStepTaken, record: Record) -> None:
    run = rows.changed(RUNS, record)
    run.steps, run.counts_json = event.number, event.run_counts.model_dump_json()
    _charge(rows.get(RUNS, run.top_id), event.snapshot)


@RUNS.on(RunRenewed)
def _renewed(rows: Rows, event: RunRenewed, record: Record) -> None:
    rows.changed(RUNS, record).expires_at = event.expires_at


@RUNS.on(RunFinished, RunExpired)
def _ended(rows: Rows, event: RunFinished | RunExpired, record: Record) -> None:
    run = rows.changed(RUNS, record)
    if isinstance(event, RunFinished):
        run.status, run.finished_by = RunStatus.FINISHED.value, event.by
    else:
        run.status = RunStatus.EXPIRED.value
    run.finished_at, run.end_position = record.time, record.position
    run.counts_json = event.snapshot.counts.model_dump_json()
    if run.parent_id:
        _charge(rows.get(RUNS, run.top_id), event.snapshot)


@RUNS.on(ProjectRelinked)
def _relinked(rows: Rows, event: ProjectRelinked, record: Record) -> None:
    """A running run follows its project, perhaps into another's workdir."""
    at_work = sorted(rows.where(RUNS, "status", "running"), key=lambda run: run.position)
    for run in at_work:
        if run.project_id == record.subject:
            for other in at_work:
                _note_overlap(rows, run, other)


def _note_overlap(rows: Rows, run: RunRow, other: RunRow) -> None:
    if share_files(_workdir_path(rows, run), _workdir_path(rows, other)):
        for one, two in (run, other), (other, run):
            # A subagent is no overlap for the runs above it. For others its parent stands for it.
            is_apart = not one.is_part_of(two.id) and not two.is_part_of(one.id)
            is_named = two.parent_id is None or one.is_part_of(two.parent_id)
            if is_apart and is_named and two.id not in one.overlap_ids:
                one.overlap_ids = f"{one.overlap_ids} {two.id}".lstrip()


def _workdir_path(rows: Rows, run: RunRow) -> str:
    return rows.get(PROJECTS, run.project_id).workdir_path if run.project_id else str(run.root)


class Located(NamedTuple):
    run: RunRow
    workdir_path: str
    """Where its project is, from the workspace. Or a checkout's absolute path."""


@dataclass(frozen=True)
class Filter:
    conversation_id: str | None = None
    project_id: str | None = None
    status: str | None = None
    root: str | None = None


_COLUMNS = ", ".join([*(f"r.{name}" for name in RUNS.columns), "coalesce(p.workdir_path, r.root)"])


def _with_project(reader: Reader) -> str:
    return f"LEFT JOIN {reader.keyed(PROJECTS.table)} p ON p.id = r.project_id AND p.uid = r.uid"


def _located(*values: Any) -> Located:
    return Located(RunRow(*values[:-1]), values[-1])


def located_in(rows: Rows, id: str) -> Located:
    run = rows.get(RUNS, id)
    return Located(run, _workdir_path(rows, run))


def find(reader: Reader, uid: str, id: str) -> Located | None:
    source = f"{reader.keyed(RUNS.table)} r {_with_project(reader)}"
    row = reader.one(f"SELECT {_COLUMNS} FROM {source} WHERE r.uid = ? AND r.id = ?", (uid, id))
    return _located(*row) if row else None


def get(reader: Reader, uid: str, id: str) -> Located:
    if (located := find(reader, uid, id)) is None:
        raise RunNotFound(f"There is no run '{id}'. Check the id.")
    return located


def latest_in_conversation(reader: Reader, uid: str, conversation_id: str) -> RunRow | None:
    """The only one that can be running. An undo does not count."""
    condition = "uid = ? AND conversation_id = ? AND undoes IS NULL ORDER BY position DESC LIMIT 1"
    return RUNS.first(reader, condition, uid, conversation_id)


def running(reader: Reader, uid: str) -> list[Located]:
    """The runs with no last snapshot yet, oldest first. The time of some may be up."""
    source = f"view_runs r {_with_project(reader)}"
    sql = f"SELECT {_COLUMNS} FROM {source} WHERE r.uid = ? AND r.status = 'running'"
    found = (_located(*row) for row in reader.query(sql, [uid]))
    return sorted(found, key=lambda it: it.run.position)


def family(reader: Reader, run: RunRow) -> list[RunRow]:
    """The run, and its subagents' runs at any depth."""
    condition = "uid = ? AND place = ? AND position > ? AND lineage LIKE ?"
    return [
        run,
        *RUNS.where(reader, condition, run.uid, run.place, run.position, f"{run.lineage} %"),
    ]


def users_with_overdue(reader: Reader, now: str) -> list[str]:
    sql = "SELECT uid FROM view_runs WHERE status = 'running' AND expires_at <= ?"
    return sorted({uid for (uid,) in reader.query(sql, [now])})


def users_with_commands(reader: Reader) -> list[str]:
    sql = "SELECT uid FROM view_runs WHERE status = 'running' AND metadata LIKE ?"
    return sorted({uid for (uid,) in reader.query(sql, [f'{{"{COMMAND_LOCK}":%'])})


def newest(
    reader: Reader,
    uid: str,
    wanted: Filter,
    window: Window,
    now: str,
    among: Collection[str] | None = None,
) -> Page[Located]:
    """A run whose time is up by `now` is listed as expired, though it is recorded as running."""
    if wanted.status is None:
        return _listing(reader, uid, wanted, among).page(reader, window, _NEWEST_FIRST, _located)
    recorded = _listing(reader, uid, wanted, among).where("r.status = ?", str(wanted.status))
    listings = [recorded]
    if wanted.status == RunStatus.RUNNING:
        recorded.where("r.expires_at > ?", now)
    elif wanted.status == RunStatus.EXPIRED:
        overdue = "r.status = 'running' AND r.expires_at <= ?"
        listings.append(_listing(reader, uid, wanted, among).where(overdue, now))
    wider = Window(window.limit + 1, window.cursor)
    found = [
        run for it in listings for run in it.page(reader, wider, _NEWEST_FIRST, _located).items
    ]
    return window.page(sorted(found, key=lambda it: -it.run.position), lambda it: [it.run.position])


_NEWEST_FIRST: dict[str, type[str | int]] = {"r.position": int}


def _listing(reader: Reader, uid: str, wanted: Filter, among: Collection[str] | None) -> Listing:
    listing = ViewListing(RUNS, "r", _COLUMNS, _with_project(reader)).where("r.uid = ?", uid)
    if among is not None:
        listing.where(f"r.id IN ({placeholders(len(among))})", *among)
    if wanted.conversation_id is not None:
        listing.where("r.conversation_id = ?", wanted.conversation_id)
    if wanted.project_id is not None:
        listing.where("r.place = ?", wanted.project_id)
    if wanted.root is not None:
        listing.where("r.place = ?", place_of(wanted.root))
    return listing
