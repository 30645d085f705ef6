"""The scopes that hold documents."""

from pathlib import PurePath
from typing import NamedTuple

from ...domain import resources
from ...domain.document import GLOBAL
from ...domain.identity import Caller
from ...domain.paging import Page, Window
from ...domain.policy import Action, authorize, history_start, is_allowed
from ...projections import documents
from ...projections.checkouts import CHECKOUTS
from ...projections.projects import PROJECTS
from ...store.database import Reader
from ..past import Moment, views
from .locating import ResolvedScope


class ScopeSummary(NamedTuple):
    project_id: str
    kind: str
    name: str | None
    path: str | None
    documents: int
    trashed: int


def with_documents(
    database: Reader, caller: Caller, window: Window, as_of: Moment | None = None
) -> Page[ScopeSummary]:
    authorize(caller, Action.READ, resources.Documents(caller.acting_for))
    reader = views(database, caller, as_of)
    return _page_of_scopes(reader, caller, window)


def _page_of_scopes(reader: Reader, caller: Caller, window: Window) -> Page[ScopeSummary]:
    uid = caller.uid
    [after] = window.after(str) or [""]
    later = [
        counts
        for counts in documents.counts_by_scope(reader, uid, history_start(caller))
        if counts.project_id > after
        and is_allowed(caller, Action.READ, resources.Documents(uid, scope=counts.project_id))
    ]
    page = window.page(later, lambda counts: [counts.project_id])
    scopes = [
        ScopeSummary(id, *described(reader, uid, ResolvedScope(id)), live, trashed)
        for id, live, trashed in page.items
    ]
    return Page(scopes, page.next_cursor)


def described(reader: Reader, uid: str, scope: ResolvedScope) -> tuple[str, str | None, str | None]:
    """A scope's kind, name and path."""
    if scope.checkout:
        return "checkout", scope.checkout.name, str(scope.checkout)
    if project := PROJECTS.find(reader, uid, scope.id):
        return "project", project.name, project.workdir_path
    if checkout := CHECKOUTS.find(reader, uid, scope.id):
        return "checkout", PurePath(checkout.path).name, checkout.path
    return GLOBAL, None, None
