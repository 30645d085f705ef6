"""What the views held at a past moment, and how two moments differ."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..application import past
from ..domain.conversation import ConversationBound, ConversationDeleted, ConversationRestored
from ..domain.document import GLOBAL
from ..domain.errors import NotFound
from ..domain.project import (
    ProjectCreated,
    ProjectDeleted,
    ProjectDirectoryReclaimed,
    ProjectRelinked,
    ProjectRestored,
)
from ..projections.checkouts import CHECKOUTS
from ..projections.conversations import CONVERSATIONS
from ..projections.documents import DOCUMENTS
from ..projections.grants import GRANTS
from ..projections.knowledge_bases import BASES
from ..projections.projects import PROJECTS
from ..projections.runs import RUNS
from ..projections.view import View
from ..store import log
from ..store.database import Reader
from ..store.records import Record

Resource = dict[str, Any]
State = dict[str, list[Resource]]
"""By the name of their kind."""


class Kind(NamedTuple):
    name: str
    view: View[Any]
    fields: str
    summary: str
    """The fields that fit in a table."""


class Difference(NamedTuple):
    kind: str
    uid: str
    id: str
    field: str
    before: Any
    after: Any


KINDS = [
    Kind(
        "projects",
        PROJECTS,
        fields="id uid external_id name instructions metadata selection_status directory_mode "
        "workdir_path status conversation_count created_at updated_at version",
        summary="id uid status directory_mode workdir_path name",
    ),
    Kind(
        "conversations",
        CONVERSATIONS,
        fields="id uid external_id agent_id title metadata parent_id internal pinned status "
        "project_id created_at updated_at version",
        summary="id uid status workdir_path title",
    ),
    Kind(
        "runs",
        RUNS,
        fields="id uid conversation_id project_id root parent_id label metadata access status "
        "undoes counts created_at finished_at expires_at version",
        summary="id uid status conversation_id label",
    ),
    Kind("checkouts", CHECKOUTS, fields="id uid path created_at version", summary="id uid path"),
    Kind(
        "knowledge_bases",
        BASES,
        fields="id uid name title status created_at updated_at version",
        summary="id uid status name",
    ),
    Kind(
        "documents",
        DOCUMENTS,
        fields="id uid base_id knowledge_base project_id filename status source_mode locked size "
        "original_hash text_hash created_at updated_at deleted_at version",
        summary="id uid status knowledge_base project_id filename",
    ),
    Kind(
        "grants",
        GRANTS,
        fields="id uid base_id knowledge_base grantee access accepted has_left created_at "
        "updated_at version",
        summary="id uid knowledge_base grantee access accepted",
    ),
]

_DECODERS: dict[str, Callable[[Any], Any]] = {
    "internal": bool,
    "pinned": bool,
    "locked": bool,
    "accepted": bool,
    "has_left": bool,
    "grantee": lambda uid: uid or None,  # None is everyone.
    "metadata": json.loads,
    "counts": dict,
}
_NOT_COMPARED = {"id", "uid", "updated_at", "version"}
_ABOUT_A_PROJECTS_WORKDIR = [
    kind.__name__
    for kind in (
        ProjectCreated,
        ProjectRelinked,
        ProjectDirectoryReclaimed,
        ProjectDeleted,
        ProjectRestored,
    )
]
_ABOUT_A_CONVERSATIONS_WORKDIR = [
    kind.__name__ for kind in (ConversationBound, ConversationDeleted, ConversationRestored)
]


def users(reader: Reader, uid: str | None, subject: str | None) -> list[str]:
    """Whose rows to read."""
    known = log.users(reader) if subject is None else log.owners(reader, subject)
    found = [owner for owner in known if uid in (None, owner)]
    if not found and subject is not None:
        raise NotFound(f"No event is about {subject!r}. Check the id, and --user if it is given.")
    if not found and uid is not None:
        raise NotFound(f"There is no user {uid!r}. See `workstead user list`.")
    return found


def at(reader: Reader, uids: list[str], position: int, subject: str | None = None) -> State:
    """A subject comes with the project that it belongs to, and the grants that reach it."""
    state: State = {kind.name: [] for kind in KINDS}
    views = past.views_at(reader, position)
    for uid in uids:
        for kind in KINDS:
            state[kind.name] += _read(views, uid, kind)
    paths = {(it["uid"], it["id"]): it["workdir_path"] for it in state["projects"]}
    for conversation in state["conversations"]:
        conversation["workdir_path"] = paths[conversation["uid"], conversation["project_id"]]
    if subject is None:
        return state
    named = [row for rows in state.values() for row in rows if row["id"] == subject]
    ids = {subject, *(row.get("project_id") for row in named)}
    bases = {subject, *(row["base_id"] for row in named if row.get("project_id") == GLOBAL)}
    ids |= {grant["id"] for grant in state["grants"] if grant["base_id"] in bases}
    return {name: [row for row in rows if row["id"] in ids] for name, rows in state.items()}


def _read(reader: Reader, uid: str, kind: Kind) -> Iterator[Resource]:
    for row in sorted(kind.view.of_user(reader, uid), key=lambda row: (row.created_at, row.id)):
        stored = {field: getattr(row, field) for field in kind.fields.split()}
        yield {k: _DECODERS[k](v) if k in _DECODERS else v for k, v in stored.items()}


def differences(before: State, after: State) -> Iterator[Difference]:
    for kind in KINDS:
        old, new = ({(r["uid"], r["id"]): r for r in side[kind.name]} for side in (before, after))
        for key, resource in (old | new).items():
            for field in resource:
                was, now = old.get(key, {}).get(field), new.get(key, {}).get(field)
                # As JSON, since Python takes true and 1 for equal.
                if field not in _NOT_COMPARED and json.dumps(was) != json.dumps(now):
                    yield Difference(kind.name, *key, field, was, now)


def workdir_changes(reader: Reader, uid: str, subject: str) -> list[Record]:
    """Every event so far that gave the subject a directory, or took it away."""
    wanted = log.Wanted(uid, subject, _ABOUT_A_CONVERSATIONS_WORKDIR)
    own = list(log.every(reader, wanted, 0, None))
    bindings = (e for record in own if isinstance(e := record.event(), ConversationBound))
    project_id = next((binding.project_id for binding in bindings), subject)
    of_project = log.of_subject(reader, uid, project_id, 0)
    return sorted(own + [r for r in of_project if r.type in _ABOUT_A_PROJECTS_WORKDIR])
