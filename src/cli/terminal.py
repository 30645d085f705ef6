"""What the commands share: opening Workstead, reading arguments, and printing reports."""

import json
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import click

from ..application.workstead import Workstead
from ..bootstrap import bootstrap
from ..domain.errors import InvalidRequest
from ..domain.identity import checked_uid
from ..domain.text import canonical_id, storable
from ..settings import Settings

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def open_workstead() -> Workstead:
    """It is closed when the command ends."""
    return click.get_current_context().with_resource(bootstrap(Settings.from_environment()))


def uid(text: str) -> str:
    try:
        return checked_uid(text)
    except InvalidRequest as error:
        raise ValueError(str(error)) from None


def identifier(text: str) -> str:
    return canonical_id(storable(text))


def duration(text: str) -> timedelta:
    found = re.fullmatch(r"([0-9]{1,9}) ?([smhdw])", text.strip().lower())
    if not found:
        raise ValueError(f"'{text}' is not a duration. Write it like 90s, 15m, 12h, 30d or 2w.")
    unit, amount = _UNITS[found[2]], int(found[1])
    if amount > timedelta(days=36500) / timedelta(**{unit: 1}):
        raise ValueError(f"'{text}' is more than 100 years.")
    return timedelta(**{unit: amount})


def escaped(value: object) -> str:
    """Users' text, with whatever could move the cursor or reorder the line spelled out."""
    text = "-" if value is None else str(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in text)


def shown_grantee(uid: object) -> object:
    return uid or "(everyone)"


def print_lines(lines: Iterable[object], *, err: bool = False) -> None:
    for line in lines:
        click.echo(escaped(line), err=err)


def print_json(document: Any) -> None:
    click.echo(json.dumps(document, indent=2, default=str))


def report(rows: Sequence[Mapping[str, object]], as_json: bool, empty: str) -> None:
    if as_json:
        print_json(rows)
    elif not rows:
        click.echo(empty)
    else:
        lines = [[name.upper() for name in rows[0]], *([*map(escaped, r.values())] for r in rows)]
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            cells = (c + " " * (w - _width(c)) for c, w in zip(line, widths, strict=True))
            click.echo("  ".join(cells).rstrip())


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A function to call with each amount done. The bar shows only on a terminal."""
    bar: Any
    with click.progressbar(
        length=total, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        yield bar.update
