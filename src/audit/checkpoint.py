"""The ends of the log and of every chain at one moment, to keep where a forger cannot reach."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ..application.requests import example
from ..domain.text import Text
from ..store import log
from ..store.database import Reader

Position = Annotated[int, Field(ge=0, lt=2**63)]

_HEAD = {"id": "5b7d4e8f" * 8, "position": 42, "hash": "1c2d3e4f" * 8}
EXAMPLE_CHECKPOINT = {"position": 42, "chains": [_HEAD]}


class ChainHead(BaseModel):
    """It has no uid, since a checkpoint outlives an erasure."""

    model_config = example(**_HEAD)

    id: Text
    position: Position
    hash: str


class Checkpoint(BaseModel):
    model_config = ConfigDict(extra="forbid") | example(**EXAMPLE_CHECKPOINT)

    position: Position
    chains: list[ChainHead]


def take(reader: Reader) -> Checkpoint:
    """`reader` must be a snapshot."""
    heads = [
        ChainHead(id=chain.id, position=chain.position, hash=chain.hash)
        for chain in log.chains(reader)
        if chain.position
    ]
    return Checkpoint(position=log.head(reader), chains=heads)
