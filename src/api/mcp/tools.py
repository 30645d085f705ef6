"""The tools. Each resolves its scope, and calls the use case that REST calls.

Their docstrings are what a model reads.
"""

from typing import Annotated

from pydantic import AfterValidator, Field

from ...application.documents.commands import Source
from ...application.documents.lookup import ScopeSelector
from ...application.documents.naming import id_of, looks_like_id
from ...application.documents.readable import base_holding, refuse_if_shared
from ...application.documents.requests import AppendByName, AppendToDocument
from ...application.search.results import Mode
from ...application.search.search import MAX_TOP_K
from ...domain.errors import InvalidRequest
from ...domain.notes import DEFAULT_BASE
from ...domain.paging import Window
from ...domain.policy import Action
from ...domain.preconditions import Precondition
from ...domain.text import Label, Text, storable
from ...projections.documents import NameFilter
from ...text.convert.formats.plain import is_escaped
from ...text.editing import with_passage_replaced
from . import budget, paging, results
from .boundary import ToolContext

# Given `Text | None`, the SDK would parse the argument as JSON, and take "null" for no argument.
OptionalText = Annotated[str | None, AfterValidator(storable)]
Base = Annotated[Label, Field(description="The knowledge base's name.")]
AnyBase = Annotated[OptionalText, Field(description="Only this knowledge base. By default, all.")]
Owner = Annotated[OptionalText, Field(description="The base's owner, as a result gave it.")]
DocumentId = Annotated[Text, Field(description="Its id, or its filename, like 'notes/index.md'.")]
WithGlobal = Annotated[bool, Field(description="Also take in global and shared documents.")]
Limit = Annotated[int, Field(ge=1, le=500)]
Cursor = Annotated[str | None, Field(description="The next_cursor of the result before.")]


def get_context(context: ToolContext, limit: Limit = 50, cursor: Cursor = None) -> results.Context:
    """Call this first: your project or checkout, with its instructions, notes and documents."""

    def fetch(window: Window) -> results.Context:
        found = context.workstead.contexts.of_scope(context.caller, context.scope, window)
        return context.answer(results.Context, **found._asdict(), items=found.documents)

    return paging.context_page(Window(limit, cursor), fetch)


def list_knowledge_bases(
    context: ToolContext, limit: Limit = 50, cursor: Cursor = None
) -> results.Bases:
    """List the knowledge bases. Searches take in all of them unless you name one."""

    def fetch(window: Window) -> results.Bases:
        page = context.workstead.document_queries.bases(context.caller, window)
        return context.answer(results.Bases, **vars(page))

    return paging.list_page(Window(limit, cursor), fetch)


