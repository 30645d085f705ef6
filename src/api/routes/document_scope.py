"""The parameters that name a knowledge base and a scope, which several routers take."""

from typing import Annotated

from fastapi import Depends, Path, Query

from ...application.documents.lookup import ScopeSelector
from ...domain import errors
from ...domain.document import GLOBAL
from ...domain.text import Id, Label
from ..http.request import AuthenticatedRequest
from ..http.threads import in_thread

BaseInPath = Annotated[Label, Path(description="The knowledge base's name.")]
ScopeInQuery = Annotated[Id, Query(description="`global`, or a project's or a checkout's id.")]
OwnerInQuery = Annotated[Label | None, Query(description="The uid of a shared base's owner.")]


async def _with_owner(
    request: AuthenticatedRequest, selector: ScopeSelector, owner: str | None
) -> ScopeSelector:
    if owner is None:
        return selector
    return await in_thread(selector.with_owner, request.workstead.database, owner)


async def _one_scope(
    request: AuthenticatedRequest,
    kb: BaseInPath,
    project_id: ScopeInQuery = GLOBAL,
    owner: OwnerInQuery = None,
) -> ScopeSelector:
    return await _with_owner(request, ScopeSelector(request.caller, kb, project_id), owner)


async def _scope_to_read(
    request: AuthenticatedRequest,
    kb: BaseInPath,
    project_id: ScopeInQuery = GLOBAL,
    include_global: bool = False,
    owner: OwnerInQuery = None,
) -> ScopeSelector:
    selector = ScopeSelector(request.caller, kb, project_id, include_global)
    return await _with_owner(request, selector, owner)


ToWrite = Annotated[ScopeSelector, Depends(_one_scope)]
ToRead = Annotated[ScopeSelector, Depends(_scope_to_read)]

SCOPE_ERRORS = (errors.KnowledgeBaseNotFound, errors.ProjectNotFound, errors.Deleted)
