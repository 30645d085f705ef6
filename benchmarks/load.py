"""Many clients at once, and a worker's memory over many requests."""

import selectors
import socket
import statistics
import time
from itertools import cycle

from benchmarks.rig import Result, memory_megabytes, repeated, wire_to
from benchmarks.wire import Wire, complete_body
from workstead.domain.identity import Role

CLIENTS = 32


def closed_loop(clients, seconds):
    """Each client, a port and a request, sends again once answered.

    Returns the latencies, and this process's share of a core.
    """
    latencies, cpu = [], time.process_time()
    with selectors.DefaultSelector() as selector:
        end = time.perf_counter() + seconds
        for port, request in clients:
            client = socket.create_connection(("127.0.0.1", port))
            client.sendall(request)
            selector.register(client, selectors.EVENT_READ, [request, time.perf_counter(), b""])
        while selector.get_map():
            for key, _ in selector.select():
                request, sent_at, answer = state = key.data
                if not (data := key.fileobj.recv(65536)):
                    raise ConnectionError("The server closed the connection.")
                state[2] = answer = answer + data
                if complete_body(answer):
                    latencies.append((now := time.perf_counter()) - sent_at)
                    state[1:] = now, b""
                    if now < end:
                        key.fileobj.sendall(request)
                    else:
                        selector.unregister(key.fileobj).fileobj.close()
    return latencies, (time.process_time() - cpu) / seconds


def tokens_for_clients(site):
    with site.open() as workstead:
        return [workstead.tokens.issue(Role.USER, f"user-{n}").secret for n in range(CLIENTS)]


def posting(ports, tokens, targets):
    """A client for each token, spread evenly over the ports."""
    return [
        (port, Wire(port, token).encode("POST", target, {}))
        for port, token, target in zip(cycle(ports), tokens, cycle(targets))
    ]


def many_clients(new_site, rounds=4, seconds=2):
    tokens = tokens_for_clients(site := new_site())
    with site.serve() as server, site.floor() as floor:
        port = wire_to(server, "ann").port
        starts = posting([port], tokens, ["/v1/conversations"])
        sides = starts, [(floor.port, floor.encode("POST", "/rows"))] * CLIENTS
        runs = [[closed_loop(side, seconds) for side in sides] for _ in range(1 + rounds)][1:]
    ours, bare = ([time for run in runs for time in run[side][0]] for side in (0, 1))
    busiest = max(share for run in runs for _, share in run)
    rates = " / ".join(f"{len(times) / rounds / seconds:,.0f}" for times in (ours, bare))
    figures = f"{rates} a second; the clients used {busiest:.0%} of a core"
    measure = f"{CLIENTS} users start conversations"
    yield Result(f"{measure} / INSERT floor", figures, len(ours) / len(bare), 0.6, at_least=True)
    median, tail = statistics.median(ours), statistics.quantiles(ours, n=100)[-1]
    yield Result(
        f"{measure}: p99 / median", f"{tail * 1e3:.0f} / {median * 1e3:.0f} ms", tail / median, 5
    )


def memory(new_site):
    with new_site().serve() as server:
        ann, idle = wire_to(server, "ann"), memory_megabytes(server.pid)
        yield Result("Memory of an idle worker", "", idle, 150, "MB")
        id = ann("POST", "/v1/conversations", {})["id"]
        mix = [
            *[repeated(ann, "GET", f"/v1/conversations/{id}/workdir")] * 16,
            repeated(ann, "GET", "/v1/conversations?limit=5"),
            repeated(ann, "GET", "/v1/workspace/tree"),
            repeated(ann, "POST", f"/v1/conversations/{id}/resume"),
            repeated(ann, "POST", "/v1/conversations", {}),
        ]
        readings = []
        for requests in (10_000, 90_000):
            for number in range(requests):
                mix[number % len(mix)]()
            readings.append(memory_megabytes(server.pid))
    early, late = readings
    measure = "Memory after 100,000 / 10,000 mixed requests"
    yield Result(measure, f"{late:.0f} / {early:.0f} MB", late / early, 1.1)
