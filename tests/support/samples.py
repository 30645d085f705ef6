"""Small files of each format."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

_WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def saved(document) -> bytes:
    document.save(file := BytesIO())
    return file.getvalue()


def zipped(members: dict[str, str | bytes]) -> bytes:
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(rows, formats=None, **cells) -> bytes:
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for place, pattern in (formats or {}).items():
        book.active[place].number_format = pattern
    return saved(book)


def paragraph(text: str, style: str = "") -> str:
    styled = style and f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>'
    return f"<w:p>{styled}<w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body: str, doctype: str = "") -> bytes:
    xml = f"{doctype}<w:document {_WORD}><w:body>{body}</w:body></w:document>"
    return zipped({"word/document.xml": xml})


def pdf(*lines: tuple[int, str], password: bool = False) -> bytes:
    """One page, of lines given as a type size and a text."""
    drawn = " ".join(f"/F {size} Tf 0 -40 Td ({text}) Tj" for size, text in lines)
    stream = f"BT 50 750 Td {drawn} ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>",
    ]
    file, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"<</Size 6/Root 1 0 R{'/Encrypt 5 0 R/ID[<01><01>]' * password}>>"
    index = f"xref\n0 6\n0000000000 65535 f \n{offsets}"
    return f"{file}{index}trailer\n{trailer}\nstartxref\n{len(file)}\n%%EOF\n".encode()
