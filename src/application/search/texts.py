"""Reads what the index points at, from version files that a purge may remove at any moment."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO

from cachetools import LRUCache, cached

from ...domain.errors import StorageUnavailable
from ...domain.paths import RelativePath
from ...materializer.documents.document_files import hash_of, open_intact
from ...materializer.documents.knowledge_directory import has_directory, knowledge_of, versions_path
from ...materializer.fs.directory import Directory, translate_errors
from ...projections.documents import DOCUMENTS
from ...projections.index_coverage import LiveBlock
from ...store.database import Reader
from ...text.postings import context_of, spans_of
from ...text.splitting import Span
from ..commit.unit_of_work import UnitOfWorkFactory

REMEMBERED_FILES = 32_768


def _signature(file: FileIO) -> tuple[int, ...]:
    it = os.fstat(file.fileno())
    return it.st_dev, it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns


# A hit needs one passage, so its file is hashed whole only when it is new here or has changed.
_remembered_hash = cached(LRUCache(REMEMBERED_FILES), _signature, threading.Lock())(hash_of)


def _read(file: FileIO, span: Span) -> str:
    size = span.end - span.start
    return os.pread(file.fileno(), size, span.start).decode(errors="replace") if size else ""


class Texts:
    """Those of one knowledge base. A text that is damaged, or has just been purged, is None."""

    def __init__(self, reader: Reader, uid: str, base: str, root: Directory) -> None:
        self._reader, self._uid, self._base, self._root = reader, uid, base, root
        self.damaged: dict[str, RelativePath] = {}
        """The files that could not be read, by their documents' ids."""

    def whole(self, document_id: str, text_hash: str) -> bytes | None:
        with self._open(document_id, text_hash) as file:
            return file.readall() if file else None

    def passage(
        self, document_id: str, text_hash: str, spans: bytes, number: int
    ) -> tuple[str, str] | None:
        """Its heading, which may be empty, and its text."""
        with self._open(document_id, text_hash) as file:
            if file is None:
                return None
            text, heading = spans_of(spans, number)
            return _read(file, heading), _read(file, text)

    def hit(self, block: LiveBlock, number: int) -> tuple[str | None, int, str] | None:
        """A passage's heading, its line, and its text under the header of any table it is in."""
        span, heading = spans_of(block.spans, number)
        line, header = context_of(block.spans, block.passages, number)
        with self._open(block.document_id, block.text_hash) as file:
            if file is None:
                return None
            line = line or _read(file, Span(0, span.start)).count("\n") + 1
            text = "\n".join(filter(None, [_read(file, header), _read(file, span)]))
            return _read(file, heading) or None, line, text

    def omissions(self) -> str | None:
        """What to tell someone whose answer was made without the damaged texts."""
        if not self.damaged:
            return None
        rows = [DOCUMENTS.find(self._reader, self._uid, id) for id in list(self.damaged)[:3]]
        named = ", ".join(f"'{row.filename}'" for row in rows if row)
        more = f" and {len(self.damaged) - 3:,} more" if len(self.damaged) > 3 else ""
        return f"Left out, as its text is damaged or missing: {named}{more}. Upload it again."

    @contextmanager
    def _open(self, document_id: str, text_hash: str) -> Iterator[FileIO | None]:
        versions = versions_path(self._base)
        path = versions / (document_id, text_hash)
        if file := open_intact(self._root, path, _remembered_hash):
            with file, translate_errors(path):
                yield file
            return
        document = DOCUMENTS.find(self._reader, self._uid, document_id)
        if document and document.status != "purged":
            if not has_directory(self._root, versions):
                raise StorageUnavailable(f"The directory '{versions}' is missing. Mount its disk.")
            self.damaged[document_id] = path
        yield None


@contextmanager
def texts_of(uow_factory: UnitOfWorkFactory, uid: str, base: str) -> Iterator[Texts]:
    with knowledge_of(uow_factory.users.home.of(uid)) as root:
        yield Texts(uow_factory.database, uid, base, root)
