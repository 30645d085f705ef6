"""/v1/knowledge, /v1/scopes, and a conversation's context"""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...application.documents import scopes
from ...application.documents.bases import CreateKnowledgeBase
from ...application.documents.lookup import find_share
from ...domain import errors
from ...domain.paging import Window
from ...domain.preconditions import require_version
from ..http.parameters import AsOf, Cursor, Limit, PathId
from ..http.problems import documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import POSITION, READ, created, read, recorded, with_etag
from ..schemas.conversations import Context
from ..schemas.documents import KnowledgeBase, KnowledgeBasePage, ScopePage
from .conversations import WORKDIR_ERRORS
from .document_scope import BaseInPath, OwnerInQuery

router = APIRouter(prefix="/v1", tags=["knowledge"], route_class=Route)


@router.post(
    "/knowledge",
    status_code=201,
    responses=created(KnowledgeBase)
    | documented(
        errors.KnowledgeBaseExists,
        errors.RequestIdReused,
        errors.Deleted,
        errors.StaleVersion,
        errors.TooLarge,
    ),
)
def create_knowledge_base(
    body: CreateKnowledgeBase, request: AuthenticatedRequest, response: Response
) -> KnowledgeBase:
    """Make a knowledge base. It holds global documents, and each project's."""
    require_version(request.expected, None)
    bases = request.workstead.bases
    base = recorded(response, bases.create(request.caller, body))
    return with_etag(response, KnowledgeBase.of(base, bases.etag(base)))


@router.get("/knowledge", responses=documented())
def list_knowledge_bases(
    request: AuthenticatedRequest,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
    shared: Annotated[bool, Query(description="List those that others share with you.")] = False,
) -> KnowledgeBasePage:
    """The user's knowledge bases, newest first."""
    listed = request.workstead.sharing.bases if shared else request.workstead.bases.listed
    return KnowledgeBasePage.model_validate(listed(request.caller, Window(limit, cursor), as_of))


@router.get("/knowledge/{kb}", responses=READ | documented(errors.KnowledgeBaseNotFound))
def get_knowledge_base(
    kb: BaseInPath,
    request: AuthenticatedRequest,
    response: Response,
    as_of: AsOf = None,
    owner: OwnerInQuery = None,
) -> KnowledgeBase:
    """One knowledge base, by its name."""
    if share := find_share(request.workstead.database, request.caller, kb, owner):
        shared = request.workstead.sharing.base(request.caller, share, as_of)
        return read(request, response, KnowledgeBase.of(shared, str(shared.version)))
    bases = request.workstead.bases
    base = bases.get(request.caller, kb, as_of)
    return read(request, response, KnowledgeBase.of(base, bases.etag(base)))


@router.delete(
    "/knowledge/{kb}",
    status_code=204,
    responses={204: {"headers": POSITION}}
    | documented(errors.KnowledgeBaseNotFound, errors.DocumentIsLocked, errors.StaleVersion),
)
def delete_knowledge_base(
    kb: BaseInPath,
    request: AuthenticatedRequest,
    response: Response,
    confirm: Annotated[str | None, Query(description="Its name again.")] = None,
    owner: OwnerInQuery = None,
) -> None:
    """Purge all its documents in every scope, the trash included. This cannot be undone."""
    bases = request.workstead.bases
    recorded(response, bases.delete(request.caller, kb, confirm, request.expected, owner))


@router.get("/scopes", responses=documented())
def list_scopes(
    request: AuthenticatedRequest, limit: Limit = 50, cursor: Cursor = None, as_of: AsOf = None
) -> ScopePage:
    """Every scope that holds documents, live or trashed."""
    window = Window(limit, cursor)
    page = scopes.with_documents(request.workstead.database, request.caller, window, as_of)
    return ScopePage.model_validate(page)


@router.get("/conversations/{conversation_id}/context", responses=documented(*WORKDIR_ERRORS))
def get_context(
    conversation_id: PathId, request: AuthenticatedRequest, limit: Limit = 50, cursor: Cursor = None
) -> Context:
    """What a run needs in one call: its directory, its instructions and its documents."""
    contexts, window = request.workstead.contexts, Window(limit, cursor)
    return Context.model_validate(contexts.of_conversation(request.caller, conversation_id, window))
