"""Run with `uv run python -m benchmarks [NAME…]`. It prints a Markdown table."""

import click

from benchmarks import service
from benchmarks.rig import sites

BENCHMARKS = {run.__name__: run for run in (service.floors, service.accounts, service.transfer)}
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--database", type=click.Choice(list(DATABASES)), help="Default: both.")
def main(names, database):
    """Run the named benchmarks, or all of them."""
    click.echo("| Measure | Database | Figures | Result | Target | |\n" + "| --- " * 6 + "|")
    for name in names or BENCHMARKS:
        for kind in [database] if database else DATABASES:
            with sites(kind) as new_site:
                for result in BENCHMARKS[name](new_site):
                    click.echo(result.row(DATABASES[kind]))


main()
