"""Which version of a text wrote each line, so that some versions can be taken back exactly.

Comparing texts cannot tell whose line went when two writers appended the same words. So every
line that the text ever had keeps its place here, and a removed one is only hidden.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import Literal, NamedTuple

from .lines import Edit, edits


@dataclass(slots=True, eq=False)
class _Line:
    text: bytes
    is_appended: bool = False
    state: Literal["shown", "removed", "replaced"] = "shown"
    line_break: bytes = b"\n"
    """What follows it, if it was written without one and is not the last."""

    @property
    def ended(self) -> bytes:
        return self.text if self.text.endswith(b"\n") else self.text + self.line_break


class _Hunk(NamedTuple):
    removed: list[_Line]
    added: list[_Line]
    beside: list[_Line]
    """The lines around a removal, without which it has no place to go back to."""

    @property
    def is_overwritten(self) -> bool:
        """Whether a later change stands in the way of taking this one back."""
        if any(line.state == "replaced" for line in self.added or self.beside):
            return True
        shown = [line.state == "shown" for line in self.added]
        is_taken_back = not any(shown) and all(line.state == "shown" for line in self.removed)
        return bool(self.removed) and not all(shown) and not is_taken_back


class LineHistory:
    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._hunks: dict[int, list[_Hunk]] = {}

    @property
    def text(self) -> bytes:
        shown = self._shown()
        return b"".join([*(line.ended for line in shown[:-1]), *(it.text for it in shown[-1:])])

    @property
    def holds_only_appends(self) -> bool:
        return all(line.is_appended or not line.text.strip() for line in self._shown())

    def append(self, version: int, data: bytes) -> None:
        """If the last line has no line break, `data` starts with one."""
        added = [_Line(text, is_appended=True) for text in BytesIO(data)]
        last = next((line for line in reversed(self._lines) if line.state == "shown"), None)
        if last and not last.text.endswith(b"\n"):
            last.line_break = added.pop(0).text
            if not added:
                last.text = last.ended
        self._lines += added
        self._hunks[version] = [_Hunk([], added, [])]

    def rewrite(self, version: int, data: bytes) -> None:
        """Make `data` the text, and count whatever differs as this version's doing."""
        if data == (before := self.text):
            return
        only_adds_to_end = bool(before) and data.startswith(before)  # As in someone's editor.
        old, new = self._shown(), [_Line(text) for text in BytesIO(data)]
        inserted: dict[_Line | None, list[_Line]] = {}
        for edit in edits([line.ended for line in old], [line.ended for line in new]):
            hunk = _hunk_of(edit, old)
            for line in hunk.added:
                line.is_appended = only_adds_to_end
            self._hunks.setdefault(version, []).append(hunk)
            inserted[old[edit.stop] if edit.stop < len(old) else None] = hunk.added
        self._lines = [it for line in self._lines for it in (*inserted.get(line, ()), line)]
        self._lines += inserted.get(None, ())
        if new:
            self._shown()[-1].text = new[-1].text

    def take_back(self, version: int, versions: Iterable[int]) -> bool:
        """Reverse those versions, as this one. False if someone's later change was in the way."""
        is_clean = True
        for earlier in sorted(versions, reverse=True):
            for hunk in reversed(self._hunks.get(earlier, [])):
                is_clean &= not hunk.is_overwritten
                going = [line for line in hunk.added if line.state == "shown"]
                returning = [line for line in hunk.removed if line.state != "shown"]
                for line in going:
                    line.state = "removed"
                for line in returning:
                    line.state = "shown"
                self._hunks.setdefault(version, []).append(_Hunk(going, returning, []))
        return is_clean

    def _shown(self) -> list[_Line]:
        return [line for line in self._lines if line.state == "shown"]


def _hunk_of(edit: Edit, old: list[_Line]) -> _Hunk:
    """It also hides the lines that the edit removes."""
    removed, added = old[edit.start : edit.stop], [_Line(text) for text in edit.lines]
    for line in removed:
        line.state = "replaced" if added else "removed"
    beside = old[max(edit.start - 1, 0) : edit.start] + old[edit.stop : edit.stop + 1]
    return _Hunk(removed, added, beside)
