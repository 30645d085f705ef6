"""What searching answers with."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ...domain.paging import Page

Mode = Literal["keyword", "vector", "hybrid"]


@dataclass(frozen=True)
class Excerpt:
    """Where some text is from, which is all that it takes to open the document."""

    document_id: str
    filename: str
    project_id: str
    knowledge_base: str
    owner: str


@dataclass(frozen=True)
class Passage(Excerpt):
    heading: str | None
    line: int
    text: str
    score: float


class Found(NamedTuple):
    mode: Mode
    """The one that ran."""
    degraded: str | None
    """Why that is not the one asked for, or why hits may be missing."""
    items: list[Passage]


@dataclass(frozen=True)
class Line(Excerpt):
    line: int
    text: str


@dataclass(frozen=True)
class Lines(Page[Line]):
    degraded: str | None
    """Which documents could not be read."""


class Stats(NamedTuple):
    documents: int
    chunks: int
    bytes: int
    trashed: int
    pending_embeddings: int
