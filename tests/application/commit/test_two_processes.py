"""What one process remembers must not outlast what another has done."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import Mock

import pytest

from tests.support.client import ok, problem
from workstead.application.commit import recording
from workstead.application.commit.appending import append
from workstead.application.commit.unit_of_work import system
from workstead.application.projects.requests import StartConversation
from workstead.audit.chain import verify
from workstead.bootstrap import bootstrap
from workstead.projections.comparison import differences
from workstead.store import log


@pytest.fixture
def other(settings, clock):
    with bootstrap(settings, clock) as other:
        yield other


@pytest.mark.parametrize("uid", ["alice", "bob"])
def test_a_stale_head_writes_nothing_twice(workstead, other, alice, uid):
    for _ in range(2):
        for _ in range(4):
            alice.start_conversation()
        other.conversations.start(system(uid), StartConversation())

    records = list(log.read(workstead.database))
    assert [record.position for record in records] == list(range(1, 31))
    own = [record for record in records if record.uid == "alice"]
    assert [record.previous_hash for record in own[1:]] == [record.hash for record in own[:-1]]
    assert len(alice.conversations()) == len(own) // 3


def test_a_stale_head_undoes_what_projectors_have_written(workstead, other, alice):
    project = alice.link("app")
    for _ in range(3):
        alice.start_conversation(project_id=project.id)
    other.conversations.start(system("bob"), StartConversation())

    alice.delete_project(project)  # Its projectors write rows, and then query them.

    with workstead.database.snapshot() as moment:
        assert (log.head(moment), verify(moment).faults, list(differences(moment))) == (11, [], [])


def test_the_feed_skips_and_repeats_nothing_while_several_write(workstead, other, monkeypatch):
    attempts = Counter()

    def counted(tx, changes, *arguments, **options):
        attempts.update(change.events[0].originator_id for change in changes)
        return append(tx, changes, *arguments, **options)

    def write(number):
        for _ in range(10):
            writer = (workstead, other)[number % 2]
            writer.conversations.start(system(f"user-{number}"), StartConversation())

    monkeypatch.setattr(recording, "append", counted)
    followed = []
    with ThreadPoolExecutor(6) as pool:
        writers, is_over = [pool.submit(write, number) for number in range(6)], False
        while not is_over:
            is_over = all(writer.done() for writer in writers)
            after = followed[-1] if followed else 0
            followed += [record.position for record in log.read(other.database, after=after)]

    assert [writer.exception() for writer in writers] == [None] * 6
    assert followed == list(range(1, 181))
    assert max(attempts.values()) <= 2
    with workstead.database.snapshot() as moment:
        assert (verify(moment).faults, list(differences(moment))) == ([], [])


@pytest.mark.parametrize("writer", ["workstead", "other"])
def test_a_stale_link_does_not_fork_the_chain(request, workstead, alice, writer):
    lock = workstead.users.home.of("alice").lock
    alice.start_conversation()
    note = lock.read_bytes()
    alice.start_conversation()
    lock.write_bytes(note)  # As after a crash between a commit and its note.

    request.getfixturevalue(writer).conversations.start(system("alice"), StartConversation())

    with workstead.database.snapshot() as moment:
        assert (log.head(moment), verify(moment).faults, list(differences(moment))) == (9, [], [])


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_among_writers_a_change_is_one_statement_under_the_lock(
    workstead, other, alice, monkeypatch
):
    conversation = alice.start_conversation()
    other.conversations.start(system("bob"), StartConversation())
    alice.resume(conversation)
    under_lock = []

    def spied(tx, *arguments, **options):
        for name in ("query", "execute"):
            setattr(tx, name, spy := Mock(wraps=getattr(tx, name)))
            under_lock.append(spy)
        return append(tx, *arguments, **options)

    monkeypatch.setattr(recording, "append", spied)
    alice.resume(conversation)  # Its projectors need a row that the command has not read.

    assert [spy.call_count for spy in under_lock] == [0, 1]
    with workstead.database.snapshot() as moment:
        assert list(differences(moment)) == []


def test_a_revocation_elsewhere_ends_a_token_that_was_just_used(other, alice):
    other.tokens.revoke(ok(alice.get("/v1/me")).token_id)
    problem(alice.get("/v1/me"), 401, "unauthenticated")


def test_a_delegated_token_ends_with_its_issuer(sign_in):
    service = sign_in(role="service", lifetime=timedelta(minutes=1)).acting_for("alice")
    issued = ok(service.post("/v1/tokens", json={"expires_in": 3600}), 201)
    assert issued.expires_at == ok(service.get("/v1/me")).expires_at
