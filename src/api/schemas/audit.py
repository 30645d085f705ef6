"""Verifying the log."""

from pydantic import Field

from ...application.requests import Request, example
from ...audit.chain import FaultKind
from ...audit.checkpoint import EXAMPLE_CHECKPOINT, Checkpoint
from .base import Schema


class VerifyLog(Request):
    model_config = example(checkpoint=EXAMPLE_CHECKPOINT)

    checkpoint: Checkpoint | None = Field(None, description="An earlier one, to compare with.")


class ChainFault(Schema):
    model_config = example(
        position=42, kind="changed", uid="ann", detail="The event does not match its hash."
    )

    position: int
    kind: FaultKind
    uid: str | None = Field(description="Null if it is not known whose chain it is.")
    detail: str


class Verification(Schema):
    model_config = example(
        intact=True, events=42, chains=2, erased=0, faults=[], files=7, damaged=[]
    )

    intact: bool = Field(description="Whether `faults` and `damaged` are both empty.")
    events: int
    chains: int
    erased: int = Field(description="The chains of erased users.")
    faults: list[ChainFault] = Field(description="The first of each broken chain, in log order.")
    files: int = Field(description="How many stored contents were read.")
    damaged: list[str] = Field(description="What is missing or damaged, with paths from the home.")
