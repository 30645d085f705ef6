"""A run in a `with` block."""

import subprocess

import pytest

from tests.support.server import wait_until
from workstead_client import ConnectionFailed, errors


def test_a_run_is_finished_listed_and_undone(alice):
    conversation = alice.conversations.start(external_id="thread-1")
    with alice.runs.start(conversation.id) as run:
        run.files.write("plan.md", "Draft.")
        assert run.step("Drafted").number == 1
        run.files.write("plan.md", "Ship it.")
        assert [match.text for match in run.files.grep("Ship")] == ["Ship it."]
        assert run.files.read_lines("plan.md").content == "Ship it."
        assert run.client.tokens.me().role == "run"
    assert (run.status, run.counts.added) == ("finished", 1)
    assert [change.path for change in alice.runs.changes(run.id)] == ["plan.md"]
    assert b"+Ship it." in alice.runs.diff(run.id)
    assert alice.runs.undo(run.id, dry_run=True).conflicts == []
    assert alice.runs.undo(run.id).undoes == run.id
    assert alice.files(conversation.id).list().all() == []
    with pytest.raises(errors.Unauthenticated):
        run.files.read("plan.md")


def test_an_undos_conflicts_are_typed(alice, conversation, files):
    with alice.runs.start(conversation.id) as run:
        run.files.write("a", "The agent's.")
    files.write("a", "Mine.")
    with pytest.raises(errors.UndoConflict) as raised:
        alice.runs.undo(run.id)
    assert [(it.path, it.reason) for it in raised.value.conflicts] == [("a", "changed_since")]


def test_it_is_renewed_though_a_renewal_fails(alice, proxy, conversation):
    proxy.fail("/renew", forward=False, status=502)
    with alice.runs.start(conversation.id, expires_in=4) as run:
        first = run.expires_at
        wait_until(lambda: run.expires_at > first)
    assert (run.status, proxy.faults) == ("finished", [])


@pytest.mark.parametrize("raised", [ZeroDivisionError, KeyboardInterrupt])
def test_it_is_finished_after_an_exception(alice, conversation, raised):
    with pytest.raises(raised), alice.runs.start(conversation.id) as run:
        raise raised
    assert alice.runs.get(run.id).status == "finished"


def test_a_failure_to_finish_is_raised_but_masks_nothing(alice, proxy, conversation):
    proxy.fail("/finish", times=12, forward=False)
    with pytest.raises(ZeroDivisionError), alice.runs.start(conversation.id):
        raise ZeroDivisionError
    with pytest.raises(ConnectionFailed), alice.runs.start(conversation.id):
        pass


def test_a_subagent_runs_through_its_parents_client(alice, conversation):
    with alice.runs.start(conversation.id) as run:
        child = run.client.conversations.start(parent_id=conversation.id)
        with run.client.runs.start(child.id) as subagent:
            subagent.files.write("notes.md", "Found it.")
            subagent.renew()
        assert (subagent.status, run.files.read("notes.md")) == ("finished", "Found it.")


def test_a_patch_reaches_git_intact(alice, conversation, tmp_path):
    content = "计划\r\n".encode("gbk")
    with alice.runs.start(conversation.id) as run:
        run.files.write("plan.txt", content)
    subprocess.run(["git", "apply"], input=alice.runs.diff(run.id), cwd=tmp_path, check=True)
    assert (tmp_path / "plan.txt").read_bytes() == content
