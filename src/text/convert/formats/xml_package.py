"""A zip of XML parts: opened within limits, parsed without entities, edited and zipped again."""

from io import BytesIO
from typing import Any, TypeAlias
from zipfile import ZipFile

from lxml import etree

from ....domain.errors import EncryptedDocument, TooLarge
from ..limits import EXPANDED_BYTES

Element: TypeAlias = etree._Element
NEEDS_PASSWORD = "The file needs a password. Save a copy without one, and add that."
PARSING: dict[str, Any] = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".emf", ".wmf", ".bin", ".ttf")


def open_package(data: bytes) -> ZipFile:
    archive = ZipFile(BytesIO(data))
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise EncryptedDocument(NEEDS_PASSWORD)
    # zipfile gives no more of a member than its stated size, so a false one gains nothing.
    if sum(member.file_size for member in members) > EXPANDED_BYTES:
        raise TooLarge(f"The file expands to more than {EXPANDED_BYTES >> 20} MiB. Split it.")
    return archive


def unzipped(data: bytes) -> dict[str, bytes]:
    """Pictures and other media are not read, so one byte stands for each."""
    with open_package(data) as archive:
        return {
            name: b"0" if name.lower().endswith(_MEDIA) else archive.read(name)
            for name in archive.namelist()
        }


def zipped(parts: dict[str, bytes]) -> bytes:
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def open_document_namespace(name: str) -> str:
    """The prefix that lxml gives to a tag or an attribute in this namespace."""
    return f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"


def parse_xml(xml: bytes) -> Element:
    root = etree.fromstring(xml, etree.XMLParser(huge_tree=True, **PARSING))
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def replace(element: Element, tag: str, text: str = "") -> None:
    """Make it an element that holds only this text. What follows it stays."""
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def enclose(element: Element, tag: str, opening: str, closing: str) -> None:
    """Put text at both ends of its content. The closing text goes in a new child."""
    element.text = opening + (element.text or "")
    etree.SubElement(element, tag).text = closing
