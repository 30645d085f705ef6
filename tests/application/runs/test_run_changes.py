"""What a run changed, and whose each change is."""

import os
import shutil
from contextlib import suppress
from hashlib import sha256
from random import Random
from unittest.mock import create_autospec

import pytest

from tests.support.client import ok, problem
from tests.support.scope_client import ScopeClient
from workstead.materializer.history import trees
from workstead.materializer.history.store import ContentStore


def write(top, files):
    for path, text in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(text)


def changed(user, run, **params):
    return [(it.path, it.change) for it in user.changes(run, **params)]


def doubts(user, run):
    return {it.path: it.get("doubt") for it in user.changes(run)}


def side(user, run, path, side):
    return user.get(f"/v1/runs/{run.id}/file", params={"path": path, "side": side})


def files(conversation=None):
    return f"/v1/conversations/{conversation.id}/workspace" if conversation else "/v1/workspace"


def put(user, conversation, path, text):
    params = {"path": path, "overwrite": True}
    assert user.put(f"{files(conversation)}/file", params=params, content=text).is_success


def move(user, conversation, source, target):
    ok(user.post(f"{files(conversation)}/move", json={"from": source, "to": target}))


def delete(user, conversation, path):
    params = {"path": path, "recursive": True}
    ok(user.delete(f"{files(conversation)}/entry", params=params), 204)


def test_a_shells_work_is_listed_and_both_sides_can_be_read(alice, conversation, workdir):
    write(workdir, {"a.txt": "one", ".env": "KEY=1", "build/out": "x", "same": "s"})
    run = alice.start_run(conversation)
    write(workdir, {"a.txt": "three", ".env": "", "new/b": "b", "node_modules/m/i.js": "m"})
    shutil.rmtree(workdir / "build")
    (workdir / "empty").mkdir()
    (workdir / "link").symlink_to("/etc/passwd")
    assert alice.changes(run) == []

    assert alice.finish_run(run).counts == {"added": 4, "modified": 2, "deleted": 1, "not_kept": 1}
    assert [tuple(it.values()) for it in alice.changes(run, limit=2)] == [
        (".env", "modified", "file", 0, True),
        ("a.txt", "modified", "file", 5, True),
        ("build/out", "deleted", "file", 1, True),
        ("empty", "added", "directory", 0, True),
        ("link", "added", "symlink", 11, True),
        ("new/b", "added", "file", 1, True),
        ("node_modules", "added", "directory", 0, False),
    ]
    assert [side(alice, run, "a.txt", it).text for it in ("before", "after")] == ["one", "three"]
    assert side(alice, run, "same", "before").text == "s"
    problem(side(alice, run, "new/b", "before"), 404, "path_not_found")
    problem(side(alice, run, "node_modules/m/i.js", "after"), 404, "path_not_found")
    for path in ("link", "new", "", "../x"):
        problem(side(alice, run, path, "after"), 400, "invalid_path")


def test_any_name_is_listed_in_a_spelling_that_reads_it(alice, conversation, workdir):
    run = alice.start_run(conversation)
    write(workdir, {os.fsdecode(b"\xff"): "1", "\\xff": "2", "a\nb": "3"})
    alice.finish_run(run)
    texts = [side(alice, run, it.path, "after").text for it in alice.changes(run, limit=1)]
    assert texts == ["2", "3", "1"]


def test_changes_after_a_step_leave_out_the_earlier_ones(alice, conversation, workdir):
    run = alice.start_run(conversation)
    write(workdir, {"a": "1", "b": "1"})
    alice.take_step(run)
    write(workdir, {"b": "22"})
    assert changed(alice, run) == [("a", "added"), ("b", "added")]
    alice.finish_run(run)
    assert changed(alice, run, after_step=1) == [("b", "modified")]
    problem(alice.get(f"/v1/runs/{run.id}/changes?after_step=2"), 422, "invalid_request")


