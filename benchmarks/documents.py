"""What large work on documents costs the same user's other writes, and what they cost at rest."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.rig import Result, cpu_seconds, wire_to
from benchmarks.search import Prose, add_many, new_scope
from tests.support.client import User, ok
from tests.support.scope_client import ScopeClient
from tests.support.server import wait_until

DOCUMENTS = 10_000
UPLOAD_BYTES = 20 * 10**6
IDLE_SECONDS = 40
PATIENCE_SECONDS = 900


def large_upload(new_site):
    text = "\n\n".join(Prose().chunks(UPLOAD_BYTES // 1000, words=220))[:UPLOAD_BYTES]
    with new_site().serve() as server:
        kb = ScopeClient.create(_ann(server))
        yield _writes_during("a 20 MB upload", server, partial(kb.add, "large.md", text))
        (document,) = kb.items("/documents")
        yield _writes_during("its move to the trash", server, partial(kb.trash, document))


def large_base(new_site):
    with (site := new_site()).open() as workstead:
        prose = Prose()
        add_many(
            workstead, new_scope(workstead, "ann"), [prose.words(20) for _ in range(DOCUMENTS)]
        )
    with site.serve() as server:
        kb = ScopeClient(ann := _ann(server))
        docs, away = kb.directory / "docs", site.home.parent / "away"
        *_, last = docs.iterdir()
        _seconds_to_notice(kb, last, "wombat")  # By then, the first scan has read every file.
        yield _idle("Idle CPU with 10,000 documents", server)
        yield Result("Noticing an edit there", "", _seconds_to_notice(kb, last, "quokka"), unit="s")
        docs.rename(away)
        wait_until(lambda: "is missing" in server.stderr)
        yield _idle("Idle CPU with their `docs` away", server)
        away.rename(docs)
        yield _writes_during(
            "the base's deletion",
            server,
            lambda: ok(ann.delete("/v1/knowledge/kb?confirm=kb"), 204),
        )


def _ann(server):
    server.http.timeout = PATIENCE_SECONDS
    return User(server.http, server.command.token("ann"), server.command.workspace("ann"))


def _writes_during(name, server, action):
    """A write that fails raises."""
    wire, waits, began = wire_to(server, "ann"), [], time.perf_counter()
    with ThreadPoolExecutor() as pool:
        acting = pool.submit(action)
        while not acting.done():
            start = time.perf_counter()
            wire("POST", "/v1/conversations", {})
            waits.append(time.perf_counter() - start)
            time.sleep(0.1)
        acting.result()
    figures = f"{len(waits)} writes in {time.perf_counter() - began:.0f} s, none failed"
    return Result(f"The user's longest write during {name}", figures, max(waits), unit="s")


def _seconds_to_notice(kb, file, word):
    began = time.perf_counter()
    file.write_text(word)
    wait_until(lambda: kb.found(word), PATIENCE_SECONDS)
    return time.perf_counter() - began


def _idle(measure, server):
    time.sleep(5)  # The scans that follow a change are not idleness.
    before = cpu_seconds(server.pid)
    time.sleep(IDLE_SECONDS)
    used = cpu_seconds(server.pid) - before
    return Result(measure, f"{used:.2f} s in {IDLE_SECONDS} s", 100 * used / IDLE_SECONDS, 2, "%")
