"""What all events and aggregates share."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from eventsourcing.domain import BaseAggregate, CanInitAggregate, CanMutateAggregate
from pydantic import BaseModel, ConfigDict, Field

# The domain reads no clock. An event's time is given to it by the log, in its record.
UNDATED = datetime.min.replace(tzinfo=UTC)

EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(BaseModel, CanMutateAggregate[str]):
    """A fact about one aggregate. It is stored under its class name, which must never change.

    To change its fields, raise `class_version` and add a static method such as `upcast_v1_v2`,
    which edits a version 1 payload, a dict, into a version 2 one.
    """

    class_version: ClassVar[int] = 1
    # A command meets few kinds of event, so each one's validator is built at its first use.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    originator_id_type: ClassVar[type[str]] = str

    originator_id: str = Field(exclude=True)
    originator_version: int = Field(exclude=True)
    timestamp: datetime = Field(UNDATED, exclude=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if cls.__module__ == __name__ or cls.__name__.startswith("_"):
            return  # A base class, which is never stored.
        if (other := EVENT_TYPES.setdefault(cls.__name__, cls)) is not cls:
            raise TypeError(f"{other.__module__} already has an event named {cls.__name__}.")

    @staticmethod
    def create_timestamp() -> datetime:
        return UNDATED


class Creation(Event, CanInitAggregate[str]):
    """An aggregate's first event. Its fields fill the aggregate's attributes of the same names."""

    originator_topic: str = Field(exclude=True)


class Aggregate(BaseAggregate[str]):
    """What a user changes through events, and loads by replaying them.

    Raise `class_version` when its fields change, or what an event does to them. Snapshots of any
    other version are ignored.
    """

    class_version: ClassVar[int] = 1
