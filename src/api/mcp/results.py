"""What the tools answer."""

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from ...application.search.results import Line, Passage
from ...domain.omission import Omission


class Model(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Scoped(Model):
    project_id: str = Field(description="The scope used: a project, a checkout, or 'global'.")


class Paged(Scoped):
    next_cursor: str | None = Field(None, description="Pass as cursor for more. Null at the end.")


class Base(Model):
    name: str
    owner: str = Field(validation_alias=AliasChoices("owner", "uid"))
    title: str | None


class Bases(Paged):
    items: list[Base]


class Document(Model):
    document_id: str = Field(validation_alias=AliasChoices("document_id", "id"))
    knowledge_base: str
    owner: str = Field(validation_alias=AliasChoices("owner", "uid"))
    project_id: str = Field(description="The document's scope.")
    filename: str
    locked: bool
    size: int
    omissions: list[Omission] = Field(description="Parts of the original that the text lacks.")
    version: int
    updated_at: str
    deleted_at: str | None


class Documents(Paged):
    items: list[Document]


class Passages(Scoped):
    mode: str
    degraded: str | None = Field(None, description="Why it ran in another mode than was asked.")
    items: list[Passage]
    next_offset: int | None = Field(
        None, description="Pass as offset for the hits that did not fit. Null at the end."
    )


class Lines(Paged):
    items: list[Line]
    degraded: str | None = None


class Excerpt(Document):
    content: str
    total_characters: int
    next_offset: int | None = Field(description="Pass as offset to read on. Null at the end.")


class NoteStart(Model):
    document_id: str
    project_id: str
    filename: str
    text: str
    truncated: bool
    notice: str | None


class Context(Documents):
    kind: str = Field(description="project, checkout or global.")
    name: str | None
    path: str | None = Field(description="A project's workdir, or where a checkout is.")
    instructions: str = Field(description="Long ones go on in the next pages.")
    notes: list[NoteStart] = Field(description="What earlier conversations left. First page only.")
    notes_guide: str
    note: str | None = None
