"""An event as it is stored: who recorded it and when, its payload, and its link in the chain."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import NamedTuple

from pydantic_core import from_json

from ..domain.errors import WorksteadError
from ..domain.events import EVENT_TYPES, Event
from ..domain.text import compact_json


class UnreadableEvent(WorksteadError):
    """An event in the log is damaged, or was written by a newer Workstead."""


class Record(NamedTuple):
    position: int
    time: str
    uid: str
    subject: str
    version: int
    type: str
    actor: str
    credential: str | None
    interface: str
    data: str
    previous_hash: str
    hash: str

    def true_hash(self) -> str:
        """No field can hold a NUL, so joining with it is unambiguous."""
        return sha256(
            f"{self.previous_hash}\0{self.position}\0{self.time}\0{self.uid}\0{self.subject}\0"
            f"{self.version}\0{self.type}\0{self.actor}\0{self.credential or ''}\0"
            f"{self.interface}\0{self.data}".encode()
        ).hexdigest()

    def event(self) -> Event:
        try:
            fields = from_json(self.data)
            fields["originator_id"], fields["originator_version"] = self.subject, self.version
            return EVENT_TYPES[self.type].model_validate(fields)
        except (KeyError, TypeError, ValueError) as error:
            raise UnreadableEvent(
                f"The {self.type} event at position {self.position} cannot be read. "
                "It is damaged, or a newer Workstead wrote it."
            ) from error


def payload(event: Event) -> str:
    return compact_json(event.model_dump())


def timestamp(moment: datetime) -> str:
    """RFC 3339 in UTC at a fixed width, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
