"""A run's tokens. The run's own row says whether they work, and what they reach."""

import secrets
from datetime import datetime

from ...domain.errors import Unauthenticated
from ...domain.identity import Caller, Role, RunCredential, RunReach, run_of
from ...domain.run import RunStatus, status_at
from ...projections import conversations, runs
from ...projections.runs import RUNS, RunRow
from ...store import tokens
from ...store.database import Reader, Write
from ...store.records import timestamp
from ...store.tokens import Token


def mint(caller: Caller, run_id: str, conversation_id: str, now: datetime) -> tuple[str, Write]:
    """A secret, and the write that makes it work. Commit that with the run's start.

    A retry of the start mints another, since no secret is stored. All of them work.
    """
    token = Token(
        id=secrets.token_hex(8),
        role=Role.RUN.value,
        uid=caller.uid,
        name=str(RunCredential(run_id, conversation_id)),
        issued_by=caller.run.issued_by if caller.run else caller.credential,
        created_at=timestamp(now),
        expires_at=None,
        revoked_at=None,
    )
    secret = tokens.new_secret()
    return secret, tokens.add(token, secret)


def reach(reader: Reader, token: Token, now: datetime) -> RunReach:
    """Read for every request, so that each worker sees an end or a renewal at once."""
    run = require_running(reader, str(token.uid), str(run_of(token.name)), now)
    expires_at = _within_issuers_life(reader, token, run.expires_at)
    if expires_at <= timestamp(now):
        raise Unauthenticated("The agent token that started this run has expired.")
    family = runs.family(reader, run)
    started = (id for it in family for id in conversations.started_by(reader, run.uid, it.id))
    conversation_ids = frozenset([str(run.conversation_id), *started])
    return RunReach(
        id=run.id,
        conversation_id=str(run.conversation_id),
        project_id=str(run.project_id),
        may_write=run.access == "write",
        global_notes=bool(run.global_notes),
        position=run.position,
        started_at=run.created_at,
        expires_at=expires_at,
        conversation_ids=conversation_ids,
        run_ids=frozenset(it.id for it in family if it.conversation_id in conversation_ids),
        issued_by=token.issued_by,
    )


def require_running(reader: Reader, uid: str, run_id: str, now: datetime) -> RunRow:
    """A subagent's token ends with any run above it, even before its own end is recorded."""
    if (run := RUNS.find(reader, uid, run_id)) is None:
        raise Unauthenticated("This token's run is unknown. Start a new one.")
    if (status := status_at(timestamp(now), run.status, run.expires_at)) is not RunStatus.RUNNING:
        raise Unauthenticated(f"Run {run.id} has {status}, which ended this token. Start another.")
    if run.parent_id:
        require_running(reader, uid, run.parent_id, now)
    return run


def _within_issuers_life(reader: Reader, token: Token, expires_at: str) -> str:
    """Starting a run must not be a way for an agent to outlast its own token."""
    issuer = tokens.by_id(reader, token.issued_by) if token.issued_by else None
    if issuer and issuer.revoked_at:
        raise Unauthenticated("The token that started this run is revoked.")
    if issuer and issuer.role == Role.AGENT and issuer.expires_at:
        return min(expires_at, issuer.expires_at)
    return expires_at
