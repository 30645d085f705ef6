"""Trashes the document that a word on the command line stands for."""

import os
from hashlib import file_digest
from pathlib import Path

from ...domain.document import checked_filename
from ...domain.errors import DocumentNotFound, WorksteadError
from ...projections import documents
from ...projections.documents import DOCUMENTS, DocumentRow
from ...store.database import Reader
from ..workstead import Workstead
from .file_results import FileResult, failure
from .lookup import DocumentScope, ScopeSelector, find_scope


def remove(workstead: Workstead, selector: ScopeSelector, names: list[str]) -> list[FileResult]:
    scope, results, found = find_scope(workstead.database, selector), [], {}
    # All are found first, so that two names for one document are no failure.
    for name in dict.fromkeys(names):
        try:
            row = _named(workstead.database, scope, name)
            found[row.id] = row
        except (WorksteadError, OSError) as error:
            results.append(failure(name, error))
    for row in found.values():
        try:
            workstead.document_commands.trash(selector, row.id, None)
            results.append(FileResult(row.filename, "trashed", row.id))
        except WorksteadError as error:
            results.append(failure(row.filename, error))
    return results


def _named(reader: Reader, scope: DocumentScope, name: str) -> DocumentRow:
    """By its filename, by its id, or by the path of the file that it was made from."""
    uid, place = scope.uid, (scope.base.id, scope.id)
    if row := documents.live_named(reader, uid, *place, checked_filename(name)):
        return row
    row = DOCUMENTS.find(reader, uid, name.lower())
    if row and row.status == "live" and (row.base_id, row.project_id) == place:
        return row
    if os.path.isfile(name):
        # `add` names a document by a path's last part, and `sync` by its last few.
        parts, hash = Path(os.path.abspath(name)).parts, _hash_of(name)
        for start in range(1, len(parts)):
            ending = checked_filename("/".join(parts[start:]))
            row = documents.live_named(reader, uid, *place, ending)
            if row and row.original_hash == hash:
                return row
    raise DocumentNotFound(
        "No document in this scope has that name or id, or was made from that file as it is now. "
        "See `workstead knowledge list`."
    )


def _hash_of(path: str) -> str:
    with open(path, "rb") as file:
        return file_digest(file, "sha256").hexdigest()
