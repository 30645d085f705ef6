"""/v1/knowledge/{kb}/grants and /acceptance"""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from ...application.commit.unit_of_work import Outcome
from ...application.documents.sharing import GiveGrant
from ...domain import errors
from ...domain.paging import Window
from ...domain.text import Label
from ..http.parameters import AsOf, Cursor, Limit
from ..http.problems import Responses, documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import POSITION, recorded
from ..schemas.documents import KnowledgeBase
from ..schemas.grants import Grant, GrantPage
from .document_scope import BaseInPath, OwnerInQuery

router = APIRouter(prefix="/v1/knowledge/{kb}", tags=["grants"], route_class=Route)

# Its routes take the rest of the path, since a uid may hold a slash. That also refuses an empty
# one, which would otherwise be redirected to the grant for everyone.
Grantee = Annotated[Label, Path(description="The grantee, percent-encoded.")]
Owner = Annotated[Label, Query(description="The uid of the base's owner.")]

_FOUND = documented(errors.KnowledgeBaseNotFound)
_REFUSED = documented(errors.KnowledgeBaseNotFound, errors.StaleVersion)
_ACCEPTED: Responses = {200: {"headers": POSITION}} | _REFUSED
_GIVEN: Responses = _ACCEPTED | documented(errors.TooLarge)
_ENDED: Responses = {204: {"headers": POSITION}} | _REFUSED


def _ended(response: Response, outcome: Outcome[None]) -> None:
    """A repeat records nothing, and answers 204 all the same."""
    if outcome.position is not None:
        recorded(response, outcome)


@router.get("/grants", responses=_FOUND)
def list_grants(
    kb: BaseInPath,
    request: AuthenticatedRequest,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
    owner: OwnerInQuery = None,
) -> GrantPage:
    """Whom the base is shared with, newest first. Only its owner may ask."""
    page = request.workstead.sharing.grants(request.caller, kb, Window(limit, cursor), as_of, owner)
    return GrantPage(items=[*map(Grant.of, page.items)], next_cursor=page.next_cursor)


@router.put("/grants", responses=_GIVEN)
def grant_everyone(
    kb: BaseInPath,
    body: GiveGrant,
    request: AuthenticatedRequest,
    response: Response,
    owner: OwnerInQuery = None,
) -> Grant:
    """As a service, share the base's global scope with every user. Nobody has to accept."""
    outcome = request.workstead.sharing.grant(
        request.caller, kb, None, body, owner, request.expected
    )
    return Grant.of(recorded(response, outcome))


@router.delete("/grants", status_code=204, responses=_ENDED)
def revoke_everyone(
    kb: BaseInPath, request: AuthenticatedRequest, response: Response, owner: OwnerInQuery = None
) -> None:
    """End the grant to everyone. Grants to single users stay."""
    _ended(
        response,
        request.workstead.sharing.revoke(request.caller, kb, None, owner, request.expected),
    )


@router.put("/grants/{uid:path}", responses=_GIVEN)
def grant_user(
    kb: BaseInPath,
    uid: Grantee,
    body: GiveGrant,
    request: AuthenticatedRequest,
    response: Response,
    owner: OwnerInQuery = None,
) -> Grant:
    """Share the base's global scope with a user, or change their access."""
    outcome = request.workstead.sharing.grant(
        request.caller, kb, uid, body, owner, request.expected
    )
    return Grant.of(recorded(response, outcome))


@router.delete("/grants/{uid:path}", status_code=204, responses=_ENDED)
def revoke_user(
    kb: BaseInPath,
    uid: Grantee,
    request: AuthenticatedRequest,
    response: Response,
    owner: OwnerInQuery = None,
) -> None:
    """End a user's grant, at once. A repeat changes nothing."""
    _ended(
        response, request.workstead.sharing.revoke(request.caller, kb, uid, owner, request.expected)
    )


@router.put("/acceptance", responses=_ACCEPTED)
def accept_share(
    kb: BaseInPath, owner: Owner, request: AuthenticatedRequest, response: Response
) -> KnowledgeBase:
    """Let a base that is shared with you join your searches and contexts."""
    outcome = request.workstead.sharing.accept(request.caller, kb, owner, request.expected)
    return KnowledgeBase.model_validate(recorded(response, outcome))


@router.delete("/acceptance", status_code=204, responses=_ENDED)
def leave_share(
    kb: BaseInPath, owner: Owner, request: AuthenticatedRequest, response: Response
) -> None:
    """Leave or decline it. It goes from your list, searches and contexts until you accept it."""
    _ended(response, request.workstead.sharing.leave(request.caller, kb, owner, request.expected))
