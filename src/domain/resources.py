"""What a request acts on, as the access policy sees it.

`owner` is a uid, or None if the caller names no user. An id that is None stands for all of them,
as in a list, or for one that is yet to be made. `share` is what a guest has of another's base.
"""

from typing import NamedTuple, Protocol

from .grant import Share


class Resource(Protocol):
    @property
    def owner(self) -> str | None: ...


class Conversation(NamedTuple):
    owner: str | None
    id: str | None = None
    parent_id: str | None = None
    """Given when its subagents are started or listed."""


class Project(NamedTuple):
    owner: str | None
    id: str | None = None


class Workspace(NamedTuple):
    owner: str | None


class Workdir(NamedTuple):
    owner: str | None
    conversation_id: str


class Run(NamedTuple):
    owner: str | None
    id: str | None = None
    conversation_id: str | None = None
    """Given when one is started."""


class Usage(NamedTuple):
    owner: str | None


class KnowledgeBase(NamedTuple):
    owner: str | None
    name: str | None = None
    share: Share | None = None


class Grants(NamedTuple):
    owner: str | None
    base: str


class Documents(NamedTuple):
    owner: str | None
    base: str | None = None
    scope: str | None = None
    include_global: bool = False
    share: Share | None = None
    filename: str | None = None
    """Given once a command knows which document it changes, and for any new name."""


class Token(NamedTuple):
    owner: str | None
    id: str | None = None


class Events(NamedTuple):
    owner: str | None


class Log(NamedTuple):
    """All users' chains together."""

    owner: None = None


class Metrics(NamedTuple):
    owner: None = None
