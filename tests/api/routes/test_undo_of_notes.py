"""Undoing a run takes back its notes, and keeps what others appended."""

import random

import pytest

from tests.support.client import ok, problem
from tests.support.scope_client import ScopeClient

INDEX = "notes/index.md"


@pytest.fixture
def notes(alice):
    return ScopeClient(alice, "default")


@pytest.fixture
def start(alice):
    """A run in a project of its own, and the global notes as its token reaches them."""

    def start():
        run = alice.start_run(alice.start_conversation(), global_notes=True)
        return run, ScopeClient(alice.as_run(run), "default")

    return start


@pytest.fixture
def undo(alice):
    def undo(run, **fields):
        alice.finish_run(run)
        return alice.undo(run, **fields)

    return undo


@pytest.fixture
def conflicts(alice):
    def conflicts(run):
        alice.finish_run(run)
        refusal = alice.post(f"/v1/runs/{run.id}/undo", json={})
        problem(refusal, 409, "undo_conflict")
        return [(it["path"], it["reason"]) for it in refusal.json()["conflicts"]]

    return conflicts


def append(scope, text, filename=INDEX):
    response = scope.append(filename, text)
    return ok(response, 201 if response.status_code == 201 else 200)


def test_a_projects_note_keeps_what_was_appended_since_and_redo_puts_it_back(alice, notes, undo):
    run = alice.start_run(alice.start_conversation())
    own = ScopeClient(alice, "default", run.project_id)
    note = append(own, "# Notes")
    append(ScopeClient(alice.as_run(run), "default", run.project_id), "mine")
    append(own, "theirs")
    undone = undo(run)
    assert own.read(note) == own.file(note).read_text() == "# Notes\ntheirs"
    assert (own.found("mine"), own.found("theirs")) == ([], [INDEX])
    assert [(it.path, it.change) for it in alice.changes(undone)] == [(INDEX, "modified")]
    append(own, "later")
    undo(undone)
    assert own.read(note) == "# Notes\nmine\ntheirs\nlater"


def test_a_note_that_a_run_made_stays_until_its_last_line_goes(notes, start, undo):
    (first, one), (second, two) = start(), start()
    note = append(one, "one\n")
    append(two, "two\n")
    append(one, "three\n")
    undo(first)
    assert notes.read(note) == "two\n"
    last = undo(second)
    assert (notes.filenames(), notes.filenames("/trash")) == ([], [INDEX])
    undo(last)
    assert notes.read(note) == "two\n"


def test_others_lines_come_out_of_the_trash_with_a_note_that_the_run_made(
    alice, notes, start, undo
):
    run, own = start()
    note = append(own, "mine\n")
    append(notes, "theirs\n")
    own.trash(note)
    undone = undo(run)
    assert [(it.path, it.change) for it in alice.changes(run)] == [(INDEX, "deleted")]
    assert alice.get(f"/v1/runs/{run.id}/diff", params={"path": INDEX}).text.endswith("-theirs\n")
    assert notes.read(note) == "theirs\n"
    redone = undo(undone)
    assert notes.filenames() == []
    undo(redone)
    assert notes.read(note) == "theirs\n"


def test_a_line_added_in_an_editor_outlasts_the_run_that_made_the_note(notes, start, undo):
    run, own = start()
    note = append(own, "one\n")
    append(own, "two")
    notes.file(note).write_text("one\ntwo\nby hand\n")
    undone = undo(run)
    assert notes.read(note) == "by hand\n"
    undo(undone)
    assert notes.read(note) == "one\ntwo\nby hand\n"


def test_a_second_undo_does_not_take_the_same_words_of_another_run(notes, start, undo):
    note = append(notes, "top\n")
    (first, one), (second, two) = start(), start()
    append(one, "same\n")
    undo(first)
    append(two, "same\n")
    undo(first)
    assert notes.read(note) == "top\nsame\n"
    undo(second)
    assert notes.read(note) == "top\n"


def test_the_diff_shows_only_the_runs_own_lines(alice, notes, start):
    append(notes, "top\n")
    run, own = start()
    for scope, text in [(own, "a\n"), (notes, "b\n"), (own, "c\n"), (notes, "d\n")]:
        append(scope, text)
    alice.finish_run(run)
    diff = alice.get(f"/v1/runs/{run.id}/diff", params={"path": INDEX}).text
    assert diff.splitlines()[-4:] == [" top", "+a", " b", "+c"]
    assert [(it.path, it.change) for it in alice.changes(run)] == [(INDEX, "modified")]


