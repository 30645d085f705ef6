"""What all events and aggregates share."""

from datetime import UTC, datetime
from typing import Any, ClassVar

from eventsourcing.domain import BaseAggregate, CanInitAggregate, CanMutateAggregate
from pydantic import BaseModel, ConfigDict, Field

from .errors import StaleVersion

# The domain reads no clock. An event's time is given to it by the log, in its record.
UNDATED = datetime.min.replace(tzinfo=UTC)

Versions = frozenset[int] | None
"""The versions that a caller expects an aggregate to be at. None accepts any."""

EVENT_TYPES: dict[str, type["Event"]] = {}


class Event(BaseModel, CanMutateAggregate[str]):
    """A fact about one aggregate. It is stored under its class name, which must never change."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    originator_id_type: ClassVar[type[str]] = str

    originator_id: str = Field(exclude=True)
    originator_version: int = Field(exclude=True)
    timestamp: datetime = Field(UNDATED, exclude=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        EVENT_TYPES[cls.__name__] = cls

    @staticmethod
    def create_timestamp() -> datetime:
        return UNDATED


class Creation(Event, CanInitAggregate[str]):
    """An aggregate's first event. Its fields fill the aggregate's attributes of the same names."""

    originator_topic: str = Field(exclude=True)


class Aggregate(BaseAggregate[str]):
    def expect(self, versions: Versions) -> None:
        """Refuse a change that was decided on some other version than this one."""
        if versions is not None and self.version not in versions:
            raise StaleVersion(
                f"It is now at version {self.version}. Read it again, then repeat the change.",
                version=self.version,
            )
