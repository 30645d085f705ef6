"""/v1/projects"""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ...application.commit.unit_of_work import Outcome
from ...application.projects.projects import Inspected
from ...application.projects.requests import LinkProject, ProjectChanges, PromoteProject, Relink
from ...domain import errors
from ...domain.paging import Window
from ...domain.preconditions import require_version
from ...domain.text import Label
from ...projections.projects import Filter
from ..http.parameters import AsOf, Cursor, Limit, PathId, Search
from ..http.problems import documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import CHANGED, READ, created, read, recorded, with_etag
from ..schemas.conversations import HistoryPage
from ..schemas.projects import ProjectDetail, ProjectPage, ProjectStatus

router = APIRouter(prefix="/v1/projects", tags=["projects"], route_class=Route)

_LINKING = (errors.InvalidPath, errors.PathNotFound, errors.PermissionDenied, errors.TooLarge)
_CHANGING = (errors.ProjectNotFound, errors.ProjectNotSelectable, errors.StaleVersion)


def _answer(response: Response, outcome: Outcome[Inspected]) -> ProjectDetail:
    return with_etag(response, ProjectDetail.of(recorded(response, outcome)))


@router.post(
    "",
    status_code=201,
    responses=created(ProjectDetail)
    | documented(*_LINKING, errors.ExternalIdExists, errors.RequestIdReused, errors.StaleVersion),
)
def link_project(
    body: LinkProject, request: AuthenticatedRequest, response: Response
) -> ProjectDetail:
    """Make a project of an existing directory. Nothing in it is created, copied or changed."""
    require_version(request.expected, None)
    return _answer(response, request.workstead.projects.link(request.caller, body))


@router.get("", responses=documented())
def list_projects(
    request: AuthenticatedRequest,
    q: Search = None,
    external_id: Label | None = None,
    status: Annotated[
        ProjectStatus | None, Query(description="By default `active`, or any with `external_id`.")
    ] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
) -> ProjectPage:
    """Selectable projects, newest first. `q` looks in their names."""
    page = request.workstead.projects.selectable(
        request.caller, Filter(status, q, external_id), Window(limit, cursor), as_of
    )
    return ProjectPage.model_validate(page)


@router.get("/history-candidates", responses=documented())
def list_history_candidates(
    request: AuthenticatedRequest,
    q: Search = None,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
) -> HistoryPage:
    """Directories that conversations worked in, once each, latest first. `q` looks in titles."""
    page = request.workstead.projects.history(request.caller, q, Window(limit, cursor), as_of)
    return HistoryPage.model_validate(page)


@router.get("/{project_id}", responses=READ | documented(errors.ProjectNotFound))
def get_project(
    project_id: PathId, request: AuthenticatedRequest, response: Response, as_of: AsOf = None
) -> ProjectDetail:
    """Any of the user's projects, implicit and deleted ones too, with its directory's state."""
    found = request.workstead.projects.get(request.caller, project_id, as_of)
    return read(request, response, ProjectDetail.of(found))


@router.patch(
    "/{project_id}", responses=CHANGED | documented(*_CHANGING, errors.Deleted, errors.TooLarge)
)
def update_project(
    project_id: PathId, body: ProjectChanges, request: AuthenticatedRequest, response: Response
) -> ProjectDetail:
    """Change a selectable project's name, instructions or metadata."""
    outcome = request.workstead.projects.change(request.caller, project_id, body, request.expected)
    return _answer(response, outcome)


@router.post(
    "/{project_id}/promote",
    responses=CHANGED
    | documented(
        errors.ProjectNotFound,
        errors.ProjectAlreadySelectable,
        errors.ExternalIdExists,
        errors.WorkdirUnavailable,
        errors.Deleted,
        errors.StaleVersion,
        errors.TooLarge,
    ),
)
def promote_project(
    project_id: PathId, body: PromoteProject, request: AuthenticatedRequest, response: Response
) -> ProjectDetail:
    """Make an implicit project selectable. Its directory, conversations and documents stay."""
    outcome = request.workstead.projects.promote(request.caller, project_id, body, request.expected)
    return _answer(response, outcome)


@router.post(
    "/{project_id}/relink",
    responses=CHANGED
    | documented(*_LINKING, errors.ProjectNotFound, errors.Deleted, errors.StaleVersion),
)
def relink_project(
    project_id: PathId, body: Relink, request: AuthenticatedRequest, response: Response
) -> ProjectDetail:
    """Point the project at another existing directory, or accept one that was replaced."""
    outcome = request.workstead.projects.relink(
        request.caller, project_id, body.path, request.expected
    )
    return _answer(response, outcome)


@router.delete("/{project_id}", responses=CHANGED | documented(*_CHANGING))
def delete_project(
    project_id: PathId, request: AuthenticatedRequest, response: Response
) -> ProjectDetail:
    """Hide a selectable project with its conversations. No file is touched."""
    outcome = request.workstead.projects.delete(request.caller, project_id, request.expected)
    return _answer(response, outcome)


@router.post("/{project_id}/restore", responses=CHANGED | documented(*_CHANGING))
def restore_project(
    project_id: PathId, request: AuthenticatedRequest, response: Response
) -> ProjectDetail:
    """Bring back a deleted project, with each conversation in the state that it had."""
    outcome = request.workstead.projects.restore(request.caller, project_id, request.expected)
    return _answer(response, outcome)
