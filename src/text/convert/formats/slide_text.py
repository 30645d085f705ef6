"""How a slide and its text are written, whatever file they came from."""

from collections.abc import Iterable
from io import BytesIO
from zipfile import ZipFile

import anydoc
from lxml import etree

from .escaping import escape_line_starts
from .markdown import blocks, markdown_heading
from .xml_package import Element

# The kind of numeral (1, a, A, i or I), the label around it, and the first number.
Numbering = tuple[str, str, int]


def slide(
    number: int, title: str, hidden: bool, body: Iterable[str], notes: str, comments: Iterable[str]
) -> str:
    """Every piece is Markdown already."""
    parts = [*body, notes.strip() and f"Notes: {notes}", *(f"Comment: {it}" for it in comments)]
    if not title and not any(map(str.strip, parts)):
        return ""
    name = (title or f"Slide {number}") + " (hidden slide)" * hidden
    return blocks([markdown_heading(2, name), *parts])


def master(texts: Iterable[str]) -> str:
    """The text that masters put on the slides. It stands once, after the last slide."""
    found = [text for text in dict.fromkeys(map(str.strip, texts)) if text]
    return blocks([markdown_heading(2, "Slide master"), *found]) if found else ""


def hidden_shape(text: str) -> str:
    return blocks(["(hidden shape)", text, "(end of hidden shape)"])


class Outline:
    """The paragraphs of one shape or cell, with the numbers that a slide show gives them."""

    def __init__(self, in_cell: bool = False) -> None:
        self._in_cell = in_cell
        self._lines: list[str] = []
        self._counts: dict[int, tuple[Numbering, int]] = {}
        self._open: list[tuple[int, int]] = []  # Each enclosing item's level and indentation.

    def add(
        self, text: str, level: int, bullet: bool = False, numbering: Numbering | None = None
    ) -> None:
        if not (text := text.strip()):
            return
        # A list goes on past deeper paragraphs, and ends at any other.
        before = self._counts.get(level)
        self._counts = {at: it for at, it in self._counts.items() if at < level}
        label = ""
        if numbering:
            count = before[1] + 1 if before and before[0] == numbering else numbering[2]
            self._counts[level] = (numbering, count)
            label = numbering[1].format(numeral(count, numbering[0])) + " "
        if self._in_cell:
            self._lines.append(label + text)
        elif label or bullet:
            self._add_item(label, escape_line_starts(text), level)
        else:
            self._lines.append("\n" * bool(self._open) + escape_line_starts(text))
            self._open = []

    def _add_item(self, label: str, text: str, level: int) -> None:
        gap = "\n" * bool(self._lines and not self._open)
        opens_list = bool(self._open) and self._open[-1][0] < level
        self._open = [it for it in self._open if it[0] < level]
        indent = self._open[-1][1] if self._open else 0
        # Markdown has only Arabic numerals, so any other label follows a bullet.
        is_native = label[:-2].isdecimal() and label[-2] in ".)"
        marker, text = (label, text) if is_native else ("- ", label + text)
        if is_native and label[:-2] != "1" and opens_list:
            gap = "\n"  # Only a list that starts at 1 can follow a line of text directly.
        self._open.append((level, inner := indent + len(marker)))
        self._lines.append(gap + " " * indent + marker + text.replace("\n", "\n" + " " * inner))

    def markdown(self) -> str:
        return "\n".join(self._lines)


def numeral(number: int, kind: str) -> str:
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if kind in "aA":
        return chr(ord(kind) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    text = ""
    for digit, signs in zip(f"{number:04}", ("m  ", "cdm", "xlc", "ivx"), strict=True):
        one, five, ten = list(signs)
        usual = five * (int(digit) // 5) + one * (int(digit) % 5)
        text += {"4": one + five, "9": one + ten}.get(digit, usual)
    return text.upper() if kind == "I" else text


def equation(formula: Element) -> str:
    """Office's math as LaTeX. anydoc reads it only from a file, so it gets a small one."""
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr(
            "word/document.xml",
            '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<body><p>{etree.tostring(formula, with_tail=False).decode()}</p></body></document>",
        )
    return anydoc.to_markdown_bytes(file.getvalue(), "docx").strip()


def mathml(formula: Element) -> str:
    """OpenDocument's math as LaTeX, in the same way."""
    space = "urn:oasis:names:tc:opendocument:xmlns"
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr(
            "content.xml",
            f'<document-content xmlns="{space}:office:1.0" xmlns:t="{space}:text:1.0" '
            f'xmlns:d="{space}:drawing:1.0"><body><text><t:p><d:frame><d:object>'
            f"{etree.tostring(formula, with_tail=False).decode()}"
            "</d:object></d:frame></t:p></text></body></document-content>",
        )
    return anydoc.to_markdown_bytes(file.getvalue(), "odt").strip()
