"""From a file to Markdown. The filename's suffix picks the format."""

from contextlib import suppress

from ...domain.document import suffix_of
from ...domain.errors import EmptyDocument, NoText, TooLarge, Unconvertible, UnsupportedDocument
from .converted import Converted
from .converters import Converters
from .formats import plain
from .formats.escaping import escape
from .formats.ocr import INSTALL_OCR
from .formats.ocr import has_ocr as has_ocr
from .limits import ESCAPED_IN_SERVER

# Raise it when a file would get a better text, so that `knowledge reconvert` takes it up.
CONVERTER_VERSION = 2

_PICTURES = ("png", "jpg", "jpeg", "tif", "tiff", "bmp", "gif", "webp")
# By suffix: the module in `formats` that a converter process runs.
FORMATS = {
    **dict.fromkeys(["csv", "tsv"], "delimited"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "json_text"),
    **dict.fromkeys(["html", "htm", "xhtml"], "web_page"),
    **dict.fromkeys(["docx", "docm", "dotx", "doc", "odt", "ott", "rtf"], "office"),
    "epub": "ebook",
    **dict.fromkeys(["xlsx", "xlsm", "xltx", "xlsb", "xls", "ods"], "office"),
    **dict.fromkeys(["pptx", "pptm", "ppsx", "potx", "ppt", "pps", "odp"], "office"),
    **dict.fromkeys(_PICTURES, "picture"),
    "pdf": "pdf",
    "eml": "mail",
    "msg": "outlook",
    "ipynb": "notebook",
}
_SAVE_AS = {
    **dict.fromkeys(["pages", "wps"], "DOCX"),
    "numbers": "XLSX",
}
# People rename a workbook to .csv, or a document to .pdf, in the hope of converting it.
_MISTAKEN_FOR = ("delimited", "web_page", "pdf")
_OFFICE_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1")
_CONVERTERS = Converters()


def has_converter(filename: str) -> bool:
    return suffix_of(filename) in FORMATS or suffix_of(filename) in _SAVE_AS


def needs_conversion(filename: str) -> bool:
    """Whether its bytes are no text to read or edit, as those of a CSV or an HTML file are."""
    has_suffix = "." in filename  # A script may be called `pdf` or `doc`.
    return has_suffix and FORMATS.get(suffix_of(filename)) in ("office", "pdf", "ebook")


def require_text_in_picture(filename: str, data: bytes) -> None:
    """Refuse a photo or an icon at a glance, since OCR of a folder of them would take hours."""
    if suffix_of(filename) in _PICTURES and has_ocr():
        with suppress(Unconvertible, TooLarge):
            if _CONVERTERS.run("picture_glance", data, None).markdown:
                return
        raise NoText("The picture is no page or screenshot. `knowledge add` reads it anyway.")


def convert_file(filename: str, data: bytes, charset: str | None) -> Converted:
    suffix = suffix_of(filename)
    if not data:
        raise EmptyDocument("The file is empty. Add it once it has content.")
    if suffix in _SAVE_AS:
        raise UnsupportedDocument(
            f"A .{suffix} file cannot be converted. Save it as {_SAVE_AS[suffix]} or PDF."
        )
    if suffix in _PICTURES and not has_ocr():
        raise UnsupportedDocument(f"A .{suffix} file is a picture. {INSTALL_OCR}")
    if FORMATS.get(suffix) in _MISTAKEN_FOR and data.startswith(_OFFICE_STARTS):
        converted = _CONVERTERS.run("office", data, charset)
    elif suffix in FORMATS:
        converted = _CONVERTERS.run(FORMATS[suffix], data, charset)
    else:
        text = plain.to_markdown(suffix, data, charset)
        converted = _escaped(text) if plain.is_escaped(filename) else Converted(text)
    if not converted.markdown.strip():
        raise NoText("The file holds no text.")
    return converted


def _escaped(text: str) -> Converted:
    if len(text) <= ESCAPED_IN_SERVER:
        return Converted(escape(text))
    return _CONVERTERS.run("prose", text.encode(), "utf-8")
