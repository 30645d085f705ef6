"""Tells a file that someone deleted from a directory that is unmounted, emptied or exchanged.

A missing copy counts as deleted only in the very directory that it was written to, and only if
that directory has not lost all its documents at once.
"""

from collections.abc import Iterator
from itertools import islice

from ...domain.errors import StorageUnavailable
from ...materializer.documents import knowledge_directory
from ...materializer.documents.docs_directory import DocsDirectory
from ...materializer.documents.document_files import DocumentFiles
from ...materializer.documents.knowledge_directory import versions_path
from ...materializer.home import UserHome
from ...projections import documents
from ...projections.documents import DOCUMENTS, DocumentRow
from ...projections.knowledge_bases import BaseRow
from ...store.database import Reader

_ADVICE = "Mount its disk, or run `workstead knowledge reindex` to go on without it."


def files_of(home: UserHome, row: DocumentRow) -> DocumentFiles:
    suffixes = row.suffix, *row.former_suffixes.split()
    return DocumentFiles(home, row.knowledge_base, row.project_id, row.id, *suffixes)


class ScopeStorage:
    """The directories of one scope. Use it under the user's lock."""

    def __init__(self, reader: Reader, home: UserHome, base: BaseRow, scope: str) -> None:
        self._reader, self._home, self._base, self._scope = reader, home, base, scope
        self._docs = DocsDirectory(home, base.name, scope)
        self._versions = versions_path(base.name)

    def require(self) -> bool:
        """Refuse if `docs` has lost its files. Returns whether it holds any document's copy.

        Only a directory with a copy in it is trusted, since an empty one may be a bare mount point.
        """
        found, trusted = self._docs.fingerprint(), self._docs.trusted()
        is_same = found is not None and trusted in (found, None)
        if not (is_used := any(map(self._is_live, self._docs.ids()))):
            # In the trusted directory, one missing file is a user deleting their only document.
            enough = 2 if is_same else 1
            written = (files for files in self._missing() if files.written().text)
            if len(list(islice(written, enough))) == enough:
                self._docs.distrust()
                state = "missing" if found is None else "empty"
                raise StorageUnavailable(
                    f"The documents' directory '{self._docs.path}' is {state}. {_ADVICE}"
                )
        self.require_versions()
        if is_used and not is_same:
            self._start_over()
        elif is_used and trusted is None:
            self._docs.trust()
        return is_used

    def require_versions(self) -> None:
        """A purge must not go ahead while the versions are on an unmounted disk."""
        with knowledge_directory.knowledge_of(self._home) as root:
            is_there = knowledge_directory.has_directory(root, self._versions)
        if not is_there and any(
            row.status != "purged"
            for row in documents.of_base(self._reader, self._base.uid, self._base.id)
        ):
            raise StorageUnavailable(f"The directory '{self._versions}' is missing. {_ADVICE}")

    def accept_loss(self) -> None:
        """The operator has said that what is missing is lost, and is to be written again."""
        with knowledge_directory.knowledge_of(self._home) as root:
            root.make(self._versions).close()
        self._start_over()

    def _start_over(self) -> None:
        """The copies that are missing count as not written yet, and so as not deleted."""
        for files in self._missing():
            if (written := files.written()).text:
                files.note_written(written._replace(text=""))
        self._docs.trust()

    def _missing(self) -> Iterator[DocumentFiles]:
        present = set(self._docs.ids())
        rows = documents.live_in(self._reader, self._base.uid, self._base.id, self._scope)
        return (files_of(self._home, row) for row in rows if row.id not in present)

    def _is_live(self, id: str) -> bool:
        row = DOCUMENTS.find(self._reader, self._base.uid, id)
        place = self._base.id, self._scope, "live"
        return row is not None and (row.base_id, row.project_id, row.status) == place
