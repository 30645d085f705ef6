"""What the `knowledge` commands print."""

from collections import Counter
from collections.abc import Iterable, Sequence

import click

from ..application.documents import reconverting
from ..application.documents.file_results import FileResult, Result
from ..application.documents.lookup import ScopeSelector
from ..application.search.results import Found, Passage
from ..domain.notes import DEFAULT_BASE
from ..domain.omission import Omission
from ..text.convert.formats.ocr import INSTALL_OCR, has_ocr
from .terminal import escaped, print_json


def print_passages(found: Found, scope: str, user: str, as_json: bool) -> None:
    if as_json:
        items = [vars(hit) for hit in found.items]
        print_json(found._asdict() | {"items": items, "project_id": scope})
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


def _title(hit: Passage, user: str) -> str:
    title = " > ".join(filter(None, [f"{hit.filename}:{hit.line}", hit.heading]))
    if hit.owner != user:
        return f"{title} (in {hit.knowledge_base}, shared by {hit.owner})"
    return title if hit.knowledge_base == DEFAULT_BASE else f"{title} (in {hit.knowledge_base})"


def print_reconverted(
    results: list[reconverting.Reconverted], user: str, as_json: bool, *, dry_run: bool
) -> None:
    if as_json:
        print_json(list(map(_reconverted_json, results)))
    else:
        for row, result, reason, omissions in results:
            if result != "unchanged":
                _print_result(result, f"{row.knowledge_base}/{row.filename}", reason, omissions)
        summary = _summary(it.result for it in results) or f"No document of '{user}' is outdated"
        click.echo(escaped(f"{summary}.{' This was a dry run: nothing was changed.' * dry_run}"))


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


def report_files(
    selector: ScopeSelector,
    results: list[FileResult],
    as_json: bool,
    leaving_out: tuple[Result, ...] = (),
) -> None:
    """Print what became of each file, and fail the command if any of them failed."""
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