def test_one_step_is_read_alone(alice, conversation, workdir, clock):
    run = alice.start_run(conversation)
    for written in ({"a": "1\n", "Big": "b"}, {"a": "22\n"}):
        write(workdir, written)
        alice.take_step(run)
    write(workdir, {"a": "333\n"})
    clock.advance(days=1)
    url, second = f"/v1/runs/{run.id}", "after_step=1&through_step=2"

    # Only what came after the last step of an expired run is in doubt.
    assert [it.get("doubt") for it in alice.changes(run)] == [None, "after_last_step"]
    assert [it.get("doubt") for it in alice.changes(run, through_step=1)] == [None, None]
    assert changed(alice, run, after_step=1, through_step=2) == [("a", "modified")]
    assert changed(alice, run, q="bI") == [("Big", "added")]
    assert alice.get(f"{url}/diff?{second}").text.endswith("-1\n+22\n")
    assert alice.get(f"{url}/file?path=a&side=before&{second}").text == "1\n"
    assert alice.get(f"{url}/file?path=a&{second}").text == "22\n"
    for wrong in ("through_step=3", "after_step=2&through_step=1"):
        problem(alice.get(f"{url}/changes?{wrong}"), 422, "invalid_request")


def test_what_someone_else_does_through_the_api_is_not_the_runs(alice, conversation, workdir):
    write(workdir, {"old": "o", "gone/x": "x", "from/y": "y", "back": "b", "../outside/z": "z"})
    delete(alice, conversation, "back")
    run = alice.start_run(conversation)
    put(alice, conversation, "deep/er/upload", "u")
    put(alice, None, "work/old", "new")
    delete(alice, conversation, "gone")
    move(alice, conversation, "from", "to")
    move(alice, None, "outside", "work/inside")
    ok(alice.post(f"{files(conversation)}/directory", json={"path": "made/here"}), 201)
    ok(alice.post(f"/v1/workspace/trash/{alice.list('/v1/workspace/trash')[-1].id}/restore"))
    put(alice.as_run(run), conversation, "own", "mine")

    assert alice.finish_run(run).counts == {"added": 1, "modified": 0, "deleted": 0, "not_kept": 0}
    assert changed(alice, run) == [("own", "added")]


def test_someone_elses_write_or_move_is_the_starting_point(alice, conversation, workdir):
    write(workdir, {"a": "first", "d/x": "x", "d/y": "y", "gone": "g"})
    run = alice.start_run(conversation)
    put(alice, conversation, "a", "theirs")
    put(alice, conversation, "d/y", "their y")
    move(alice, conversation, "d", "e")
    delete(alice, conversation, "gone")
    write(workdir, {"a": "the run's", "b": "b", "e/x": "xx", "e/y": "yy", "gone": "again"})
    alice.finish_run(run)

    assert changed(alice, run, limit=1) == [
        ("a", "modified"),
        ("b", "added"),
        ("e/x", "modified"),
        ("e/y", "modified"),
        ("gone", "added"),
    ]
    found = [side(alice, run, path, "before").text for path in ("a", "e/x", "e/y")]
    assert found == ["theirs", "x", "their y"]


