"""/v1/knowledge/{kb}/search, /grep and /stats"""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from ...application.documents.lookup import ScopeSelector
from ...application.search.results import Mode
from ...application.search.search import MAX_QUERY_CHARACTERS, MAX_TOP_K
from ...domain.document import GLOBAL
from ...domain.paging import Window
from ..http.parameters import Cursor, Limit
from ..http.problems import documented
from ..http.request import AuthenticatedRequest, Route
from ..schemas.search import MatchingLinePage, ScopeStats, SearchResults
from .documents import SCOPE_ERRORS, BaseInPath, OwnerInQuery, ScopeInQuery, ToRead

router = APIRouter(prefix="/v1/knowledge/{kb}", tags=["search"], route_class=Route)

_Sought = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARACTERS)]


@router.get("/search", responses=documented(*SCOPE_ERRORS))
def search_documents(
    kb: BaseInPath,
    request: AuthenticatedRequest,
    q: Annotated[_Sought, Query(description="Words or a question. Nothing in it is syntax.")],
    project_id: ScopeInQuery = GLOBAL,
    include_global: bool = False,
    mode: Mode = "hybrid",
    top_k: Annotated[int, Query(ge=1, le=MAX_TOP_K)] = 5,
    owner: OwnerInQuery = None,
) -> SearchResults:
    """The scope's best passages, best first."""
    selector = ScopeSelector(request.caller, kb, project_id, include_global)
    selector = selector.with_owner(request.workstead.database, owner)
    found = request.workstead.search.search(selector, q, mode, top_k)
    return SearchResults.model_validate(found)


@router.get("/grep", responses=documented(*SCOPE_ERRORS))
def grep_documents(
    selector: ToRead,
    request: AuthenticatedRequest,
    pattern: Annotated[_Sought, Query(description="In RE2 syntax. `(?i)` ignores case.")],
    limit: Limit = 50,
    cursor: Cursor = None,
) -> MatchingLinePage:
    """The lines that match, from the oldest document to the newest."""
    page = request.workstead.search.grep(selector, pattern, Window(limit, cursor))
    return MatchingLinePage.model_validate(page)


@router.get("/stats", responses=documented(*SCOPE_ERRORS))
def get_stats(selector: ToRead, request: AuthenticatedRequest) -> ScopeStats:
    """What the scope holds."""
    return ScopeStats.model_validate(request.workstead.search.stats(selector))
