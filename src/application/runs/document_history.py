"""A document at each of its versions, and which version wrote each of its lines."""

from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from itertools import groupby
from typing import Self, cast

from ...domain.document import (
    Document,
    DocumentAppended,
    DocumentChangesUndone,
    DocumentRenamed,
)
from ...domain.events import Event
from ...materializer.undo.line_history import LineHistory
from ...projections.run_documents import DOCUMENT_CHANGES
from ...store import log
from ...store.database import Reader


class DocumentHistory:
    def __init__(self, events: Iterable[Event]) -> None:
        self._events = dict(enumerate(events, 1))
        self._states: dict[int, Document] = {}
        self.version, document = len(self._events), None
        for version, event in self._events.items():
            document = cast(Document, event.mutate(document))
            self._states[version] = copy(document)

    @classmethod
    def of(cls, reader: Reader, uid: str, id: str, through: int | None = None) -> Self:
        return cls(record.event() for record in log.of_subject(reader, uid, id, 0)[:through])

    def at(self, version: int) -> Document:
        return self._states[version]

    def if_live(self, version: int) -> Document | None:
        document = self._states.get(version)
        return document if document and document.status == "live" else None

    def has_appends(self, *, through: int) -> bool:
        return any(self._is_append(version) for version in range(1, through + 1))

    def changes_by_others(self, own: Sequence[int], *, through: int) -> list[int]:
        """The other versions since the first of `own` that changed more than a name or a lock."""
        return [
            version
            for version in sorted(set(range(own[0], through + 1)) - set(own))
            if isinstance(event := self._events[version], DOCUMENT_CHANGES)
            and not isinstance(event, DocumentRenamed)
        ]

    def rewrites(self, since: int) -> list[int]:
        """The versions from `since` on whose text neither an append nor an undo gave."""
        undoing = self._undoing()
        changes = self._text_changes(since, self.version)
        return [it for it in changes if not self._is_append(it) and it not in undoing]

    def lines(self, read: Callable[[str], bytes], since: int, through: int) -> LineHistory:
        """The text at `through`, in which any version from `since` on can be taken back.

        `read` gives the text that has a hash.
        """
        undoing, lines = self._undoing(), LineHistory()
        for version in range(through, 0, -1):  # An undo is replayed from what it took back.
            if version >= since:
                since = min([since, *undoing.get(version, ())])
        if since > 1:
            lines.rewrite(since - 1, read(self.at(since - 1).text.hash))
        for are_appends, group in groupby(self._text_changes(since, through), self._is_append):
            versions = list(group)
            if are_appends:  # Each text starts with the one before, so the last holds them all.
                text = read(self.at(versions[-1]).text.hash)
                for version in versions:
                    start, stop = (self.at(it).text.size for it in (version - 1, version))
                    lines.append(version, text[start:stop])
                continue
            for version in versions:
                lines.take_back(version, undoing.get(version, ()))
                lines.rewrite(version, read(self.at(version).text.hash))
        return lines

    def _undoing(self) -> dict[int, Collection[int]]:
        """The versions that each one took back: as an undo says, or by going back to a text."""
        undoing: dict[int, Collection[int]] = {}
        last_had: dict[str, int] = {}
        for version in self._text_changes(1, self.version):
            event, hash = self._events[version], self.at(version).text.hash
            if isinstance(event, DocumentChangesUndone):
                undoing[version] = event.versions
            elif hash in last_had and not self._is_append(version):
                undoing[version] = range(last_had[hash] + 1, version)
            last_had[hash] = version
        return undoing

    def _text_changes(self, since: int, through: int) -> list[int]:
        return [
            version
            for version in range(since, through + 1)
            if version == 1 or self.at(version).text != self.at(version - 1).text
        ]

    def _is_append(self, version: int) -> bool:
        return isinstance(self._events[version], DocumentAppended)
