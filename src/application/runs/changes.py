"""What a run changed, and which of those changes may be someone else's.

The list of changes, the counts, the diff and undo all ask here.
"""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property, partial
from typing import Literal, NamedTuple

from ...domain.errors import HistoryExpired
from ...domain.file_change import PathSpan
from ...domain.identity import RunCredential, run_of
from ...domain.paths import ROOT, RelativePath
from ...domain.project import ProjectRelinked
from ...domain.run import RunStatus
from ...materializer.history.entries import Entry, Kind
from ...materializer.history.store import ContentStore
from ...materializer.history.trees import Change, Trees, differs
from ...projections import file_events, forgotten, run_documents, run_snapshots, runs
from ...projections.run_snapshots import Point
from ...projections.runs import Located
from ...store import log
from ...store.database import Reader
from ..history.marking import forgotten_in
from .documents import DocumentChange, document_change
from .expected import ExpectedTree, FileEvent, holds


class Doubt(StrEnum):
    """Why a change may not be the run's."""

    OVERLAP = "overlap"
    """It was made while another run was at work on that path."""
    AFTER_LAST_STEP = "after_last_step"
    """The platform did not finish the run, which may have died before this."""
    RELINKED = "relinked"
    """The project was given another directory meanwhile."""


class _Overlap(NamedTuple):
    workdir: RelativePath
    other_workdir: RelativePath
    ends: list[tuple[RelativePath, Point]]
    """The snapshots that begin and end the shared time, each with the workdir that it is of."""


