"""An idle stream sleeps until there is something for it to send, or a reason for it to end."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.support.server import wait_until
from workstead.api.http.streams import Listener
from workstead.application.feed import Feed
from workstead.materializer import marker
from workstead.operations import erasure


@pytest.fixture
def follow(monkeypatch, clock):
    """Opens a stream, and returns a future of its positions once it has gone to sleep."""
    asleep, wait = set(), Listener.wait

    async def noting(listener, seconds):
        # A stream is woken once as the watcher starts, so only a later wait is a sleep.
        if waits[listener] > 0 or asleep:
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
def reads(monkeypatch):
    """Of each stream's reads: whose events it asked for, and how many it found."""
    found, next_batch = [], Feed.next_batch

    def counting(feed, wanted, *rest):
        records, end = next_batch(feed, wanted, *rest)
        found.append((wanted.uid, len(records)))
        return records, end

    monkeypatch.setattr(Feed, "next_batch", counting)
    return found


def test_an_event_wakes_only_the_streams_that_it_concerns(follow, brief, alice, clock, reads):
    own = follow(brief("alice"))
    others = [follow(brief("bob")), follow(brief("alice"), type="RunStarted")]
    reads.clear()
    for count in (1, 2):
        alice.start_conversation()
        wait_until(lambda count=count: reads.count(("alice", 3)) == count)
    assert ("bob", 0) not in reads
    clock.advance(minutes=1)
    assert [it.result(10) for it in (own, *others)] == [[1, 2, 3, 4, 5, 6], [], []]


def test_an_event_arrives_though_its_commit_was_not_noted(
    follow, brief, alice, clock, reads, monkeypatch
):
    stream = follow(brief("alice"))
    monkeypatch.setattr(marker, "note_commit", lambda *_: None)
    alice.start_conversation()
    wait_until(lambda: ("alice", 3) in reads, 10)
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
