"""Adds a file that is named on the command line."""

from pathlib import Path

from ...domain.errors import DocumentExists, WorksteadError
from ..workstead import Workstead
from .commands import DocumentCommands, Source
from .file_results import FileResult, failure
from .lookup import ScopeSelector, require_scope


def prepare_base(workstead: Workstead, selector: ScopeSelector) -> None:
    """The knowledge base is made on the first write, but not for a mistyped project."""
    require_scope(workstead.database, selector.caller.uid, selector.scope)
    workstead.bases.ensure(selector.caller, selector.base)


def add_file(
    commands: DocumentCommands,
    selector: ScopeSelector,
    file: Path,
    replace: bool,
    charset: str | None,
) -> FileResult:
    try:
        with file.open("rb") as opened:
            source = Source(file.name, opened.read(commands.max_bytes + 1), charset)
        outcome = commands.add(selector, source, replace=replace)
    except DocumentExists:
        reason = "A document has this name and other content. Pass --replace, or rename the file."
        return FileResult(file.name, "failed", reason=reason)
    except IsADirectoryError:
        return FileResult(str(file), "failed", reason="It is a directory. Use `knowledge sync`.")
    except (WorksteadError, OSError) as error:
        return failure(file.name, error)
    document = outcome.resource
    if outcome.position is None:
        return FileResult.of(document.filename, "unchanged", document)
    return FileResult.of(
        document.filename, "added" if document.version == 1 else "replaced", document
    )
