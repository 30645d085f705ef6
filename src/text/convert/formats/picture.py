"""Image files, read by OCR. A TIFF may have many pages."""

from functools import partial
from io import BytesIO
from typing import Any

from PIL import Image, ImageOps, UnidentifiedImageError

from ....domain.errors import ConversionTooCostly, NoText, TooLarge, UnsupportedDocument
from ..converted import Converted, Omissions
from . import ocr
from .layout import page as layout

# Pillow knows many more, and reads some of those by running another program.
_KINDS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP")


def to_markdown(data: bytes, charset: str | None) -> Converted:
    file, reader, omissions = opened(data), ocr.Reader(), Omissions()
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    read = [reader.read(partial(_page, file, index)) for index in range(count)]
    if not any(read):
        if None in read:
            raise ConversionTooCostly(ocr.TIMED_OUT)
        raise NoText("OCR found no text in the picture.")
    pages: list[list[layout.Block]] = [
        [*layout.arrange(words), *ocr.gaps(words, f"page {n}", omissions)]
        if words
        else [omissions.mark("scanned_page" if words is None else "image", f"page {n}")]
        for n, words in enumerate(read, 1)
    ]
    return omissions.of(layout.to_markdown(pages))


def opened(data: bytes) -> Image.Image:
    try:
        return Image.open(BytesIO(data), formats=_KINDS)
    except UnidentifiedImageError:
        raise UnsupportedDocument(
            "The file is no picture that can be read. Save it as PNG."
        ) from None
    except Image.DecompressionBombError:
        raise TooLarge("The picture has too many pixels. Save it at a lower resolution.") from None


def flattened(file: Image.Image, longest_side: int) -> Image.Image:
    """Upright, no larger than asked, and on white where it is transparent."""
    file.draft("RGB", (longest_side * 3 // 4,) * 2)
    picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith("I;16"):
        picture = picture.point(lambda value: value / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((longest_side, longest_side))
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return picture.convert("RGB")


def _page(file: Image.Image, index: int) -> Any:
    file.seek(index)
    return flattened(file, ocr.LONGEST_SIDE)
