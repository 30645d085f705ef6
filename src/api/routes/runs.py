"""/v1/runs, and starting one in a conversation."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from ...application.runs.requests import RenewRun, StartRun, TakeStep
from ...domain import errors
from ...domain.paging import Window
from ...domain.run import RunStatus
from ...domain.text import Id
from ...projections.runs import Filter
from ..http.download import DOWNLOADED, RANGE_PARAMETERS, StoredDownload
from ..http.parameters import AsOf, Cursor, Limit, PathId
from ..http.problems import Responses, documented
from ..http.request import AuthenticatedRequest, Route
from ..http.responses import CHANGED, POSITION, READ, created, read, recorded, with_etag
from ..schemas.runs import ChangePage, Run, RunPage, StartedRun, Step, StepPage
from .conversations import WORKDIR_ERRORS

router = APIRouter(prefix="/v1", tags=["runs"], route_class=Route)

AfterStep = Annotated[int | None, Query(ge=0, description="Leave out this step and all before.")]
ThroughStep = Annotated[int | None, Query(ge=0, description="Leave out all after this step.")]

_REPEATABLE = (errors.RequestIdReused, errors.TooLarge)
_RUNNING = (errors.RunNotFound, errors.RunEnded, errors.StaleVersion)
_STARTING = (*WORKDIR_ERRORS, *_REPEATABLE, *_RUNNING[1:], errors.PermissionDenied)
_OF_A_FILE = (errors.RunNotFound, errors.HistoryExpired, errors.PathNotFound, errors.InvalidPath)
_STEP_TAKEN: Responses = {
    201: {"headers": POSITION},
    200: {"model": Step, "description": "A repeat."},
}


@router.post(
    "/conversations/{conversation_id}/runs",
    status_code=201,
    responses=created(StartedRun) | documented(*_STARTING, errors.TooManySteps),
)
def start_run(
    conversation_id: PathId,
    request: AuthenticatedRequest,
    response: Response,
    body: StartRun | None = None,
) -> StartedRun:
    """Resume the conversation and take a snapshot. A run that it still has going is finished."""
    outcome = request.workstead.run_starter.in_conversation(
        request.caller, conversation_id, body or StartRun(), request.expected
    )
    return with_etag(response, StartedRun.of_start(recorded(response, outcome)))


@router.post(
    "/runs/{run_id}/finish", responses=CHANGED | documented(errors.RunNotFound, errors.StaleVersion)
)
def finish_run(run_id: PathId, request: AuthenticatedRequest, response: Response) -> Run:
    """Take the last snapshot, and end the run's token and its subagents' runs. Safe to repeat."""
    outcome = request.workstead.run_commands.finish(request.caller, run_id, request.expected)
    return with_etag(response, Run.of(recorded(response, outcome)))


@router.get(
    "/runs/{run_id}/changes", responses=documented(errors.RunNotFound, errors.HistoryExpired)
)
def list_run_changes(
    run_id: PathId,
    request: AuthenticatedRequest,
    after_step: AfterStep = None,
    through_step: ThroughStep = None,
    q: Annotated[str, Query(description="Only paths that hold this, in any case.")] = "",
    limit: Annotated[int, Query(ge=1, le=5000)] = 1000,
    cursor: Cursor = None,
) -> ChangePage:
    """Files by path, and then documents. While the run goes on, as of its last step."""
    queries, window = request.workstead.run_queries, Window(limit, cursor)
    page = queries.changes(request.caller, run_id, window, after_step, through_step, q)
    return ChangePage.model_validate(page)


@router.get(
    "/runs/{run_id}/file",
    responses=DOWNLOADED | documented(*_OF_A_FILE, errors.RangeNotSatisfiable),
    response_class=Response,
    openapi_extra={"parameters": RANGE_PARAMETERS},
)
def download_run_file(
    run_id: PathId,
    request: AuthenticatedRequest,
    path: Annotated[str, Query(description="From the workdir, as the changes spell it.")],
    side: Literal["before", "after"] = "after",
    after_step: AfterStep = None,
    through_step: ThroughStep = None,
) -> Response:
    """A file as the run found or left it, as an attachment. One `Range` is honoured."""
    store, hash, time = request.workstead.run_queries.file(
        request.caller, run_id, path, side, after_step, through_step
    )
    return StoredDownload(request, store, hash, path.rstrip("/").rpartition("/")[2], time)


@router.post(
    "/runs/{run_id}/steps",
    status_code=201,
    responses=documented(*_RUNNING, *_REPEATABLE, errors.TooManySteps) | _STEP_TAKEN,
)
def take_step(
    run_id: PathId, request: AuthenticatedRequest, response: Response, body: TakeStep | None = None
) -> Step:
    """Take a snapshot that a later undo can go back to."""
    commands = request.workstead.run_commands
    outcome = commands.step(request.caller, run_id, body or TakeStep(), request.expected)
    return Step.model_validate(recorded(response, outcome))


@router.get("/runs/{run_id}/steps", responses=documented(errors.RunNotFound))
def list_steps(
    run_id: PathId,
    request: AuthenticatedRequest,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
) -> StepPage:
    """In the order that they were taken."""
    page = request.workstead.run_queries.steps(request.caller, run_id, Window(limit, cursor), as_of)
    return StepPage.model_validate(page)


@router.post("/runs/{run_id}/renew", responses=CHANGED | documented(*_RUNNING, errors.TooLarge))
def renew_run(
    run_id: PathId, request: AuthenticatedRequest, response: Response, body: RenewRun | None = None
) -> Run:
    """Let it go on for at least `expires_in` seconds from now. Its own token may not."""
    commands = request.workstead.run_commands
    outcome = commands.renew(request.caller, run_id, body or RenewRun(), request.expected)
    return with_etag(response, Run.of(recorded(response, outcome)))


@router.get("/runs", responses=documented())
def list_runs(
    request: AuthenticatedRequest,
    conversation_id: Id | None = None,
    project_id: Id | None = None,
    status: RunStatus | None = None,
    limit: Limit = 50,
    cursor: Cursor = None,
    as_of: AsOf = None,
) -> RunPage:
    """Newest first."""
    wanted, window = Filter(conversation_id, project_id, status), Window(limit, cursor)
    page = request.workstead.run_queries.newest(request.caller, wanted, window, as_of)
    return RunPage(items=[Run.of(item) for item in page.items], next_cursor=page.next_cursor)


@router.get("/runs/{run_id}", responses=READ | documented(errors.RunNotFound))
def get_run(
    run_id: PathId, request: AuthenticatedRequest, response: Response, as_of: AsOf = None
) -> Run:
    """Any of the user's runs."""
    located = request.workstead.run_queries.get(request.caller, run_id, as_of)
    return read(request, response, Run.of(located))
