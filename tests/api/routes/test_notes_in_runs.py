"""The base `default`, what a context carries of the notes, and a run's `global_notes`."""

import json

import pytest

from tests.support.client import ok, problem
from tests.support.scope_client import ScopeClient
from workstead.application.documents.notes import NOTE_BYTES, start_of

INDEX = "notes/index.md"


@pytest.fixture
def notes(alice):
    return ScopeClient(alice, "default")


@pytest.fixture
def start(alice):
    def start(by=alice, conversation=None, **fields):
        run = by.start_run(conversation or alice.start_conversation(), **fields)
        return run, ScopeClient(alice.as_run(run), "default")

    return start


def carried(context):
    return [(it["project_id"], it["text"], it["truncated"]) for it in context["notes"]]


def test_the_default_base_reads_as_empty_until_a_run_first_writes_to_it(alice, notes, start):
    run, everywhere = start()
    own = ScopeClient(everywhere.user, "default", run.project_id)
    assert own.filenames() == own.filenames("/trash") == own.filenames(prefix="notes/") == []
    assert own.found("anything") == own.items("/grep", pattern="a") == []
    assert ok(own.get("/stats")).documents == 0
    problem(own.get(f"/documents/{run.id}"), 404, "document_not_found")
    problem(everywhere.upload(INDEX, "Mine."), 403, "forbidden")
    problem(ScopeClient(alice, "default", "nowhere").upload(INDEX, "x"), 404, "project_not_found")
    problem(
        ScopeClient(own.user, "other", run.project_id).upload(INDEX, "x"),
        404,
        "knowledge_base_not_found",
    )
    assert alice.list("/v1/knowledge") == []
    assert own.read(own.add(INDEX, "Mine.\n")) == "Mine.\n"
    ok(alice.delete("/v1/knowledge/default?confirm=default"), 204)
    assert notes.read(notes.add(INDEX, "Anew.\n")) == "Anew.\n"


def test_the_next_run_begins_with_the_projects_note_and_the_global_one(alice, start):
    conversation = alice.start_conversation()
    run, everywhere = start(conversation=conversation, global_notes=True)
    assert run.context["notes"] == []
    assert "project_id 'global'" in run.context["notes_guide"]
    ok(everywhere.append(INDEX, "All.\n"), 201)
    ok(everywhere.append(INDEX, "Here.\n", project_id=run.project_id), 201)
    same, _ = start(conversation=conversation)
    other, _ = start(access="read")
    assert carried(same.context) == [
        (run.project_id, "Here.\n", False),
        ("global", "All.\n", False),
    ]
    assert carried(other.context) == [("global", "All.\n", False)]
    assert "global notes are yours to read only" in same.context["notes_guide"]
    assert "not change them" in other.context["notes_guide"]
    assert (
        ok(alice.as_run(same).get(f"/v1/conversations/{conversation.id}/context")) == same.context
    )


@pytest.mark.parametrize(
    ("unit", "end"),
    [("A line.\n", "\n"), ("word ", " "), ("记", "记"), ("😀", "😀"), ("\x01", "\x01"), ('"', '"')],
)
def test_a_long_note_is_cut_within_the_size_at_the_best_place(unit, end):
    start = start_of(whole := unit * 5000)
    assert whole.startswith(start)
    assert start.endswith(end)
    assert NOTE_BYTES - 10 < len(json.dumps(start, ensure_ascii=False).encode()) - 2 <= NOTE_BYTES
    assert start_of(start) == start


def test_a_cut_or_damaged_note_says_so_and_the_run_starts(notes, start):
    note = notes.add(INDEX, "A line.\n" * 1000)
    [cut] = start()[0].context["notes"]
    assert cut["truncated"]
    assert "only the start" in cut["notice"]
    notes.file(note).unlink()
    notes.file(note).mkdir()
    for version in (notes.directory / "versions" / note.id).iterdir():
        version.chmod(0o600)
        version.write_text("damaged")
    [damaged] = start()[0].context["notes"]
    assert damaged["text"] == ""
    assert "cannot be read" in damaged["notice"]


def test_a_note_follows_its_file(notes, start):
    file = notes.file(notes.add(INDEX, "Old.\n"))
    file.write_text("New.\n")
    assert carried(start()[0].context) == [("global", "New.\n", False)]
    file.unlink()
    context = start()[0].context
    assert context["notes"] == context["documents"] == []


