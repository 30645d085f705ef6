"""What OpenDocument's sheets and slides share: styles, text, tables and shapes."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from ..converted import Omissions
from .charts import open_document_chart
from .escaping import escape_span
from .grid import Grid
from .markdown import blocks, markdown_table, require_room
from .parts import Parts, attribute, child, first, tag
from .slide_text import Outline, hidden_shape, mathml
from .text_effects import linked, shifted, struck
from .xml_package import Element, open_document_namespace

OFFICE, STYLE, TABLE, TEXT = map(open_document_namespace, ("office", "style", "table", "text"))


class OpenDocument:
    def __init__(self, parts: Parts, omissions: Omissions) -> None:
        self.parts, self.omissions, self.where = parts, omissions, ""
        self.content = parts.xml("content.xml")
        self._struck: dict[str, bool] = {}
        self._own_styles = _styles(self.content)

    @cached_property
    def _style_part(self) -> Element:
        return self.parts.xml("styles.xml") if "styles.xml" in self.parts else self.content

    @cached_property
    def _shared_styles(self) -> dict[str, Element]:
        return _styles(self._style_part)

    @cached_property
    def masters(self) -> dict[str, Element]:
        pages = self._style_part.iterfind("{*}master-styles/{*}master-page")
        return {attribute(it, "name"): it for it in pages}

    def style(self, name: str) -> Element:
        if not name or name in self._own_styles:
            return self._own_styles.get(name)
        return self._shared_styles.get(name)

    def setting(self, element: Element, group: str, name: str) -> str:
        """One property of the element's style."""
        return attribute(child(self.style(attribute(element, "style-name")), group), name)

    def is_struck(self, style: str) -> bool:
        if style not in self._struck:
            font = child(self.style(style), "text-properties")
            lines = {attribute(font, f"text-line-through-{it}") for it in ("style", "type")}
            self._struck[style] = "none" not in lines and any(lines)
        return self._struck[style]

    def plain(self, element: Element) -> str:
        text = element.text or ""
        for part in element:
            kind = tag(part)
            if kind == "s":
                text += " " * min(int(part.get(TEXT + "c", 1)), 100)
            elif kind in ("tab", "line-break"):
                text += "\t" if kind == "tab" else "\n"
            elif kind == "span":
                position = self.setting(part, "text-properties", "text-position")
                shift = (
                    -1 if position.startswith(("sub", "-")) else bool(re.match("s|[1-9]", position))
                )
                words = shifted(self.plain(part), shift)
                text += struck(words) if self.is_struck(attribute(part, "style-name")) else words
            elif kind not in ("annotation", "page-number"):
                text += linked(self.plain(part), attribute(part, "href"))
            text += part.tail or ""
        return text

    def lines(self, element: Element) -> str:
        return "\n".join(map(self.plain, element.iter(TEXT + "p")))

    def text(self, box: Element, in_cell: bool = False) -> str:
        outline = Outline(in_cell)
        for block in box:
            if block.tag == TEXT + "list":
                self._list(block, outline, 0, None)
            elif block.tag in (TEXT + "p", TEXT + "h"):
                outline.add(escape_span(self.plain(block)), 0)
        return outline.markdown()

    def _list(self, items: Element, outline: Outline, level: int, style: Element) -> None:
        if name := items.get(TEXT + "style-name"):
            style = self.style(name)
        levels = () if style is None else style
        marker = next((it for it in levels if it.get(TEXT + "level") == str(level + 1)), None)
        numeral, start = attribute(marker, "num-format"), attribute(marker, "start-value", "1")
        around = (attribute(marker, name).strip("{} ") for name in ("num-prefix", "num-suffix"))
        label = "{}".join(around)
        for item in items:
            start = item.get(TEXT + "start-value", start)
            is_marked = tag(item) == "list-item"
            for block in item:
                if block.tag == TEXT + "list":
                    self._list(block, outline, level + 1, style)
                else:
                    numbering = (numeral, label, int(start)) if numeral and is_marked else None
                    outline.add(escape_span(self.plain(block)), level, is_marked, numbering)
                    is_marked = False

    def shapes(self, group: Element) -> Iterator[str]:
        for shape in group:
            if ":drawing:" not in shape.tag or attribute(shape, "class") == "page-number":
                continue
            if (kind := tag(shape)) in ("g", "a"):
                text = blocks(self.shapes(shape))
            elif kind == "control":
                text = self.omissions.mark("form_control", self.where)
            else:
                text = self._frame(shape) if kind == "frame" and len(shape) else self.text(shape)
            if text.strip() and attribute(shape, "display") in ("none", "printer"):
                text = hidden_shape(text)
            yield text

    def _frame(self, frame: Element) -> str:
        """Its first child is the thing itself, and any other is a preview."""
        kind, text = tag(content := frame[0]), ""
        if kind == "text-box":
            return self.text(content)
        if kind == "table":
            return self._table(content)
        if attribute(frame, "placeholder") == "true":
            return ""
        what = {"image": "image", "plugin": "media"}.get(kind, "embedded_object")
        name = posixpath.normpath(attribute(content, "href") + "/content.xml")
        if kind == "object" and (name in self.parts or first(content, "math") is not None):
            inner = self.parts.xml(name) if name in self.parts else first(content, "math")
            if tag(inner) == "math":
                what, text = "equation", mathml(inner)
            elif first(inner, "chart") is not None:
                what, text = "chart", open_document_chart(inner)
        caption = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
        return blocks([text or self.omissions.mark(what, self.where, caption), self.text(content)])

    def _table(self, element: Element) -> str:
        grid = Grid()
        for y, row in enumerate(element.iter(TABLE + "table-row")):
            x = 0
            for cell in row:
                require_room(x + (repeats := int(cell.get(TABLE + "number-columns-repeated", 1))))
                if cell.tag == TABLE + "table-cell" and (text := self.text(cell, in_cell=True)):
                    grid.rows[y].update(dict.fromkeys(range(x, x + repeats), text))
                    note_span(grid, cell, y, x)
                x += repeats
        return markdown_table(grid.lines())


def note_span(grid: Grid, cell: Element, y: int, x: int) -> None:
    down = int(cell.get(TABLE + "number-rows-spanned", 1))
    across = int(cell.get(TABLE + "number-columns-spanned", 1))
    grid.span(y, x, down, across)


def _styles(root: Element) -> dict[str, Element]:
    groups = root.iterchildren(OFFICE + "styles", OFFICE + "automatic-styles")
    return {style.get(STYLE + "name", "?"): style for group in groups for style in group}
