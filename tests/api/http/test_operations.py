"""What an operator sees and sets: request limits, request ids, logs and metrics."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from tests.support.client import User, ok, problem
from tests.support.metrics import samples
from tests.support.server import Server, wait_until
from workstead.text.convert.converted import Converted
from workstead.text.convert.converters import Converters


@pytest.fixture
def database_url():
    """None of this depends on the database."""


def test_slow_uploads_count_only_against_their_own_users_limit(home):
    with Server(home, env={"WORKSTEAD_USER_CONCURRENCY": "3"}) as server:
        ann, bob = (User(server.http, server.command.token(uid)) for uid in ("ann", "bob"))
        with ExitStack() as uploads:
            for number in range(3):
                address = ("127.0.0.1", urlsplit(server.url).port)
                upload = uploads.enter_context(socket.create_connection(address))
                upload.sendall(
                    f"PUT /v1/workspace/file?path={number} HTTP/1.1\r\nContent-Length: 9\r\n"
                    f"Expect: 100-continue\r\nAuthorization: Bearer {ann.token}\r\n\r\n".encode()
                )
                assert upload.recv(100).startswith(b"HTTP/1.1 100")
            for refused in (ann.get("/v1/me"), ann.post("/mcp", json={})):
                problem(refused, 429, "too_many_requests")
                assert refused.headers["Retry-After"] == "1"
            bob.start_conversation()
        wait_until(lambda: ann.get("/v1/me").status_code == 200)


def test_a_conversion_does_not_wait_for_all_of_another_users(http, alice, bob, monkeypatch):
    queued, go_on, permits = [], threading.Event(), http.app.state.limiter._permits

    def run(self, format, data, charset):
        queued.append(data)
        go_on.wait()
        return Converted("Text")

    def add(user, name, data):
        return user.post("/v1/knowledge/kb/documents", files={"file": (f"{name}.html", data)})

    monkeypatch.setattr(Converters, "run", run)
    for user in (alice, bob):
        ok(user.post("/v1/knowledge", json={"name": "kb"}), 201)
    with http, ThreadPoolExecutor(10) as threads, ExitStack() as blocked:
        blocked.callback(go_on.set)
        adding = [threads.submit(add, alice, number, b"alice's") for number in range(9)]
        wait_until(lambda: len(queued) >= 2 and permits["alice", None].in_flight == 9)
        adding.append(threads.submit(add, bob, 0, b"bob's"))
        wait_until(lambda: b"bob's" in queued)
        assert queued == [b"alice's", b"alice's", b"bob's"]
    assert [it.result().status_code for it in adding] == [201] * 10


def test_the_log_is_json_with_request_ids_and_no_token(server):
    ann = User(server.http, server.command.token("ann"))
    named = ann.get(f"/v1/projects/{ann.token}?q={ann.token}", headers={"X-Request-ID": "edge-7"})
    unnamed = ann.get("/v1/me", headers={"X-Request-ID": ann.token})
    server.stop()

    lines = {line.get("request_id"): line for line in map(json.loads, server.stderr.splitlines())}
    assert named.headers["X-Request-ID"] == "edge-7"
    assert (lines["edge-7"]["route"], lines["edge-7"]["status"]) == (
        "/v1/projects/{project_id}",
        422,
    )
    assert lines[unnamed.headers["X-Request-ID"]]["credential"] == ok(unnamed).token_id
    assert ann.token not in server.stderr


def test_a_poll_of_the_feed_is_logged_unless_it_finds_nothing(server):
    ann = User(server.http, server.command.token("ann"))
    ann.start_conversation()
    news = ann.get("/v1/events")
    idle = ann.get("/v1/events", params={"after": ok(news)["items"][-1].position})
    refused = ann.get("/v1/events?after=-1")
    server.stop()

    logged = [it.headers["X-Request-ID"] in server.stderr for it in (news, idle, refused)]
    assert logged == [True, False, True]


def test_metrics_are_for_auditors_and_show_lag(http, alice, service, auditor):
    alice.start_conversation()
    problem(http.get("/metrics"), 401, "unauthenticated")
    for other in (alice, service):
        problem(other.get("/metrics"), 403, "forbidden")
    assert samples(auditor)["workstead_follower_lag_events", "materializer"] == 3


def test_metrics_add_up_over_workers(home):
    with Server(home, workers=2) as server:
        ann = User(server.http, server.command.token("ann"))
        auditor = User(server.http, server.command.token(role="auditor"))
        for _ in range(12):
            ok(ann.post("/v1/conversations", headers={"Connection": "close"}), 201)
        started = "workstead_http_requests_total", "POST", "/v1/conversations", "201"
        wait_until(lambda: samples(auditor).get(started) == 12)
        assert samples(auditor)["workstead_commit_duration_seconds_count",] == 12
