"""workstead backup, and workstead restore"""

from pathlib import Path

import click

from ..application.settings import Settings
from ..audit import restore as restoring
from ..audit.backup import Archived, back_up
from ..store import log
from .terminal import inert, json_option, open_workstead, print_json, progress

archive_path = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=archive_path)
@json_option
def backup(file: Path, as_json: bool) -> None:
    """Write the log, the tokens and all users' files to FILE, a new .tar.gz."""
    workstead = open_workstead()
    total = log.head(workstead.database) + len(log.users(workstead.database))
    with progress("Backing up", total) as advance:
        archived = back_up(workstead, file, advance)
    announce(archived, file, as_json)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@json_option
def restore(file: Path, as_json: bool) -> None:
    """Restore the backup FILE into an empty home and database."""
    with progress("Restoring", file.stat().st_size) as advance:
        manifest = restoring.restore(Settings.from_environment(), file, advance)
    if as_json:
        print_json({"position": manifest.position, "created_at": manifest.created_at})
    else:
        click.echo(
            f"Restored the backup of {manifest.created_at}, to position {manifest.position}."
        )


def announce(archived: Archived, file: Path, as_json: bool) -> None:
    if as_json:
        print_json({"file": file, **archived._asdict()})
    else:
        click.echo(f"Wrote {inert(file)}, up to position {archived.position}.")
    for flaw in archived.flaws:
        click.echo(inert(flaw), err=True)
    if archived.flaws:
        raise click.ClickException(
            "The archive is usable, but lacks the above. Mend it and repeat."
        )
