"""Run with `uv run python -m benchmarks [NAME…]`. It prints a Markdown table."""

import tempfile
from itertools import product

import click

from benchmarks import replaying, service
from benchmarks.rig import sites

BENCHMARKS = {
    run.__name__: run
    for run in (service.floors, service.accounts, service.transfer, replaying.large_logs)
}
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--database", type=click.Choice(list(DATABASES)), help="Default: both.")
def main(names, database):
    """Run the named benchmarks, or all of them."""
    click.echo("| Measure | Database | Figures | Result | Target | |\n" + "| --- " * 6 + "|")
    # Removed only at the end: on ext4 with no journal, mkdir is slow for a while after deletions.
    with tempfile.TemporaryDirectory(prefix="workstead-bench-") as scratch:
        for name, kind in product(names or BENCHMARKS, [database] if database else DATABASES):
            with sites(kind, scratch) as new_site:
                for result in BENCHMARKS[name](new_site):
                    click.echo(result.row(DATABASES[kind]))


main()
