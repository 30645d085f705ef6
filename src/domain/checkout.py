"""A git checkout that has documents of its own, and where it is."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from typing import Self

from pydantic import Field

from .events import Aggregate, Creation, Event

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


class CheckoutRecorded(Creation):
    originator_topic: str = Field(f"{__name__}:Checkout", exclude=True)

    path: str


class CheckoutRelinked(Event):
    path: str
    previous_path: str

    def apply(self, aggregate: "Checkout") -> None:
        aggregate.path = self.path


class Checkout(Aggregate):
    path: str

    @classmethod
    def record(cls, id: str, path: str) -> Self:
        return cls._create(CheckoutRecorded, id=id, path=path)

    def relink(self, path: str) -> None:
        self.trigger_event(CheckoutRelinked, path=path, previous_path=self.path)


def checkout_ids(path: str) -> Iterator[str]:
    """The ids that a checkout at this real path may take. One that moved away keeps the first."""
    for attempt in count():
        bits = int.from_bytes(sha256(f"{attempt}:{path}".encode()).digest()[:16])
        yield "".join(_CROCKFORD[bits >> shift & 31] for shift in range(125, -1, -5))
