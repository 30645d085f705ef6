"""Probes for an orchestrator. They need no token."""

from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel

from ..domain.errors import DatabaseUnavailable, StorageUnavailable
from .problems import described

router = APIRouter(tags=["health"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/healthz")
async def check_alive() -> Health:
    """The process is running."""
    return Health(status="ok")


@router.get("/readyz", responses={503: described(DatabaseUnavailable, StorageUnavailable)})
def check_ready(request: Request) -> Health:
    """The database answers, and the home can be written."""
    request.app.state.workstead.require_ready()
    return Health(status="ok")
