"""A file event is stored as an intent before the disk changes, and committed after.

If a crash comes between, the disk shows whether the change was made, and so whether to commit it.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from pydantic_core import from_json, to_json

from ...domain.errors import InvalidPath, PathNotFound, Unavailable, WorksteadError
from ...domain.events import EVENT_TYPES, Creation, Event
from ...domain.file_change import FileChange, FileDeleted, FileMoved, FileRestored, FileWritten
from ...domain.identity import Caller, Interface
from ...domain.paths import RelativePath
from ...materializer.fs import entries, files
from ...materializer.trash import Trash
from ...store import file_intents, moves
from ...store.file_intents import Intent
from ..commit.unit_of_work import UnitOfWork

Facts = dict[str, Any]


@contextmanager
def recording(
    uow: UnitOfWork, event: type[Event], id: str, entry: os.stat_result | None, **facts: Any
) -> Iterator[Facts]:
    """Record the event if the block changes the disk. Call `finish` first.

    `entry` is what the block replaces or moves. The block may correct the event's facts.
    """
    caller = uow.caller
    origin = caller.actor, caller.credential, caller.interface.value
    intent = Intent(uow.uid, id, event.__name__, to_json(facts).decode(), _etag(entry), *origin)
    uow.database.write(file_intents.store(intent))
    try:
        yield facts
    except Exception as error:
        # A failing disk may fail after the change, and a delete across mounts has two steps.
        is_refusal = isinstance(error, WorksteadError) and not isinstance(error, Unavailable)
        if is_refusal and event is not FileDeleted:
            uow.database.write(file_intents.drop(uow.uid))
        else:
            finish(uow)
        raise
    uow.commit(_change(uow, intent, facts), also=[file_intents.drop(uow.uid)])


def finish(uow: UnitOfWork) -> None:
    """Commit or drop the intent that a crash left."""
    if intent := file_intents.unfinished(uow.database, uow.uid):
        facts = from_json(intent.data)
        changes = [_change(uow, intent, facts)] if _settle(uow, intent, facts) else []
        uow.commit(*changes, also=[file_intents.drop(uow.uid)], caller=author_of(uow, intent))


def author_of(uow: UnitOfWork, intent: Intent | moves.Intent) -> Caller:
    """The caller that began the change. After a crash, another one may finish it."""
    return replace(
        uow.caller,
        actor=intent.actor,
        credential=intent.credential,
        interface=Interface(intent.interface),
    )


def _change(uow: UnitOfWork, intent: Intent, facts: Facts) -> FileChange:
    if issubclass(event := EVENT_TYPES[intent.type], Creation):
        return FileChange.record(event, intent.subject, **facts)
    change = uow.load(FileChange, intent.subject)
    change.restore(**facts)
    return change


def _settle(uow: UnitOfWork, intent: Intent, facts: Facts) -> bool:
    """Whether the change reached the disk."""
    event, found = EVENT_TYPES[intent.type], _status(uow, facts["path"])
    is_same = _etag(found) == intent.etag
    if event is FileWritten:
        return found is not None and not is_same and found.st_size == facts["content"]["size"]
    if event is FileMoved:
        return found is not None and _etag(_status(uow, facts["previous_path"])) != intent.etag
    if event not in (FileDeleted, FileRestored):
        return found is not None and stat.S_ISDIR(found.st_mode)
    with Trash(uow.users.home.of(uow.uid)) as trash:
        is_in_trash = trash.find(intent.subject) is not None
        if event is FileRestored:
            return is_same or not is_in_trash
        if is_in_trash and is_same:  # It is a copy, and the original never left.
            trash.remove(intent.subject)
        return is_in_trash and not is_same


def _status(uow: UnitOfWork, path: str) -> os.stat_result | None:
    with (
        uow.users.workspace(uow.uid) as workspace,
        suppress(PathNotFound, InvalidPath),
        entries.locate(workspace, RelativePath.stored(path)) as entry,
    ):
        return entry.status
    return None


def _etag(status: os.stat_result | None) -> str:
    return files.etag(status) if status else ""
