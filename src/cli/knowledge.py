"""workstead knowledge"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from ..application.documents import adding, reconverting, reindexing, removing
from ..application.documents.lookup import require_scope
from ..application.documents.readable import BasesSelector, find_scopes
from ..application.documents.scopes import ScopeSummary, with_documents
from ..application.documents.syncing import Sync
from ..application.search.results import Mode
from ..application.search.search import MAX_TOP_K
from ..application.workstead import Workstead
from ..domain.identity import operator_for
from ..domain.notes import DEFAULT_BASE
from ..materializer.documents.checkouts import is_checkout
from ..projections import documents, knowledge_bases
from . import knowledge_output as output
from .knowledge_options import ALL, Target, base_name, project_option, targeted, user_option
from .terminal import (
    escaped,
    identifier,
    json_option,
    open_workstead,
    print_json,
    progress,
    report,
    uid,
)

_LISTED = ["id", "filename", "size", "version", "updated_at"]
_LISTED_IN_JSON = ["knowledge_base", "project_id", "status", "source_mode", "created_at"]


@click.group()
def knowledge() -> None:
    """Add, sync, list, search and remove documents."""


@knowledge.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Make a changed file its document's new version.")
@click.option("--charset", help="The encoding of text files, like gbk. By default it is detected.")
@targeted
@json_option
def add(
    target: Target, files: Sequence[Path], replace: bool, charset: str | None, as_json: bool
) -> None:
    """Add files as documents, each under its own name without its directory."""
    workstead, results = open_workstead(), []
    selector = target.to_write(workstead, (file.parent for file in files))
    adding.prepare_base(workstead, selector)
    with progress("Adding", len(files)) as advance:
        for file in files:
            results.append(
                adding.add_file(workstead.document_commands, selector, file, replace, charset)
            )
            advance(1)
    output.report_files(selector, results, as_json)


@knowledge.command()
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--delete", is_flag=True, help="Trash what was synced from DIR and has gone from it.")
@click.option("--overwrite", is_flag=True, help="Let DIR win over edits and other sources.")
@targeted
@json_option
def sync(target: Target, folder: Path, delete: bool, overwrite: bool, as_json: bool) -> None:
    """Add a folder's new and changed files, but for secrets and what git ignores."""
    workstead = open_workstead()
    selector = target.to_write(workstead, [folder])
    syncing, results = Sync(workstead, selector, folder, overwrite=overwrite), []
    with progress("Syncing", len(syncing.found)) as advance:
        for result in syncing.run(delete=delete):
            results.append(result)
            advance(1)
    output.report_files(selector, results, as_json, leaving_out=("added", "unchanged"))


@knowledge.command("list")
@click.option("--trash", is_flag=True, help="List the trashed ones instead.")
@click.option("--include-global", is_flag=True, help="List the global ones too.")
@targeted
@json_option
def list_documents(target: Target, trash: bool, include_global: bool, as_json: bool) -> None:
    """List a scope's documents, by name."""
    workstead, rows = open_workstead(), []
    selector = target.selector(workstead, target.scope(workstead))
    selector = selector._replace(include_global=include_global)
    # Before the first `add` the default base is merely empty. Another name may be mistyped.
    if target.kb != DEFAULT_BASE or knowledge_bases.named(
        workstead.database, target.user, target.kb
    ):
        status = "trashed" if trash else "live"
        rows = workstead.document_queries.listed(selector, ALL, status).items
    elif not selector.is_resolved:
        require_scope(workstead.database, target.user, selector.scope)
    fields = _LISTED + (_LISTED_IN_JSON if as_json else ["project_id"] * include_global)
    listed = [
        {field: getattr(row, field) for field in fields} | {"locked": bool(row.locked)}
        for row in sorted(rows, key=lambda row: row.filename)
    ]
    empty = (
        f"The base {target.kb!r} has no documents in this scope. Try --kb or `knowledge scopes`."
    )
    report(listed, as_json, empty)


@knowledge.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@targeted
@json_option
def remove(target: Target, names: Sequence[str], as_json: bool) -> None:
    """Move documents to the trash. A NAME is a filename, an id, or the file that was added."""
    workstead = open_workstead()
    sources = (Path(name).parent for name in names if os.path.isfile(name))
    selector = target.selector(workstead, target.scope(workstead, sources))
    output.report_files(selector, removing.remove(workstead, selector, list(names)), as_json)


