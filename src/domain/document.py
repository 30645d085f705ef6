"""A document. Its events name its bytes by their hashes, so a purge leaves no content behind."""

import re
import unicodedata
from enum import StrEnum
from hashlib import sha256
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from .errors import (
    DocumentExists,
    DocumentIsLocked,
    DocumentNotFound,
    EmptyDocument,
    InvalidRequest,
)
from .events import Aggregate, Creation, Event
from .omission import Omission
from .text import UNSTORABLE

GLOBAL = "global"
MAX_FILENAME_CHARACTERS = 1024

Status = Literal["live", "trashed", "purged"]


class SourceMode(StrEnum):
    CONVERTED = "converted"
    EDITED = "edited"


class Content(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    hash: str
    size: int

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(hash=sha256(data).hexdigest(), size=len(data))


class Conversion(BaseModel):
    """How a text was made from an original, and what it lacks."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    converter: int  # Its version.
    ocr: bool  # Whether OCR was installed.
    omissions: tuple[Omission, ...]


_FIRST_CONVERSION = Conversion(converter=1, ocr=False, omissions=())


class DocumentAdded(Creation):
    class_version: ClassVar[int] = 2
    originator_topic: str = Field(f"{__name__}:Document", exclude=True)

    base_id: str
    scope: str
    filename: str
    original: Content
    charset: str | None
    text: Content
    conversion: Conversion

    @staticmethod
    def upcast_v1_v2(fields: dict[str, Any]) -> None:
        fields["conversion"] = _FIRST_CONVERSION


class DocumentReplaced(Event):
    """A new original, or the old one converted afresh."""

    class_version: ClassVar[int] = 2

    original: Content
    charset: str | None
    text: Content
    conversion: Conversion

    @staticmethod
    def upcast_v1_v2(fields: dict[str, Any]) -> None:
        fields["conversion"] = _FIRST_CONVERSION

    def apply(self, aggregate: "Document") -> None:
        aggregate.original, aggregate.charset = self.original, self.charset
        aggregate.text, aggregate.source_mode = self.text, SourceMode.CONVERTED
        aggregate.conversion = self.conversion


class DocumentEdited(Event):
    text: Content

    def apply(self, aggregate: "Document") -> None:
        aggregate.text, aggregate.source_mode = self.text, SourceMode.EDITED


class DocumentAppended(Event):
    """The text before is the first `size_before` bytes of `text`. What was sent starts at `offset`.

    Any bytes between the two are a line break, which the last line lacked.
    """

    text: Content
    size_before: int
    offset: int
    request_key: str  # Derived from the request_id, to know a retry by.

    def apply(self, aggregate: "Document") -> None:
        aggregate.text, aggregate.source_mode = self.text, SourceMode.EDITED


class DocumentReverted(Event):
    text: Content
    to_version: int

    def apply(self, aggregate: "Document") -> None:
        aggregate.text, aggregate.source_mode = self.text, SourceMode.EDITED


class DocumentChangesUndone(Event):
    """An undo took back the lines of some versions, and kept what others have written since."""

    text: Content
    versions: list[int]

    def apply(self, aggregate: "Document") -> None:
        aggregate.text, aggregate.source_mode = self.text, SourceMode.EDITED


class DocumentRenamed(Event):
    filename: str

    def apply(self, aggregate: "Document") -> None:
        aggregate.filename = self.filename


class DocumentEditSetAside(Event):
    """An outside edit that is kept as a version, though it may not become the current text."""

    text: Content


class DocumentLocked(Event):
    def apply(self, aggregate: "Document") -> None:
        aggregate.locked = True


class DocumentUnlocked(Event):
    def apply(self, aggregate: "Document") -> None:
        aggregate.locked = False


class DocumentTrashed(Event):
    def apply(self, aggregate: "Document") -> None:
        aggregate.status = "trashed"


class DocumentRestored(Event):
    filename: str

    def apply(self, aggregate: "Document") -> None:
        aggregate.status, aggregate.filename = "live", self.filename


class DocumentPurged(Event):
    def apply(self, aggregate: "Document") -> None:
        aggregate.status = "purged"


class Document(Aggregate):
    """An uploaded file, the `original`, and the Markdown `text` that was made from it or edited."""

    class_version: ClassVar[int] = 3

    filename: str
    original: Content
    charset: str | None
    text: Content
    conversion: Conversion
    source_mode: SourceMode = SourceMode.CONVERTED
    status: Status = "live"
    locked: bool = False

    @classmethod
    def add(
        cls,
        id: str,
        base_id: str,
        scope: str,
        filename: str,
        original: Content,
        charset: str | None,
        text: Content,
        conversion: Conversion,
    ) -> Self:
        return cls._create(
            DocumentAdded,
            id=id,
            base_id=base_id,
            scope=scope,
            filename=filename,
            original=original,
            charset=charset,
            text=text,
            conversion=conversion,
        )

    def is_unchanged_by(self, original: Content, charset: str | None, *, replace: bool) -> bool:
        """The same bytes are a change only if they replace an edit, or come in another charset."""
        is_edited = self.source_mode == SourceMode.EDITED
        convert_again = replace and (is_edited or charset not in (None, self.charset))
        return original == self.original and not convert_again

    def require_replaceable(self, *, replace: bool) -> None:
        """Whether an upload with this document's filename may become its next version."""
        if not replace:
            raise self._name_taken("Pass replace=true to make this its new version.")
        self.require_editable()

    def replace(
        self, original: Content, charset: str | None, text: Content, conversion: Conversion
    ) -> None:
        self.require_editable()
        self.trigger_event(
            DocumentReplaced, original=original, charset=charset, text=text, conversion=conversion
        )

    def edit(self, markdown: str) -> None:
        self.require_editable()
        if not markdown.strip():
            raise EmptyDocument("The new text is empty. To remove the document, delete it.")
        if (text := Content.of(markdown.encode())) != self.text:
            self.trigger_event(DocumentEdited, text=text)

    def append(self, current: bytes, addition: bytes, request_key: str) -> bytes:
        """Returns the new text. The addition starts a line, and is otherwise taken as it is."""
        self.require_editable()
        start = current + line_break_between(current, addition)
        text = start + addition
        self.trigger_event(
            DocumentAppended,
            text=Content.of(text),
            size_before=len(current),
            offset=len(start),
            request_key=request_key,
        )
        return text

    def revert(self, version: int, text: Content) -> None:
        self.require_editable()
        if text != self.text:
            self.trigger_event(DocumentReverted, text=text, to_version=version)

    def undo_changes(self, versions: list[int], text: Content) -> None:
        if text != self.text:
            self.require_editable()
            self.trigger_event(DocumentChangesUndone, text=text, versions=versions)

    def rename(self, filename: str, namesake: "Document | None") -> None:
        """`namesake` is the live document that has this filename in the scope, if one does."""
        self.require_editable()
        if filename != self.filename:
            if namesake:
                raise namesake._name_taken("Choose another filename, or delete that one first.")
            self.trigger_event(DocumentRenamed, filename=filename)

    def record_outside_edit(self, text: Content, *, is_text: bool) -> None:
        """It is already on disk, so it cannot be refused. It is at least kept as a version."""
        if text != self.text:
            is_accepted = is_text and self.status == "live" and not self.locked
            self.trigger_event(DocumentEdited if is_accepted else DocumentEditSetAside, text=text)

    def record_outside_deletion(self) -> None:
        """A locked document stays, and its file is written again."""
        if not self.locked:
            self.trash()

    def set_locked(self, locked: bool) -> None:
        self._require("live")
        if locked != self.locked:
            self.trigger_event(DocumentLocked if locked else DocumentUnlocked)

    def trash(self) -> None:
        self._require("live", "trashed")
        self._require_unlocked()
        if self.status == "live":
            self.trigger_event(DocumentTrashed)

    def restore(self, filename: str, namesake: "Document | None") -> None:
        """`namesake` is the live document that has this filename in the scope, if one does."""
        self._require("trashed")
        if namesake:
            raise namesake._name_taken("Pass another filename to restore this one beside it.")
        self.trigger_event(DocumentRestored, filename=filename)

    def purge(self, *, skip_trash: bool = False) -> None:
        self._require_unlocked()
        self._require("trashed", *(["live"] if skip_trash else []))
        self.trigger_event(DocumentPurged)

    def require_editable(self) -> None:
        self._require("live")
        self._require_unlocked()

    def _require(self, *statuses: str) -> None:
        require_status(self.id, self.status, *statuses)

    def _require_unlocked(self) -> None:
        if self.locked:
            raise DocumentIsLocked(
                f"'{self.filename}' is locked. A user has to unlock it first.", document_id=self.id
            )

    def _name_taken(self, advice: str) -> DocumentExists:
        return DocumentExists(
            f"This scope already has a document '{self.filename}'. {advice}", document_id=self.id
        )


def line_break_between(text: bytes, addition: bytes) -> bytes:
    """What keeps an addition off the text's last line: the kind of line break it last used."""
    if not text or text.endswith(b"\n") or addition.startswith((b"\n", b"\r\n")):
        return b""
    return b"\r\n" if text.endswith(b"\r\n", 0, text.rfind(b"\n") + 1) else b"\n"


def require_status(id: str, status: str, *allowed: str) -> None:
    if status not in allowed:
        where = {
            "live": "is not in the trash",
            "trashed": "is in the trash. Restore it first",
            "purged": "was purged",
        }
        raise DocumentNotFound(f"Document {id} {where[status]}.")


def checked_filename(filename: str) -> str:
    """A filename is data, never a path. Its accents are composed, however they were typed."""
    if not filename.strip() or len(filename) > MAX_FILENAME_CHARACTERS:
        raise InvalidRequest("filename: give one of 1 to 1,024 characters.")
    if UNSTORABLE.search(filename):
        raise InvalidRequest("filename: it holds a NUL, or is not UTF-8. Rename the file.")
    return unicodedata.normalize("NFC", filename)


def suffix_of(filename: str) -> str:
    """The file extension for the original's copy in `raw`."""
    found = re.search(r"\.([a-z0-9]{1,16})\Z", filename.strip().lower())
    return found[1] if found else "txt"
