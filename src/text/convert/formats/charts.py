"""A chart as a caption and a table, in a document, on a sheet or on a slide.

A chart that has no data saved with it gives no text.
"""

import re

from .escaping import escape
from .markdown import blocks, table
from .number_formats import formatter
from .parts import attribute, child, first, tag
from .text_effects import shifted
from .xml_package import Element

_NUMBER = re.compile(r"-?\d+(\.\d+)?([Ee][+-]?\d+)?")


def open_document_chart(chart: Element) -> str:
    rows = [
        [cell.findtext("{*}p", "").replace("NaN", "") for cell in row]
        for row in chart.iter("{*}table-row")
    ]
    titles = ". ".join("".join(it.itertext()) for it in chart.iterfind(".//{*}title/{*}p"))
    data = table(rows)
    return data and blocks([escape(f"Chart: {titles}" if titles else "Chart"), data])


def office_chart(chart: Element) -> str:
    """The data that the chart keeps a copy of: a column for each series."""
    columns: list[tuple[str, dict[int, str]]] = []
    categories: dict[int, str] | None = None
    has_values = False
    for number, series in enumerate(chart.iter("{*}ser"), 1):
        name = _words(child(series, "tx")) or f"Series {number}"
        for data in series.iterchildren("{*}cat", "{*}xVal", "{*}val", "{*}yVal", "{*}bubbleSize"):
            points = _points(data)
            if tag(data) not in ("cat", "xVal"):
                columns.append((name + " (size)" * (tag(data) == "bubbleSize"), points))
                has_values |= bool(points)
            elif points != categories:
                columns.append(("Category" if tag(data) == "cat" else "X", categories := points))
    if not has_values:
        return ""
    places = sorted({at for _, points in columns for at in points})
    rows = [[points.get(at, "") for _, points in columns] for at in places]
    title = _words(child(child(chart, "chart"), "title"))
    axes = [
        f"{'Values' if tag(axis) == 'valAx' else 'Categories'}: {words}"
        for axis in chart.iter("{*}catAx", "{*}dateAx", "{*}valAx")
        if (words := _words(child(axis, "title")))
    ]
    caption = ". ".join([f"Chart: {title}" if title else "Chart", *axes])
    return blocks([escape(caption), table([[name for name, _ in columns], *rows])])


def _words(element: Element) -> str:
    if element is None:
        return ""
    lines = [*element.iter("{*}p", "{*}pt")] or [element]
    return " ".join(
        "".join(
            shifted(it.text or "", float(attribute(it.getprevious(), "baseline", "0").rstrip("%")))
            for it in line.iter("{*}t", "{*}v")
        )
        for line in lines
    ).strip()


def _points(data: Element) -> dict[int, str]:
    levels = [
        {int(it.get("idx")): it[0].text or "" for it in level.iter("{*}pt") if len(it)}
        for level in [*data.iter("{*}lvl")] or [data]
    ]
    points = levels[0]
    if (code := first(data, "formatCode")) is not None:
        shown = formatter(code.text or "")
        return {at: shown(it) if _NUMBER.fullmatch(it) else it for at, it in points.items()}
    for outer in levels[1:]:  # A year, say, is stated only at its first quarter.
        label = ""
        for at in sorted(points):
            label = outer.get(at, label)
            points[at] = f"{label} {points[at]}"
    return points
