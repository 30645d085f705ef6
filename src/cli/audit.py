"""workstead audit"""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from time import sleep
from typing import BinaryIO

import click
from pydantic import ValidationError

from ..application import feed
from ..application.past import Moment, Period, moment, position_of
from ..audit import attribution, changes, checkpoint, state, verification
from ..audit.checkpoint import Checkpoint
from ..domain.errors import InvalidRequest
from ..domain.paths import RelativePath
from ..operations import inventory
from ..projections.runs import RUNS
from ..store import log
from ..store.database import Reader
from ..store.records import Record
from .event_formats import FORMATS
from .terminal import (
    identifier,
    json_option,
    open_workstead,
    print_json,
    print_lines,
    progress,
    report,
    shown_grantee,
    uid,
)

POLL_SECONDS = 0.2


def _event_type(text: str) -> str:
    try:
        return feed.stored_type(text)
    except InvalidRequest as error:
        raise ValueError(str(error)) from None


def _path(text: str) -> str:
    """As events spell it."""
    return RelativePath.from_escaped(posixpath.normpath(f"/{text}").lstrip("/")).escaped


user_option = click.option("--user", type=uid, help="Only this user. Default: all.")
subject_option = click.option(
    "--subject", type=identifier, metavar="ID", help="Only this project, document or the like."
)
path_option = click.option(
    "--path",
    type=_path,
    metavar="PATH",
    help="A file or directory: from the workspace, or absolute in a git checkout.",
)
run_option = click.option("--run", type=identifier, metavar="ID", help="Its subagents' runs too.")


@click.group()
def audit() -> None:
    """Read the log, see past states, and check that nobody edited it.

    A MOMENT is a position in the log, or a time with an offset like 2026-03-01T09:30:00+08:00.
    """


@audit.command("log")
@user_option
@subject_option
@run_option
@path_option
@click.option("--type", "types", type=_event_type, metavar="TYPE", multiple=True, help="Repeats.")
@click.option("--actor", type=uid, metavar="NAME", help="Only what this actor caused.")
@click.option("--credential", type=uid, metavar="ID", help="Only what this token caused.")
@click.option(
    "--conversation", type=identifier, metavar="ID", help="Only what its runs' tokens caused."
)
@click.option("--since", type=moment, help="From this moment on.")
@click.option("--until", type=moment, help="Up to and including this moment.")
@click.option("--follow", is_flag=True, help="Keep printing new events.")
@click.option("--format", "style", type=click.Choice(list(FORMATS)), default="table")
@click.option("--json", "as_json", is_flag=True, help="The same as --format jsonl.")
def print_log(
    user: str | None,
    subject: str | None,
    run: str | None,
    path: str | None,
    types: tuple[str, ...],
    actor: str | None,
    credential: str | None,
    conversation: str | None,
    since: Moment | None,
    until: Moment | None,
    follow: bool,
    style: str,
    as_json: bool,
) -> None:
    """Print events in log order."""
    if follow and until is not None:
        raise click.UsageError("--follow has no end. Leave out either it or --until.")
    workstead = open_workstead()
    database, show = workstead.database, FORMATS["jsonl" if as_json else style]
    period = Period(since, until)
    after, through = period.positions(database, 0, log.head(database))

    def wanted() -> log.Wanted:
        return attribution.events_of(database, user, run)._replace(
            subject=subject,
            types=types,
            actor=actor,
            credential=credential,
            conversation=conversation,
        )

    records: Iterable[Record] = log.every(database, wanted(), after, through)
    if follow:
        records = _followed(workstead.feed, wanted, period)
    if path is not None:
        changes_in = partial(attribution.file_changes, database, workstead.home, path=path)
        records = filter(changes_in, records)
    with suppress(KeyboardInterrupt) if follow else nullcontext():
        show(workstead.feed.source, records)


