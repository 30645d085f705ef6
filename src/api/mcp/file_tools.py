"""The tools for the files of a run's workdir. Their docstrings are what a model reads."""

from functools import partial
from typing import Annotated

from pydantic import Field

from ...application.files.edits import EditFile
from ...application.files.grep import GLOB_SYNTAX, MAX_PATTERN, GrepQuery
from ...application.files.roots import RootSelector
from ...application.files.texts import DEFAULT_LINES
from ...domain.errors import Forbidden
from ...domain.paging import Window
from ...domain.text import Text
from ...materializer.fs.tree import Kind
from ...text.line_windows import Place
from ..schemas.files import EditedFile, Entry, EntryPage, FileMatchPage, FileText
from . import budget
from .boundary import ToolContext
from .paging import list_page
from .results import Model
from .tools import Cursor, Limit

Path = Annotated[str, Field(description="Relative to the working directory.")]
Glob = Annotated[str | None, Field(max_length=MAX_PATTERN, description=GLOB_SYNTAX)]


class Trashed(Model):
    path: str


def list_files(
    context: ToolContext,
    path: Path = "",
    glob: Glob = None,
    recursive: bool = False,
    kind: Kind | None = None,
    limit: Limit = 200,
    cursor: Cursor = None,
) -> EntryPage:
    """List a directory, or find files by a glob. What the user attached is among these files."""
    tree = partial(context.workstead.workspace.tree, _workdir(context), _relative(context, path))
    find = partial(tree, recursive=recursive, kind=kind, include_unbound=False, glob=glob)
    return list_page(Window(limit, cursor), lambda it: EntryPage.model_validate(find(it)))


def read_file(
    context: ToolContext,
    path: Path,
    offset: Annotated[int, Field(ge=0, description="Lines to skip. 0 is the start.")] = 0,
    limit: Annotated[int, Field(ge=1, description="In lines.")] = DEFAULT_LINES,
    column: Annotated[int, Field(ge=0, description="The next_column of the result before.")] = 0,
) -> FileText:
    """Read a file. A PDF or an Office file comes as Markdown. Read on while next_offset is set."""
    texts, start = context.workstead.file_texts, Place(offset, column)
    window = texts.read(_workdir(context), _relative(context, path), start, limit)
    # Two characters always fit, and a CRLF needs both.
    return budget.fitted(
        len(window.content),
        lambda count: FileText.model_validate(window.cut(column, max(count, 2))),
    )


def grep_files(
    context: ToolContext,
    pattern: Annotated[str, Field(min_length=1, max_length=MAX_PATTERN, description="RE2 syntax.")],
    path: Annotated[str, Field(description="The directory or file to search.")] = "",
    glob: Glob = None,
    literal: Annotated[bool, Field(description="Take the pattern as plain text.")] = False,
    ignore_case: bool = False,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> FileMatchPage:
    """Find the lines that match in text files. It skips PDF and Office files: read those."""
    query = GrepQuery(pattern, _relative(context, path), glob, literal, ignore_case)
    find = partial(context.workstead.file_grep.grep, _workdir(context), query)
    return list_page(Window(limit, cursor), lambda it: FileMatchPage.model_validate(find(it)))


def write_file(
    context: ToolContext,
    path: Path,
    content: Text,
    overwrite: Annotated[bool, Field(description="Replace the file if it exists.")] = False,
) -> Entry:
    """Write a text file in UTF-8, making its parents. To change a part of one, use edit_file."""
    uploads, data = context.workstead.uploads, content.encode()
    outcome = uploads.write(_workdir(context), _relative(context, path), data, overwrite=overwrite)
    return Entry.model_validate(outcome.resource[0])


def edit_file(
    context: ToolContext,
    path: Path,
    old_text: Annotated[Text, Field(min_length=1, description="Copied exactly from the file.")],
    new_text: Text,
    replace_all: Annotated[bool, Field(description="Else old_text must occur once.")] = False,
) -> EditedFile:
    """Replace exact text in a text file. Its line endings and charset stay as they are."""
    edit = EditFile(
        path=_relative(context, path), old_text=old_text, new_text=new_text, replace_all=replace_all
    )
    entry, replacements = context.workstead.file_edits.edit(_workdir(context), edit).resource
    return EditedFile(**entry._asdict(), replacements=replacements)


def move_file(
    context: ToolContext,
    source: Annotated[Path, Field(validation_alias="from")],
    to: Annotated[str, Field(description="The whole new path. Its parents are made.")],
) -> Entry:
    """Move or rename a file or a directory. It never overwrites."""
    outcome = context.workstead.workspace.move(
        _workdir(context), _relative(context, source), _relative(context, to)
    )
    return Entry.model_validate(outcome.resource)


def delete_file(
    context: ToolContext,
    path: Path,
    recursive: Annotated[bool, Field(description="Needed for a directory with contents.")] = False,
) -> Trashed:
    """Move a file or a directory to the trash, from which the user can restore it."""
    context.workstead.file_trash.delete(
        _workdir(context), _relative(context, path), None, recursive=recursive
    )
    return Trashed(path=_relative(context, path))


def _workdir(context: ToolContext) -> RootSelector:
    if context.caller.run is None:
        raise Forbidden("The file tools need a run's token.")
    return RootSelector(context.caller, context.caller.run.conversation_id)


def _relative(context: ToolContext, path: str) -> str:
    """Models write paths as in a shell, where the workdir's own path may come first."""
    if path.startswith("/"):
        return context.workstead.workspace.without_host_path(_workdir(context), path)
    return "" if path == "." else path.removeprefix("./")


READING = (list_files, read_file, grep_files)
CHANGING = (write_file, edit_file, move_file, delete_file)
