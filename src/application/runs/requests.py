"""The bodies of requests about runs."""

from typing import Annotated

from pydantic import Field

from ...domain.run import Access
from ...domain.text import Metadata, Title
from ..requests import Create, Request, example

MAX_SECONDS = 366 * 86400

ExpiresIn = Annotated[int, Field(ge=1, le=MAX_SECONDS, description="Seconds, up to a year.")]


class StartRun(Create):
    model_config = example(request_id="run-1", label="Tidy the reports", expires_in=600)

    label: Title | None = None
    metadata: Metadata = Field(default_factory=dict, description="At most 64 KiB and 32 levels.")
    expires_in: ExpiresIn = 3600
    access: Access = Field("write", description="What the run's token may do.")
    global_notes: bool = Field(
        False, description="Let it also write the global documents under `notes/` in `default`."
    )


class TakeStep(Create):
    model_config = example(request_id="tool-call-7", label="Ran the formatter")

    label: Title | None = None


class RenewRun(Request):
    model_config = example(expires_in=600)

    expires_in: ExpiresIn = 3600
