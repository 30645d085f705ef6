"""An idle stream sleeps until there is something for it to send, or a reason for it to end."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.server import wait_until
from workstead.api.http.streams import Listener
from workstead.api.routes import events
from workstead.application.feed import Feed
from workstead.materializer import marker
from workstead.operations import erasure


@pytest.fixture
def follow(monkeypatch, clock):
    """Opens a stream, and returns a future of its positions once it has gone to sleep."""
    asleep, wait = set(), Listener.wait

    async def noting(listener, seconds):
        # A stream is woken once as the watcher starts, so only a later wait is a sleep.
        if waits[listener] > 0:
            asleep.add(listener)
        waits[listener] += 1
        return await wait(listener, seconds)

    def positions(user, params):
        lines = user.get("/v1/events/stream", params=params).text.splitlines()
        return [int(line[3:]) for line in lines if line.startswith("id:")]

    def follow(user, **params):
        before, stream = len(asleep), pool.submit(positions, user, params)
        wait_until(lambda: len(asleep) > before)
        return stream

    waits = Counter()
    monkeypatch.setattr(Listener, "wait", noting)
    with ThreadPoolExecutor() as pool:
        yield follow
        clock.advance(days=1)


@pytest.fixture
def brief(sign_in):
    return lambda uid: sign_in(uid, lifetime=timedelta(minutes=1))


@pytest.fixture
def sent(monkeypatch):
    """The ids of the events that any stream has sent."""
    ids, format_event = [], events.format_sse_event

    def noting(data_str, id):
        ids.append(id)
        return format_event(data_str=data_str, id=id)

    monkeypatch.setattr(events, "format_sse_event", noting)
    return ids


def test_an_event_wakes_only_the_streams_that_it_concerns(
    follow, brief, alice, clock, sent, monkeypatch
):
    own = follow(brief("alice"))
    others = [follow(brief("bob")), follow(brief("alice"), type="RunStarted")]
    reads, next_batch = [], Feed.next_batch
    monkeypatch.setattr(Feed, "next_batch", lambda *it: reads.append(it[1]) or next_batch(*it))
    for last in "36":
        alice.start_conversation()
        wait_until(lambda last=last: last in sent)
    assert {(wanted.uid, *wanted.types) for wanted in reads} == {("alice",)}
    clock.advance(minutes=1)
    assert [it.result(10) for it in (own, *others)] == [[1, 2, 3, 4, 5, 6], [], []]


def test_an_event_arrives_though_its_commit_was_not_noted(
    follow, brief, alice, clock, sent, monkeypatch
):
    stream = follow(brief("alice"))
    monkeypatch.setattr(marker, "note_commit", lambda *_: None)
    alice.start_conversation()
    wait_until(lambda: "3" in sent, 10)
    clock.advance(minutes=1)
    assert stream.result(10) == [1, 2, 3]


def test_a_sleeping_stream_ends_without_any_event(follow, brief, workstead, clock):
    revoked = brief("alice")
    stream = follow(revoked)
    workstead.tokens.revoke(workstead.tokens.look_up(revoked.token).id)
    assert stream.result(10) == []

    stream = follow(brief("bob"))
    erasure.erase(workstead, "bob")
    assert stream.result(10) == []

    stream = follow(brief("alice"), until=(clock() + timedelta(seconds=5)).isoformat())
    clock.advance(seconds=7)
    assert stream.result(10) == []
