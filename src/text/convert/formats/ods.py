"""OpenDocument spreadsheets."""

import re
from collections.abc import Iterator

from ..converted import Omissions
from .grid import Grid
from .markdown import require_room
from .number_formats import Formatter, duration, formatter, iso_date
from .odf_drawings import OFFICE, STYLE, TABLE, TEXT, OpenDocument, note_span
from .parts import Parts, attribute, child, is_on, tag
from .text_effects import struck
from .xml_package import Element

_CURRENCY = re.compile(r"[^\d\s().,'’#+−-]+")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


class Ods(OpenDocument):
    def __init__(self, parts: Parts, omissions: Omissions) -> None:
        super().__init__(parts, omissions)
        self._formats: dict[tuple[str, str, str], Formatter] = {}

    def sheets(self) -> Iterator[str]:
        book = child(child(self.content, "body"), "spreadsheet")
        for number, sheet in enumerate(book.iterchildren(TABLE + "table"), 1):
            self.where = f"sheet {number}"
            drawings = [*self.shapes(sheet.iterfind(TABLE + "shapes/*"))]
            grid = self._grid(sheet, drawings)
            grid.margins = self._margins(sheet)
            hidden = self.setting(sheet, "table-properties", "display") == "false"
            yield grid.as_sheet(sheet.get(TABLE + "name", ""), hidden, drawings)

    def _margins(self, sheet: Element) -> list[tuple[str, str]]:
        name = attribute(self.style(attribute(sheet, "style-name")), "master-page-name")
        return [
            (tag(it).partition("-")[0].title(), " ".join(map(_margin_code, it.iter(TEXT + "p"))))
            for it in self.masters.get(name, ())
            if tag(it).startswith(("header", "footer")) and attribute(it, "display") != "false"
        ]

    def _grid(self, sheet: Element, drawings: list[str]) -> Grid:
        grid, y = Grid(), 0
        styles: list[str] = []  # By column, for the cells that name none.
        for column in sheet.iter(TABLE + "table-column"):
            require_room(end := len(styles) + int(column.get(TABLE + "number-columns-repeated", 1)))
            if _is_hidden(column):
                grid.hidden_columns.append(range(len(styles), end))
            styles += [column.get(TABLE + "default-cell-style-name", "")] * (end - len(styles))
        for row in sheet.iter(TABLE + "table-row"):
            end = y + int(row.get(TABLE + "number-rows-repeated", 1))
            self._read_row(row, y, grid, styles, drawings)
            if cells := grid.rows.get(y):
                require_room(end * (max(cells) + 1))
                grid.rows.update({copy: dict(cells) for copy in range(y + 1, end)})
                grid.hidden_rows.update(range(y, end) if _is_hidden(row) else ())
            y = end
        return grid

    def _read_row(
        self, row: Element, y: int, grid: Grid, styles: list[str], drawings: list[str]
    ) -> None:
        x = 0
        for cell in row:
            end, lines = x + int(cell.get(TABLE + "number-columns-repeated", 1)), []
            for part in cell:
                if part.tag == TEXT + "p":
                    lines.append(self.plain(part))
                elif part.tag == OFFICE + "annotation":
                    grid.comments.append((y, x, self.lines(part)))
                else:
                    drawings += self.shapes([part])
            style = cell.get(TABLE + "style-name") or (styles[x] if x < len(styles) else "")
            if cell.tag == TABLE + "table-cell" and (text := self._value(cell, style, lines)):
                require_room(end)
                for column in range(x, end):
                    grid.rows[y][column] = struck(text) if self.is_struck(style) else text
                note_span(grid, cell, y, x)
            x = end

    def _value(self, cell: Element, style: str, lines: list[str]) -> str:
        kind, shown = cell.get(OFFICE + "value-type", ""), "\n".join(lines).strip()
        if kind in ("float", "currency", "percentage") and (stored := cell.get(OFFICE + "value")):
            if shown in ("TRUE", "FALSE") or (shown.startswith(("Err:", "#")) and shown.strip("#")):
                return shown
            # A style names no sign for the local currency, so the cell's own text has to.
            sign = _CURRENCY.search(shown) if kind == "currency" else None
            key = (style, kind, sign[0] if sign else cell.get(OFFICE + "currency", ""))
            if key not in self._formats:
                usual = "0%" if kind == "percentage" else f'0" {key[2]}"'
                self._formats[key] = formatter(self._format_code(style, key[2]) or usual)
            return self._formats[key](stored)
        if kind == "date":
            return iso_date(cell.get(OFFICE + "date-value", shown))
        if kind == "time" and (span := _DURATION.fullmatch(cell.get(OFFICE + "time-value", ""))):
            days, hours, minutes, seconds = (float(it or 0) for it in span.groups()[1:])
            return span[1] + duration(((days * 24 + hours) * 60 + minutes) * 60 + seconds).zfill(8)
        if kind == "boolean":
            return str(is_on(cell.get(OFFICE + "boolean-value"))).upper()
        if shown or kind:
            return shown or str(cell.get(OFFICE + "string-value", ""))
        return str(cell.get(TABLE + "formula", "")).removeprefix("of:")

    def _format_code(self, name: str, currency: str) -> str:
        """The cell style's number format, in Excel's notation."""
        style = self.style(name)
        if style is None:
            return ""
        if (numbers := self.style(style.get(STYLE + "data-style-name", ""))) is None:
            return self._format_code(style.get(STYLE + "parent-style-name", ""), currency)
        cases = [*numbers.iterchildren(STYLE + "map")]
        tests = [attribute(it, "condition").removeprefix("value()") for it in cases]
        codes = [_section(self.style(attribute(it, "apply-style-name")), currency) for it in cases]
        # Excel's sections stand for positive, negative and zero unless they say otherwise.
        if tests not in ([">=0"], [">0", "<0"], [">0", "<0", "=0"]):
            codes = [
                f"[{it.replace('!=', '<>')}]{code}" for it, code in zip(tests, codes, strict=True)
            ]
        return ";".join([*codes, _section(numbers, currency)])


def _section(style: Element, currency: str) -> str:
    code = ""
    for part in () if style is None else style:
        if (kind := tag(part)) in ("text", "currency-symbol"):
            for sign in part.text or currency * (kind != "text"):
                code += sign if sign == "%" and tag(style) == "percentage-style" else f"\\{sign}"
        elif kind in ("number", "scientific-number", "fraction"):
            digits = ["0"] * min(int(attribute(part, "min-integer-digits", "1")), 30) or ["#"]
            for inner in reversed(part):  # Text among the digits, counted from the right.
                digits.insert(-int(attribute(inner, "position")) or len(digits), f'"{inner.text}"')
            places = attribute(part, "min-decimal-places") or attribute(part, "decimal-places", "0")
            code += "".join(digits) + f".{'0' * min(int(places), 30)}".rstrip(".")
            code += "," * (attribute(part, "display-factor").partition(".")[0].count("0") // 3)
    return code


def _margin_code(element: Element) -> str:
    """A line of a page's header or footer, in Excel's notation."""
    if tag(element) not in ("p", "span", "a"):
        return {"s": " ", "tab": " ", "page-number": "&P", "page-count": "&N"}.get(tag(element), "")
    inner = (_margin_code(it) + (it.tail or "").replace("&", "&&") for it in element)
    return str(element.text or "").replace("&", "&&") + "".join(inner)


def _is_hidden(line: Element) -> bool:
    return bool(line.get(TABLE + "visibility", "visible") != "visible")
