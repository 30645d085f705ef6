"""A run's diff, and taking the run back."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from ...application.runs.undo import DryRun, UndoRun
from ...domain import errors
from ..http.download import INERT
from ..http.openapi import always
from ..http.parameters import PathId
from ..http.problems import Responses, documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import ETAG, POSITION, recorded, with_etag
from ..schemas.undo import UndoneRun, UndoPreview
from .runs import AfterStep, ThroughStep

router = APIRouter(prefix="/v1/runs/{run_id}", tags=["runs"], route_class=Route)

_PATCH_TYPE = "text/x-diff"
_PATCH: Responses = {
    200: {"content": {_PATCH_TYPE: {"schema": {"type": "string"}}}, "headers": always(INERT)}
}
_UNDONE: Responses = {
    201: {"model": UndoneRun, "headers": ETAG | POSITION},
    200: {"model": UndoneRun | UndoPreview, "description": "A repeat, or a dry run."},
}
_READING = (errors.RunNotFound, errors.HistoryExpired, errors.HistoryDamaged, errors.InvalidPath)


@router.get("/diff", response_class=Response, responses=_PATCH | documented(*_READING))
def get_run_diff(
    run_id: PathId,
    request: AuthenticatedRequest,
    path: Annotated[str, Query(description="Only this and all under it, or a document.")] = "",
    after_step: AfterStep = None,
    through_step: ThroughStep = None,
) -> Response:
    """The changes to files that were kept, as a patch that `git apply` takes."""
    patch = request.workstead.run_diffs.diff(request.caller, run_id, path, after_step, through_step)
    return StreamingResponse(patch, headers=INERT, media_type=_PATCH_TYPE)


@router.post(
    "/undo",
    status_code=201,
    responses=_UNDONE
    | documented(
        *_READING,
        errors.RunInProgress,
        errors.UndoConflict,
        errors.RequestIdReused,
        errors.WorkdirUnavailable,
        errors.PathNotFound,
        errors.PermissionDenied,
        errors.StaleVersion,
        errors.TooLarge,
    ),
)
def undo_run(
    run_id: PathId, request: AuthenticatedRequest, response: Response, body: UndoRun | None = None
) -> UndoneRun | UndoPreview:
    """Reverse the run's changes, all or none, as a new run. Undo that one to redo them."""
    outcome = request.workstead.undo.undo(
        request.caller, run_id, body or UndoRun(), request.expected
    )
    result = recorded(response, outcome)
    if isinstance(result, DryRun):
        return UndoPreview.model_validate(result)
    skipped = [it.model_dump() for it in result.skipped]
    return with_etag(response, UndoneRun.of(result.located, skipped=skipped))
