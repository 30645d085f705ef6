"""workstead knowledge"""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple, get_args

import click
from pydantic import ValidationError

from ..application.documents import reconverting, reindexing, removing
from ..application.documents.bases import CreateKnowledgeBase
from ..application.documents.commands import DocumentCommands, Source
from ..application.documents.locating import ResolvedScope
from ..application.documents.lookup import ScopeSelector, require_scope
from ..application.documents.readable import BasesSelector, find_scopes
from ..application.documents.scopes import ScopeSummary, described, with_documents
from ..application.documents.syncing import Result, Sync, Synced, failure, prepare
from ..application.identity.tokens import FIRST_USER
from ..application.search.results import Mode, Passage
from ..application.search.search import MAX_TOP_K
from ..application.workstead import Workstead
from ..domain.document import GLOBAL
from ..domain.errors import DocumentExists, WorksteadError
from ..domain.identity import operator_for
from ..domain.notes import DEFAULT_BASE
from ..domain.omission import Omission
from ..domain.paging import Window
from ..materializer.documents.checkouts import WholeDisk, is_checkout
from ..projections import documents, knowledge_bases
from ..text.convert.formats.ocr import INSTALL_OCR, has_ocr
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

ALL = Window(sys.maxsize - 2)  # A query asks for up to two more, in 64 bits.
_LISTED = ["id", "filename", "size", "version", "updated_at"]
_LISTED_IN_JSON = ["knowledge_base", "project_id", "status", "source_mode", "created_at"]

user_option = click.option(
    "--user", type=uid, default=FIRST_USER, show_default=True, help="Whose documents."
)
project_option = click.option(
    "--project",
    type=identifier,
    metavar="ID",
    help="A project's or a checkout's id, or 'global'. By default, the working directory's.",
)


def base_name(text: str) -> str:
    try:
        return CreateKnowledgeBase(name=text).name
    except ValidationError:
        raise ValueError("use 1 to 64 of a-z, 0-9, _ and -, starting with a-z or 0-9.") from None


base_option = click.option(
    "--kb", type=base_name, default=DEFAULT_BASE, show_default=True, help="The knowledge base."
)


class Target(NamedTuple):
    """What the options say about where a command works."""

    user: str
    kb: str
    project: str | None

    def scope(self, workstead: Workstead, sources: Iterable[Path] = ()) -> ResolvedScope:
        """The one named, or else the working directory's, or else that of the sources."""
        locator, disk = workstead.locator, WholeDisk()
        try:
            here = Path.cwd()
        except FileNotFoundError:
            here = None
        if self.project is not None:
            return locator.named(self.user, self.project, disk, here)
        if here is None:
            raise click.ClickException("The working directory is deleted. Pass --project.")
        if (scope := locator.locate(self.user, disk, here)).id != GLOBAL:
            return scope
        directories = filter(None, map(disk.real, set(sources)))
        found = {it.id: it for it in (locator.locate(self.user, disk, d) for d in directories)}
        if len(found) > 1:
            raise click.ClickException(
                f"The files lie in several scopes: {', '.join(sorted(found))}. Pass --project."
            )
        return next(iter(found.values()), scope)

    def selector(self, workstead: Workstead, scope: ResolvedScope) -> ScopeSelector:
        """It names the scope on standard error, which leaves the output to the results."""
        kind, name, path = described(workstead.database, self.user, scope)
        what = GLOBAL if kind == GLOBAL else f"{kind} {name or path} ({scope.id})"
        click.echo(escaped(f"Scope: {what}"), err=True)
        return ScopeSelector(
            operator_for(self.user), self.kb, scope.id, is_resolved=bool(scope.checkout)
        )

    def to_write(self, workstead: Workstead, sources: Iterable[Path]) -> ScopeSelector:
        scope = self.scope(workstead, sources)
        workstead.locator.record(operator_for(self.user), scope)
        return self.selector(workstead, scope)


