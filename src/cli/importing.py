"""workstead import"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from ..audit.yuxi import lineage, source
from ..audit.yuxi.plan import Plan
from ..audit.yuxi.recording import record
from ..audit.yuxi.saves import Saves, open_threads
from .terminal import inert, json_option, open_workstead, print_json, progress


@click.group("import")
def import_() -> None:
    """Bring in another system's conversations and files."""


@import_.command()
@click.option(
    "--database", required=True, metavar="URL", help="Yuxi's PostgreSQL. It is only read."
)
@click.option(
    "--saves",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Yuxi's saves directory, to copy the files from.",
)
@click.option("--dry-run", is_flag=True, help="Check and count, and change nothing.")
@json_option
def yuxi(database: str, saves: Path | None, dry_run: bool, as_json: bool) -> None:
    """Import a Yuxi 0.7.1 installation. A second run adds only what is new."""
    threads = click.get_current_context().with_resource(open_threads(saves)) if saves else None
    users = lineage.by_user(*source.read(database))
    workstead = open_workstead()
    failures: list[str] = []
    if dry_run:
        plans = [Plan(workstead.database, uid, members) for uid, members in users.items()]
    else:
        plans, failures = record(workstead.sessions, users)
    tally = None
    if threads:
        with progress("Copying files", sum(map(len, users.values()))) as advance:
            tally = Saves(workstead, threads, dry_run=dry_run).copy(users, advance)
    summary = {
        "dry_run": dry_run,
        "users": len(users),
        "projects": sum(len(plan.projects) for plan in plans),
        "conversations": sum(len(plan.conversations) for plan in plans),
        "already_present": sum(plan.already_present for plan in plans),
        "notes": [note for plan in plans for note in plan.notes],
        "failures": failures,
        "files": asdict(tally) if tally else None,
    }
    (print_json if as_json else _describe)(summary)
    if failures or (tally and tally.failed):
        raise click.ClickException("Some files are not in place. Mend the cause, and run again.")


def _describe(summary: dict[str, Any]) -> None:
    imported, copied = (
        ("Would import", "Would copy up to") if summary["dry_run"] else ("Imported", "Copied")
    )
    lines = [
        *summary["notes"],
        *summary["failures"],
        f"{imported} {summary['conversations']:,} conversations in {summary['projects']:,} new "
        f"projects; {summary['already_present']:,} were already here.",
    ]
    if files := summary["files"]:
        for outcome in ("skipped", "failed"):
            lines += (f"{outcome.title()} {f['path']}: {f['reason']}" for f in files[outcome])
        lines.append(
            f"{copied} {files['copied']:,} files; {files['already_present']:,} were already here."
        )
    for line in lines:
        click.echo(inert(line))
