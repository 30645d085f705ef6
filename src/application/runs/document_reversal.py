"""The events that take back a run's change to one document, or the reason why none can."""

from collections.abc import Callable
from copy import copy

from ...domain.document import Content, Document, SourceMode
from ...domain.errors import DocumentIsLocked
from ...domain.undo import Reason
from ...materializer.undo import lines
from .document_history import DocumentHistory
from .documents import DocumentChange, content_of


class DocumentReversal:
    def __init__(
        self,
        change: DocumentChange,
        history: DocumentHistory,
        read: Callable[[str], bytes],
        *,
        overwrite: bool,
    ) -> None:
        """`read` gives the text that has a hash."""
        self._change, self._history, self._read = change, history, read
        self._overwrite, self._left = overwrite, history.at(change.own[-1])
        self.document = copy(history.at(history.version))
        """The document as it is today. `decide` adds the events that undo the change."""
        self.new_text: bytes | None = None
        """A new text that those events name, which must be stored before they are committed."""

    def decide(self) -> Reason | None:
        found, now = self._change.before, self.document
        # Others' lines went to the trash with a document that the run made and then trashed.
        is_own_trashing = not self._change.after and now.version == self._left.version
        if not found and now.status != "live" and not is_own_trashing:
            return None
        if now.status == "purged":
            return Reason.NOT_KEPT
        if self._change.after and now.status != "live" and not self._overwrite:
            return Reason.DELETED
        try:
            if found and (reason := self._put_name_back()):
                return reason
            if self._has_appends_and_other_writers():
                return self._remove_own_lines()
            return self._put_back(found) if found else self._remove()
        except DocumentIsLocked:
            return Reason.LOCKED

    def _has_appends_and_other_writers(self) -> bool:
        """Whether it is appended to, and others have changed it since the run first did."""
        history, last = self._history, self._history.version
        others = history.changes_by_others(self._change.own, through=last)
        return bool(others) and history.has_appends(through=last)

    def _remove(self) -> Reason | None:
        self.document.require_editable()
        if content_of(self.document) != content_of(self._left) and not self._overwrite:
            return Reason.CHANGED
        self.document.trash()
        return None

    def _put_name_back(self) -> Reason | None:
        """Also takes it out of the trash. `DocumentPlan` checks that the name is free."""
        now, renaming = self.document, self._change.renaming
        if renaming and now.filename not in renaming and not self._overwrite:
            return Reason.CHANGED
        filename = renaming.old if renaming else now.filename
        if now.status != "live":
            now.restore(filename, None)
        elif filename != now.filename:
            now.rename(filename, None)
        return None

    def _put_back(self, found: Document) -> Reason | None:
        now, left = self.document, self._left
        if content_of(found) in (content_of(left), content_of(now)):
            return None
        now.require_editable()
        if content_of(now) != content_of(left):
            self.new_text = self._merged(found)
            if not self.new_text and not self._overwrite:
                return Reason.CHANGED
        is_as_converted = found.source_mode == SourceMode.CONVERTED and not self.new_text
        self.new_text = self.new_text or self._read(found.text.hash)
        if is_as_converted or found.original != now.original:
            self._put_original_back(found)
        now.edit(self.new_text.decode())
        return None

    def _merged(self, found: Document) -> bytes | None:
        if self.document.original != self._left.original:
            return None
        split = (lines.split(self._read(it.text.hash)) for it in (self._left, found, self.document))
        texts = [text for text in split if text is not None]
        merged = lines.merge(*texts) if len(texts) == 3 else None
        return merged if merged and merged.decode().strip() else None

    def _put_original_back(self, found: Document) -> None:
        earlier = map(self._history.at, range(found.version, 0, -1))
        converted = next(it for it in earlier if it.source_mode == SourceMode.CONVERTED)
        self.document.replace(found.original, found.charset, converted.text, converted.conversion)

    def _remove_own_lines(self) -> Reason | None:
        """What others appended stays, even with `overwrite`. If no line is left, it is trashed."""
        now, history, found = self.document, self._history, self._change.before
        versions = set(self._change.own)
        if not found:  # All that it held when the run brought it in is the run's.
            versions.update(range(1, min(versions)))
        if self._overwrite:
            versions.update(history.rewrites(since=min(versions)))
        rest = history.lines(self._read, min(versions), history.version)
        is_clean = rest.take_back(history.version + 1, versions)
        if not self._overwrite and not (is_clean and (found or rest.holds_only_appends)):
            return Reason.CHANGED
        if not (text := rest.text).decode().strip():
            now.trash()
            return None
        if now.status != "live":
            now.restore(now.filename, None)
        if found and self._is_original_from_run(found):
            self._put_original_back(found)
            versions.add(now.version)  # That changed the text too, so undo it as well.
        now.undo_changes(sorted(versions), Content.of(text))
        self.new_text = text if now.pending_events else None
        return None

    def _is_original_from_run(self, found: Document) -> bool:
        at, original = self._history.at, self.document.original
        is_own = any(at(it - 1).original != at(it).original == original for it in self._change.own)
        return is_own and original != found.original
