"""The XML parts of a zipped office file, and the links between them."""

import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from .xml_package import PARSING, Element, open_package, parse_xml


class Parts:
    def __init__(self, data: bytes) -> None:
        self.archive = open_package(data)
        self._names = {name.lower(): name for name in self.archive.namelist()}
        self._links: dict[str, dict[str, tuple[str, str]]] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._names

    def open(self, name: str) -> Any:
        return self.archive.open(self._names[name.lower()])

    def xml(self, name: str) -> Element:
        return parse_xml(self.open(name).read())

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """These elements of a part that may be too large to hold whole."""
        for _, element in etree.iterparse(self.open(name), tag=tags, **PARSING):
            yield element
            element.clear()

    def links(self, name: str) -> dict[str, tuple[str, str]]:
        """A part's relationships by id: the kind of each, and the part or address it leads to."""
        if name not in self._links:
            folder, file = posixpath.split(name)
            listing = posixpath.join(folder, "_rels", f"{file}.rels")
            found = self._links[name] = {}
            for link in self.xml(listing) if listing in self else ():
                target = link.get("Target", "")
                if link.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
                found[link.get("Id")] = (link.get("Type").rpartition("/")[2], target)
        return self._links[name]

    def linked(self, name: str, kind: str) -> list[str]:
        return [to for found, to in self.links(name).values() if found == kind and to in self]

    def target(self, name: str, element: Element, attribute: str = "id") -> str:
        """Where an element's `r:id`, or the like, leads."""
        ids = [value for key, value in element.items() if key.endswith("}" + attribute)]
        return self.links(name).get(ids[0] if ids else "", ("", ""))[1]


def tag(element: Element) -> str:
    """Without its namespace, which differs between the strict format and the usual one."""
    return str(element.tag).rpartition("}")[2]


def first(element: Element, name: str) -> Element:
    """The first descendant of that name, or None."""
    return None if element is None else next(element.iter("{*}" + name), None)


def child(element: Element, name: str) -> Element:
    return None if element is None else next(element.iterchildren("{*}" + name), None)


def attribute(element: Element, name: str, default: str = "") -> str:
    """Whatever its namespace."""
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return default


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
