"""The grants of a knowledge base."""

from typing import Literal, Self

from pydantic import Field

from ...application.requests import example
from ...projections.grants import GrantRow
from .base import EXAMPLE_TIMES, Listed, Schema, Time


class Grant(Schema):
    model_config = example(uid="bob", access="read", accepted=True, **EXAMPLE_TIMES)

    uid: str | None = Field(description="The grantee. Null for everyone.")
    access: Literal["read", "write"]
    accepted: bool = Field(description="Always true for everyone.")
    created_at: Time
    updated_at: Time

    @classmethod
    def of(cls, row: GrantRow) -> Self:
        return cls.model_validate(row).model_copy(update={"uid": row.grantee or None})


class GrantPage(Listed[Grant]):
    pass
