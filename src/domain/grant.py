"""A grant: what one user, or everyone, may do with the global scope of another's knowledge base."""

from enum import StrEnum
from typing import NamedTuple, Self

from pydantic import Field

from .events import Aggregate, Creation, Event
from .identity import new_id


class Access(StrEnum):
    READ = "read"
    WRITE = "write"


class Share(NamedTuple):
    """A base as one guest has it: their own grant and the one to everyone, taken together."""

    owner: str
    base_id: str
    name: str
    guest: str
    access: Access
    accepted: bool
    since: int
    """The position of the earlier grant. The guest sees nothing that was gone by then."""


def grant_id(base_id: str, grantee: str | None) -> str:
    """A grantee of None is everyone. A base has one grant for each, however often it is given."""
    return new_id(grantee or "", "grants", "grant", base_id)


class _GrantEvent(Event):
    """Each names the base and the grantee, so that it can be read alone in an audit."""

    base_id: str
    grantee: str | None


class GrantCreated(_GrantEvent, Creation):
    originator_topic: str = Field(f"{__name__}:Grant", exclude=True)

    access: Access


class GrantDeclined(_GrantEvent, Creation):
    """A user who never had a grant of their own left a base that is shared with everyone."""

    originator_topic: str = Field(f"{__name__}:Grant", exclude=True)

    left: bool = True
    dismissed: bool = True


class GrantChanged(_GrantEvent):
    """It has another access, or is given again after it was revoked."""

    access: Access

    def apply(self, aggregate: "Grant") -> None:
        if aggregate.access is None:
            aggregate.dismissed = False
        aggregate.access = self.access


class GrantRevoked(_GrantEvent):
    def apply(self, aggregate: "Grant") -> None:
        aggregate.access, aggregate.accepted = None, False
        aggregate.dismissed = aggregate.left


class GrantAccepted(_GrantEvent):
    def apply(self, aggregate: "Grant") -> None:
        # Coming back to a share with everyone must not accept a later grant in advance.
        aggregate.accepted, aggregate.left = aggregate.access is not None, False
        aggregate.dismissed = False


class GrantLeft(_GrantEvent):
    def apply(self, aggregate: "Grant") -> None:
        aggregate.accepted, aggregate.left, aggregate.dismissed = False, True, True


class Grant(Aggregate):
    base_id: str
    grantee: str | None
    access: Access | None = None
    """None while it gives nothing."""
    accepted: bool = False
    left: bool = False
    """The grantee wants none of this base, even if it is shared with everyone."""
    dismissed: bool = False
    """The grantee has left, and has had no new offer since. The base is out of their list."""

    @classmethod
    def create(cls, base_id: str, grantee: str | None, access: Access) -> Self:
        id = grant_id(base_id, grantee)
        return cls._create(GrantCreated, id=id, base_id=base_id, grantee=grantee, access=access)

    @classmethod
    def decline(cls, base_id: str, grantee: str) -> Self:
        id = grant_id(base_id, grantee)
        return cls._create(GrantDeclined, id=id, base_id=base_id, grantee=grantee)

    def give(self, access: Access) -> None:
        if access != self.access:
            self._record(GrantChanged, access=access)

    def revoke(self) -> None:
        if self.access:
            self._record(GrantRevoked)

    def accept(self) -> None:
        if self.left or (self.access and not self.accepted):
            self._record(GrantAccepted)

    def leave(self) -> None:
        if not self.dismissed:
            self._record(GrantLeft)

    def _record(self, kind: type[_GrantEvent], **fields: Access) -> None:
        self.trigger_event(kind, base_id=self.base_id, grantee=self.grantee, **fields)
