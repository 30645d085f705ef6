"""Knowledge bases, documents, their versions and their scopes."""

from typing import Literal, Self

from pydantic import Field

from ...application.requests import example
from ...domain.document import SourceMode
from .base import EXAMPLE_TIME, EXAMPLE_TIMES, Listed, Schema, Time, Versioned, absent_if_none

_OMISSION = {"what": "scanned_page", "where": "page 2"}
_STAMPS = EXAMPLE_TIMES | {"version": 1}
_ID = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
EXAMPLE_DOCUMENT = {
    "id": _ID,
    "knowledge_base": "handbook",
    "project_id": "global",
    "filename": "refunds.pdf",
    "source_mode": "converted",
    "locked": False,
    "size": 48213,
    "omissions": [_OMISSION],
    "deleted_at": EXAMPLE_TIME,
    **_STAMPS,
}


class _Stamped(Schema):
    id: str
    created_at: Time
    updated_at: Time


class KnowledgeBase(Versioned, _Stamped):
    model_config = example(id=_ID, name="handbook", title="Staff handbook", owner="ann", **_STAMPS)

    name: str
    title: str | None
    owner: str
    access: Literal["read", "write"] | None = absent_if_none("Only of a base shared with you.")
    accepted: bool | None = absent_if_none("Only of a base shared with you.")
    _tag: str

    @classmethod
    def of(cls, row: object, tag: str) -> Self:
        base = cls.model_validate(row)
        base._tag = tag
        return base

    def etag(self) -> str:
        share = f".{self.access}{'-accepted' if self.accepted else ''}" if self.access else ""
        return f'"{self._tag}{share}"'


class KnowledgeBasePage(Listed[KnowledgeBase]):
    pass


class Omission(Schema):
    model_config = example(**_OMISSION)

    what: str = Field(description="A kind, like `image` or `scanned_page`.")
    where: str = Field(description="Its place in the file, like `page 2` or `sheet 3`.")


class Document(Versioned, _Stamped):
    model_config = example(**EXAMPLE_DOCUMENT)

    knowledge_base: str
    project_id: str = Field(description="Its scope: `global`, or a project's or a checkout's id.")
    filename: str
    source_mode: SourceMode
    locked: bool
    size: int = Field(description="In bytes: of the original, or of the Markdown once edited.")
    omissions: list[Omission] = Field(
        description="What the conversion of its original could not read."
    )
    deleted_at: Time | None = Field(description="When it was moved to the trash.")


class DocumentPage(Listed[Document]):
    pass


class Version(Schema):
    model_config = example(
        version=2,
        number=2,
        cause="edited",
        hash="9f86d081" * 8,
        size=512,
        actor="ann",
        created_at=EXAMPLE_TIME,
    )

    version: int = Field(description="The document's, then. Use it to read or revert to this text.")
    number: int = Field(description="From 1, to show. A lock or a rename leaves no gap in it.")
    cause: Literal["added", "replaced", "edited", "appended", "reverted", "set_aside"] = Field(
        description="`set_aside` is an outside edit that did not become the current text."
    )
    hash: str = Field(description="The SHA-256 of the Markdown.")
    size: int
    actor: str = Field(description="`filesystem` for an edit made outside Workstead.")
    created_at: Time


class VersionPage(Listed[Version]):
    pass


class Scope(Schema):
    model_config = example(
        project_id=_ID, kind="project", name="Reports", path="reports", documents=3, trashed=0
    )

    project_id: str
    kind: Literal["global", "project", "checkout"]
    name: str | None
    path: str | None = Field(description="A project's workdir, or where a checkout is.")
    documents: int
    trashed: int


class ScopePage(Listed[Scope]):
    pass
