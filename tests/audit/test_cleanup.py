"""workstead gc."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

from tests.support.client import problem
from workstead.application.session import Session, system
from workstead.application.settings import Settings
from workstead.application.workstead import Workstead
from workstead.audit.backup import back_up
from workstead.audit.cleanup import Cleanup
from workstead.audit.erasure import erase
from workstead.audit.restore import restore
from workstead.cli.main import main


@pytest.fixture
def gc(home, database_url):
    runner = CliRunner(env={"WORKSTEAD_HOME": str(home), "WORKSTEAD_DATABASE_URL": database_url})

    def gc(*options):
        arguments = ["gc", "--older-than", "0d", "--json", *options]
        result = runner.invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [(row["workdir_path"], row["bytes"]) for row in json.loads(result.stdout)]

    return gc


def deleted(user):
    conversation = user.start_conversation()
    directory = user.workspace / conversation.workdir_path
    (directory / "notes").mkdir()
    (directory / "notes/a.txt").write_text("12345")
    user.delete_conversation(conversation)
    return conversation, directory


def test_it_lists_then_removes_and_the_directory_never_returns(gc, alice, workstead, event_types):
    conversation, directory = deleted(alice)
    (kept := alice.workspace / "kept.txt").write_text("kept")
    (directory / "link").symlink_to(alice.workspace)
    (directory / "notes").chmod(0o555)
    assert gc() == [(conversation.workdir_path, 5)]
    assert directory.exists()
    assert gc("--apply") == [(conversation.workdir_path, 5)]
    assert event_types()[-2:] == ["ConversationDeleted", "ProjectDirectoryReclaimed"]
    places = workstead.home.of("alice")
    places.lock.write_text("")
    with workstead.sessions.open(system("alice")) as session:
        session.catch_up()
    assert (directory.exists(), kept.exists(), [*places.staging.iterdir()]) == (False, True, [])
    alice.restore_conversation(conversation)
    problem(alice.get(f"/v1/conversations/{conversation.id}/workdir"), 409, "workdir_unavailable")


def test_age_counts_from_the_deletion(alice, workstead, clock):
    conversation, _ = deleted(alice)
    cleanup = Cleanup(workstead, timedelta(days=30))
    clock.advance(days=30, seconds=-1)
    assert cleanup.survey() == []
    clock.advance(seconds=1)
    assert [found.project_id for found in cleanup.survey()] == [conversation.project_id]


@pytest.mark.parametrize("path", ["{}", "{}/notes", "projects"])
def test_a_directory_linked_since_the_survey_stays_even_for_a_deleted_project(
    alice, workstead, path
):
    conversation, directory = deleted(alice)
    cleanup = Cleanup(workstead, timedelta(0))
    [found] = cleanup.survey()
    alice.delete_project(alice.link(path.format(conversation.workdir_path)))
    assert (cleanup.reclaim(found), cleanup.survey(), cleanup.failures) == (False, [], [])
    assert directory.exists()


def test_live_and_relinked_directories_stay(gc, alice):
    alice.start_conversation()
    conversation, _ = deleted(alice)
    alice.relink(conversation.project, conversation.workdir_path)
    assert gc("--apply") == []


def crash(gc, monkeypatch, owner, step):
    def die(*_):
        raise RuntimeError("killed")

    with monkeypatch.context() as patch:
        patch.setattr(owner, step, die)
        with pytest.raises(RuntimeError, match="killed"):
            gc("--apply")


@pytest.mark.parametrize("taken", [False, True])
def test_a_crash_before_the_event_is_undone(gc, alice, monkeypatch, taken):
    conversation, directory = deleted(alice)
    crash(gc, monkeypatch, Session, "commit")
    assert not directory.exists()
    alice.restore_conversation(conversation)
    if taken:
        directory.mkdir()
    assert gc("--apply") == []
    [place] = alice.workspace.glob("recovered-*") if taken else [directory]
    assert (place / "notes/a.txt").read_text() == "12345"


def test_a_crash_after_the_event_is_finished(gc, alice, workstead, monkeypatch, event_types):
    _, directory = deleted(alice)
    crash(gc, monkeypatch, Cleanup, "_remove")
    gc("--apply")
    assert (directory.exists(), [*workstead.home.of("alice").staging.iterdir()]) == (False, [])
    assert event_types().count("ProjectDirectoryReclaimed") == 1


def test_a_backup_keeps_what_a_crash_left_aside(gc, alice, workstead, monkeypatch, tmp_path):
    conversation, _ = deleted(alice)
    crash(gc, monkeypatch, Session, "commit")
    back_up(workstead, file := tmp_path / "all.tar.gz")
    restore(new := Settings(home=tmp_path / "new"), file)
    with Workstead(new) as copy:
        Cleanup(copy, timedelta(0)).recover()
        directory = copy.home.of("alice").workspace / conversation.workdir_path
    assert (directory / "notes/a.txt").read_text() == "12345"


def test_a_user_erased_since_the_survey_stays_erased(alice, workstead):
    deleted(alice)
    cleanup = Cleanup(workstead, timedelta(0))
    [found] = cleanup.survey()
    erase(workstead, "alice")
    assert (cleanup.reclaim(found), cleanup.failures) == (False, [])
    assert (workstead.users.all(), [*workstead.home.users.iterdir()]) == ([], [])