class RunChanges:
    """Between two snapshots of a run. It reads lazily, and raises HistoryExpired if they are gone.

    Paths start from the workdir. `RunQueries.changes_of` makes one for a recorded run.
    """

    def __init__(
        self, reader: Reader, store: ContentStore, located: Located, start: Point, end: Point
    ) -> None:
        self._reader, self._trees, self._uid = reader, Trees(store), located.run.uid
        self.store, self.start, self.end = store, start, end
        self.run, self.workdir_path = located

    def files(self, under: RelativePath = ROOT, past: RelativePath = ROOT) -> Iterator[Change]:
        """In the order of `compare`, directories included. People are shown those `listed`."""
        return self._found.changes_to(top_of(self.end), under, past)

    @cached_property
    def documents(self) -> list[DocumentChange]:
        """In the order of their ids."""
        made = run_documents.versions_made(
            self._reader, self._uid, self.run.id, self.start.position, self.end.position
        )
        changes = (document_change(self._reader, self._uid, id, made[id]) for id in sorted(made))
        return [change for change in changes if change]

    def before(self, path: RelativePath) -> Entry | None:
        """As the run found it, or as someone else last left it through the API."""
        return self._found.at(path)

    def after(self, path: RelativePath) -> Entry | None:
        return self._at(self.end, path)

    def doubt(self, change: Change) -> Doubt | None:
        path = change.path
        if any(event.cause != "move" for _, event in self._relinks):
            return Doubt.RELINKED
        if self._last_step and differs(self._at(self._last_step, path), change.after):
            return Doubt.AFTER_LAST_STEP
        if any(self._changed_during(it, path) for it in self._overlaps) and not self._is_own(path):
            return Doubt.OVERLAP
        return None

    def is_forgotten(self, path: RelativePath, side: Literal["before", "after"]) -> bool:
        """Its bytes may still be stored for another path, but must not be given out for this."""
        if not self._forgotten:
            return False
        snapshot = self.start if side == "before" else self.end
        for written, row in self._others_events if side == "before" else ():
            if row.content and path.is_at_or_under(written):
                snapshot = snapshot._replace(scan_position=row.position - 1, position=row.position)
        return any(map(path.is_at_or_under, forgotten_in(snapshot, self._forgotten)))

    @cached_property
    def _forgotten(self) -> list[PathSpan]:
        return forgotten.of_user(self._reader, self._uid)

    def _at(self, snapshot: Point, path: tuple[str, ...]) -> Entry | None:
        return self._trees.below(top_of(snapshot), path)

    @cached_property
    def _found(self) -> ExpectedTree:
        found = ExpectedTree(self._trees, top_of(self.start))
        for event in self._others_events:
            found.apply(event, partial(self._seen_after, event))
        return found

    @cached_property
    def _explained(self) -> tuple[ExpectedTree, set[RelativePath]]:
        """The work of all the API's events, and the paths where the run overwrote a shell's."""
        explained, overwritten = ExpectedTree(self._trees, top_of(self.start)), set()
        for event in self._events():
            if event.row.action == "written":
                if run_of(event.row.credential) not in self._family:
                    overwritten.discard(event.path)
                elif not holds(explained.at(event.path), event.row.previous):
                    overwritten.add(event.path)
            explained.apply(event, partial(self._seen_after, event))
        return explained, overwritten

    def _is_own(self, path: RelativePath) -> bool:
        """Whether the run's own tokens account for all of the change."""
        explained, overwritten = self._explained
        return path not in overwritten and not differs(explained.at(path), self.after(path))

    @cached_property
    def _family(self) -> set[str]:
        return {run.id for run in runs.family(self._reader, self.run)}

    @cached_property
    def _relinks(self) -> list[tuple[int, ProjectRelinked]]:
        if self.run.project_id is None:
            return []
        wanted = log.Wanted(self._uid, self.run.project_id, [ProjectRelinked.__name__])
        records = log.every(self._reader, wanted, self.start.position, self.end.position)
        events = ((record.position, record.event()) for record in records)
        return [(position, it) for position, it in events if isinstance(it, ProjectRelinked)]

    @cached_property
    def _others_events(self) -> list[FileEvent]:
        # Each page of changes asks, and the run's own events can be thousands. They stay unread.
        own = RunCredential(self.run.id, self.run.conversation_id or "")
        events = self._events(not_by=str(own))
        return [it for it in events if run_of(it.row.credential) not in self._family]

    def _events(self, not_by: str | None = None) -> list[FileEvent]:
        """What the API did in the workdir, wherever that was at the time."""
        if self.run.project_id is None:
            return []
        places = [self.start.workdir_path, *(event.workdir_path for _, event in self._relinks)]
        bounds = [self.start.scan_position, *(at for at, _ in self._relinks), self.end.position]
        events = []
        for place, after, through in zip(places, bounds, bounds[1:], strict=False):
            workdir = RelativePath.stored(place)
            for row in file_events.under(
                self._reader, self._uid, workdir[0], after, through, not_by
            ):
                path = RelativePath.from_escaped(row.path)
                # A workdir that is moved takes its runs along, so only its deletion counts.
                is_above = workdir.is_at_or_under(path)
                if row.action == "deleted" if is_above else path.is_at_or_under(workdir):
                    events.append(FileEvent(RelativePath(path[len(workdir) :]), row))
        return list(filter(self._precedes_the_end, events))

    def _precedes_the_end(self, event: FileEvent) -> bool:
        """Only the last snapshot can tell whether it saw an event that came during its scan."""
        path, row = event
        if row.position <= self.end.scan_position:
            return True
        if row.action == "written":
            return holds(self.after(path), row.content)
        return (self.after(path) is None) == (row.action in ("deleted", "moved_out"))

    def _seen_after(self, event: FileEvent, path: RelativePath) -> Entry | None:
        """What the first snapshot after the event has at a path."""
        if event.row.action != "written":
            if event.row.position < self.start.position and (seen := self._at(self.start, path)):
                return seen  # It came during the first scan, which saw it.
            later = run_snapshots.first_after(
                self._reader, self._uid, self.run.id, event.row.position
            )
            if later and later.position < self.end.position and self._is_stored(later.point):
                return self._at(later.point, path)
        return self.after(path)

    @cached_property
    def _last_step(self) -> Point | None:
        """The last snapshot that the platform asked for, if it did not finish the run."""
        if self.run.status == RunStatus.RUNNING or self.run.finished_by == "platform":
            return None
        step = run_snapshots.get(self._reader, self._uid, self.run.id, self.run.steps).point
        if self.end.position <= step.position:
            return None
        return step if self._is_stored(step) else self.start

    def _is_stored(self, snapshot: Point) -> bool:
        try:
            self._at(snapshot, ("",))
        except HistoryExpired:
            return False
        return True

    @cached_property
    def _overlaps(self) -> list[_Overlap]:
        reader, own, overlaps = self._reader, RelativePath.stored(self.workdir_path), []
        for id in self.run.overlapped_by:
            other, other_path = runs.get(reader, self._uid, id)
            if other.end_position and other.end_position <= self.start.scan_position:
                continue
            theirs = RelativePath.stored(other_path)
            starts = [
                (own, self.start),
                (theirs, run_snapshots.get(reader, self._uid, id, 0).point),
            ]
            ends = [(own, self.end)]
            if other.end_position:
                ends.append((theirs, run_snapshots.latest_of(reader, other).point))
            shared = [max(starts, key=_position), min(ends, key=_position)]
            # If a relink has parted the workdirs since, nothing says where they met.
            if not runs.share_files(self.workdir_path, other_path):
                theirs, shared = own, []
            is_known = all(self._is_stored(snapshot) for _, snapshot in shared)
            overlaps.append(_Overlap(own, theirs, shared if is_known else []))
        return overlaps

    def _changed_during(self, overlap: _Overlap, path: RelativePath) -> bool:
        whole = overlap.workdir / path
        if not whole.is_at_or_under(overlap.other_workdir):
            return False
        seen = [self._at(snapshot, whole[len(workdir) :]) for workdir, snapshot in overlap.ends]
        return not seen or differs(*seen)


def top_of(snapshot: Point) -> Entry | None:
    """The workdir itself, if it existed."""
    return Entry(Kind.DIRECTORY, snapshot.mode, hash=snapshot.root) if snapshot.root else None


def _position(end: tuple[RelativePath, Point]) -> int:
    return end[1].position
