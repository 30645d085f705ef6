"""OpenDocument presentations."""

from collections.abc import Iterator

from .escaping import escape
from .markdown import blocks
from .odf_drawings import OpenDocument
from .parts import attribute, child, tag
from .slide_text import master, slide
from .xml_package import Element


class Odp(OpenDocument):
    def slides(self) -> Iterator[str]:
        deck = child(child(self.content, "body"), "presentation")
        for number, page in enumerate(deck.iterchildren("{*}page"), 1):
            self.where = f"slide {number}"
            top = next((it for it in page if attribute(it, "class") == "title"), None)
            box = child(top, "text-box")
            notes = (it for part in page.iterchildren("{*}notes") for it in part)
            yield slide(
                number,
                "" if top is None else self.text(top if box is None else box, in_cell=True),
                self.setting(page, "drawing-page-properties", "visibility") == "hidden",
                [*self.shapes(it for it in page if it is not top)],
                blocks(self.shapes(notes)),
                [escape(self.lines(it)) for it in page.iterchildren("{*}annotation")],
            )
        yield master(self._master_texts(deck))

    def _master_texts(self, deck: Element) -> Iterator[str]:
        for it in deck.iterchildren("{*}header-decl", "{*}footer-decl"):
            yield escape(it.text or "")
        for name in dict.fromkeys(attribute(page, "master-page-name") for page in deck):
            for shape in self.masters.get(name, ()):
                # A placeholder's text is a prompt, which no slide shows.
                if tag(shape) != "notes" and not attribute(shape, "class"):
                    yield escape(self.lines(shape))
