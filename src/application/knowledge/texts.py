"""Reads what the index points at, from version files that a purge may remove at any moment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

from ...domain.errors import InvalidPath, PathNotFound, StorageUnavailable
from ...domain.paths import RelativePath
from ...knowledge.postings import spans_of
from ...materializer import files
from ...materializer.directory import Directory, explained
from ...materializer.document_files import knowledge_of
from ...projections.documents import DOCUMENTS
from ...store.database import Reader
from ..session import Sessions


class Texts:
    """Those of one knowledge base. A document that has just been purged reads as None."""

    def __init__(self, reader: Reader, uid: str, base: str, root: Directory) -> None:
        self._reader, self._uid, self._base, self._root = reader, uid, base, root

    def whole(self, document_id: str, text_hash: str) -> bytes | None:
        path = self._path(document_id, text_hash)
        if (file := self._open(document_id, path)) is None:
            return None
        with file, explained(path):
            return file.readall()

    def passage(
        self, document_id: str, text_hash: str, spans: bytes, number: int
    ) -> tuple[str, str] | None:
        """Its heading, which may be empty, and its text."""
        path = self._path(document_id, text_hash)
        if (file := self._open(document_id, path)) is None:
            return None
        with file, explained(path):
            text, heading = (
                os.pread(file.fileno(), end - start, start).decode(errors="replace")
                for start, end in spans_of(spans, number)
            )
        return heading, text

    def _path(self, document_id: str, text_hash: str) -> RelativePath:
        return RelativePath([self._base, "versions", document_id, text_hash])

    def _open(self, document_id: str, path: RelativePath) -> FileIO | None:
        try:
            return files.open_file(self._root, path)
        except (PathNotFound, InvalidPath) as error:
            document = DOCUMENTS.find(self._reader, self._uid, document_id)
            if document is None or document.status == "purged":
                return None
            raise StorageUnavailable(
                f"'{path}' is missing. Mount its disk, or put it back from a backup."
            ) from error


@contextmanager
def texts_of(sessions: Sessions, uid: str, base: str) -> Iterator[Texts]:
    with knowledge_of(sessions.users.home.of(uid)) as root:
        yield Texts(sessions.database, uid, base, root)
