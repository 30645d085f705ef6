"""The feed's filters keep exactly the events whose attributes match."""

import re
from datetime import timedelta
from itertools import combinations

import pytest

from tests.support.client import ok, problem
from workstead.application.past import Period
from workstead.store.log import Wanted

EVENTS = "/v1/events"


def positions(user, **params):
    return [int(event.position) for event in user.list(EVENTS, **params)]


def work_in_a_run(user):
    conversation = user.start_conversation()
    run = user.start_run(conversation)
    for name in "ab":
        url = f"/v1/conversations/{conversation.id}/workspace/file?path={name}"
        ok(user.as_run(run).put(url, content="Text."), 201)
    return run


def test_filters_alone_and_in_pairs(alice, bob, service, auditor):
    for user in (bob, service.acting_for("alice"), alice, service.acting_for("bob"), alice):
        run = work_in_a_run(user)
    filters = {
        "type": ["workstead.FileWritten", "workstead.ProjectCreated"],
        "actor": ["alice"],
        "credential": [auditor.acting_for("alice").list(EVENTS)[0].credential],
        "run": [run.id],
        "conversation": [run.conversation_id],
        "subject": [run.id],
    }
    for reader in (auditor, alice, alice.as_run(run)):
        visible = reader.list(EVENTS)
        for names in (*combinations(filters, 1), *combinations(filters, 2)):
            given = {name: filters[name] for name in names}
            expected = [
                int(event.position)
                for event in visible
                if all(event.get(name) in values for name, values in given.items())
            ]
            assert expected or len(names) > 1 or reader not in (auditor, alice)
            assert positions(reader, limit=2, **given) == expected, given
            assert positions(reader, limit=1, order="desc", **given) == expected[::-1], given
    assert positions(bob, run=run.id) == []
    assert positions(bob, type=",".join(filters["type"])) == positions(bob, type=filters["type"])


def test_a_period_includes_both_ends_and_outlives_a_wrong_clock(alice, clock):
    start = clock()
    for hours in (0, 1, 24 * 365, 2, 3):
        clock.set(start + timedelta(hours=hours))
        alice.start_conversation()

    def at(hours):
        return (start + timedelta(hours=hours)).isoformat()

    def started(**period):
        found = positions(alice, type="ProjectCreated", limit=1, **period)
        assert positions(alice, type="ProjectCreated", order="desc", **period) == found[::-1]
        return found

    assert started(until=at(1)) == [1, 4]
    assert started(since=at(2.5)) == started(since=at(3), until=at(3)) == [13]
    assert started(since=at(1), until=at(2)) == [4, 7, 10]
    assert started(since=4, until=10, after=4) == [7, 10]
    assert started(since=at(3), until=at(1)) == started(since=at(4)) == started(until=at(-1)) == []


def test_a_follower_waits_for_a_period_that_is_yet_to_come(alice, workstead, clock):
    period = Period(clock() + timedelta(hours=1), clock() + timedelta(hours=2))
    after, seen = 0, []
    for _ in range(4):
        alice.start_conversation()
        records, after = workstead.feed.next_batch(Wanted("alice"), after, period)
        seen += [record.position for record in records]
        clock.advance(hours=1)
    assert (seen, after) == ([4, 5, 6, 7, 8, 9], 12)


def test_a_stream_ends_once_until_has_passed(alice, clock, monkeypatch):
    monkeypatch.setattr("workstead.application.feed.BATCH", 2)

    def streamed(**params):
        answer = alice.get(f"{EVENTS}/stream", params=params)
        return answer.status_code, re.findall(r"^id: (.*)", answer.text, re.M)

    alice.start_conversation()
    until = (clock() + timedelta(hours=1)).isoformat()
    assert streamed(until=until, after=3, duration=0) == (200, [])
    clock.advance(hours=2)
    alice.start_conversation()
    assert streamed(until=until) == streamed(until=3) == (200, ["1", "2", "3"])
    assert streamed(until=until, after=3) == streamed(until=3, actor="bob") == (204, [])


@pytest.mark.parametrize("url", [EVENTS, f"{EVENTS}/stream"])
def test_a_bad_filter_is_refused(alice, url):
    for query in (
        "type=ProjectCreated&type=Typo",
        "type=",
        "actor=",
        "actor=a&actor=b",
        "credential=%00",
        "since=2026-03-01",
        "until=99",
    ):
        problem(alice.get(f"{url}?{query}"), 422, "invalid_request")


def test_several_subjects_at_once(alice, bob):
    first, _, third = (alice.link(name) for name in "abc")
    alice.change_project(first, name="Renamed")
    subjects = ",".join([third.id.upper(), bob.link("d").id, first.id])
    found = alice.list(EVENTS, subject=subjects, limit=1)
    assert [event.subject for event in found] == [first.id, third.id, first.id]
    assert alice.list(EVENTS, subject=subjects, type="ProjectRenamed") == found[2:]
    problem(alice.get(EVENTS, params={"subject": "a," * 100 + "a"}), 422, "invalid_request")
