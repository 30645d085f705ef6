"""Writers that wait together commit together, and fail apart."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.server import wait_until
from workstead.application.commit import recording
from workstead.application.commit.appending import append
from workstead.application.commit.unit_of_work import system
from workstead.application.projects.requests import StartConversation
from workstead.audit.chain import verify
from workstead.materializer import workdirs
from workstead.projections.comparison import differences
from workstead.store import log

UIDS = ["first", "ann", "bob", "cat"]


@pytest.fixture
def together(workstead, monkeypatch):
    """Runs a command for each user, with all but the first queued behind a held log."""
    recorder, batches = workstead.uow_factory.recorder, []
    monkeypatch.setattr(
        recording,
        "append",
        lambda tx, it, *a, **k: batches.append(len(it)) or append(tx, it, *a, **k),
    )
    is_leading, commit = threading.Event(), recorder._commit
    monkeypatch.setattr(recorder, "_commit", lambda *it: is_leading.set() or commit(*it))
    for uid in UIDS:
        workstead.users.ensure(uid)

    def together(command):
        with ThreadPoolExecutor(len(UIDS)) as pool:
            with workstead.database.transaction(exclusive=True):
                futures = [pool.submit(command, UIDS[0])]
                wait_until(is_leading.is_set)
                futures += [pool.submit(command, uid) for uid in UIDS[1:]]
                wait_until(lambda: len(recorder._waiting) == len(UIDS) - 1)
            return [future.exception() for future in futures], batches

    return together


def start(workstead, uid):
    workstead.conversations.start(system(uid), StartConversation())


def test_waiting_writers_share_one_commit(workstead, together):
    assert together(lambda uid: start(workstead, uid)) == ([None] * 4, [4])
    with workstead.database.snapshot() as moment:
        assert (log.head(moment), verify(moment).faults, list(differences(moment))) == (12, [], [])


def test_one_users_stuck_disk_holds_up_no_other_commit(workstead, monkeypatch):
    stuck, released = threading.Event(), threading.Event()

    def hang_once(*_):
        monkeypatch.undo()
        stuck.set()
        released.wait()

    monkeypatch.setattr(workdirs, "make_managed", hang_once)
    with ThreadPoolExecutor(1) as pool:
        try:
            pool.submit(start, workstead, "ann")
            wait_until(stuck.is_set)
            start(workstead, "bob")
        finally:
            released.set()

    assert [record.uid for record in log.read(workstead.database)] == ["ann"] * 3 + ["bob"] * 3


def test_one_writers_fault_does_not_fail_the_others(workstead, together, monkeypatch):
    store, clash = log.store, [("INSERT INTO log_head VALUES (?, ?)", (None, None))]
    monkeypatch.setattr(
        log, "store", lambda head, it: store(head, it) + clash * (it[0].uid == "bob")
    )

    failures, _ = together(lambda uid: start(workstead, uid))

    assert [failure is not None for failure in failures] == [False, False, True, False]
    assert sorted(record.uid for record in log.read(workstead.database)) == sorted(
        ["first", "ann", "cat"] * 3
    )
