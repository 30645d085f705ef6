"""Rebuilding and verifying views."""

import json
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from tests.support.client import ids
from workstead.bootstrap import bootstrap
from workstead.domain.errors import Busy
from workstead.operations import views
from workstead.projections import loading, loading_processes, rebuild, replay
from workstead.projections.comparison import Difference, differences
from workstead.projections.visibility import VISIBILITY
from workstead.store.log import UserRange
from workstead.store.records import UnreadableEvent


@pytest.fixture
def busy(alice, bob):
    """A function that reads all that the views answer."""
    project = alice.link("projects/app")
    first, second = (alice.start_conversation(project_id=project.id, title=t) for t in "ab")
    alice.start_conversation(parent_id=first.id)
    alice.change_conversation(second, status="archived")
    alice.restore_project(alice.delete_project(project))
    bob.delete_conversation(bob.start_conversation())
    bob.start_conversation()
    return lambda: [
        (user.projects(), user.conversations(), user.history_candidates(), user.tree("projects"))
        for user in (alice, bob)
    ]


def run(workstead, *statements):
    with workstead.database.transaction() as tx:
        for statement in statements:
            tx.define(statement)


def differing(workstead):
    with workstead.database.snapshot() as moment:
        return list(differences(moment))


@pytest.mark.parametrize(
    "damage",
    [
        ["UPDATE view_projects SET name = 'wrong', conversation_count = 7"],
        ["DELETE FROM view_conversations", "DELETE FROM view_history"],
        ["DROP TABLE view_conversations", "DROP TABLE view_projects", "DROP TABLE view_visibility"],
    ],
)
def test_a_rebuild_mends_damaged_emptied_and_dropped_views(workstead, busy, damage, monkeypatch):
    monkeypatch.setattr(replay, "BATCH", 2)  # So that batches split transactions.
    before, tables = busy(), workstead.database.tables()
    run(workstead, *damage)
    assert differing(workstead)

    views.rebuild_views(workstead)

    assert (differing(workstead), busy(), workstead.database.tables()) == ([], before, tables)


def test_verify_names_each_row_and_column_that_differs(workstead, alice, command):
    project = alice.link("projects/app")
    run(
        workstead,
        "UPDATE view_projects SET name = 'wrong'",
        "UPDATE view_visibility SET id = 'zzz'",
    )
    row = {"uid": "alice", "workdir_path": "projects/app", "under_projects": 1, "active": 1}
    row |= {"valid_from": 1}
    assert differing(workstead) == [
        Difference("projects", "alice", project.id, {"name": "wrong"}, {"name": "projects/app"}),
        Difference("visibility", "alice", project.id, None, row | {"id": project.id}),
        Difference("visibility", "alice", "zzz", row | {"id": "zzz"}, None),
    ]
    failed = command("projections", "verify", check=False)
    assert (failed.returncode, failed.stdout.count("\n")) == (1, 3)
    assert "name is 'wrong', not 'projects/app'" in failed.stdout

    assert "visibility through position 1" in command("projections", "rebuild", "visibility").stdout
    assert [difference.view for difference in differing(workstead)] == ["projects"]


@pytest.mark.parametrize("lag_to_swap_at", [0, 200])
def test_writes_during_a_rebuild_are_in_the_new_views(
    workstead, alice, busy, monkeypatch, lag_to_swap_at
):
    monkeypatch.setattr(rebuild, "LAG_TO_SWAP_AT", lag_to_swap_at)
    late = []
    views.rebuild_views(workstead, progress=lambda _: late.append(alice.start_conversation()))
    assert ids(alice.conversations())[0] == late[-1].id
    assert differing(workstead) == []


def test_verify_finds_no_false_difference_when_a_rebuild_starts_meanwhile(workstead, busy):
    with ThreadPoolExecutor() as threads, views.held_still(workstead) as moment:
        rebuilding = threads.submit(views.rebuild_views, workstead)
        assert not wait([rebuilding], timeout=0.5).done
        assert list(differences(moment)) == []
    rebuilding.result()


@pytest.fixture
def in_processes(monkeypatch):
    """Each user is a range, and this process waits until another has taken one."""
    monkeypatch.setattr(loading_processes, "cores", lambda: 2)
    monkeypatch.setattr(loading_processes, "EVENTS_PER_PROCESS", 1)
    monkeypatch.setattr(loading_processes, "EVENTS_PER_RANGE", 1)
    taken, ask, load = threading.Event(), loading_processes._Process.ask, loading.Loader.load

    def asking(process, request):
        if isinstance(request, UserRange):
            taken.set()
        ask(process, request)

    monkeypatch.setattr(loading_processes._Process, "ask", asking)
    monkeypatch.setattr(loading.Loader, "load", lambda *it: taken.wait(60) and load(*it))