@knowledge.command()
@click.argument("query")
@click.option("--mode", type=click.Choice(get_args(Mode)), default="hybrid", show_default=True)
@click.option("--top-k", type=click.IntRange(1, MAX_TOP_K), default=5, show_default=True)
@click.option("--include-global", is_flag=True, help="With --project, search global ones too.")
@user_option
@click.option("--kb", type=base_name, help="Only this knowledge base. By default, all.")
@click.option("--owner", type=uid, help="Only this user's bases, among own and shared ones.")
@project_option
@json_option
def search(
    query: str,
    mode: Mode,
    top_k: int,
    include_global: bool,
    user: str,
    kb: str | None,
    owner: str | None,
    project: str | None,
    as_json: bool,
) -> None:
    """Print the passages that match best, from the user's own and shared knowledge bases."""
    workstead, target = open_workstead(), Target(user, kb or DEFAULT_BASE, project)
    here = target.selector(workstead, target.scope(workstead))
    include_global = include_global or project is None
    selector = BasesSelector(here.caller, here.scope, include_global, here.is_resolved, kb, owner)
    _catch_up(workstead, selector, mode)
    found = workstead.search.search(selector, query, mode, top_k)
    output.print_passages(found, selector.scope, user, as_json)


def _catch_up(workstead: Workstead, selector: BasesSelector, mode: Mode) -> None:
    """There may be no server running to index and embed."""
    searching, scopes = workstead.search, find_scopes(workstead.database, selector)
    for scope in scopes:
        if unindexed := reindexing.unindexed(workstead, scope):
            with progress("Indexing", len(unindexed)) as advance:
                reindexing.catch_up(workstead, scope.uid, unindexed, advance)
    if mode != "keyword":
        for owner in dict.fromkeys(scope.uid for scope in scopes):
            if pending := searching.stats(selector._replace(owner=owner)).pending_embeddings:
                with progress("Embedding", pending) as advance:
                    searching.embedder.embed_pending(owner, advance)


@knowledge.command()
@user_option
@json_option
def reindex(user: str, as_json: bool) -> None:
    """Make a user's search index, and any missing Markdown files, again."""
    workstead = open_workstead()
    total = sum(
        it.documents + it.trashed for it in documents.counts_by_scope(workstead.database, user)
    )
    with progress("Indexing", total) as advance:
        count, failed = reindexing.reindex(workstead, user, advance)
    if as_json:
        print_json({"documents": count})
    else:
        click.echo(f"Documents indexed: {count:,}.")
    for row, reason in failed:
        click.echo(escaped(f"Not indexed: {row.knowledge_base}/{row.filename}: {reason}"), err=True)
    if failed:
        sys.exit(1)


@knowledge.command()
@user_option
@click.option("--kb", type=base_name, help="Only this knowledge base. By default, all.")
@click.option("--project", type=identifier, metavar="ID", help="Only this scope. By default, all.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def reconvert(user: str, kb: str | None, project: str | None, dry_run: bool, as_json: bool) -> None:
    """Convert again what an older converter made, but for edited and locked documents."""
    workstead, results = open_workstead(), []
    rows = reconverting.outdated(workstead, user, kb, project)
    with progress("Converting", len(rows)) as advance:
        for item in reconverting.reconvert(workstead, rows, dry_run=dry_run):
            results.append(item)
            advance(1)
    output.print_reconverted(results, user, as_json, dry_run=dry_run)
    if any(it.result == "failed" for it in results):
        raise click.ClickException("Some documents failed. They keep the text that they had.")


@knowledge.command()
@user_option
@json_option
def scopes(user: str, as_json: bool) -> None:
    """List the scopes that hold documents, and whether each one's directory is gone."""
    workstead = open_workstead()
    workspace = workstead.home.of(user).workspace

    def is_gone(scope: ScopeSummary) -> bool:
        if scope.kind == "checkout":
            return not is_checkout(Path(str(scope.path)))
        return scope.path is not None and not (workspace / scope.path).is_dir()

    found = with_documents(workstead.database, operator_for(user), ALL).items
    report([s._asdict() | {"gone": is_gone(s)} for s in found], as_json, "There are no documents.")


@knowledge.command()
@click.argument("scope", type=identifier)
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@user_option
def relink(scope: str, path: Path, user: str) -> None:
    """Attach a checkout's documents to the place that it has moved to."""
    root = open_workstead().locator.relink(operator_for(user), scope, path)
    click.echo(escaped(f"The scope {scope} now belongs to {root}."))
