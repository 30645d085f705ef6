"""Four server processes against one, with PostgreSQL 2 ms away, and how long its lock is held."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlsplit

import psycopg

from benchmarks.load import CLIENTS, closed_loop, posting, tokens_for_clients
from benchmarks.rig import Result
from benchmarks.slow_network import delayed
from benchmarks.wire import Wire
from workstead.audit.chain import verify

DELAY_SECONDS = 0.002
_IS_LOCKED = """
    SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND granted
    AND objid = hashtext(current_schema())::oid
"""
# Rows that one transaction wrote have the same `xmin`.
_COMMITS = "SELECT count(DISTINCT xmin::text) FROM events"


def distant_database(new_site):
    site = new_site()
    if not site.database_url:
        return
    tokens, url = tokens_for_clients(site), urlsplit(site.database_url)
    with ExitStack() as stack:
        port = stack.enter_context(delayed(url.hostname, url.port or 5432, DELAY_SECONDS))
        login = "".join(url.netloc.rpartition("@")[:2])
        distant = replace(
            site, database_url=url._replace(netloc=f"{login}127.0.0.1:{port}").geturl()
        )
        ports = [urlsplit(stack.enter_context(distant.serve()).url).port for _ in range(4)]
        observer = stack.enter_context(psycopg.connect(site.database_url, autocommit=True))
        ids = [Wire(ports[0], token)("POST", "/v1/conversations", {})["id"] for token in tokens]
        for action, targets in (
            ("start", ["/v1/conversations"]),
            ("resume", [f"/v1/conversations/{id}/resume" for id in ids]),
        ):
            one, four = posting(ports[:1], tokens, targets), posting(ports, tokens, targets)
            yield from _compare(observer, action, {"one process": one, "four processes": four})
    with site.open() as workstead, workstead.database.snapshot() as moment:
        if faults := verify(moment).faults:
            raise RuntimeError(f"The log is damaged: {faults}")


def _compare(observer, action, sides, rounds=3, seconds=1.5):
    totals = {name: Counter() for name in sides}
    for number in range(-1, rounds):
        for name, clients in sides.items():
            observed = _observe(observer, clients, seconds)
            if number >= 0:
                totals[name].update(observed)
    one, four = (total["changes"] / total["seconds"] for total in totals.values())
    measure = f"{CLIENTS} users {action} conversations, 2 ms from PostgreSQL: four processes / one"
    yield Result(measure, f"{four:,.0f} / {one:,.0f} a second", four / one, 1, at_least=True)
    for name, total in totals.items():
        share = total["locked samples"] / total["samples"]
        held = share * total["seconds"] * 1000
        figures = (
            f"{share:.0%} of the time; {held / total['commits']:.1f} ms "
            f"and {total['changes'] / total['commits']:.1f} changes a commit"
        )
        measure = f"The log's lock is held for each {action}, with {name}"
        yield Result(measure, figures, held / total["changes"], unit="ms")


def _observe(observer, clients, seconds):
    """Run the clients, and meanwhile sample the lock over a connection that has no delay."""
    [commits_before], samples = observer.execute(_COMMITS).fetchone(), []
    with ThreadPoolExecutor(1) as pool:
        began, load = time.perf_counter(), pool.submit(closed_loop, clients, seconds)
        while not load.done():
            samples += observer.execute(_IS_LOCKED).fetchone()
            time.sleep(0.01)
    return {
        "seconds": time.perf_counter() - began,
        "changes": len(load.result()[0]),
        "commits": observer.execute(_COMMITS).fetchone()[0] - commits_before,
        "samples": len(samples),
        "locked samples": sum(samples),
    }
