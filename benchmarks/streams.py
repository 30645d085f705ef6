"""What idle event streams cost, and how soon an event reaches one."""

import random
import socket
import statistics
import time
from contextlib import ExitStack

from benchmarks.rig import Result, cpu_seconds, wire_to
from benchmarks.wire import Wire
from workstead.api.routes.events import KEEP_ALIVE_SECONDS
from workstead.application.followers.follower import REST_SECONDS
from workstead.domain.identity import Role

STREAMS, EVENTS = 200, 60


def idle_streams(new_site):
    """Each stream is another user's. The writes go to a second server on the same home."""
    site = new_site()
    with site.open() as workstead:
        tokens = [workstead.tokens.issue(Role.USER, f"user-{n}").secret for n in range(STREAMS)]
    with site.serve() as server, ExitStack() as stack:
        wire = wire_to(server, "user-0")
        wire("POST", "/v1/conversations", {})
        streams = [stack.enter_context(_stream(wire.port, token)) for token in tokens]
        time.sleep(REST_SECONDS + 1)
        before = cpu_seconds(server.pid)
        time.sleep(KEEP_ALIVE_SECONDS)  # So that each stream sends one comment.
        share = (cpu_seconds(server.pid) - before) / KEEP_ALIVE_SECONDS
        yield Result(f"{STREAMS} idle streams: the worker's CPU", "", 100 * share, 2, "%")

        with site.serve() as other:
            port = int(other.url.rpartition(":")[2])
            delays = [_delay(Wire(port, tokens[n]), streams[n]) for n in range(1, EVENTS + 1)]
    figures = f"median {statistics.median(delays):.0f} ms, of {EVENTS}"
    measure = "From another process's answer to the event's arrival, at worst"
    yield Result(measure, figures, max(delays), 50, "ms")


def _stream(port, token):
    stream = socket.create_connection(("127.0.0.1", port), timeout=30)
    stream.sendall(Wire(port, token).encode("GET", "/v1/events/stream"))
    _read_until(stream, b": ping")
    return stream


def _delay(writer, stream):
    time.sleep(random.uniform(0, 0.05))  # Out of step with any polling.
    started = writer("POST", "/v1/conversations", {})
    answered = time.perf_counter()
    _read_until(stream, started["id"].encode())
    return 1000 * (time.perf_counter() - answered)


def _read_until(stream, text):
    seen = b""
    while text not in seen:
        if not (data := stream.recv(1 << 16)):
            raise ConnectionError(f"The stream ended after {seen!r}.")
        seen += data