def targeted(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a `target`, made from these options."""

    @user_option
    @base_option
    @project_option
    @wraps(command)
    def with_target(user: str, kb: str, project: str | None, **options: Any) -> None:
        command(Target(user, kb, project), **options)

    return with_target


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
    prepare(workstead, selector)
    with progress("Adding", len(files)) as advance:
        for file in files:
            results.append(_add(workstead.document_commands, selector, file, replace, charset))
            advance(1)
    _report(selector, results, as_json, leaving_out=())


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
    _report(selector, results, as_json, leaving_out=("added", "unchanged"))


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
    _report(selector, removing.remove(workstead, selector, list(names)), as_json, leaving_out=())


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
    if as_json:
        items = [vars(hit) for hit in found.items]
        print_json(found._asdict() | {"items": items, "project_id": selector.scope})
        return
    if found.degraded:
        click.echo(escaped(found.degraded), err=True)
    for hit in found.items:
        click.secho(escaped(_title(hit, user)), bold=True)
        for line in hit.text.expandtabs().strip().splitlines():
            click.echo(f"    {escaped(line)}".rstrip())
        click.echo()
    if not found.items:
        click.echo("Nothing matches.")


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


def _title(hit: Passage, user: str) -> str:
    title = " > ".join(filter(None, [f"{hit.filename}:{hit.line}", hit.heading]))
    if hit.owner != user:
        return f"{title} (in {hit.knowledge_base}, shared by {hit.owner})"
    return title if hit.knowledge_base == DEFAULT_BASE else f"{title} (in {hit.knowledge_base})"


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
    if as_json:
        print_json(list(map(_reconverted_json, results)))
    else:
        for row, result, reason, omissions in results:
            if result != "unchanged":
                _print_result(result, f"{row.knowledge_base}/{row.filename}", reason, omissions)
        summary = _summary(it.result for it in results) or f"No document of '{user}' is outdated"
        click.echo(escaped(f"{summary}.{' This was a dry run: nothing was changed.' * dry_run}"))
    if any(it.result == "failed" for it in results):
        raise click.ClickException("Some documents failed. They keep the text that they had.")


def _reconverted_json(item: reconverting.Reconverted) -> dict[str, object]:
    return {
        "filename": item.document.filename,
        "result": item.result,
        "document_id": item.document.id,
        "reason": item.reason,
        "omissions": list(map(vars, item.omissions)),
        "knowledge_base": item.document.knowledge_base,
        "project_id": item.document.project_id,
    }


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


def _add(
    commands: DocumentCommands,
    selector: ScopeSelector,
    file: Path,
    replace: bool,
    charset: str | None,
) -> Synced:
    try:
        with file.open("rb") as opened:
            source = Source(file.name, opened.read(commands.max_bytes + 1), charset)
        outcome = commands.add(selector, source, replace=replace)
    except DocumentExists:
        reason = "A document has this name and other content. Pass --replace, or rename the file."
        return Synced(file.name, "failed", reason=reason)
    except IsADirectoryError:
        return Synced(str(file), "failed", reason="It is a directory. Use `knowledge sync`.")
    except (WorksteadError, OSError) as error:
        return failure(file.name, error)
    document = outcome.resource
    if outcome.position is None:
        return Synced.of(document.filename, "unchanged", document)
    return Synced.of(document.filename, "added" if document.version == 1 else "replaced", document)


def _report(
    selector: ScopeSelector, results: list[Synced], as_json: bool, leaving_out: tuple[Result, ...]
) -> None:
    if as_json:
        scope = {"project_id": selector.scope}
        print_json(
            [it._asdict() | {"omissions": list(map(vars, it.omissions))} | scope for it in results]
        )
    else:
        for filename, result, _, reason, omissions in results:
            if result not in leaving_out or (omissions and result == "added"):
                _print_result(result, filename, reason, omissions)
        summary = _summary(it.result for it in results)
        click.echo(f"{summary or 'There are no files to sync, or git ignores them all'}.")
    if any(it.result == "failed" for it in results):
        raise click.ClickException("Some files failed. Mend them, and run this again.")


def _print_result(
    result: str, name: str, reason: str | None, omissions: Sequence[Omission]
) -> None:
    line = f"{result:9} {name}" + (f": {reason}" if reason else "")
    click.echo(escaped(line), err=result == "failed")
    if omissions:
        more = f"; and {len(omissions) - 5} more, which --json lists" * (len(omissions) > 5)
        click.echo(f"{'':9} Not read: {'; '.join(map(str, omissions[:5]))}{more}.")
        if not has_ocr() and any(it.what == "scanned_page" for it in omissions):
            click.echo(f"{'':9} {INSTALL_OCR}")


def _summary(results: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {result}" for result, count in sorted(Counter(results).items()))
