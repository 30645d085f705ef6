"""OpenDocument text. What anydoc would miss is first written into the document's text."""

from lxml import etree

from ..converted import Converted
from . import markers
from .charts import open_document_chart
from .document_model import Writer, parse
from .xml_package import (
    Element,
    enclose,
    open_document_namespace,
    parse_xml,
    replace,
    unzipped,
    zipped,
)

_TEXT, _STYLE, _DRAW, _FORM = map(open_document_namespace, ("text", "style", "drawing", "form"))
_SPAN = f"{_TEXT}span"
_HIDDEN = "hidden"


def read(data: bytes) -> Converted:
    parts = unzipped(data)
    content, styles = parse_xml(parts["content.xml"]), parse_xml(parts.get("styles.xml", b"<a/>"))
    _spell_out_formats(content, _effects(styles, content))
    _spell_out_formats(styles, _effects(styles))
    charts: list[str] = []
    _spell_out_objects(content, parts, charts)
    parts["content.xml"] = etree.tostring(content, encoding="utf-8")
    margins = [
        (label, _text(it))
        for label in ("Header", "Footer")
        for pages in ("", "-first", "-left")
        for it in styles.iter(f"{_STYLE}{label.lower()}{pages}")
        if it.get(f"{_STYLE}display") != "false"
    ]
    return Writer(charts).write(parse(zipped(parts), "odt"), markers.labelled(margins))


def _effects(*roots: Element) -> dict[str | None, str]:
    """By name, the styles that hide text, or the marker of those that raise or lower it."""
    effects: dict[str | None, str] = {}
    for style in (it for root in roots for it in root.iter(f"{_STYLE}style")):
        effect = effects.get(style.get(f"{_STYLE}parent-style-name", ""), "")
        for properties in style.iterchildren(f"{_STYLE}text-properties"):
            if position := properties.get(f"{_STYLE}text-position", "").split(" ")[0]:
                effect = markers.LOWERED if position.startswith(("sub", "-")) else markers.RAISED
                effect = effect if position.strip("0.%") else ""
            if properties.get(f"{_TEXT}display") == "none":
                effect = _HIDDEN
        effects[style.get(f"{_STYLE}name", "?")] = effect
    return effects


def _spell_out_formats(root: Element, effects: dict[str | None, str]) -> None:
    for it in list(root.iter(_SPAN, f"{_TEXT}p", f"{_TEXT}h", f"{_TEXT}section")):
        effect = effects.get(it.get(f"{_TEXT}style-name"))
        if effect == _HIDDEN or it.get(f"{_TEXT}display") == "none":
            replace(it, str(it.tag))
        elif effect:
            enclose(it, _SPAN, effect, markers.END)
    for it in list(root.iter(f"{_TEXT}hidden-text")):
        if it.get(f"{_TEXT}is-hidden") == "true":
            replace(it, _SPAN)


def _spell_out_objects(root: Element, parts: dict[str, bytes], charts: list[str]) -> None:
    controls = {
        it.get(f"{_FORM}id"): it for form in root.iter(f"{_FORM}form") for it in form.iterchildren()
    }
    for it in list(root.iter("{*}annotation", "{*}fieldmark", f"{_DRAW}control")):
        name = etree.QName(it).localname
        if name == "fieldmark":
            replace(it, _SPAN, _field_value(it))
        elif name == "control":
            replace(it, _SPAN, _control_value(controls.get(it.get(f"{_DRAW}control"))))
        elif it.find(f".//{_TEXT}p") is not None:
            replace(it, _SPAN, markers.comment(it.findtext("{*}creator", ""), _text(it)))
    for it in list(root.iter(f"{_DRAW}object", f"{_DRAW}object-ole")):
        folder = it.get("{http://www.w3.org/1999/xlink}href", "").removeprefix("./").rstrip("/")
        inner = parse_xml(parts.get(f"{folder}/content.xml", b"<a/>"))
        if len(it) or next(inner.iter("{*}math"), None) is not None:
            continue
        frame = next(it.iterancestors())
        if inner.find(".//{*}chart") is None:
            replace(frame, _SPAN, markers.unread("embedded_object"))
        else:
            replace(frame, _SPAN, markers.chart(open_document_chart(inner), charts))
        if next(frame.iterancestors(f"{_TEXT}p", f"{_TEXT}h"), None) is None:
            frame.tag = f"{_TEXT}p"  # It is anchored to the page.


def _field_value(field: Element) -> str:
    settings = [tuple(it.values()) for it in field]
    if any(value.endswith("FORMCHECKBOX") for value in field.values()):
        return markers.box(("Checkbox_Checked", "true") in settings)
    entries = [it[-1] for it in settings if "Dropdown_ListEntry" in it]
    chosen = next((int(it[-1]) for it in settings if "Dropdown_Selected" in it), 0)
    return "".join(entries[chosen : chosen + 1])


def _control_value(control: Element | None) -> str:
    if control is not None and control.tag in (f"{_FORM}checkbox", f"{_FORM}radio"):
        state = control.get(f"{_FORM}current-state") or control.get(f"{_FORM}current-selected")
        return markers.box(state in ("checked", "true")) + str(control.get(f"{_FORM}label", ""))
    value = None if control is None else control.get(f"{_FORM}current-value")
    return str(value or markers.unread("form_field"))


def _text(root: Element) -> str:
    for it in list(root.iter(f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break", f"{_DRAW}image")):
        replace(it, _SPAN, markers.unread("image") if it.tag == f"{_DRAW}image" else " ")
    return " ".join("".join(map(str, it.itertext())) for it in root.iter(f"{_TEXT}p"))
