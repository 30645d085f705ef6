"""Follows the event feed, across broken connections and restarts."""

import logging
from collections.abc import AsyncGenerator
from dataclasses import replace
from itertools import count

import httpx2
import msgspec

from .. import _retries
from .._calls import Call
from .._problems import FeedReplaced, WorksteadError, unexpected
from ..models import CloudEvent
from .concurrency import sleep
from .transport import AsyncTransport

logger = logging.getLogger("workstead_client")


async def follow(transport: AsyncTransport, call: Call) -> AsyncGenerator[CloudEvent, None]:
    """Only the first connection gives up as other calls do, so that a wrong URL is reported."""
    response, last = await transport.send(call, stream=True), None
    while response.status_code != 204:  # All through `until` has been given.
        try:
            async for message in httpx2.EventSource(response, max_event_size=None):
                if not message.data:
                    continue
                event = msgspec.json.decode(message.data, type=CloudEvent)
                if last and event.source != last.source:
                    raise FeedReplaced(f"The log was {last.source}, and is now {event.source}.")
                yield (last := event)
        except (httpx2.SSEError, msgspec.DecodeError) as error:
            raise unexpected(response, f"is not the feed ({error})") from error
        except httpx2.RequestError as error:
            logger.info("The feed broke off: %r", error)
        finally:
            await response.aclose()
        if last:
            call = replace(call, query={**call.query, "after": last.position})
        response = await _reconnect(transport, call)
    await response.aclose()


async def _reconnect(transport: AsyncTransport, call: Call) -> httpx2.Response:
    retry_after = None
    for failures in count():
        await sleep(_retries.delay(failures, retry_after))
        try:
            return await transport.send_once(call, stream=True)
        except WorksteadError as error:
            if not _retries.is_transient(error):
                raise
            logger.warning("Still trying to reach the feed: %s", error)
            retry_after = error.retry_after
    raise AssertionError("unreachable")
