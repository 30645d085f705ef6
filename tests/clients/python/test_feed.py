"""Following the feed gives each event once, in order."""

from contextlib import closing
from itertools import islice

import msgspec
import pytest

from tests.support.flaky_proxy import FlakyProxy
from tests.support.server import Server
from workstead_client import FeedReplaced, Workstead, errors


@pytest.mark.parametrize("stall", [False, True])
def test_a_connection_that_breaks_or_goes_silent_within_an_event(alice, proxy, stall):
    for _ in range(3):
        alice.conversations.start()
    first, *rest = alice.events.list()
    proxy.fail("/stream", times=2, after_bytes=1500, stall=stall)
    proxy.fail("/stream", times=8, forward=False, status=502)
    with closing(alice.events.follow(after=first.position, idle_timeout=0.5)) as feed:
        assert list(islice(feed, len(rest))) == rest
    assert proxy.faults == []


def test_filters_hold_after_a_break(alice, proxy):
    ids = [alice.conversations.start().id for _ in range(4)]
    proxy.fail("/stream", after_bytes=1500)
    with closing(alice.events.follow(type="workstead.ConversationStarted")) as feed:
        assert [event.subject for event in islice(feed, 4)] == ids


def test_it_ends_with_its_token(alice, conversation):
    issued, known = alice.tokens.issue(), alice.events.list().all()
    feed = alice.with_token(issued.token).events.follow()
    assert list(islice(feed, len(known))) == known
    alice.tokens.revoke(issued.id)
    with pytest.raises(errors.Unauthenticated):
        list(feed)


def test_it_outlasts_a_crash_but_does_not_go_on_in_another_log(home, workstead_client):
    with Server(home) as server, FlakyProxy(server.url) as proxy:
        alice = Workstead(proxy.url, server.command.token("alice"))
        first = alice.conversations.start()
        feed = alice.events.follow(type="workstead.ConversationStarted")
        assert next(feed).subject == first.id
        server.kill()
        server.start()
        proxy.upstream = server.url
        second = alice.conversations.start()
        assert next(feed).subject == second.id

        workstead_client.conversations.start()
        foreign = msgspec.json.encode(workstead_client.events.list().first())
        headers = {"Content-Type": "text/event-stream"}
        proxy.fail(
            "/stream", forward=False, status=200, headers=headers, body=b"data: %s\n\n" % foreign
        )
        server.kill()
        with pytest.raises(FeedReplaced):
            next(feed)


def test_it_ends_at_until_and_not_at_a_break(alice, proxy):
    for _ in range(3):
        alice.conversations.start()
    *wanted, _ = alice.events.list()
    proxy.fail("/stream", after_bytes=1500)
    assert list(alice.events.follow(until=wanted[-1].position)) == wanted
    assert list(alice.events.follow(until=wanted[-1].position, actor="nobody")) == []
