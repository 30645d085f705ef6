"""The documents that a run changed. Events name the token, so no change here is in doubt."""

from collections.abc import Collection
from typing import NamedTuple

from ...domain.document import Content, Document
from ...domain.run import ChangeType
from ...store.database import Reader
from .document_history import DocumentHistory


class Renaming(NamedTuple):
    old: str
    new: str


class DocumentChange(NamedTuple):
    before: Document | None
    after: Document | None
    """The document as the run found and left it. None if it was absent or in the trash."""
    document: Document
    """`after`, or else `before`, or else the document as the run left it in the trash."""
    own: tuple[int, ...]
    """The versions that the run made between `before` and `after`, in order."""
    is_interleaved: bool
    """Whether others changed the text between the run's own versions."""
    renaming: Renaming | None
    kept: bool
    """False once it is purged."""

    @property
    def versions(self) -> tuple[int, int]:
        """The version that the run found, or 0 if it made the document, and the one it left."""
        return self.own[0] - 1, self.own[-1]

    @property
    def change(self) -> ChangeType:
        return "deleted" if not self.after else "modified" if self.before else "added"


def document_change(
    reader: Reader, uid: str, id: str, versions: Collection[int]
) -> DocumentChange | None:
    """The net effect of these versions.

    Someone else's change among them becomes the starting point. Not so in a document that is
    appended to, where writers are expected to take turns.
    """
    history, own = DocumentHistory.of(reader, uid, id), tuple(sorted(versions))
    if history.version < own[-1]:
        return None
    renaming = _renaming(history, own)
    if not history.has_appends(through=own[-1]):
        others = history.changes_by_others(own, through=own[-1])
        own = tuple(it for it in own if it > max(others, default=0))
    is_interleaved = bool(history.changes_by_others(own, through=own[-1]))
    before, after = history.if_live(own[0] - 1), history.if_live(own[-1])
    is_same = content_of(before) == content_of(after) and not (renaming or is_interleaved)
    if is_same or not (before or after or is_interleaved):
        return None
    kept = history.at(history.version).status != "purged"
    document = after or before or history.at(own[-1])
    return DocumentChange(before, after, document, own, is_interleaved, renaming, kept)


def _renaming(history: DocumentHistory, own: tuple[int, ...]) -> Renaming | None:
    """A name that someone else gave it meanwhile becomes the starting point."""
    net = None
    for version in own:
        old, new = history.at(max(version - 1, 1)).filename, history.at(version).filename
        if old != new:
            net = Renaming(net.old if net and net.new == old else old, new)
    return net if net and net.old != net.new else None


def content_of(document: Document | None) -> tuple[Content, Content] | None:
    return (document.original, document.text) if document else None