@pytest.mark.parametrize("way", ["move", "restore"])
def test_a_shells_edit_of_what_someone_else_brought_in_is_listed_and_undone(
    alice, conversation, workdir, way
):
    names, outside = ["dir", "file", "link", "empty", "node_modules"], alice.workspace / "out"
    write(outside, {"dir/x": "x", "dir/same": "s", "dir/secret": "hush", "file": "f"})
    write(outside, {"node_modules/m": "m"})
    (outside / "empty").mkdir()
    (outside / "link").symlink_to("file")
    (outside / "dir/link").symlink_to("x")
    run = alice.start_run(conversation)
    for name in names:
        if way == "move":
            move(alice, None, f"out/{name}", f"work/{name}")
        else:
            delete(alice, None, f"out/{name}")
            id = alice.list("/v1/workspace/trash")[0].id
            ok(alice.post(f"/v1/workspace/trash/{id}/restore", json={"path": f"work/{name}"}))
    write(workdir, {"dir/x": "the run's", "dir/secret": "", "file": "the run's too"})
    alice.finish_run(run)
    ok(alice.delete("/v1/workspace/file/versions?path=work/dir/secret"), 204)  # It sweeps too.

    assert changed(alice, run) == [(path, "modified") for path in ("dir/secret", "dir/x", "file")]
    problem(side(alice, run, "dir/secret", "before"), 410, "history_expired")
    store = ContentStore(alice.workspace.parent / "history")
    assert [store.has(sha256(it).hexdigest()) for it in (b"x", b"hush", b"m")] == [
        True,
        False,
        False,
    ]
    ok(alice.post(f"/v1/runs/{run.id}/undo", json={"on_conflict": "skip"}), 201)
    assert [(workdir / path).read_text() for path in ("dir/x", "file")] == ["x", "f"]


def test_a_run_follows_its_workdir_through_a_move(alice, conversation, workdir):
    write(workdir, {"a": "1"})
    run = alice.start_run(conversation)
    put(alice, conversation, "early", "e")
    move(alice, None, "work", "moved")
    put(alice, conversation, "late", "l")
    put(alice, None, "work/b", "b")
    write(alice.workspace / "moved", {"a": "22", "b": "b"})
    assert alice.finish_run(run).workdir_path == "moved"
    assert doubts(alice, run) == {"a": None, "b": None}


def test_a_relink_during_a_run_puts_its_changes_in_doubt(alice, project, conversation, workdir):
    write(alice.workspace, {"other/theirs": "t"})
    run = alice.start_run(conversation)
    alice.relink(project, "other")
    alice.finish_run(run)
    assert doubts(alice, run) == {"theirs": "relinked"}


def test_only_what_changed_while_both_were_at_work_is_in_doubt(alice, conversation, workdir):
    below = alice.start_conversation(project_id=alice.link("work/sub").id)
    beside = alice.start_run(alice.start_conversation(project_id=alice.link("workshop").id))
    run = alice.start_run(conversation)
    write(workdir, {"sub/early": "e"})
    other = alice.start_run(below)
    write(workdir, {"sub/either": "e", "sub/overwritten": "shell", "above": "a"})
    put(alice.as_run(run), conversation, "sub/own", "o")
    put(alice.as_run(run), conversation, "sub/overwritten", "token")
    put(alice.as_run(other), below, "theirs", "t")
    assert alice.finish_run(other).overlapped_by == [run.id]
    write(workdir, {"sub/late": "l"})

    assert alice.finish_run(run).overlapped_by == [other.id]
    assert alice.finish_run(beside).overlapped_by == []
    assert doubts(alice, run) == {
        "above": None,
        "sub/early": None,
        "sub/either": "overlap",
        "sub/late": None,
        "sub/overwritten": "overlap",
        "sub/own": None,
    }
    assert doubts(alice, other) == {"either": "overlap", "theirs": None}


def test_a_subagents_work_is_its_parents_and_no_overlap(alice, conversation, workdir):
    run = alice.start_run(conversation)
    agent = alice.as_run(run)
    subagent = agent.start_conversation(parent_id=conversation.id)
    child = agent.start_run(subagent)
    put(alice.as_run(child), subagent, "by-token", "t")
    write(workdir, {"by-shell": "s"})
    assert (agent.finish_run(child).overlapped_by, alice.finish_run(run).overlapped_by) == ([], [])
    assert doubts(alice, run) == doubts(alice, child) == {"by-shell": None, "by-token": None}


@pytest.mark.parametrize("ending", ["expiry", "next run"])
def test_changes_after_an_abandoned_runs_last_step_are_in_doubt(
    alice, conversation, workdir, clock, ending
):
    run = alice.start_run(conversation)
    write(workdir, {"before": "1", "both": "1"})
    alice.take_step(run)
    write(workdir, {"after": "2", "both": "22"})
    clock.advance(hours=1) if ending == "expiry" else alice.start_run(conversation)
    late = "after_last_step"
    assert doubts(alice, run) == {"after": late, "before": None, "both": late}


