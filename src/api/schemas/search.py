"""What a search, a grep or a count of documents finds."""

from pydantic import Field

from ...application.requests import example
from ...application.search.results import Mode
from .base import Listed, Schema

_SOURCE = {
    "document_id": "7c9e6679-7425-40de-944b-e07fc1f90ae7",
    "filename": "refunds.pdf",
    "project_id": "global",
    "knowledge_base": "handbook",
    "owner": "alice",
    "text": "The manager approves each refund.",
}
_PASSAGE = {**_SOURCE, "heading": "Approval", "line": 12, "score": 0.93}


class _Excerpt(Schema):
    document_id: str
    filename: str
    project_id: str
    knowledge_base: str
    owner: str = Field(description="The base's owner. Pass it as `owner` to read the document.")


class Passage(_Excerpt):
    model_config = example(**_PASSAGE)

    heading: str | None = Field(description="The nearest one above the text.")
    line: int = Field(description="Where the passage starts in the document's Markdown, from 1.")
    text: str = Field(description="In a table, the header row is put before the passage.")
    score: float = Field(description="Higher is better. Compare it only within one answer.")


class SearchResults(Schema):
    model_config = example(mode="keyword", degraded="No embedding model is set.", items=[_PASSAGE])

    mode: Mode = Field(description="The one that ran.")
    degraded: str | None = Field(description="Why that is not the one asked for.")
    items: list[Passage]


class MatchingLine(_Excerpt):
    model_config = example(**_SOURCE, line=12)

    line: int = Field(description="In the document's Markdown, from 1.")
    text: str = Field(description="A long line is cut around its first match, and marked with …")


class MatchingLinePage(Listed[MatchingLine]):
    degraded: str | None = Field(description="Which documents could not be read, if any.")


class ScopeStats(Schema):
    model_config = example(documents=3, chunks=41, bytes=96426, trashed=1, pending_embeddings=0)

    documents: int
    chunks: int = Field(description="The passages of live documents.")
    bytes: int = Field(description="The sum of the live documents' `size`.")
    trashed: int
    pending_embeddings: int = Field(description="In passages. It is 0 if there is no model.")
