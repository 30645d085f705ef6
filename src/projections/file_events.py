"""What was done to each path through the API. A move has a row for each of its two paths."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..domain.file_change import (
    FileContent,
    FileDeleted,
    FileDirectoryMade,
    FileMoved,
    FileRestored,
    FileWritten,
    PathSpan,
    joined,
    relative_to,
)
from ..store.database import Reader, placeholders
from ..store.ddl import Index
from ..store.records import Record
from .path_keys import at_or_under, keys_at_or_above, path_key
from .view import Rows, View, ViewRow

_BATCH = 200


@dataclass(slots=True)
class FileEventRow(ViewRow):
    position: int
    time: str
    actor: str
    credential: str | None
    path: str
    """From the workspace."""
    path_key: str
    action: str
    """`written`, `made`, `moved_out`, `moved_in`, `deleted` or `restored`."""
    kind: str
    other_path: str | None = None
    """The other end of a move, or where a restored entry was deleted."""
    other_position: int | None = None
    """For `moved_in` and `restored`: when the entry left `other_path`."""
    content_json: str | None = None
    previous_json: str | None = None

    @property
    def content(self) -> FileContent | None:
        return _content(self.content_json)

    @property
    def previous(self) -> FileContent | None:
        return _content(self.previous_json)


def _content(stored: str | None) -> FileContent | None:
    return FileContent.model_validate_json(stored) if stored else None


def _stored(content: FileContent | None) -> str | None:
    return content.model_dump_json() if content else None


FILE_EVENTS = View(
    "file_events",
    FileEventRow,
    version=1,
    indexes=[
        Index("uid", "position"),
        Index("uid", "path_key", "position"),
    ],
)


def _add(rows: Rows, record: Record, path: str, action: str, kind: str) -> FileEventRow:
    origin = record.position, record.time, record.actor, record.credential
    id = f"{record.subject}/{action}"
    row = FileEventRow(record.uid, id, *origin, path, path_key(path), action, kind)
    rows.add(FILE_EVENTS, row)
    return row


@FILE_EVENTS.on(FileWritten)
def _written(rows: Rows, event: FileWritten, record: Record) -> None:
    row = _add(rows, record, event.path, "written", "file")
    row.content_json, row.previous_json = _stored(event.content), _stored(event.previous)


@FILE_EVENTS.on(FileDirectoryMade)
def _made(rows: Rows, event: FileDirectoryMade, record: Record) -> None:
    _add(rows, record, event.path, "made", "directory")


@FILE_EVENTS.on(FileMoved)
def _moved(rows: Rows, event: FileMoved, record: Record) -> None:
    _add(rows, record, event.previous_path, "moved_out", event.kind).other_path = event.path
    row = _add(rows, record, event.path, "moved_in", event.kind)
    row.other_path, row.other_position = event.previous_path, record.position
    row.content_json = _stored(event.content)


@FILE_EVENTS.on(FileDeleted)
def _deleted(rows: Rows, event: FileDeleted, record: Record) -> None:
    _add(rows, record, event.path, "deleted", event.kind)


@FILE_EVENTS.on(FileRestored)
def _restored(rows: Rows, event: FileRestored, record: Record) -> None:
    deleted = rows.get(FILE_EVENTS, f"{record.subject}/deleted")
    row = _add(rows, record, event.path, "restored", event.kind)
    row.other_path, row.other_position = event.previous_path, deleted.position
    row.content_json = _stored(event.content)


def under(
    reader: Reader, uid: str, directory: str, after: int, through: int, not_by: str | None = None
) -> list[FileEventRow]:
    """The events at or under a path between two positions, the oldest first.

    `not_by` is a credential whose events are left out.
    """
    inside, params = at_or_under(directory, indexed=False)
    if not_by:
        inside, params = f"{inside} AND COALESCE(credential, '') <> ?", [*params, not_by]
    condition = f"uid = ? AND position > ? AND position <= ? AND {inside} ORDER BY position"
    rows = FILE_EVENTS.where(reader, condition, uid, after, through, *params)
    return sorted(rows, key=lambda row: (row.position, row.action == "moved_in"))


def writes_to(reader: Reader, uid: str, span: PathSpan) -> Iterator[FileEventRow]:
    """The writes of exactly this path, the newest first."""
    condition = (
        "uid = ? AND path_key = ? AND path = ? AND action = 'written'"
        f" AND position > ? AND position <= ? ORDER BY position DESC LIMIT {_BATCH}"
    )
    key, through = (uid, path_key(span.path), span.path, span.after), span.through
    while rows := FILE_EVENTS.where(reader, condition, *key, through):
        yield from rows
        through = rows[-1].position - 1


def with_content(reader: Reader, uid: str, after: int) -> Iterator[FileEventRow]:
    """Writes, and the moves and restores that kept what arrived."""
    condition = "uid = ? AND position > ? AND content_json IS NOT NULL ORDER BY position"
    while rows := FILE_EVENTS.where(reader, f"{condition} LIMIT {_BATCH}", uid, after):
        yield from rows
        after = rows[-1].position


def earlier_names(reader: Reader, uid: str, span: PathSpan, *, inside: bool) -> list[PathSpan]:
    """Where the path was before it moved or was restored there. With `inside`, all under it too."""
    found: dict[PathSpan, None] = {}
    pending = [span]
    while pending:
        later = pending.pop()
        for row in _arrivals(reader, uid, later, inside):
            path = joined(str(row.other_path), relative_to(row.path, later.path) or "")
            through = row.other_position or 0
            # What had that name before, and left it, is another file.
            after = _last_departure(reader, uid, str(row.other_path), before=through)
            if (name := PathSpan(path=path, after=after, through=through)) not in found:
                found[name] = None
                pending.append(name)
    return list(found)


def _arrivals(reader: Reader, uid: str, span: PathSpan, inside: bool) -> list[FileEventRow]:
    condition = "uid = ? AND other_position IS NOT NULL AND position > ? AND position <= ?"
    bounds = uid, span.after, span.through
    above, keys = _at_or_above(span.path)
    rows = FILE_EVENTS.where(reader, f"{condition} AND {above}", *bounds, *keys)
    rows = [row for row in rows if _holds(row, span.path)]
    if inside:
        below, params = at_or_under(span.path)
        rows += FILE_EVENTS.where(reader, f"{condition} AND {below}", *bounds, *params)
    return rows


def _last_departure(reader: Reader, uid: str, path: str, before: int) -> int:
    above, keys = _at_or_above(path)
    condition = f"uid = ? AND action IN ('moved_out', 'deleted') AND position < ? AND {above}"
    rows = FILE_EVENTS.where(reader, condition, uid, before, *keys)
    return max((row.position for row in rows if _holds(row, path)), default=0)


def _holds(row: FileEventRow, path: str) -> bool:
    below = relative_to(row.path, path)
    return below == "" or (below is not None and row.kind == "directory")


def _at_or_above(path: str) -> tuple[str, list[str]]:
    keys = keys_at_or_above(path)
    return f"path_key IN ({placeholders(len(keys))})", keys
