"""An event as it is stored: who recorded it and when, its payload, and its link in the chain."""

from datetime import UTC, datetime
from hashlib import sha256
from typing import NamedTuple, cast

from pydantic_core import from_json

# Importing an aggregate's module puts its events in EVENT_TYPES.
from ..domain import (  # noqa: F401
    checkout,
    conversation,
    document,
    file_change,
    grant,
    knowledge_base,
    project,
    run,
)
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
        """In its class's current shape. The stored payload, and so the hash, stay as they are."""
        try:
            kind, fields = EVENT_TYPES[self.type], from_json(self.data)
            version = fields.pop("class_version", 1)
            # A version from a newer Workstead has no upcaster here, and so is refused.
            while version != kind.class_version:
                getattr(kind, f"upcast_v{version}_v{version + 1}")(fields)
                version += 1
            fields["originator_id"], fields["originator_version"] = self.subject, self.version
            return cast(Event, kind.__pydantic_validator__.validate_python(fields))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise UnreadableEvent(
                f"The {self.type} event at position {self.position} cannot be read. "
                "It is damaged, or a newer Workstead wrote it."
            ) from error


def payload(event: Event) -> str:
    """As in the `eventsourcing` library, a payload without `class_version` is of version 1."""
    fields = event.model_dump()
    if event.class_version > 1:
        fields["class_version"] = event.class_version
    return compact_json(fields)


def timestamp(moment: datetime) -> str:
    """RFC 3339 in UTC at a fixed width, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
