"""workstead runs"""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

import click

from ..application.runs.local import SESSION
from ..application.runs.requests import RenewRun, StartRun, TakeStep
from ..application.runs.undo import DryRun, UndoRun
from ..domain.errors import RunInProgress, UndoConflict
from ..domain.identity import operator_for
from ..domain.paging import Window
from ..domain.undo import Conflict
from ..projections.run_snapshots import SnapshotRow
from ..projections.runs import Filter, Located
from . import run_output as output
from .run_place import Here, conversation_option, label_option, short_text, user_option
from .terminal import identifier, json_option, open_workstead, print_json, print_lines, report

run_argument = click.argument("id", metavar="[RUN]", type=identifier, required=False)
after_step_option = click.option(
    "--after-step", type=click.IntRange(min=0), metavar="N", help="Only what came after this step."
)
session_option = click.option(
    "--session",
    type=short_text,
    default="",
    metavar="TEXT",
    help="Keeps apart the runs of agents that share a directory.",
)
_PATH_HELP = "Only this and all under it. From the workdir, unless it begins with ./, ../ or /."


@click.group()
def runs() -> None:
    """See what runs changed, and take it back. RUN defaults to the latest one here."""


def _with_here(command: Callable[..., None]) -> Callable[..., None]:
    @conversation_option
    @user_option
    @json_option
    @wraps(command)
    def opened(conversation: str | None, user: str, **options: Any) -> None:
        command(Here(open_workstead(), operator_for(user), conversation), **options)

    return opened