def test_after_step_keeps_the_earlier_appends(alice, notes, start, undo):
    run, own = start()
    note = append(own, "a\n")
    alice.take_step(run)
    for scope, text in [(own, "b\n"), (notes, "c\n"), (own, "d\n")]:
        append(scope, text)
    undo(run, after_step=1)
    assert notes.read(note) == "a\nc\n"


def test_an_edit_beside_its_line_stays_and_one_of_it_conflicts(notes, start, undo, conflicts):
    note = append(notes, "top\n")
    (first, one), (second, two) = start(), start()
    append(one, "one\n")
    append(two, "two\n")
    ok(notes.put(note, "TOP\none\nTWO\n"))
    append(notes, "end\n")
    undo(first)
    assert conflicts(second) == [(INDEX, "changed_since")]
    assert notes.read(note) == "TOP\nTWO\nend\n"
    undo(second, on_conflict="overwrite")
    assert notes.read(note) == "top\nend\n"


@pytest.mark.parametrize("how", ["edit", "revert", "replace", "trash"])
def test_any_other_change_is_taken_back_around_later_appends(notes, start, undo, how):
    note = append(notes, "a\n")
    run, own = start()
    version = append(notes, "b\n").version
    append(notes, "c\n")
    change = {
        "edit": lambda: own.put(note, "a\nb\nC\n"),
        "revert": lambda: own.revert(note, version),
        "replace": lambda: own.upload(INDEX, "new\n", replace=True),
        "trash": lambda: own.append(note, "mine\n"),
    }
    ok(change[how]())
    append(notes, "d\n")
    if how == "trash":
        own.trash(note)
    undo(run)
    assert notes.read(note) == "a\nb\nc\nd\n"
    assert notes.get(f"/documents/{note.id}/raw").text == "a\n"


def test_swapped_names_go_back_and_forth(notes, start, undo):
    a, b = append(notes, "a\n", "notes/a.md"), append(notes, "b\n", "notes/b.md")
    run, own = start()
    for note, name in [(a, "notes/t.md"), (b, "notes/a.md"), (a, "notes/b.md")]:
        ok(own.rename(note, name))
    ok(notes.append(a, "more\n"))
    undone = undo(run)
    assert (notes.filenames(), notes.read(a)) == (["notes/b.md", "notes/a.md"], "a\nmore\n")
    undo(undone)
    assert notes.filenames() == ["notes/a.md", "notes/b.md"]


def test_a_taken_name_a_later_rename_and_a_lock_are_conflicts(notes, start, conflicts):
    a, b, c = (append(notes, "text\n", f"notes/{name}") for name in "abc")
    run, own = start()
    ok(own.rename(a, "notes/a2"))
    ok(own.rename(b, "notes/b2"))
    ok(own.append(c, "mine\n"))
    append(notes, "new\n", "notes/a")
    ok(notes.rename(b, "notes/b3"))
    ok(notes.append(c, "theirs\n"))
    notes.lock(c)
    expected = [
        ("notes/a2", "document_exists"),
        ("notes/b3", "changed_since"),
        ("notes/c", "document_locked"),
    ]
    assert sorted(conflicts(run)) == expected


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_appends_undos_and_redos_leaves_the_lines_of_the_runs_that_stand(
    notes, start, undo, seed
):
    chance, note = random.Random(seed), append(notes, "top\n")
    runs, written, undone = [start() for _ in range(3)], [], {}
    for _ in range(20):
        running = [it for it in range(3) if it not in undone]
        who = chance.randrange(3)
        if len(written) < 8 or chance.random() < 0.3:
            who = chance.choice([*running, None])
            written.append((who, chance.choice(["x\n", "y\n", "x\nx\n"])))
            append(notes if who is None else runs[who][1], written[-1][1])
        elif undone.get(who) and chance.random() < 0.7:
            undo(undone[who])
            undone[who] = None
        else:
            undone[who] = undone.get(who) or undo(runs[who][0])
            undo(runs[who][0])  # A second click.
        standing = [text for writer, text in written if not undone.get(writer)]
        assert notes.read(note) == "".join(["top\n", *standing])
