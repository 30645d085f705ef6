"""Who acts, for whom, and the ids of what they make."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID, uuid4, uuid5

from .errors import InvalidRequest, UserRequired
from .text import UNSTORABLE, compact_json

_ID_NAMESPACE = UUID("6f0c1f0e-3d0b-4c59-9d53-7a1b52e7c4a8")


class Role(StrEnum):
    USER = "user"
    AGENT = "agent"
    SERVICE = "service"
    AUDITOR = "auditor"
    RUN = "run"
    """Only starting a run gives such a token."""

    @property
    def is_personal(self) -> bool:
        """Whether the token belongs to one user, rather than naming one in each request."""
        return self in (Role.USER, Role.AGENT, Role.RUN)


class Interface(StrEnum):
    REST = "rest"
    MCP = "mcp"
    CLI = "cli"
    SYSTEM = "system"


class RunCredential(NamedTuple):
    """An event's `credential`, if a run's token caused it. The event's hash covers it."""

    run_id: str
    conversation_id: str

    def __str__(self) -> str:
        return f"run:{self.run_id}:{self.conversation_id}"

    @classmethod
    def parse(cls, credential: str | None) -> "RunCredential | None":
        match (credential or "").split(":"):
            case ["run", run_id, conversation_id]:
                return cls(run_id, conversation_id)
        return None


def run_actor(run_id: str) -> str:
    """A run acts under its own name, so that nobody takes its work for its user's."""
    return f"run:{run_id}"


def run_of(credential: str | None) -> str | None:
    """The id of the run whose token has this credential."""
    parsed = RunCredential.parse(credential)
    return parsed.run_id if parsed else None


@dataclass(frozen=True, slots=True)
class RunReach:
    """The run that a token belongs to, as it stands when a request arrives."""

    id: str
    conversation_id: str
    project_id: str
    may_write: bool
    global_notes: bool
    """Whether what it may write includes the global notes."""
    position: int
    """Of the event that started it. The token sees no version or trash from before."""
    started_at: str
    expires_at: str
    conversation_ids: frozenset[str]
    """Its own conversation, and the subagents that it or they started."""
    run_ids: frozenset[str]
    """Itself, and the runs that it or they started."""
    issued_by: str | None
    """The token that started the outermost run. Revoking that one ends this one."""


@dataclass(frozen=True, slots=True)
class Caller:
    role: Role
    acting_for: str | None
    actor: str
    credential: str | None
    interface: Interface
    run: RunReach | None = None
    """Set for a run's token, and for no other."""

    @property
    def uid(self) -> str:
        if self.acting_for is None:
            raise UserRequired("Name the user in the X-On-Behalf-Of header, percent-encoded.")
        return self.acting_for


def operator_for(uid: str) -> Caller:
    """Who the log names for a change made by a command."""
    return Caller(Role.SERVICE, uid, "operator", None, Interface.CLI)


def checked_uid(uid: str) -> str:
    if not 1 <= len(uid) <= 255 or UNSTORABLE.search(uid):
        raise InvalidRequest("A uid is 1 to 255 characters of UTF-8 text, without NUL.")
    return uid


def new_id(uid: str, route: str, kind: str, request_id: str | None) -> str:
    """With a `request_id` the id is derived from it, so that a retry gets the same one."""
    if request_id is None:
        return str(uuid4())
    return str(uuid5(_ID_NAMESPACE, compact_json([uid, route, kind, request_id])))
