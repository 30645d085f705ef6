"""A PDF, page by page: its own text where it has that, and else what OCR reads."""

import time
from typing import Any

import pypdfium2
from pypdfium2 import raw

from .....domain.errors import ConversionTooCostly, EncryptedDocument, NoText
from ...converted import Converted, Omissions
from ...limits import LAYOUT_SECONDS
from .. import ocr
from ..escaping import escape
from ..layout import page as layout
from ..layout.page import Block
from ..layout.ruled import joined
from .annotations import Annotations, is_inside
from .graphics import Graphics
from .strikes import mark_struck
from .text import Box, PageText

_STAMP_CHARACTERS = 200  # A scan may have this much real text, as a page number or a stamp.
_OUTLINED_SEGMENTS = 300  # A page with no text and this many may have letters drawn as shapes.
_PICTURE_SHARE = 0.03  # Of the page. A smaller picture is a logo or an ornament.


def to_markdown(data: bytes, charset: str | None) -> Converted:
    return _Conversion(_open(data)).result()


def _open(data: bytes) -> Any:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise EncryptedDocument(
                "The PDF needs a password. Save a copy without one, and add that."
            ) from None
        raise
    document.init_forms()
    return document


class _Conversion:
    def __init__(self, document: Any) -> None:
        self._document = document
        self._omissions = Omissions()
        self._reader = ocr.Reader()
        self._pages: list[list[Block]] = []
        self._scans: list[int] = []
        self._has_text = False

    def result(self) -> Converted:
        deadline = time.monotonic() + LAYOUT_SECONDS
        for index in range(len(self._document)):
            try:
                page = self._document[index]
            except pypdfium2.PdfiumError:
                self._pages.append([self._omissions.mark("damaged_page", f"page {index + 1}")])
                continue
            read = self._read if time.monotonic() < deadline else self._read_quickly
            self._pages.append(read(page, index))
            page.close()
        # OCR comes last, so that it cannot use up the time of the pages that have text.
        timed_out = [index for index in self._scans if not self._read_scan(index)]
        if not self._has_text:
            if not ocr.has_ocr():
                raise NoText(f"The PDF holds no text that can be read. {ocr.INSTALL_OCR}")
            if timed_out:
                raise ConversionTooCostly(ocr.TIMED_OUT)
            raise NoText("The PDF holds no text, and OCR found none.")
        self._pages.append(self._parts_not_on_pages())
        return self._omissions.of(layout.to_markdown(self._pages))

    def _read(self, page: Any, index: int) -> list[Block]:
        where = f"page {index + 1}"
        text = PageText(page)
        graphics = Graphics(page, text)
        form = self._document.formenv and self._document.formenv.raw
        across, down = joined(graphics.across), joined(graphics.down)
        annotations = Annotations(page, form, text, down)
        words = annotations.words
        mark_struck(words, graphics.across)
        marks = ["attachment"] * bool(annotations.attachments)
        page_area = page.get_width() * page.get_height()
        if len(text.undecoded) > 0.4 * len(text.words):
            self._scans.append(index)
            undecoded = set(text.undecoded)
            words = [word for word in words if word not in undecoded]
        elif _is_scan(text, graphics, page_area):
            self._scans.append(index)
        else:
            is_lost = any("\ufffd" in word.text for word in text.undecoded)
            marks += ["unreadable_text"] * (is_lost or len(text.undecoded) > 2)
            marks += ["image"] * any(
                _area(box) > _PICTURE_SHARE * page_area and not _is_background(box, text)
                for box in graphics.pictures
            )
            drawn = sum(map(_area, graphics.figures))
            marks += ["drawing"] * (graphics.has_bars or drawn > _PICTURE_SHARE * page_area)
        self._has_text |= bool(words or annotations.notes)
        return [
            *layout.arrange(words, across, down),
            *map(escape, annotations.notes),
            *(self._omissions.mark(what, where) for what in marks),
        ]

    def _read_quickly(self, page: Any, index: int) -> list[Block]:
        """Text alone, so that a file of thousands of pages ends in time."""
        text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "-")
        self._has_text |= bool(text.strip())
        return [escape(text), self._omissions.mark("layout", f"page {index + 1}")]

    def _read_scan(self, index: int) -> bool:
        """False if the page stays unread."""
        page, where = self._pages[index], f"page {index + 1}"
        words = self._reader.read(lambda: self._picture(index)) if ocr.has_ocr() else None
        if words:
            # OCR has read the page's real text too, but not the notes on it.
            page[:] = [*layout.arrange(words), *(it for it in page if isinstance(it, str))]
            page += ocr.gaps(words, where, self._omissions)
            self._has_text = True
        else:
            page.append(self._omissions.mark("scanned_page" if words is None else "image", where))
        return words is not None

    def _picture(self, index: int) -> Any:
        page = self._document[index]
        scale = min(ocr.LONGEST_SIDE / max(page.get_size()), 200 / 72)
        picture = page.render(scale=scale).to_pil().convert("RGB")
        page.close()
        return picture

    def _parts_not_on_pages(self) -> list[Block]:
        files = range(self._document.count_attachments())
        names = [self._document.get_attachment(at).get_name() for at in files]
        marks: list[Block] = [
            self._omissions.mark("attachment", f"attachment {number}", name)
            for number, name in enumerate(names, 1)
        ]
        if self._document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            marks.append(self._omissions.mark("form", "the whole file"))
        return marks


def _is_scan(text: PageText, graphics: Graphics, page_area: float) -> bool:
    if not text.words:
        return bool(graphics.pictures) or graphics.segments > _OUTLINED_SEGMENTS
    return (
        sum(map(_area, graphics.pictures)) > page_area / 2
        and sum(len(word.text) for word in text.words) < _STAMP_CHARACTERS
        and not text.is_invisible
    )


def _is_background(picture: Box, text: PageText) -> bool:
    over = [word for word in text.words if is_inside(word, picture)]
    covered = sum((word.right - word.left) * word.size for word in over)
    return bool(over) and (text.is_invisible or covered > 0.05 * _area(picture))


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
