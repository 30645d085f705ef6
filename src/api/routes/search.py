"""/v1/search, and /v1/knowledge/{kb}/search, /grep and /stats"""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from ...application.documents.lookup import ScopeSelector
from ...application.documents.readable import BasesSelector
from ...application.search.results import Mode
from ...application.search.search import MAX_QUERY_CHARACTERS, MAX_TOP_K
from ...domain import errors
from ...domain.document import GLOBAL
from ...domain.identity import Caller
from ...domain.paging import Window
from ...domain.text import Id
from ..http.parameters import Cursor, Limit
from ..http.problems import documented
from ..http.request import AuthenticatedRequest, Route
from ..schemas.search import MatchingLinePage, ScopeStats, SearchResults
from .document_scope import SCOPE_ERRORS, BaseInPath, OwnerInQuery, ToRead

router = APIRouter(prefix="/v1/knowledge/{kb}", tags=["search"], route_class=Route)
all_bases_router = APIRouter(prefix="/v1", tags=["search"], route_class=Route)

_QueryText = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS)]
_Words = Annotated[_QueryText, Query(description="Words or a question. Nothing in it is syntax.")]
_TopK = Annotated[int, Query(ge=1, le=MAX_TOP_K)]
_Scope = Annotated[
    Id | None,
    Query(
        description="`global`, or a project's or a checkout's id. "
        "By default `global`, and with a run's token its project too."
    ),
]


@all_bases_router.get("/search", responses=documented(errors.ProjectNotFound, errors.Deleted))
def search_all_documents(
    request: AuthenticatedRequest,
    q: _Words,
    project_id: _Scope = None,
    include_global: Annotated[bool, Query(description="And so the shared bases.")] = True,
    mode: Mode = "hybrid",
    top_k: _TopK = 5,
) -> SearchResults:
    """The best passages among a project's, the global and the accepted shared documents."""
    caller = request.caller
    selector = BasesSelector(caller, _scope(caller, project_id), include_global)
    return SearchResults.model_validate(request.workstead.search.search(selector, q, mode, top_k))


@router.get("/search", responses=documented(*SCOPE_ERRORS))
def search_documents(
    kb: BaseInPath,
    request: AuthenticatedRequest,
    q: _Words,
    project_id: _Scope = None,
    include_global: bool = False,
    mode: Mode = "hybrid",
    top_k: _TopK = 5,
    owner: OwnerInQuery = None,
) -> SearchResults:
    """The scope's best passages, best first."""
    selector = _one_base(request, kb, project_id, include_global, owner)
    found = request.workstead.search.search(selector, q, mode, top_k)
    return SearchResults.model_validate(found)


@router.get("/grep", responses=documented(*SCOPE_ERRORS))
def grep_documents(
    kb: BaseInPath,
    request: AuthenticatedRequest,
    pattern: Annotated[_QueryText, Query(description="In RE2 syntax. `(?i)` ignores case.")],
    project_id: _Scope = None,
    include_global: bool = False,
    limit: Limit = 50,
    cursor: Cursor = None,
    owner: OwnerInQuery = None,
) -> MatchingLinePage:
    """The lines that match, from the oldest document to the newest."""
    selector = _one_base(request, kb, project_id, include_global, owner)
    page = request.workstead.search.grep(selector, pattern, Window(limit, cursor))
    return MatchingLinePage.model_validate(page)


@router.get("/stats", responses=documented(*SCOPE_ERRORS))
def get_stats(selector: ToRead, request: AuthenticatedRequest) -> ScopeStats:
    """What the scope holds."""
    return ScopeStats.model_validate(request.workstead.search.stats(selector))


def _scope(caller: Caller, project_id: str | None) -> str:
    if project_id is not None:
        return project_id
    return caller.run.project_id if caller.run else GLOBAL


def _one_base(
    request: AuthenticatedRequest,
    kb: str,
    project_id: str | None,
    include_global: bool,
    owner: str | None,
) -> ScopeSelector:
    """Without a project_id the global documents are always in, and a run's project joins them."""
    scope = _scope(request.caller, project_id)
    selector = ScopeSelector(request.caller, kb, scope, include_global or project_id is None)
    return selector.with_owner(request.workstead.database, owner)