def test_processes_share_the_users_and_report_a_bad_event(workstead, busy, in_processes):
    before, tables = busy(), workstead.database.tables()
    run(workstead, "DELETE FROM view_history")
    views.rebuild_views(workstead)
    assert (differing(workstead), busy()) == ([], before)

    run(workstead, "UPDATE events SET type = 'FromTheFuture' WHERE uid = 'bob'")
    with pytest.raises(UnreadableEvent, match="FromTheFuture"):
        views.rebuild_views(workstead, ["visibility"])
    assert (busy(), workstead.database.tables()) == (before, tables)


def test_a_process_that_dies_stops_the_rebuild_and_loses_nothing(
    workstead, busy, in_processes, monkeypatch
):
    before, tables, ask = busy(), workstead.database.tables(), loading_processes._Process.ask

    def killing(process, request):
        if isinstance(request, UserRange):
            process._process.kill()
        ask(process, request)

    monkeypatch.setattr(loading_processes._Process, "ask", killing)
    with pytest.raises(Busy, match="processes died"):
        views.rebuild_views(workstead)
    assert (busy(), workstead.database.tables()) == (before, tables)


@pytest.mark.parametrize("most_rows", [0, 3, 6])
def test_a_user_who_outgrows_memory_is_rebuilt_whole(workstead, busy, monkeypatch, most_rows):
    monkeypatch.setattr(replay, "BATCH", 2)
    monkeypatch.setattr(replay, "MOST_ROWS_IN_MEMORY", most_rows)
    monkeypatch.setattr(loading, "ROWS_PER_TRANSACTION", 1)
    views.rebuild_views(workstead)
    assert differing(workstead) == []


def test_the_binding_is_still_enforced_after_a_swap(workstead, busy):
    views.rebuild_views(workstead)
    with pytest.raises(Exception, match=r"(?i)foreign key"):
        run(workstead, "UPDATE view_conversations SET uid = 'bob' WHERE uid = 'alice'")


def test_a_rebuild_makes_no_directory(workstead, alice):
    directory = alice.workspace / alice.start_conversation().workdir_path
    directory.rmdir()
    views.rebuild_views(workstead)
    workstead.directories.step()
    assert not directory.exists()


def test_a_killed_rebuild_leaves_the_old_views_serving(workstead, alice, busy, command):
    before, tables = busy(), workstead.database.tables()
    script = (
        "import os; from workstead.operations.views import *;"
        "from workstead.bootstrap import bootstrap;"
        "from workstead.settings import Settings;"
        "rebuild_views(bootstrap(Settings()), progress=lambda _: os.kill(os.getpid(), 9))"
    )
    killed = subprocess.run([sys.executable, "-c", script], env=os.environ | command.env)
    assert killed.returncode == -signal.SIGKILL
    assert "next_projects" in workstead.database.tables()
    assert busy() == before

    views.rebuild_views(workstead)
    assert (busy(), workstead.database.tables()) == (before, tables)


def test_a_bad_event_stops_a_rebuild_and_is_named(workstead, busy):
    before = busy()
    run(workstead, "UPDATE events SET data = '{' WHERE position = 2")
    with pytest.raises(UnreadableEvent, match="position 2 "):
        views.rebuild_views(workstead)
    assert busy() == before


def test_a_view_whose_definition_changed_is_rebuilt_at_start(
    workstead, settings, busy, monkeypatch
):
    before = busy()
    run(workstead, "DELETE FROM view_visibility")
    monkeypatch.setattr(VISIBILITY, "version", VISIBILITY.version + 1)
    with bootstrap(settings):
        assert busy() == before


def test_status_shows_positions_and_lag(workstead, alice, command):
    alice.start_conversation()
    workstead.directories.step()
    alice.start_conversation()
    run(workstead, "DROP TABLE view_history")
    standings = json.loads(command("projections", "status", "--json").stdout)
    found = {standing["name"]: (standing["position"], standing["lag"]) for standing in standings}
    assert [found[name] for name in ("projects", "history", "materializer")] == [
        (6, 0),
        (0, 6),
        (3, 3),
    ]
