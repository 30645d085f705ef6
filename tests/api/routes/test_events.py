"""The event feed, paged and streamed."""

import json
import re
from itertools import islice
from pathlib import Path

import httpx2
import pytest
from cloudevents.core.formats.json import JSONFormat

from tests.support.client import User, ok, problem
from workstead.application import feed
from workstead.audit import checkpoint
from workstead.domain.identity import Role
from workstead.store.log import Wanted

EVENTS = "/v1/events"


def positions(user, **params):
    return [int(event.position) for event in user.list(EVENTS, **params)]


def streamed(lines, count):
    fields = (line.split(": ", 1)[1] for line in lines if line.startswith(("data:", "id:")))
    return [(json.loads(data), id) for data, id in islice(zip(fields, fields, strict=True), count)]


def test_each_caller_pages_through_what_it_may_see(alice, bob, auditor, service):
    first, _, _ = (user.start_conversation() for user in (alice, bob, alice))
    assert positions(alice, limit=2) == [1, 2, 3, 7, 8, 9]
    assert positions(auditor, limit=4) == positions(service) == [*range(1, 10)]
    assert positions(auditor.acting_for("bob")) == positions(bob) == [4, 5, 6]
    assert positions(alice, after=2, limit=1) == [3, 7, 8, 9]
    assert positions(alice, type="workstead.ProjectCreated") == [1, 7]
    assert (positions(auditor, subject=first.id), positions(bob, subject=first.id)) == ([2, 3], [])
    assert ok(alice.get(EVENTS, params={"after": 9})) == {"items": [], "next_cursor": None}
    for params in ({"after": -1}, {"after": 2**63}, {"type": "Typo"}, {"subject": "\0"}):
        for url in (EVENTS, f"{EVENTS}/stream"):
            problem(alice.get(url, params=params), 422, "invalid_request")


def test_the_sdk_and_the_documented_verifier_accept_the_feed(alice, bob, auditor, workstead, clock):
    metadata = {"z": [1e22, 1.0, 2**70], "a": '报告\u2028\x1b"\\😀'}
    conversation = alice.start_conversation(metadata=metadata)
    bob.start_conversation()
    events = auditor.get(EVENTS).json()["items"]
    parsed = JSONFormat().read(None, json.dumps(events[1]))
    assert (parsed.get_type(), parsed.get_subject(), parsed.get_time()) == (
        "workstead.ConversationStarted",
        conversation.id,
        clock(),
    )
    assert parsed.get_data()["metadata"] == metadata
    page = (Path(__file__).parents[3] / "docs/audit.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], verifier := {})
    heads = {head.id: head.hash for head in checkpoint.take(workstead.database).chains}
    assert verifier["chain_heads"](events) == heads
    events[4]["actor"] = "eve"
    with pytest.raises(ValueError, match="position 5"):
        verifier["chain_heads"](events)


def test_news_skips_what_does_not_match_and_nothing_else(alice, bob, workstead, monkeypatch):
    monkeypatch.setattr(feed, "BATCH", 2)
    alice.start_conversation()
    bob.start_conversation()
    looks = [workstead.feed.next_batch(Wanted("alice"), after) for after in (0, 2, 6, 50)]
    assert [([r.position for r in records], through) for records, through in looks] == [
        ([1, 2], 2),
        ([3], 6),
        ([], 6),
        ([], 50),
    ]


def test_a_stream_resumes_and_ends_with_its_token_or_its_server(server, workstead, alice, bob):
    """The writes come from another process than the server's."""
    issued = workstead.tokens.issue(Role.USER, "alice")
    alice.start_conversation()
    with httpx2.Client(base_url=server.url, timeout=20, trust_env=False) as http:
        headers = User(http, issued.secret).headers
        with http.stream("GET", f"{EVENTS}/stream?after=1", headers=headers) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            lines = response.iter_lines()
            seen = streamed(lines, 2)
            workstead.tokens.revoke(issued.token.id)
            bob.start_conversation()
            alice.start_conversation()
            assert streamed(lines, 1) == []
        query = "type=ProjectCreated&type=ConversationBound&actor=alice&since=2"
        with http.stream("GET", f"{EVENTS}/stream?{query}", headers=alice.headers) as response:
            assert [id for _, id in streamed(response.iter_lines(), 3)] == ["3", "7", "9"]
        headers = alice.headers | {"Last-Event-ID": seen[-1][1]}
        with http.stream("GET", f"{EVENTS}/stream?after=1", headers=headers) as response:
            lines = response.iter_lines()
            seen += streamed(lines, 3)
            assert [next(lines), next(lines)] == ["", ": ping"]
            alice.start_conversation()
            seen += streamed(lines, 3)
            server.stop()
            assert (streamed(lines, 1), '"level": "error"' in server.stderr) == ([], False)
    assert seen == [(event, event.position) for event in alice.list(EVENTS, after=1)]
