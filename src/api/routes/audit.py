"""/v1/audit"""

from fastapi import APIRouter

from ...audit import checkpoint, verification
from ...audit.checkpoint import Checkpoint
from ...domain import errors, resources
from ...domain.identity import Caller
from ...domain.policy import Action, authorize, is_allowed
from ...materializer.fs.lock import Lock
from ...materializer.home import Home
from ...operations import inventory
from ..http.problems import documented
from ..http.request import AuthenticatedRequest, Route
from ..schemas.audit import Verification, VerifyLog

MAX_CHECKPOINT_BYTES = 64 * 1024 * 1024


class _AuditRoute(Route):
    def json_limit(self, caller: Caller) -> int:
        """A checkpoint has an entry for each user, so an auditor may send far more."""
        may_verify = is_allowed(caller, Action.VERIFY, resources.Log())
        return MAX_CHECKPOINT_BYTES if may_verify else super().json_limit(caller)


router = APIRouter(prefix="/v1/audit", tags=["audit"], route_class=_AuditRoute)


@router.post("/verify", responses=documented(errors.TooLarge))
def verify_log(request: AuthenticatedRequest, body: VerifyLog | None = None) -> Verification:
    """Check every user's hash chain and stored content. A fault is a 200 with `intact` false."""
    authorize(request.caller, Action.VERIFY, resources.Log())
    workstead, against = request.workstead, body.checkpoint if body else None
    with _verification_lock(workstead.home):
        report = verification.verify(workstead, against, inventory.check_content)
    # An auditor may not see paths on the host.
    damaged = [line.replace(f"{workstead.home.root}/", "") for line in report.damaged]
    return Verification.model_validate(report._replace(damaged=damaged))


@router.get("/checkpoint", responses=documented())
def get_checkpoint(request: AuthenticatedRequest) -> Checkpoint:
    """Where every chain ends. Keep it away from the database, and verify against it later."""
    authorize(request.caller, Action.VERIFY, resources.Log())
    with request.workstead.database.snapshot() as reader:
        return checkpoint.take(reader)


def _verification_lock(home: Home) -> Lock:
    """It reads all that is stored, so all the workers together run one at a time."""
    try:
        return Lock(home.locks / "verify", wait=False)
    except errors.Busy:
        raise errors.TooManyRequests("A verification is under way. Wait for it to end.") from None
