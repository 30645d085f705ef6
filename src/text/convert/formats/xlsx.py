"""XLSX, read from its XML.

The libraries that are fast round numbers or lose their formats. openpyxl is slow, and when it
streams it sees no merged cells, hidden rows or comments.
"""

import re
from collections.abc import Iterator
from functools import cache

from ..converted import Omissions
from .drawings import Drawing
from .grid import Grid
from .number_formats import BUILT_IN, Formatter, formatter, iso_date
from .parts import Parts, attribute, child, first, is_on, tag
from .text_effects import shifted, struck
from .xml_package import Element

_SHEET_TAGS = ("{*}row", "{*}col", "{*}mergeCell", "{*}hyperlink", "{*}headerFooter")
_SHIFTS = {"superscript": 1, "subscript": -1}


class Xlsx:
    def __init__(self, parts: Parts, omissions: Omissions) -> None:
        self._parts, self._omissions = parts, omissions
        [self._name] = parts.linked("", "officeDocument")
        self._book = parts.xml(self._name)
        self._struck: set[str | None] = set()  # The styles whose font is struck through.
        self._formats = [*self._read_formats()] or [formatter("")]
        self._strings = [
            _text(item)
            for name in parts.linked(self._name, "sharedStrings")
            for item in parts.stream(name, "{*}si")
        ]

    def sheets(self) -> Iterator[str]:
        for number, sheet in enumerate(child(self._book, "sheets"), 1):
            if name := self._parts.target(self._name, sheet):
                where = f"sheet {number}"
                grid = self._grid(name, where)
                grid.comments += self._comments(name)
                hidden = sheet.get("state", "visible") != "visible"
                yield grid.as_sheet(
                    sheet.get("name"),
                    hidden,
                    [*drawings(self._parts, name, self._omissions, where)],
                )

    def _read_formats(self) -> Iterator[Formatter]:
        from_1904 = is_on(attribute(first(self._book, "workbookPr"), "date1904"))
        for name in self._parts.linked(self._name, "styles"):
            styles = self._parts.xml(name)
            codes = BUILT_IN | {
                int(it.get("numFmtId")): it.get("formatCode", "")
                for it in styles.iterfind("{*}numFmts/{*}numFmt")
            }
            fonts = styles.iterfind("{*}fonts/{*}font")
            struck_fonts = {str(at) for at, font in enumerate(fonts) if _is_struck(font)}
            for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                if style.get("fontId") in struck_fonts:
                    self._struck.add(str(at))
                yield formatter(codes.get(int(style.get("numFmtId", 0)), ""), from_1904)

    def _grid(self, name: str, where: str) -> Grid:
        grid, y = Grid(), -1
        for element in self._parts.stream(name, *_SHEET_TAGS):
            kind, hidden = tag(element), is_on(element.get("hidden"))
            if kind == "row":
                y, x = int(float(element.get("r", y + 2))) - 1, -1
                if hidden:
                    grid.hidden_rows.add(y)
                for cell in element.iterchildren("{*}c"):
                    place = cell.get("r")
                    x = _column(place.rstrip("0123456789")) if place else x + 1
                    if len(cell) and (text := self._cell(cell, where).strip()):
                        is_struck = self._struck and cell.get("s") in self._struck
                        grid.rows[y][x] = struck(text) if is_struck else text
            elif kind == "mergeCell":
                start, _, end = element.get("ref").partition(":")
                (top, left), (bottom, right) = _place(start), _place(end or start)
                grid.merged.append((range(top, bottom + 1), range(left, right + 1)))
            elif kind == "hyperlink":
                grid.link(*_place(element.get("ref")), self._parts.target(name, element))
            elif kind == "headerFooter":  # Its children are oddHeader, firstFooter and the like.
                grid.margins += [(tag(it)[-6:], it.text or "") for it in element]
            elif hidden and element.get("min"):
                columns = range(int(element.get("min")) - 1, int(element.get("max")))
                grid.hidden_columns.append(columns)
        return grid

    def _cell(self, cell: Element, where: str) -> str:
        kind, stored, formula = cell.get("t"), "", None
        for part in cell:
            if (ending := part.tag[-2:]) == "}v":
                stored = part.text or ""
            elif ending == "}f":
                formula = part
            elif ending == "is":
                return _text(part)
        if not stored:
            if formula is None or kind == "str":
                return ""
            # A workbook written by a script holds formulas that nothing has computed.
            return f"={formula.text}" if formula.text else self._omissions.mark("formula", where)
        if kind == "s":
            return self._strings[int(stored)]
        if kind is None or kind == "n":
            style = int(cell.get("s") or 0)
            return self._formats[style if style < len(self._formats) else 0](stored)
        if kind == "b":
            return str(is_on(stored)).upper()
        if kind == "e" and cell.get("vm"):  # A picture in a cell is stored as an error.
            return self._omissions.mark("image", where)
        return iso_date(stored) if kind == "d" else _unescaped(stored)

    def _comments(self, name: str) -> Iterator[tuple[int, int, str]]:
        threads = [
            (*_place(it.get("ref")), it.findtext("{*}text", ""))
            for part in self._parts.linked(name, "threadedComment")
            for it in self._parts.xml(part).iter("{*}threadedComment")
        ]
        yield from threads
        # Each thread has a copy among the plain comments, for older programs.
        copied = {thread[:2] for thread in threads}
        for part in self._parts.linked(name, "comments"):
            for comment in self._parts.xml(part).iter("{*}comment"):
                if (place := _place(comment.get("ref"))) not in copied:
                    yield *place, _text(comment[0])


def drawings(parts: Parts, name: str, omissions: Omissions, where: str) -> Iterator[str]:
    """What floats over a sheet."""
    for part in parts.linked(name, "drawing"):
        drawing = Drawing(parts, part, omissions, where)
        yield from drawing.shapes(parts.xml(part))
    for kind, _ in parts.links(name).values():
        if kind in ("oleObject", "package"):
            yield omissions.mark("embedded_object", where)
        elif kind in ("ctrlProp", "control"):
            yield omissions.mark("form_control", where)


def _text(item: Element) -> str:
    """Without the phonetic guides that Japanese text carries."""
    text = ""
    for run in item:
        if run.tag.endswith("}t"):
            text += run.text or ""
        elif run.tag.endswith("}r"):
            shift = _SHIFTS.get(attribute(first(run, "vertAlign"), "val"), 0)
            words = shifted(run.findtext("{*}t", ""), shift)
            text += struck(words) if _is_struck(run) else words
    return _unescaped(text)


def _is_struck(font: Element) -> bool:
    strike = first(font, "strike")
    return strike is not None and is_on(strike.get("val", "1"))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return re.sub("_x(00[01][0-9A-F]|005F)_", lambda it: chr(int(it[1], 16)), text)


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.upper().replace("$", ""):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _place(reference: str) -> tuple[int, int]:
    cell = reference.partition(":")[0]
    letters = cell.rstrip("0123456789")
    return int(cell[len(letters) :] or 1) - 1, _column(letters)
