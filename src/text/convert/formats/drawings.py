"""DrawingML: the shapes, tables, charts and SmartArt of a slide or a sheet."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ..converted import Omissions
from .charts import office_chart
from .escaping import escape_span
from .grid import Grid
from .markdown import blocks, markdown_table
from .parts import Parts, attribute, child, first, is_on, tag
from .slide_text import Outline, equation, hidden_shape
from .text_effects import linked, shifted, struck
from .xml_package import Element

_SCHEMES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_LABELS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


@dataclass
class Drawing:
    parts: Parts
    name: str
    omissions: Omissions
    where: str

    def shapes(self, group: Element) -> Iterator[str]:
        for shape in group:
            kind = tag(shape)
            if kind in ("sp", "cxnSp", "pic", "graphicFrame", "grpSp"):
                text = self._shape(kind, shape)
                if text.strip() and is_on(first(shape, "cNvPr").get("hidden")):
                    text = hidden_shape(text)
                yield text
            elif kind == "AlternateContent":  # The same thing twice, for new and old programs.
                yield from self.shapes(shape[0])
            elif kind.endswith("Anchor"):
                yield from self.shapes(shape)
            elif kind == "contentPart":
                yield self.omissions.mark("ink", self.where)

    def _shape(self, kind: str, shape: Element) -> str:
        if kind == "grpSp":
            return blocks(self.shapes(shape))
        if kind == "graphicFrame":
            return self._frame(shape)
        if kind == "pic":
            is_media = next(shape.iter("{*}videoFile", "{*}audioFile"), None) is not None
            return self._omit("media" if is_media else "image", shape)
        if attribute(first(shape, "ph"), "type") in ("sldNum", "sldImg"):
            return ""
        text = self.text(child(shape, "txBody"), shape)
        return text or ("" if first(shape, "blip") is None else self._omit("image", shape))

    def _omit(self, what: str, shape: Element) -> str:
        return self.omissions.mark(what, self.where, attribute(first(shape, "cNvPr"), "descr"))

    def _frame(self, frame: Element) -> str:
        if (grid := first(frame, "tbl")) is not None:
            return self._table(grid)
        for name, link, what, read in (
            ("chart", "id", "chart", office_chart),
            ("relIds", "dm", "diagram", self._diagram),
        ):
            if (reference := first(frame, name)) is not None:
                part = self.parts.target(self.name, reference, link)
                text = read(self.parts.xml(part)) if part in self.parts else ""
                return text or self._omit(what, frame)
        return self._omit("embedded_object", frame)

    def _table(self, element: Element) -> str:
        grid = Grid()
        for y, row in enumerate(element.iterchildren("{*}tr")):
            for x, cell in enumerate(row.iterchildren("{*}tc")):
                if is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")):
                    continue
                if text := self.text(child(cell, "txBody"), in_cell=True):
                    grid.rows[y][x] = text
                grid.span(y, x, int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1)))
        return markdown_table(grid.lines())

    def _diagram(self, model: Element) -> str:
        """SmartArt as a nested list, since its points make a tree."""
        points = {it.get("modelId"): self.text(child(it, "t"), in_cell=True) for it in model[0]}
        below = defaultdict(list)
        for link in sorted(model.iter("{*}cxn"), key=lambda it: int(it.get("srcOrd", 0))):
            if link.get("type", "parOf") == "parOf":
                below[link.get("srcId")].append(link.get("destId"))
        outline = Outline()

        def visit(point: str, level: int) -> None:
            outline.add(text := points.pop(point, ""), level, bullet=True)
            for next_point in below.pop(point, ()):
                visit(next_point, level + bool(text))

        for point in [it.get("modelId") for it in model[0] if it.get("type") == "doc"] + [*points]:
            visit(point, 0)
        return outline.markdown()

    def text(self, body: Element, shape: Element = None, in_cell: bool = False) -> str:
        if body is None:
            return ""
        outline = Outline(in_cell)
        for paragraph in body.iterchildren("{*}p"):
            if not (text := "".join(self._runs(paragraph))).strip():
                continue
            own = child(paragraph, "pPr")
            level = 0 if own is None else int(own.get("lvl", 0))
            bullet = _bullet(own)
            if bullet is None and shape is not None:
                bullet = self.inherited_bullet(shape, level)
            if bullet is not None and tag(bullet) == "buAutoNum":
                kind = bullet.get("type", "")
                label = next((it for end, it in _LABELS.items() if kind.endswith(end)), "{}.")
                numbering = (_SCHEMES.get(kind[:7], "1"), label, int(bullet.get("startAt", 1)))
                outline.add(text, level, numbering=numbering)
            else:
                outline.add(text, level, bullet=bullet is not None and tag(bullet) != "buNone")
        return outline.markdown()

    def inherited_bullet(self, shape: Element, level: int) -> Element:
        return list_bullet(first(shape, "lstStyle"), level)

    def _runs(self, paragraph: Element) -> Iterator[str]:
        for run in paragraph:
            kind = tag(run)
            if kind in ("r", "fld"):
                text, style = getattr(child(run, "t"), "text", "") or "", child(run, "rPr")
                if style is None:
                    yield escape_span(text)
                    continue
                text = shifted(text, float(style.get("baseline", "0").rstrip("%")))
                if (link := child(style, "hlinkClick")) is not None:
                    text = linked(text, self.parts.target(self.name, link))
                is_struck = style.get("strike", "noStrike") != "noStrike"
                yield escape_span(struck(text) if is_struck else text)
            elif kind == "br":
                yield "\n"
            elif kind == "AlternateContent":
                yield from self._runs(run[0])
            elif kind in ("m", "oMath", "oMathPara"):
                for formula in run.iter("{*}oMath"):
                    yield equation(formula) or self.omissions.mark("equation", self.where)


def list_bullet(styles: Element, level: int) -> Element:
    return _bullet(child(styles, f"lvl{level + 1}pPr"))


def _bullet(style: Element) -> Element:
    kinds = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")
    return None if style is None else next(style.iterchildren(*kinds), None)
