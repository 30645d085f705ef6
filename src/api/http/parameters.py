"""The parameters that many routes take."""

from typing import Annotated

from fastapi import Path, Query
from pydantic import PlainValidator

from ...application.past import Moment, moment
from ...domain.text import Id, Title

PathId = Annotated[Id, Path()]
Limit = Annotated[int, Query(ge=1, le=500)]
Cursor = Annotated[str | None, Query(description="The `next_cursor` of the page before.")]
Search = Annotated[Title | None, Query(description="Text to look for, in any letter case.")]
OptionalMoment = Annotated[Moment | None, PlainValidator(moment, json_schema_input_type=str)]
AsOf = Annotated[
    OptionalMoment,
    Query(description="Answer as of this position in the log, or this time with an offset."),
]
