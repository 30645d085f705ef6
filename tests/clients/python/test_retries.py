"""What is sent again, and what never is."""

import json
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from workstead_client import ConnectionFailed, OutcomeUnknown, Workstead, WorksteadError, errors

LOST_ANSWERS = [{}, {"status": 502}, {"status": 503}, {"status": 504}, {"after_bytes": 5}]


def refusal(status, code, **headers):
    body = json.dumps({"code": code, "detail": "Not now."}).encode()
    return {"forward": False, "status": status, "body": body, "headers": headers}


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr("workstead_client._sync.transport.sleep", waits.append)
    return waits


@pytest.mark.parametrize("fault", LOST_ANSWERS)
def test_a_lost_answer_makes_one_conversation(alice, proxy, fault):
    proxy.fail("POST", times=2, **fault)
    started = alice.conversations.start()
    assert [it.id for it in alice.conversations.list()] == [started.id]
    assert len(proxy.bodies("POST")) == 3


@pytest.mark.parametrize("fault", [{}, {"status": 504}])
@pytest.mark.parametrize(
    "change",
    [
        lambda files: files.edit("a", "x", "xx"),
        lambda files: files.move("a", "b"),
        lambda files: files.delete("a"),
        lambda files: files.upload("b", "new"),
        lambda files: files.write("a", iter([b"new"])),
        lambda files: files.write("a", "new", if_match="*"),
    ],
)
def test_a_change_that_could_do_harm_twice_is_sent_once(files, proxy, change, fault):
    files.write("a", "x")
    proxy.requests.clear()
    proxy.fail("/workspace", **fault)
    with pytest.raises(OutcomeUnknown):
        change(files)
    assert len(proxy.requests) == 1


@pytest.mark.parametrize("fault", [refusal(429, "too_many_requests"), refusal(503, "busy")])
def test_such_a_change_is_sent_again_if_it_was_turned_away(files, proxy, fault):
    files.write("a", "x")
    proxy.fail("/edit", times=2, **fault)
    files.edit("a", "x", "xx")
    assert files.read("a") == "xx"


def test_but_not_after_a_503_that_may_follow_the_change(files, proxy):
    proxy.fail("/edit", **refusal(503, "storage_unavailable"))
    with pytest.raises(errors.StorageUnavailable):
        files.edit("a", "x", "xx")


def test_a_spent_stream_is_never_sent_as_an_empty_file(files, proxy):
    files.write("a", "kept")
    proxy.fail("PUT", **refusal(429, "too_many_requests"))
    with pytest.raises(errors.TooManyRequests):
        files.write("a", iter([b"new"]))
    assert files.read("a") == "kept"


def test_retry_after_is_honoured_in_seconds_and_as_a_date(alice, proxy, waits):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    for value in ("7", date, "soon"):
        proxy.fail("GET", **refusal(429, "too_many_requests", **{"Retry-After": value}))
    alice.tokens.me()
    assert waits == [pytest.approx(7, abs=0.1), pytest.approx(90, abs=10), pytest.approx(0, abs=1)]


def test_a_very_long_wait_is_left_to_the_caller(alice, proxy, waits):
    proxy.fail("GET", **refusal(503, "busy", **{"Retry-After": "3600"}))
    with pytest.raises(WorksteadError) as raised:
        alice.tokens.me()
    assert (raised.value.retry_after, waits) == (3600, [])


def test_a_refused_connection_is_tried_again_for_any_call_and_then_given_up(waits):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with (
            Workstead(url, "token", retries=3) as client,
            pytest.raises(ConnectionFailed) as raised,
        ):
            client.workspace.move("a", "b")
    assert (type(raised.value), len(waits)) == (ConnectionFailed, 3)