def test_the_documents_that_its_tokens_changed_are_listed(alice, kb, project, conversation):
    own = kb.of(project)
    edited, trashed = own.add("edited.md", "One."), own.add("trashed.md")
    run = alice.start_run(conversation)
    agent = ScopeClient(alice.as_run(run), kb.base, project.id)
    ok(agent.upload("edited.md", "Twice.", replace=True))
    agent.trash(trashed)
    alice.take_step(run)
    added = agent.add("added.md")
    agent.trash(agent.add("fleeting.md"))
    own.add("theirs.md")

    assert alice.finish_run(run).counts == {"added": 1, "modified": 1, "deleted": 1, "not_kept": 0}
    assert {
        it.document_id: (it.path, it.change, it.kind) for it in alice.changes(run, limit=1)
    } == {
        edited.id: ("edited.md", "modified", "document"),
        trashed.id: ("trashed.md", "deleted", "document"),
        added.id: ("added.md", "added", "document"),
    }
    assert changed(alice, run, after_step=1) == [("added.md", "added")]


def test_forgotten_or_expired_content_is_gone(alice, conversation, workdir, clock):
    write(workdir, {"secret": "same", "twin": "same"})
    run = alice.start_run(conversation)
    (workdir / "secret").unlink()
    alice.finish_run(run)
    ok(alice.delete(f"{files(conversation)}/file/versions?path=secret"), 204)
    problem(side(alice, run, "secret", "before"), 410, "history_expired")
    assert side(alice, run, "twin", "before").text == "same"

    clock.advance(days=31)
    problem(alice.get(f"/v1/runs/{run.id}/changes"), 410, "history_expired")
    assert alice.run(run.id).counts.deleted == 1


def test_a_files_versions_come_from_the_steps_that_changed_it(
    alice, conversation, workdir, monkeypatch
):
    write(workdir, {"a": "1"})
    run = alice.start_run(conversation)
    for written in ({"b": "1"}, {"a": "22"}, {"b": "22"}, {"b": "333"}, {"a": "333"}):
        write(workdir, written)
        alice.take_step(run)
    looked_up = create_autospec(trees.Trees.lookup, side_effect=trees.Trees.lookup)
    monkeypatch.setattr(trees.Trees, "lookup", looked_up)
    assert [it.size for it in alice.list("/v1/workspace/file/versions", path="work/a")] == [3, 2, 1]
    assert looked_up.call_count == 3


@pytest.mark.parametrize("seed", range(3))
def test_after_any_work_through_the_api_only_the_shells_is_listed(
    alice, conversation, workdir, seed
):
    random = Random(seed)

    def any_path():
        return "/".join(random.choices(["a", "a.b", "c"], k=random.randint(1, 3)))

    def contents():
        found = (it for it in workdir.rglob("*") if it.is_file())
        return {it.relative_to(workdir).parts: it.read_text() for it in found}

    def shell(text):
        for _ in range(8):
            with suppress(OSError):
                write(workdir, {any_path(): text})

    shell("first")
    run, url = alice.start_run(conversation), files(conversation)
    for number in range(12):  # Many of these are refused, which must change nothing.
        alice.put(f"{url}/file?overwrite=true&path={any_path()}", content=str(number))
        alice.post(f"{url}/move", json={"from": any_path(), "to": any_path()})
        if number % 4 == 0:
            alice.delete(f"{url}/entry?recursive=true&path={any_path()}")
    before = contents()
    shell("the run's")
    alice.finish_run(run)

    assert changed(alice, run, limit=1) == [
        ("/".join(path), "modified" if path in before else "added")
        for path, text in sorted(contents().items())
        if text != before.get(path)
    ]