@runs.command("list")
@click.option("--all", "everywhere", is_flag=True, help="Not only those here.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=50, show_default=True)
@_with_here
def list_(here: Here, everywhere: bool, limit: int, as_json: bool) -> None:
    """List the runs here, newest first. Outside any checkout or workdir, list them all."""
    place = None if everywhere else here.place_if_any
    wanted = place.runs if place else Filter()
    page = here.workstead.run_queries.newest(here.caller, wanted, Window(limit))
    rows = [output.as_document(it) if as_json else _row(it, not place) for it in page.items]
    report(rows, as_json, "There has been no run here." if place else "There has been no run.")
    if page.next_cursor:
        click.echo("There are more. Raise --limit to see them.", err=True)
    here.apply_retention()


def _row(located: Located, with_workdir: bool) -> dict[str, Any]:
    run = located.run
    return {
        "id": run.id,
        "started": f"{run.created_at[:19]}Z",
        "status": run.status,
        "changes": output.counted(run.counts),
        "label": f"undo of {run.undoes}" if run.undoes else run.label,
    } | ({"workdir": located.workdir_path} if with_workdir else {})


@runs.command()
@run_argument
@after_step_option
@_with_here
def show(here: Here, id: str | None, after_step: int | None, as_json: bool) -> None:
    """List a run's steps, and what it changed."""
    run, workdir = located = here.named_or_latest(id)
    steps = here.workstead.run_queries.steps(here.caller, run.id, Window(run.steps + 1)).items
    if not as_json:
        print_lines([f"Label:   {run.label or '-'}", f"Workdir: {workdir}"])
        print_lines([f"Started: {run.created_at[:19]}Z"])
        print_lines(f"Overlap: {other}" for other in run.overlapped_by)
        for it in steps:
            print_lines(
                [f"Step {it.number}:  {output.counted(it.counts)}  {it.label or ''}".strip()]
            )
    listed = [_step_document(it) for it in steps]
    output.print_run(here, located, as_json, after_step=after_step, steps=listed)


def _step_document(step: SnapshotRow) -> dict[str, Any]:
    return {"number": step.number, "label": step.label, "counts": step.counts.model_dump()}


@runs.command()
@run_argument
@click.option("--path", default="", help=_PATH_HELP)
@after_step_option
@_with_here
def diff(here: Here, id: str | None, path: str, after_step: int | None, as_json: bool) -> None:
    """Print a run's changes: in colour on a terminal, and for `git apply` in a pipe."""
    located = here.named_or_latest(id)
    path = here.from_workdir(located, path)
    patch = here.workstead.run_diffs.diff(here.caller, located.run.id, path, after_step)
    if as_json:
        print_json({"id": located.run.id, "diff": b"".join(patch).decode(errors="surrogateescape")})
    elif sys.stdout.isatty():
        output.print_coloured(patch)
    else:
        for chunk in patch:
            click.echo(chunk, nl=False)


@runs.command()
@run_argument
@click.option("--path", "paths", multiple=True, help=f"{_PATH_HELP} May be repeated.")
@after_step_option
@click.option(
    "--on-conflict",
    type=click.Choice(["refuse", "skip", "overwrite"]),
    default="refuse",
    show_default=True,
    help="What to do about a path that someone else may have changed.",
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@_with_here
def undo(
    here: Here,
    id: str | None,
    paths: tuple[str, ...],
    after_step: int | None,
    on_conflict: Literal["refuse", "skip", "overwrite"],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take a run's changes back, as a new run. Undo that one to redo."""
    if "" in paths:
        raise click.BadParameter("It is empty.", param_hint="--path")
    located = here.named_or_latest(id)
    wanted = [here.from_workdir(located, path) for path in paths] or None
    request = UndoRun(paths=wanted, after_step=after_step, on_conflict=on_conflict, dry_run=dry_run)
    try:
        result = here.workstead.undo.undo(here.caller, located.run.id, request).resource
    except RunInProgress as error:
        finish = output.command_line("finish", str(error.facts["run_id"]), here.caller.uid)
        raise click.ClickException(f"{error} If its agent has stopped: {finish}") from error
    except UndoConflict as error:
        if as_json:
            print_json({"code": error.code, **error.facts})
        conflicts: Any = error.facts["conflicts"]
        output.print_conflicts("conflict", map(Conflict.model_validate, conflicts), err=True)
        raise click.ClickException(
            "Nothing was changed, because of these conflicts. `--on-conflict skip` undoes the "
            "rest. `--on-conflict overwrite` undoes these too, and can itself be undone."
        ) from error
    if isinstance(result, DryRun):
        _print_preview(result, as_json)
        return
    if not as_json:
        output.print_conflicts("skipped", result.skipped)
    skipped = [it.model_dump(mode="json") for it in result.skipped]
    output.print_run(here, result.located, as_json, brief=True, skipped=skipped)
    here.apply_retention()


def _print_preview(preview: DryRun, as_json: bool) -> None:
    if as_json:
        changes = list(map(output.change_document, preview.changes))
        conflicts = [it.model_dump() for it in preview.conflicts]
        print_json({"changes": changes, "conflicts": conflicts, "not_kept": preview.not_kept})
    else:
        is_idle = not (preview.changes or preview.conflicts)
        click.echo("An undo would change nothing." if is_idle else "An undo would do this:")
        output.print_changes(preview.changes)
        output.print_conflicts("conflict", preview.conflicts)


@runs.command()
@label_option
@session_option
@_with_here
def start(here: Here, label: str | None, session: str, as_json: bool) -> None:
    """Start a run and print its id. This finishes the session's previous run here."""
    located = here.start(StartRun(label=label, metadata={SESSION: session}))
    if as_json:
        print_json(output.as_document(located))
    else:
        click.echo(located.run.id)


@runs.command()
@run_argument
@label_option
@session_option
@_with_here
def step(here: Here, id: str | None, label: str | None, session: str, as_json: bool) -> None:
    """Take a snapshot on the way, and give the run another hour."""
    id, commands = _run_of_hook(here, id, session), here.workstead.run_commands
    commands.renew(here.caller, id, RenewRun())
    taken = commands.step(here.caller, id, TakeStep(label=label)).resource
    if as_json:
        print_json(_step_document(taken))
    else:
        click.echo(f"Step {taken.number}: {output.counted(taken.counts)}.", err=True)


@runs.command()
@run_argument
@session_option
@_with_here
def finish(here: Here, id: str | None, session: str, as_json: bool) -> None:
    """Take the last snapshot, and say what changed. Repeating it is harmless."""
    outcome = here.workstead.run_commands.finish(here.caller, _run_of_hook(here, id, session))
    output.print_run(here, outcome.resource, as_json, brief=True, err=not as_json)
    here.apply_retention()


def _run_of_hook(here: Here, id: str | None, session: str) -> str:
    if id is not None:
        return id
    return here.workstead.local_runs.of_session(here.caller, here.place, session).run.id
