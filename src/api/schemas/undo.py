"""What an undo did, or would do."""

from pydantic import Field

from ...application.requests import example
from ...domain.undo import Reason
from .base import Schema
from .runs import EXAMPLE_RUN, Change, Run

_CONFLICT = {"path": "q1/plan.md", "reason": "changed_since"}


class Conflict(Schema):
    model_config = example(**_CONFLICT)

    path: str = Field(description="From the workdir. For a document, its filename.")
    reason: Reason


class UndoneRun(Run):
    model_config = example(**EXAMPLE_RUN, skipped=[_CONFLICT])

    skipped: list[Conflict] = Field(description="The run's changes that were left as they are.")


class UndoPreview(Schema):
    model_config = example(changes=[], conflicts=[_CONFLICT], not_kept=["node_modules"])

    changes: list[Change] = Field(description="What the undo would do.")
    conflicts: list[Conflict]
    not_kept: list[str] = Field(description="The paths that it would skip for lack of a copy.")
