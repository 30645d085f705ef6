"""workstead projections"""

from itertools import islice

import click

from ..domain.errors import InvalidRequest
from ..operations import views
from ..projections.comparison import Difference, differences
from ..store import log
from .terminal import (
    escaped,
    json_option,
    open_workstead,
    print_json,
    print_lines,
    progress,
    report,
)

MOST_DIFFERENCES_KEPT = 1000


@click.group()
def projections() -> None:
    """Check and rebuild the views that queries read."""


@projections.command()
@json_option
def status(as_json: bool) -> None:
    """Show how far each view and follower has read the log."""
    statuses = views.statuses(open_workstead())
    if as_json:
        print_json([status._asdict() for status in statuses])
        return
    report([s._asdict() | {"parked": len(s.parked)} for s in statuses], as_json, "")
    for status in statuses:
        for uid, reason in status.parked.items():
            click.echo(f"The {status.name} is retrying {escaped(uid)}: {escaped(reason)}")


@projections.command()
@click.argument("names", nargs=-1)
@json_option
def rebuild(names: tuple[str, ...], as_json: bool) -> None:
    """Rebuild the named views, or all, from the log. A server keeps serving meanwhile."""
    workstead = open_workstead()
    try:
        with progress("Rebuilding", log.head(workstead.database)) as advance:
            rebuilt, position = views.rebuild_views(workstead, names, advance)
    except InvalidRequest as error:
        raise click.UsageError(str(error)) from error
    if as_json:
        print_json({"views": rebuilt, "position": position})
    else:
        click.echo(f"Rebuilt {', '.join(rebuilt)} through position {position}.")


@projections.command()
@json_option
def verify(as_json: bool) -> None:
    """Print the rows that differ from a fresh replay, and exit with 1 if any do."""
    with (
        views.held_still(open_workstead()) as snapshot,
        progress("Replaying", log.head(snapshot)) as advance,
    ):
        found = differences(snapshot, advance)
        shown = list(islice(found, MOST_DIFFERENCES_KEPT))
        total = len(shown) + sum(1 for _ in found)
    if as_json:
        print_json({"ok": not total, "total": total, "differences": [d._asdict() for d in shown]})
    else:
        print_lines(map(_sentence, shown))
        if not total:
            click.echo("The views equal a fresh replay of the log.")
    if total:
        cut = f", of which the first {len(shown):,} are shown" if total > len(shown) else ""
        raise click.ClickException(
            f"Differences: {total:,}{cut}. Run `workstead projections rebuild`."
        )


def _sentence(difference: Difference) -> str:
    view, uid, id, live, replayed = difference
    if id is None:
        return f"view_{view}: the table is missing"
    if live is None or replayed is None:
        what = "missing from the view" if live is None else "not in the log"
    else:
        what = "; ".join(f"{name} is {live[name]!r}, not {replayed[name]!r}" for name in live)
    return f"view_{view} {id} of {uid}: {what}"