@audit.command("state")
@click.option("--as-of", type=moment, help="Default: now.")
@user_option
@subject_option
@run_option
@path_option
@json_option
def print_state(
    as_of: Moment | None,
    user: str | None,
    subject: str | None,
    run: str | None,
    path: str | None,
    as_json: bool,
) -> None:
    """Print projects, conversations, runs, documents' records and grants as they were.

    With --subject, also who set or changed its directory, before that moment and since. With --run
    or --path, also who changed which file, with its hashes before and after.
    """
    if run and subject:
        raise click.UsageError("--run names the subject. Leave out either it or --subject.")
    workstead = open_workstead()
    database, subject = workstead.database, subject or run
    position, uids = _position(database, as_of), state.users(database, user, subject)
    found = state.at(database, uids, position, subject)
    if subject and RUNS.find(database, uids[0], subject):
        run = subject
    changed = changes.tables(workstead, uids, subject, run, path, position)
    if as_json:
        print_json({"position": position, **found, **changed})
        return
    tables = {
        kind.name: [
            {field: row[field] for field in kind.summary.split()} for row in found[kind.name]
        ]
        for kind in state.KINDS
        if path is None or kind.name == "runs"
    }
    for grant in tables.get("grants", []):
        grant["grantee"] = shown_grantee(grant["grantee"])
    for name, rows in changed.items():  # The run implies its conversation, and lines are long.
        tables[name] = [{k: v for k, v in row.items() if k != "conversation"} for row in rows]
    click.echo(f"As of position {position}")
    for name, rows in tables.items():
        click.echo(f"\n{name.replace('_', ' ').capitalize()}")
        report(rows, False, "None.")


@audit.command()
@click.option("--from", "start", type=moment, required=True)
@click.option("--to", "end", type=moment, help="Default: now.")
@user_option
@subject_option
@json_option
def diff(
    start: Moment, end: Moment | None, user: str | None, subject: str | None, as_json: bool
) -> None:
    """Print each field that differs between two moments."""
    database = open_workstead().database
    first, last = _position(database, start), _position(database, end)
    rows = [
        difference._asdict()
        for owner in state.users(database, user, subject)
        for difference in state.differences(
            state.at(database, [owner], first, subject), state.at(database, [owner], last, subject)
        )
    ]
    report(rows, as_json, "Nothing differs.")


@audit.command()
@click.option("--against", type=click.File("rb"), help="A file from `audit checkpoint`.")
@json_option
def verify(against: BinaryIO | None, as_json: bool) -> None:
    """Check every hash chain, document version and file history. Exit with 1 if one is broken."""
    kept, workstead = _read_checkpoint(against) if against else None, open_workstead()
    found = verification.verify(workstead, kept, inventory.check_content, progress)
    if as_json:
        print_json(found._asdict() | {"faults": [fault._asdict() for fault in found.faults]})
    else:
        print_lines(f"{fault} User: {fault.uid or 'unknown'}" for fault in found.faults)
        click.echo(
            f"The log is {'NOT intact' if found.faults else 'intact'}. Events: {found.events}. "
            f"Chains: {found.chains}. Erased chains: {found.erased}."
        )
        print_lines(found.damaged)
        if found.files or found.damaged:
            condition = "NOT intact" if found.damaged else "intact"
            click.echo(f"The stored content is {condition}. Files: {found.files}.")
    if not found.intact:
        raise click.exceptions.Exit(1)


@audit.command("checkpoint")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@click.option("--json", is_flag=True, expose_value=False, help="It is JSON either way.")
def write_checkpoint(file: Path | None) -> None:
    """Write the chain heads to a new FILE, or print them. Keep them away from the database."""
    with open_workstead().database.snapshot() as reader:
        text = checkpoint.take(reader).model_dump_json(indent=2)
    if file is None:
        click.echo(text)
        return
    try:
        with file.open("x") as output:  # An earlier checkpoint is evidence.
            click.echo(text, output)
    except OSError as error:
        message = f"Cannot write {file}: {error.strerror}. Choose another name."
        raise click.ClickException(message) from error


def _read_checkpoint(file: BinaryIO) -> Checkpoint:
    try:
        return Checkpoint.model_validate_json(file.read())
    except ValidationError:
        raise click.ClickException(
            f"{file.name} is not a checkpoint. Give a file from `workstead audit checkpoint`."
        ) from None


def _position(reader: Reader, given: Moment | None) -> int:
    return log.head(reader) if given is None else position_of(reader, given)


def _followed(
    events: feed.Feed, wanted: Callable[[], log.Wanted], period: Period
) -> Iterator[Record]:
    after = 0
    while True:
        records, end = events.next_batch(asked := wanted(), after, period)
        if asked != wanted():
            continue  # The run started a subagent, whose events the read left out.
        after = end
        yield from records
        if not records:
            sleep(POLL_SECONDS)
