"""PPTX, read from its XML."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..converted import Omissions
from .drawings import Drawing, list_bullet
from .escaping import escape
from .markdown import blocks
from .parts import Parts, attribute, child, first
from .slide_text import master, slide
from .xml_package import Element


def slides(parts: Parts, omissions: Omissions) -> Iterator[str]:
    [deck] = parts.linked("", "officeDocument")
    templates: dict[str, Element] = {}
    used: list[str] = []
    for number, entry in enumerate(parts.xml(deck).iterfind("{*}sldIdLst/{*}sldId"), 1):
        name = parts.target(deck, entry)
        yield _Slide(parts, name, omissions, f"slide {number}", templates).markdown(number)
        for layout in parts.linked(name, "slideLayout"):
            used += [layout, *parts.linked(layout, "slideMaster")]
    yield master(
        Drawing(parts, name, omissions, "slide master").text(child(shape, "txBody"))
        for name in dict.fromkeys(used)
        for shape in (templates[name] if name in templates else parts.xml(name)).iter("{*}sp")
        if first(shape, "ph") is None  # A placeholder's text is a prompt, which no slide shows.
    )


@dataclass
class _Slide(Drawing):
    templates: dict[str, Element]  # The layouts and masters that have been read, by name.

    def markdown(self, number: int) -> str:
        page = self.parts.xml(self.name)
        shapes, title = list(first(page, "spTree")), ""
        for shape in shapes:
            if shape.tag.endswith("}sp") and _role(shape) in ("title", "ctrTitle"):
                title = self.text(child(shape, "txBody"), in_cell=True)
                shapes.remove(shape)
                break
        body = [*self.shapes(shapes)]
        if first(first(page, "bg"), "blip") is not None:
            body.append(self.omissions.mark("image", self.where))
        hidden = page.get("show") in ("0", "false")
        return slide(number, title, hidden, body, blocks(self._notes()), [*self._comments()])

    def _notes(self) -> Iterator[str]:
        for name in self.parts.linked(self.name, "notesSlide"):
            shapes = first(self.parts.xml(name), "spTree")
            yield from Drawing(self.parts, name, self.omissions, self.where).shapes(
                shape for shape in shapes if _role(shape) not in ("hdr", "ftr", "dt")
            )

    def _comments(self) -> Iterator[str]:
        for name in self.parts.linked(self.name, "comments"):
            for line in self.parts.xml(name).iter("{*}text", "{*}p"):
                yield escape("".join(line.itertext()))

    def inherited_bullet(self, shape: Element, level: int) -> Element:
        """A placeholder takes its bullets and numbers from its layout, or that from its master."""
        bullet = super().inherited_bullet(shape, level)
        if bullet is not None or (placeholder := first(shape, "ph")) is None:
            return bullet
        name, is_body = self.name, _role(shape) in ("", "body", "obj")
        for kind in ("slideLayout", "slideMaster"):
            if not (name := next(iter(self.parts.linked(name, kind)), "")):
                return None
            if name not in self.templates:
                self.templates[name] = self.parts.xml(name)
            for other in self.templates[name].iter("{*}ph"):
                if (
                    other.get("idx") == placeholder.get("idx")
                    if kind == "slideLayout"
                    else is_body and other.get("type") == "body"
                ):
                    styles = first(other.getparent().getparent().getparent(), "lstStyle")
                    if (bullet := list_bullet(styles, level)) is not None:
                        return bullet
        return list_bullet(first(self.templates[name], "bodyStyle"), level) if is_body else None


def _role(shape: Element) -> str:
    return attribute(first(shape, "ph"), "type")
