"""What `knowledge` and `grant` share: the options that name a user, a base and a scope."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click
from pydantic import ValidationError

from ..application.documents.bases import CreateKnowledgeBase
from ..application.documents.locating import ResolvedScope
from ..application.documents.lookup import ScopeSelector
from ..application.documents.scopes import described
from ..application.identity.tokens import FIRST_USER
from ..application.workstead import Workstead
from ..domain.document import GLOBAL
from ..domain.identity import operator_for
from ..domain.notes import DEFAULT_BASE
from ..domain.paging import Window
from ..materializer.documents.checkouts import WholeDisk
from .terminal import escaped, identifier, uid

ALL = Window(sys.maxsize - 2)  # A query adds up to 2 to a limit, which must fit 64 bits.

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
        """Also prints the scope's name, to standard error so that only results are output."""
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
