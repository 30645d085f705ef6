"""/v1/events"""

from collections.abc import AsyncIterator
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from ...application.feed import cloud_event, visible_to
from ...application.past import Period
from ...domain.errors import InvalidRequest, Unauthenticated, Unavailable
from ...domain.paging import Window
from ...domain.text import Id, Label, Text, canonical_id, compact_json
from ...store.log_filters import Order, Wanted
from ..http.context import REQUEST_CONTEXT
from ..http.lifecycle import server_is_stopping
from ..http.openapi import always
from ..http.parameters import Cursor, Limit, OptionalMoment
from ..http.problems import Responses, documented
from ..http.protocol import Endless
from ..http.request import AuthenticatedRequest, Route, authenticate
from ..http.streams import Listener, Streams
from ..http.threads import in_thread
from ..schemas.events import EventPage

KEEP_ALIVE_SECONDS = 15
MAX_SUBJECTS = 100

router = APIRouter(prefix="/v1/events", tags=["events"], route_class=Route)

After = Annotated[int, Query(ge=0, lt=2**63, description="The last position already seen.")]
Types = Annotated[
    list[Label] | None,
    Query(description="Like `workstead.ProjectCreated`. Repeat it for any of several."),
]
Subject = Annotated[
    Text | None,
    Query(
        description="An aggregate's id, such as a project's, or up to "
        f"{MAX_SUBJECTS} ids with commas between them."
    ),
]
Actor = Annotated[Text | None, Query(min_length=1, description="Who caused the event.")]
Credential = Annotated[Text | None, Query(min_length=1, description="The id of the token used.")]
Run = Annotated[Id | None, Query(description="The run whose token caused the event.")]
Conversation = Annotated[Id | None, Query(description="The conversation of that run.")]
Since = Annotated[OptionalMoment, Query(description="From this position, or time with an offset.")]
Until = Annotated[OptionalMoment, Query(description="Up to and including this position or time.")]
LastEventId = Annotated[int | None, Header(ge=0, lt=2**63, description="Overrides `after`.")]
Duration = Annotated[
    int | None,
    Query(
        ge=0,
        le=24 * 3600,
        description="End the stream after this many seconds, once it has caught up. Required for a "
        "client that reads an answer whole. The server also accepts a request without it, and "
        "then keeps the stream open.",
    ),
]

_UNBUFFERED = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
_STREAM: Responses = {
    200: {
        "description": "Server-sent events. Each one's `data` is a `CloudEvent` in JSON.",
        "content": {"text/event-stream": {"schema": {"type": "string"}}},
        "headers": always(_UNBUFFERED),
    },
    204: {"description": "`until` has passed, and no event is left. Do not reconnect."},
}


async def _filters(
    type: Types = None,
    subject: Subject = None,
    actor: Actor = None,
    credential: Credential = None,
    run: Run = None,
    conversation: Conversation = None,
    since: Since = None,
    until: Until = None,
) -> tuple[Wanted, Period]:
    types = [name for given in type or () for name in given.split(",")]
    subjects = [] if subject is None else subject.split(",")
    if len(subjects) > MAX_SUBJECTS:
        raise InvalidRequest(f"`subject` has {len(subjects)} ids. Give at most {MAX_SUBJECTS}.")
    asked = Wanted(
        subjects=list(map(canonical_id, subjects)),
        types=types,
        actor=actor,
        credential=credential,
        run=run,
        conversation=conversation,
    )
    return asked, Period(since, until)


Filters = Annotated[tuple[Wanted, Period], Depends(_filters)]


@router.get("", response_model=EventPage, responses=documented())
def list_events(
    request: AuthenticatedRequest,
    filters: Filters,
    after: After = 0,
    order: Annotated[Order, Query(description="`desc` is newest first.")] = "asc",
    limit: Limit = 50,
    cursor: Cursor = None,
) -> Response:
    """CloudEvents in log order. A service or an auditor that names no user sees every user's."""
    asked, period = filters
    wanted = visible_to(request.caller, asked)
    feed = request.workstead.feed
    page = feed.page(wanted, after, Window(limit, cursor), order, period)
    REQUEST_CONTEXT.get().is_idle_poll = not page.items
    items = ",".join(cloud_event(feed.source, record) for record in page.items)
    body = f'{{"items":[{items}],"next_cursor":{compact_json(page.next_cursor)}}}'
    return Response(body, media_type="application/json")


@router.get("/stream", response_class=Response, responses=_STREAM | documented())
async def stream_events(
    request: AuthenticatedRequest,
    filters: Filters,
    after: After = 0,
    last_event_id: LastEventId = None,
    duration: Duration = None,
) -> Response:
    """The same as server-sent events, each with its position as `id`, until the token ends."""
    asked, period = filters
    wanted = visible_to(request.caller, asked)
    start = after if last_event_id is None else last_event_id
    await in_thread(request.workstead.feed.require_valid, start, period)
    if await in_thread(request.workstead.feed.has_no_more, wanted, start, period):
        return Response(status_code=204)  # How server-sent events tell a client to stop.
    end_at = inf if duration is None else monotonic() + duration
    messages = _messages(request, wanted, period, start, end_at)
    return EventSourceResponse(messages, headers=_UNBUFFERED)


async def _messages(
    request: AuthenticatedRequest, wanted: Wanted, period: Period, after: int, end_at: float
) -> AsyncIterator[bytes]:
    """The next batch is read only when the client has taken the last."""
    workstead, feed, caller = request.workstead, request.workstead.feed, request.caller
    answer, keep_alive_at = Endless.declared_in(request.scope), monotonic()
    # Any event of its user's may end a run's token, or widen what it sees.
    listener = Listener(Wanted(wanted.uid) if caller.run else wanted, answer)
    streams: Streams = request.app.state.streams
    # The status has been sent. The client learns the reason when it reconnects.
    with suppress(Unauthenticated, Unavailable), streams.waking(listener, workstead):
        token_ends = await in_thread(workstead.tokens.expiry_of, caller)
        while not (answer.must_end or server_is_stopping()):
            is_over = feed.is_over(period)
            records, end = await in_thread(feed.next_batch, wanted, after, period)
            # After the read, so that nothing recorded since a revocation gets out.
            caller = await authenticate(workstead, request, caller.interface)
            if (widened := visible_to(caller, wanted)) != wanted:
                wanted = widened  # A run started a subagent, whose events the read left out.
                continue
            after = end
            for record in records:
                data = cloud_event(feed.source, record)
                yield format_sse_event(data_str=data, id=str(record.position))
            if not feed.is_last_batch(records):
                continue
            if is_over or monotonic() >= end_at:
                return
            listener.wake_at = feed.next_check(
                period, caller.run.expires_at if caller.run else token_ends
            )
            is_woken = False
            while not is_woken and monotonic() < end_at:
                if monotonic() >= keep_alive_at:
                    keep_alive_at = monotonic() + KEEP_ALIVE_SECONDS
                    yield KEEPALIVE_COMMENT
                is_woken = await listener.wait(min(keep_alive_at, end_at) - monotonic())
