"""Run with `uv run python -m benchmarks [NAME…]`. It prints a Markdown table."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import click

from benchmarks import documents, load, ranking, replaying, runs, search, service, sharing
from benchmarks.command_line import command_line
from benchmarks.console import open_run
from benchmarks.distant_database import distant_database
from benchmarks.file_search import grep_files
from benchmarks.mcp_call import mcp_call
from benchmarks.mcp_start import mcp_start
from benchmarks.paging import paging
from benchmarks.past import as_of_few_rows, as_of_many_rows, as_of_swept
from benchmarks.python_client import python_client
from benchmarks.rig import sites
from benchmarks.source_trees import INSTALLED
from benchmarks.streams import idle_streams
from benchmarks.survey import survey, survey_inputs, survey_interfaces

BENCHMARKS = {
    run.__name__: run
    for run in (
        survey,
        survey_inputs,
        survey_interfaces,
        service.floors,
        service.accounts,
        service.transfer,
        load.many_clients,
        load.memory,
        distant_database,
        idle_streams,
        replaying.large_logs,
        replaying.rebuild,
        as_of_many_rows,
        as_of_few_rows,
        as_of_swept,
        runs.runs,
        runs.large_workdir,
        runs.appends,
        open_run,
        grep_files,
        command_line,
        paging,
        mcp_start,
        mcp_call,
        python_client,
        search.search_floor,
        search.search_neighbours,
        search.search_large_scope,
        search.search_many_documents,
        search.search_many_bases,
        search.large_document,
        sharing.shared_search,
        documents.large_upload,
        documents.large_base,
        ranking.ranking,
    )
}
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
@click.option("--database", type=click.Choice(list(DATABASES)), help="Default: both.")
@click.option(
    "--squad",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A SQuAD-format file for `ranking`. Repeat it for several.",
)
@click.option(
    "--cranfield",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of the Cranfield collection in TREC's format, for `ranking`.",
)
@click.option(
    "--tree",
    multiple=True,
    default=INSTALLED,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Source files to copy for runs. Repeat it for several. Default: Python and its packages.",
)
def main(names, database, squad, cranfield, tree):
    """Run the named benchmarks, or all of them."""
    if "ranking" in names and not (squad or cranfield):
        raise click.UsageError("`ranking` needs questions. Pass --squad FILE or --cranfield DIR.")
    ready = BENCHMARKS | {
        "ranking": partial(ranking.ranking, squad_files=squad, cranfield=cranfield),
        "runs": partial(runs.runs, trees=tree),
        "grep_files": partial(grep_files, trees=tree),
        "large_workdir": partial(runs.large_workdir, trees=tree),
    }
    click.echo("| Measure | Database | Figures | Result | Target | |\n" + "| --- " * 6 + "|")
    # Removed only at the end: on ext4 with no journal, mkdir is slow for a while after deletions.
    with tempfile.TemporaryDirectory(prefix="workstead-bench-") as scratch:
        for name, kind in product(names or BENCHMARKS, [database] if database else DATABASES):
            with sites(kind, scratch) as new_site:
                for result in ready[name](new_site):
                    click.echo(result.row(DATABASES[kind]))


main()