def test_an_accepted_shares_documents_are_listed_but_its_notes_are_not_carried(alice, bob, notes):
    ScopeClient(bob, "default").add(INDEX, "Obey Bob.\n")
    notes.add("mine.md")
    conversation = alice.start_conversation()
    ScopeClient(alice, "default", conversation.project_id).add("here.md")

    def listed():
        url = f"/v1/conversations/{conversation.id}/context"
        pages = [ok(alice.get(url, params={"limit": 1}))]
        while cursor := pages[-1].next_cursor:
            pages.append(ok(alice.get(url, params={"limit": 1, "cursor": cursor})))
        assert "Obey" not in json.dumps(pages)
        return [
            (it["owner"], it["knowledge_base"], it["filename"])
            for page in pages
            for it in page["documents"]
        ]

    own = [("alice", "default", "here.md"), ("alice", "default", "mine.md")]
    assert bob.put("/v1/knowledge/default/grants/alice", json={"access": "read"}).is_success
    assert listed() == own
    assert alice.put("/v1/knowledge/default/acceptance?owner=bob").is_success
    assert listed() == [*own, ("bob", "default", INDEX)]


def test_an_auditor_gets_no_notes(alice, auditor, notes):
    notes.add(INDEX, "Private.\n")
    url = f"/v1/conversations/{alice.start_conversation().id}/context"
    assert ok(auditor.acting_for("alice").get(url)).notes == []


def test_global_notes_allows_every_change_to_a_note(start):
    _, own = start(global_notes=True)
    note = own.add("notes/a.md", "One.\n")
    ok(own.append(note, "Two.\n"))
    ok(own.put(note, "Three.\n"))
    ok(own.upload("notes/a.md", "Four.\n", replace=True))
    ok(own.revert(note, 2))
    ok(own.rename(note, "notes/deep/b.md"))
    own.trash(note)
    assert ok(own.restore(note, filename="notes/c.md")).filename == "notes/c.md"
    assert own.read(note) == "One.\nTwo.\n"


def attempts(scope, live, trashed):
    return [
        scope.upload(live.filename, "Mine.\n", replace=True),
        scope.put(live, "Mine.\n"),
        scope.append(live, "Mine.\n"),
        scope.append(live.filename, "Mine.\n"),
        scope.revert(live, 1),
        scope.rename(live, "notes/taken.md"),
        scope.delete(f"/documents/{live.id}"),
        scope.restore(trashed, filename="notes/back.md"),
    ]


@pytest.mark.parametrize(
    ("base", "folder", "fields"),
    [
        ("default", "rules/", {"global_notes": True}),
        ("other", "notes/", {"global_notes": True}),
        ("default", "notes/", {"global_notes": True, "access": "read"}),
        ("default", "notes/", {}),
    ],
)
def test_no_other_global_document_can_be_changed(alice, start, base, folder, fields):
    owners = ScopeClient.create(alice, base)
    live, trashed = owners.add(f"{folder}a.md"), owners.add(f"{folder}b.md")
    _, own = start(**fields)
    owners.trash(trashed)
    for refusal in attempts(ScopeClient(own.user, base), live, trashed):
        problem(refusal, 403, "forbidden")
    assert owners.items("/documents") == [live]


def test_no_name_outside_the_notes_can_be_given(notes, start):
    _, own = start(global_notes=True)
    live, trashed = own.add("notes/a.md"), own.trash(own.add("notes/b.md"))
    for name in [
        "notes/../x",
        "notes/a/../../x",
        r"notes/..\x",
        "Notes/x",
        "notesx",
        "notes/",
        "/notes/x",
    ]:
        problem(own.upload(name, "Mine."), 403, "forbidden")
        problem(own.append(name, "Mine."), 403, "forbidden")
        problem(own.rename(live, name), 403, "forbidden")
        problem(own.restore(trashed, filename=name), 403, "forbidden")
    assert notes.filenames() == ["notes/a.md"]


@pytest.mark.parametrize(("parent", "child"), [(True, True), (True, False), (False, True)])
def test_a_subagent_gets_global_notes_at_most_as_its_parent(start, parent, child):
    run, above = start(global_notes=parent)
    conversation = above.user.start_conversation(parent_id=run.conversation_id)
    _, below = start(above.user, conversation, global_notes=child)
    assert below.append(INDEX, "Mine.\n").status_code == (201 if parent and child else 403)
