"""Rebuild, verify, backup, time travel and lists, as the log grows."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.logs import fill
from benchmarks.rig import Result, medians, ratio, repeated, wire_to
from benchmarks.service import LISTS
from tests.support.server import Command

TINY, SMALL, MEDIUM, LARGE = 10_000, 100_000, 200_000, 1_000_000


def _timed(site, *arguments):
    """Seconds, and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.timed", *arguments],
        env=Command(site.home, site.database_url).env,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return tuple(map(float, done.stdout.split()))


def large_logs(new_site):
    sites = {events: fill(new_site(), events) for events in (TINY, SMALL, LARGE)}
    yield from _commands(sites)
    yield from _reads(sites)
    yield _online_rebuild(sites[LARGE], LARGE)


def rebuild(new_site):
    """The part of `large_logs` that is quick enough to repeat."""
    site = fill(new_site(), MEDIUM)
    rounds = [(_timed(site, "projections", "rebuild")[0], _timed(site)[0]) for _ in range(2)]
    yield ratio(f"Rebuild / decoding, {MEDIUM:,} events", *map(min, *rounds), 3)
    yield _online_rebuild(site, MEDIUM)


def _commands(sites):
    costs = {}
    for events in (SMALL, LARGE):
        site = sites[events]
        decoding, _ = _timed(site)
        costs[events] = cost = {
            "Rebuild": _timed(site, "projections", "rebuild"),
            "Verify": _timed(site, "audit", "verify"),
            "Backup": _timed(site, "backup", str(site.home.parent / "backup")),
        }
        for name, target in ("Rebuild", 3), ("Verify", 2):
            yield ratio(f"{name} / decoding, {events:,} events", cost[name][0], decoding, target)
    for name in costs[LARGE]:
        (large, large_peak), (small, small_peak) = costs[LARGE][name], costs[SMALL][name]
        large, small = large / LARGE * 1e6, small / SMALL * 1e6
        measure = f"{name}, 1,000,000 / 100,000 events"
        yield Result(
            f"{measure}: time per event", f"{large:.0f} / {small:.0f} µs", large / small, 1.3
        )
        peaks = f"{large_peak:.0f} / {small_peak:.0f} MB"
        yield Result(f"{measure}: peak memory", peaks, large_peak / small_peak, 1.3)


def _reads(sites):
    with sites[TINY].serve() as tiny, sites[SMALL].serve() as small, sites[LARGE].serve() as large:
        tiny, small, large = (wire_to(server, "user-3") for server in (tiny, small, large))
        past = "/v1/conversations?as_of=2026-06-01T00:00:00Z"
        times = medians(
            *(repeated(wire, "GET", past) for wire in (large, small)), rounds=10, burst=2
        )
        yield ratio("`as_of` over 1,000 events, in 1,000,000 / 100,000", *times, 1.5)
        for wire in (tiny, large):
            for number in range(5):
                wire("POST", "/v1/workspace/directory", {"path": f"projects/app-{number}/src"})
        for name, target in (LISTS | {"Event feed": "/v1/events"}).items():
            times = medians(*(repeated(wire, "GET", target) for wire in (large, tiny)), rounds=8)
            yield ratio(f"{name}, 1,000,000 / 10,000 events", *times, 1.3)


def _online_rebuild(site, events):
    """A write that fails raises, and ends the benchmark."""
    with site.serve() as server, ThreadPoolExecutor(1) as pool:
        start, waits = repeated(wire_to(server, "writer"), "POST", "/v1/conversations", {}), []
        rebuilding = pool.submit(_timed, site, "projections", "rebuild")
        while not rebuilding.done():
            began = time.perf_counter()
            start()
            waits.append(time.perf_counter() - began)
            time.sleep(0.01)
        rebuilding.result()
    figures = f"{len(waits):,} writes, none failed"
    return Result(f"Longest write during a rebuild of {events:,}", figures, max(waits), unit="s")
