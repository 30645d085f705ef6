"""The cells of a sheet or a slide's table, whatever file they came from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from .escaping import escape
from .markdown import blocks, heading, require_room, sheet
from .markers import labelled
from .text_effects import linked

# Excel's codes for a header's fonts, colours, sections and fields. `&&` is an ampersand.
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[\w+-]{6}|.)')
_PAGE_NUMBER = re.compile(r"(?i)(?:page|第)?\s*\0(?:\s*(?:of|/|页[，,]?\s*共)\s*\0)?(?:\s*页)?")


@dataclass
class Grid:
    """Rows and columns count from 0. Only filled cells are held."""

    rows: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[tuple[range, range]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    comments: list[tuple[int, int, str]] = field(default_factory=list)
    margins: list[tuple[str, str]] = field(default_factory=list)  # "Header", and its codes.

    def span(self, row: int, column: int, down: int, across: int) -> None:
        """Note how many rows and columns a cell covers."""
        if down * across > 1:
            self.merged.append((range(row, row + down), range(column, column + across)))

    def link(self, row: int, column: int, address: str) -> None:
        if text := self.rows[row].get(column):
            self.rows[row][column] = linked(text, address)

    def as_sheet(self, name: str, hidden: bool, drawings: list[str]) -> str:
        body = blocks([sheet(self.lines()), *drawings])
        margins = labelled([(label, _margin_text(codes)) for label, codes in self.margins])
        title = heading(2, name + " (hidden sheet)" * hidden)
        return body.strip() and blocks([title, body, *map(escape, margins)])

    def lines(self) -> Iterator[list[str]]:
        for row, column, _ in self.comments:
            self.rows[row].setdefault(column, "")
        filled = sorted(number for number, cells in self.rows.items() if cells)
        if not filled:
            return
        height, width = filled[-1] + 1, max(max(self.rows[at]) for at in filled) + 1
        require_room(height * width)
        header = next((at for at in filled[:10] if len(self.rows[at]) > 1), filled[0])
        self._spread_merged(height, width)
        self._mark_hidden_columns(self.rows[header])
        for row, column, comment in self.comments:
            self.rows[row][column] = f"{self.rows[row][column]} (Comment: {comment.strip()})"
        for number in sorted(self.rows):
            if cells := self.rows[number]:
                if number in self.hidden_rows:
                    cells[min(cells)] = f"(hidden row) {cells[min(cells)]}"
                yield [cells.get(column, "") for column in range(max(cells) + 1)]

    def _spread_merged(self, height: int, width: int) -> None:
        spread, copies = 0, []
        left = min(min(cells) for cells in self.rows.values() if cells)
        for rows, columns in self.merged:
            rows = range(rows.start, min(rows.stop, height))
            columns = range(columns.start, min(columns.stop, width))
            require_room(spread := spread + len(rows) * len(columns))
            text = self.rows[rows.start].get(columns.start)
            # At the left with nothing beside it, it is a title or a remark, and once is enough.
            is_alone = sum(len(self.rows[row]) for row in rows) == 1
            if text and not (is_alone and columns.start == left and len(columns) > 1):
                copies.append((rows, dict.fromkeys(columns, text)))
        for rows, cells in copies:
            for row in rows:
                self.rows[row].update(cells)

    def _mark_hidden_columns(self, header: dict[int, str]) -> None:
        if self.hidden_columns:
            for column in {column for cells in self.rows.values() for column in cells}:
                if any(column in hidden for hidden in self.hidden_columns):
                    header[column] = f"{header.get(column, '')} (hidden column)"


def _margin_text(codes: str) -> str:
    """Without page numbers, which mean nothing off the page."""
    meanings = {"&&": "&", "&P": "\0", "&N": "\0", "&L": " ", "&C": " ", "&R": " "}
    text = _PAGE_NUMBER.sub(" ", _MARGIN_CODE.sub(lambda it: meanings.get(it[0], ""), codes))
    return text if any(map(str.isalnum, text)) else ""
