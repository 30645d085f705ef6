"""Reads what the index points at, from version files that a purge may remove at any moment."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from ...domain.errors import StorageUnavailable
from ...domain.paths import RelativePath
from ...materializer.documents.document_files import open_intact
from ...materializer.documents.knowledge_directory import has_directory, knowledge_of, versions_path
from ...materializer.documents.version_parts import Part, read_parts
from ...materializer.fs.directory import UNREACHABLE, Directory, translate_errors
from ...projections.documents import DOCUMENTS
from ...projections.index_coverage import LiveBlock
from ...store.database import Reader
from ...text.postings import context_of, spans_of
from ..commit.unit_of_work import UnitOfWorkFactory


class Texts:
    """Those of one knowledge base. A text that is damaged, or has just been purged, is None."""

    def __init__(
        self, reader: Reader, uid: str, base: str, root: Directory, versions: Directory | None
    ) -> None:
        self._reader, self._uid, self._base = reader, uid, base
        self._root, self._versions = root, versions
        self.damaged: dict[str, RelativePath] = {}
        """The files that could not be read, by their documents' ids."""

    def whole(self, document_id: str, text_hash: str) -> bytes | None:
        read = self._read(document_id, text_hash, (0, None))
        return read[0] if read else None

    def passage(
        self, document_id: str, text_hash: str, spans: bytes, number: int
    ) -> tuple[str, str] | None:
        """Its heading, which may be empty, and its text."""
        if not (read := self._read(document_id, text_hash, *spans_of(spans, number))):
            return None
        text, heading = (it.decode(errors="replace") for it in read)
        return heading, text

    def hit(self, block: LiveBlock, number: int) -> tuple[str | None, int, str] | None:
        """A passage's heading, its line, and its text under the header of any table it is in."""
        span, heading_span = spans_of(block.spans, number)
        line, header_span = context_of(block.spans, block.passages, number)
        parts = span, heading_span, header_span, (0, 0 if line else span.start)
        if not (read := self._read(block.document_id, block.text_hash, *parts)):
            return None
        text, heading, header, before = [it.decode(errors="replace") for it in read]
        line = line or before.count("\n") + 1
        return heading or None, line, f"{header}\n{text}" if header else text

    def omissions(self) -> str | None:
        """What to tell someone whose answer was made without the damaged texts."""
        if not self.damaged:
            return None
        rows = [DOCUMENTS.find(self._reader, self._uid, id) for id in list(self.damaged)[:3]]
        named = ", ".join(f"'{row.filename}'" for row in rows if row)
        more = f" and {len(self.damaged) - 3:,} more" if len(self.damaged) > 3 else ""
        return f"Left out, as its text is damaged or missing: {named}{more}. Upload it again."

    def _read(self, document_id: str, text_hash: str, *parts: Part) -> list[bytes] | None:
        if self._versions and (read := read_parts(self._versions, document_id, text_hash, parts)):
            return read
        versions = versions_path(self._base)
        path = versions / (document_id, text_hash)
        if file := open_intact(self._root, path):
            with file, translate_errors(path):
                text = file.readall()
            return [text[start:end] for start, end in parts]
        document = DOCUMENTS.find(self._reader, self._uid, document_id)
        if document and document.status != "purged":
            if not has_directory(self._root, versions):
                raise StorageUnavailable(f"The directory '{versions}' is missing. Mount its disk.")
            self.damaged[document_id] = path
        return None


@contextmanager
def texts_of(uow_factory: UnitOfWorkFactory, uid: str, base: str) -> Iterator[Texts]:
    with knowledge_of(uow_factory.users.home.of(uid)) as root, ExitStack() as stack:
        versions = None
        with suppress(*UNREACHABLE):  # A read then finds out whether that is a fault.
            versions = stack.enter_context(root.open(versions_path(base)))
        yield Texts(uow_factory.database, uid, base, root, versions)
