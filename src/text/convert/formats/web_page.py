"""HTML. A page is cut down to what a reader sees, and anydoc reads it as a book's one chapter."""

import re

from lxml import etree

from ....domain.errors import ConversionTooCostly
from ..converted import Converted
from ..limits import NESTED_TOO_DEEPLY
from . import markers
from .css import HIDDEN, STRUCK, sheet_effects, style_effect
from .document_model import Writer, parse
from .html_structure import mend
from .plain import text_of
from .xml_package import Element, enclose, replace, zipped

_BOOK = {
    "META-INF/container.xml": b'<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
    b'<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    "book.opf": b'<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
    b'<item id="a" href="page.xhtml" media-type="application/xhtml+xml"/></manifest>'
    b'<spine><itemref idref="a"/></spine></package>',
}
_BY_TAG = {
    **dict.fromkeys(["title", "script", "style", "template", "nav", "datalist", "rp"], HIDDEN),
    "sup": markers.RAISED,
    "sub": markers.LOWERED,
}
_EMBEDDED = ("iframe", "frame", "object", "embed", "video", "audio", "canvas")
_REPLACED = {"img", "svg", "input", "select", *_EMBEDDED}
_KEPT_ATTRIBUTES = {
    *("href", "colspan", "rowspan", "start", "type", "value", "reversed", "class"),
    *("display", "encoding", "open", "close", "separators", "mathvariant", "linethickness"),
}
_LIST_STYLE = re.compile("(lower|upper)-(alpha|latin|roman)")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_REFERENCE = re.compile(r"(?i)&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01])|x0*(?:[1-8bcef]|1\w));")


def to_markdown(data: bytes, charset: str | None) -> Converted:
    return from_html(text_of(data, charset))


def from_html(html: str) -> Converted:
    book = zipped({**_BOOK, "page.xhtml": as_shown(html, {}, with_title=True)})
    return Writer().write(parse(book, "epub"))


def as_shown(html: str, effects: dict[str, str], *, with_title: bool = False) -> bytes:
    """XHTML without what is hidden, and with markers for what anydoc would miss."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    html = _CONTROL_REFERENCE.sub(" ", _NOT_IN_XML.sub(" ", html))
    # Browsers show what follows these closing tags, and the parser would drop it.
    html = re.sub(r"(?i)</(?:body|html)\s*>", "", html)
    page = etree.fromstring(f"{html}<p>".encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise ConversionTooCostly(NESTED_TOO_DEEPLY)
    title = page.findtext("head/title") if with_title and page.find(".//h1") is None else None
    effects = effects | sheet_effects("".join(it.text or "" for it in page.iter("style")))
    body = etree.Element("body")
    etree.SubElement(body, "h1").text = title
    # Unknown elements, like <main>, can be left in the head when a page has no body tag.
    for part in list(page):
        part.attrib.clear()
        part.tag = "div"
        body.append(part)
    _spell_out(body, effects)
    mend(body)
    return b"<html>%b</html>" % etree.tostring(body, encoding="utf-8")


def _effect(element: Element, tag: str, effects: dict[str, str]) -> str:
    if element.get("hidden", "until-found") != "until-found" or element.get("role") == "navigation":
        return HIDDEN
    if (style := element.get("style")) and (effect := style_effect(style)):
        return effect
    classes = element.get("class", "").split()
    if "katex-html" in classes:  # A drawing of the formula that stands beside it as MathML.
        return HIDDEN
    names = [f"#{element.get('id')}", *(f".{it}" for it in classes)] if effects else []
    return next((effects[it] for name in names for it in (tag + name, name) if it in effects), "")


def _spell_out(body: Element, effects: dict[str, str]) -> None:
    for element in list(body.iter()):
        tag, attributes = str(element.tag), element.keys()
        effect = _BY_TAG.get(tag) or (attributes and _effect(element, tag, effects))
        if effect == HIDDEN or (tag == "dialog" and "open" not in attributes):
            replace(element, tag if tag in ("td", "th") else "span")
            continue
        if (
            tag == "embed"
        ):  # The parser does not know that it is empty, and puts what follows in it.
            element.text = _stand_in(element) + (element.text or "")
        elif tag == "pre":  # anydoc takes only its text, so lines must end in that.
            for line in element.iter("br", "div", "p"):
                if not (line.tail or "").startswith("\n") or line.tag == "br":
                    line.tail = "\n" + (line.tail or "")
        elif tag == "button":
            enclose(element, "span", " ", " ")
        elif tag == "q":
            enclose(element, "span", "“", "”")
        elif tag == "ol" and (found := _LIST_STYLE.search(element.get("style", ""))):
            letter = "i" if found[2] == "roman" else "a"
            element.set("type", letter.upper() if found[1] == "upper" else letter)
        elif tag in _REPLACED:
            replace(element, "span", _stand_in(element))
            continue
        if not _KEPT_ATTRIBUTES.issuperset(attributes):
            kept = {name: value for name, value in element.items() if name in _KEPT_ATTRIBUTES}
            element.attrib.clear()
            element.attrib.update(kept)
        if not tag.isalnum():
            element.tag = tag.partition(":")[2] if re.fullmatch(r"\w+:m[a-z]+", tag) else "span"
        if effect == STRUCK:
            struck = etree.Element("del")
            if tag not in ("table", "tbody", "tr", "ul", "ol"):
                struck.text, element.text = element.text, None
                struck.extend(list(element))
                element.append(struck)
            for part in element.iter("td", "th", "li"):
                if part is not element:
                    part.set("style", "line-through")
        elif effect in (markers.RAISED, markers.LOWERED) and tag not in ("td", "th", "tr"):
            enclose(element, "span", str(effect), markers.END)


def _stand_in(element: Element) -> str:
    """The text for a picture, an embedded object or a form's control."""
    if element.tag == "img":
        alt = element.get("alt")  # An empty one says that the picture is decoration.
        return "" if alt == "" else markers.unread("image", alt or "")
    if element.tag == "svg":
        words = " ".join(it.text or "" for it in element.iter("title", "text", "tspan"))
        return "" if element.get("aria-hidden") == "true" else markers.unread("drawing", words)
    if element.tag in _EMBEDDED:
        return markers.unread("embedded_object", element.get("title", ""))
    if element.tag == "select":
        options = list(element.iter("option"))
        chosen = [it for it in options if it.get("selected") is not None] or options[:1]
        return f" {', '.join((it.text or '').strip() for it in chosen)} "
    kind = element.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return f" {markers.box(element.get('checked') is not None)}"
    return "" if kind in ("hidden", "password") else f" {element.get('value', '')} "