def list_documents(
    context: ToolContext,
    knowledge_base: AnyBase = None,
    owner: Owner = None,
    include_global: WithGlobal = True,
    trashed: Annotated[bool, Field(description="List the trash instead.")] = False,
    filename: Annotated[OptionalText, Field(description="Only those of this name.")] = None,
    prefix: Annotated[
        OptionalText, Field(description="Only names that start so: 'notes/'.")
    ] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> results.Documents:
    """List documents, newest first. To find something in them, use search_documents."""
    selector = context.bases(knowledge_base, owner, include_global)
    status, names = "trashed" if trashed else "live", NameFilter.of(filename or None, prefix)

    def fetch(window: Window) -> results.Documents:
        page = context.workstead.document_queries.across_bases(selector, window, status, names)
        return context.answer(results.Documents, **vars(page))

    return paging.list_page(Window(limit, cursor), fetch)


def search_documents(
    context: ToolContext,
    query: Annotated[str, Field(description="A question or some keywords, in any language.")],
    knowledge_base: AnyBase = None,
    owner: Owner = None,
    include_global: WithGlobal = True,
    mode: Mode = "hybrid",
    top_k: Annotated[int, Field(ge=1, le=MAX_TOP_K)] = 5,
    offset: Annotated[int, Field(ge=0, description="The next_offset of the same search.")] = 0,
) -> results.Passages:
    """Find the passages that best answer a question. For an exact string, use grep_documents."""
    selector = context.bases(knowledge_base, owner, include_global)
    found = context.workstead.search.search(selector, query, mode, top_k)
    return paging.passages_page(context.answer(results.Passages, **found._asdict()), offset)


def grep_documents(
    context: ToolContext,
    pattern: Annotated[
        str, Field(description=r"RE2 syntax. (?i) ignores case. Put an exact phrase in \Q…\E.")
    ],
    knowledge_base: AnyBase = None,
    owner: Owner = None,
    include_global: WithGlobal = True,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> results.Lines:
    """Find the lines that match a regular expression. Use it for identifiers and exact phrases."""
    selector = context.bases(knowledge_base, owner, include_global)

    def fetch(window: Window) -> results.Lines:
        page = context.workstead.search.grep(selector, pattern, window)
        return context.answer(results.Lines, **vars(page))

    return paging.list_page(Window(limit, cursor), fetch)


def read_document(
    context: ToolContext,
    document_id: DocumentId,
    knowledge_base: AnyBase = None,
    owner: Owner = None,
    include_global: WithGlobal = True,
    offset: Annotated[int, Field(ge=0, description="In characters.")] = 0,
    limit: Annotated[int, Field(ge=1, le=100_000, description="The most characters.")] = 20_000,
    version: Annotated[int | None, Field(description="An earlier one, to read its text.")] = None,
) -> results.Excerpt:
    """Read a document's Markdown, and the version that an edit needs. Go on from next_offset."""
    bases = context.bases(knowledge_base, owner, include_global)
    selector = base_holding(context.workstead.database, bases, document_id)
    id = id_of(context.workstead.database, selector, document_id)
    document, markdown = context.workstead.document_queries.text(selector, id, version)
    text, fields = markdown.decode(), dict(results.Document.model_validate(document))
    fields["version"] = version or document.version
    wanted = text[offset : offset + limit]

    def excerpt(count: int) -> results.Excerpt:
        return results.Excerpt(
            **fields,
            content=wanted[:count],
            total_characters=len(text),
            next_offset=offset + count if offset + count < len(text) else None,
        )

    return budget.fitted(len(wanted), excerpt)


def add_document(
    context: ToolContext,
    filename: Annotated[str, Field(description="Like 'decisions/caching.md'.")],
    content: Annotated[Text, Field(description="Markdown, or other text.")],
    knowledge_base: Base = DEFAULT_BASE,
) -> results.Document:
    """Save a new document in this scope. To change one that exists, use edit_document."""
    selector, source = _writable(context, knowledge_base), Source(filename, content.encode())
    context.workstead.locator.record(context.caller, context.scope)
    outcome = context.workstead.document_commands.add(selector, source, replace=False)
    return results.Document.model_validate(outcome.resource)


def edit_document(
    context: ToolContext,
    document_id: DocumentId,
    version: Annotated[int, Field(description="The one you read. A newer one refuses the edit.")],
    content: Annotated[Text, Field(description="What replaces old_text, or else the whole text.")],
    old_text: Annotated[
        OptionalText, Field(description="A passage that occurs exactly once in the document.")
    ] = None,
    knowledge_base: Base = DEFAULT_BASE,
) -> results.Document:
    """Replace one exact passage of a document, or all its text. Read it first, for its version."""
    if old_text == "":
        raise InvalidRequest("old_text is empty. Quote a passage, or leave it out to replace all.")

    def revise(filename: str, markdown: bytes) -> str:
        return with_passage_replaced(
            markdown.decode(), old_text or "", content, is_escaped=is_escaped(filename)
        )

    new = content if old_text is None else revise
    selector, id = _to_change(context, knowledge_base, document_id)
    expected = Precondition.at_version(version)
    outcome = context.workstead.document_commands.edit(selector, id, new, expected)
    return results.Document.model_validate(outcome.resource)


def append_document(
    context: ToolContext,
    document_id: DocumentId,
    text: Annotated[Text, Field(description="Markdown. It starts on a new line.")],
    request_id: Annotated[
        OptionalText, Field(max_length=128, description="A repeat with the same one adds nothing.")
    ] = None,
    knowledge_base: Base = DEFAULT_BASE,
) -> results.Document:
    """Add to the end of a document, without reading it. A new filename makes one in this scope."""
    appends, request_id = context.workstead.appends, request_id or None
    if looks_like_id(document_id):  # A mistaken id must not become a new document's name.
        selector, id = _to_change(context, knowledge_base, document_id)
        request = AppendToDocument(request_id=request_id, text=text)
        outcome = appends.to_id(selector, id, request, None)
    else:
        selector = _writable(context, knowledge_base)
        context.workstead.locator.record(context.caller, context.scope)
        by_name = AppendByName(request_id=request_id, filename=document_id, text=text)
        outcome = appends.to_name(selector, by_name, None)
    return results.Document.model_validate(outcome.resource)


def rename_document(
    context: ToolContext,
    document_id: DocumentId,
    filename: Annotated[str, Field(description="Its new name.")],
    knowledge_base: Base = DEFAULT_BASE,
) -> results.Document:
    """Give a document of this scope another filename. Its id, text and versions stay."""
    selector, id = _to_change(context, knowledge_base, document_id)
    outcome = context.workstead.document_commands.rename(selector, id, filename, None)
    return results.Document.model_validate(outcome.resource)


def revert_document(
    context: ToolContext,
    document_id: DocumentId,
    version: Annotated[int, Field(description="The one to go back to. read_document shows it.")],
    knowledge_base: Base = DEFAULT_BASE,
) -> results.Document:
    """Make a document's earlier text the current one. The text that it replaces stays a version."""
    selector, id = _to_change(context, knowledge_base, document_id)
    outcome = context.workstead.document_commands.revert(selector, id, version, None)
    return results.Document.model_validate(outcome.resource)


def delete_document(
    context: ToolContext, document_id: DocumentId, knowledge_base: Base = DEFAULT_BASE
) -> results.Document:
    """Move a document of this scope to the trash. restore_document undoes it."""
    selector, id = _to_change(context, knowledge_base, document_id)
    outcome = context.workstead.document_commands.trash(selector, id, None)
    return results.Document.model_validate(outcome.resource)


def restore_document(
    context: ToolContext,
    document_id: DocumentId,
    filename: Annotated[str | None, Field(description="Another name, if its own is taken.")] = None,
    knowledge_base: Base = DEFAULT_BASE,
) -> results.Document:
    """Bring a document back from the trash. list_documents shows the trash with trashed=true."""
    selector, id = _to_change(context, knowledge_base, document_id, "trashed")
    outcome = context.workstead.document_commands.restore(
        selector, id, filename, None, reconvert=False
    )
    return results.Document.model_validate(outcome.resource)


def _writable(context: ToolContext, base: str, id: str | None = None) -> ScopeSelector:
    selector = context.selector(base)
    selector.authorize(Action.CHANGE)
    refuse_if_shared(context.workstead.database, selector, id)
    return selector


def _to_change(
    context: ToolContext, base: str, document: str, status: str = "live"
) -> tuple[ScopeSelector, str]:
    """A write looks for a filename in the resolved scope alone."""
    selector = _writable(context, base, document if looks_like_id(document) else None)
    return selector, id_of(context.workstead.database, selector, document, status)


READING = (
    get_context,
    list_knowledge_bases,
    list_documents,
    search_documents,
    grep_documents,
    read_document,
)
ADDING = (add_document, append_document, restore_document)
CHANGING = (edit_document, rename_document, revert_document, delete_document)
