"""The log's order, hash chains and snapshots."""

import threading
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

from tests.support.server import wait_until
from workstead.application.commit.unit_of_work import system
from workstead.domain.conversation import Conversation, ConversationResumed
from workstead.store import log, repository


def test_each_user_has_a_chain_that_covers_every_column(workstead, alice, bob):
    for user in (alice, bob, alice):
        user.start_conversation(title="预算")
    sql = (
        "SELECT hash, previous_hash, position, time, uid, subject, version, type, actor,"
        " credential, interface, data FROM events WHERE uid = ? ORDER BY position"
    )
    chains = workstead.database.query("SELECT uid, id, position, hash FROM chains")
    positions = {}
    for uid, link, *head in chains:
        for stored, *columns in workstead.database.query(sql, [uid]):
            assert columns[0] == link
            link = sha256("\0".join(map(str, columns)).encode()).hexdigest()
            assert stored == link
            positions.setdefault(uid, []).append(columns[1])
        assert head == [positions[uid][-1], link]
    assert positions == {"alice": [1, 2, 3, 7, 8, 9], "bob": [4, 5, 6]}


def test_an_event_records_who_acted_for_whom_and_how(workstead, alice, service):
    alice.link("app")
    service.acting_for("alice").link("app")
    tokens = {token.role: token.id for token in workstead.tokens.all()}
    assert [(r.uid, r.actor, r.credential, r.interface) for r in log.read(workstead.database)] == [
        ("alice", "alice", tokens["user"], "rest"),
        ("alice", f"service:{tokens['service']}", tokens["service"], "rest"),
    ]


def test_time_never_decreases_even_between_users(workstead, alice, bob, clock):
    for user, hours in ((alice, 0), (bob, -1), (bob, 2)):
        clock.advance(hours=hours)
        user.link("app")
    times = [record.time for record in log.read(workstead.database)]
    assert times == [f"2026-03-14T{hour}:26:53.000000Z" for hour in ("09", "09", "10")]


def test_a_snapshot_gives_the_same_aggregate_as_the_events(workstead, alice):
    started = alice.start_conversation(title="Plan", metadata={"n": [1, 1.5, None]})
    alice.change_conversation(started, pinned=True, status="archived")
    for number in range(repository.SNAPSHOT_INTERVAL):
        alice.change_conversation(started, title=str(number))
    database = workstead.database
    assert database.query("SELECT subject, version FROM aggregate_cache") == [(started.id, 32)]
    from_snapshot = repository.load(database, Conversation, "alice", started.id)
    database.write(("DELETE FROM aggregate_cache", ()))
    from_events = repository.load(database, Conversation, "alice", started.id)
    assert from_snapshot == from_events
    assert (from_events.version, from_events.title, from_events.pinned) == (36, "31", True)


def test_a_later_transaction_cannot_overtake_a_slow_one(workstead):
    database, began = workstead.database, threading.Event()

    def append(tx, uid):
        event = ConversationResumed(originator_id=uid, originator_version=1)
        head, link = log.head_of(tx), log.link_of(tx, uid)
        records = log.place(head, link, system(uid), [event], "2026-01-01T00:00:00.000000Z")
        tx.apply([log.advance(tx, [records]), *log.store(head, records)])

    def later():
        began.set()
        with database.transaction(exclusive=True) as tx:
            append(tx, "later")

    with ThreadPoolExecutor(1) as pool:
        with database.transaction(exclusive=True) as slow:
            append(slow, "slow")
            waiting = pool.submit(later)
            began.wait()
            if database.dialect == "postgresql":
                blocked = "SELECT 1 FROM pg_locks WHERE NOT granted"
                wait_until(lambda: waiting.done() or database.one(blocked))
            assert (log.head(database), list(log.read(database))) == (0, [])
        waiting.result()
    assert [(r.position, r.uid) for r in log.read(database)] == [(1, "slow"), (2, "later")]
