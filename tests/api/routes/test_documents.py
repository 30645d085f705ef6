"""Knowledge bases, documents, scopes, the trash and locks."""

import pytest

from tests.support.client import ok, problem
from tests.support.scope_client import ScopeClient
from workstead.operations import views


def files_holding(home, text):
    return [f for f in home.rglob("*") if f.is_file() and text.encode() in f.read_bytes()]


def test_a_knowledge_base_has_a_name_of_its_own(alice, bob):
    body = {"name": "team-1", "title": "手册", "request_id": "once"}
    base = ok(alice.post("/v1/knowledge", json=body), 201)
    assert ok(alice.post("/v1/knowledge", json=body)) == base
    assert alice.list("/v1/knowledge") == [ok(alice.get("/v1/knowledge/team-1"))] == [base]
    problem(alice.post("/v1/knowledge", json={"name": "team-1"}), 409, "knowledge_base_exists")
    problem(bob.get("/v1/knowledge/team-1"), 404, "knowledge_base_not_found")
    for name in ("Team", "../x", "-a", "a\n", "a" * 65):
        problem(alice.post("/v1/knowledge", json={"name": name}), 422, "invalid_request")


@pytest.mark.parametrize("filename", ["报" * 100 + ".md", "../../etc/notes.md", "a b%20c.md"])
def test_a_filename_is_data_and_the_original_is_kept_byte_for_byte(kb, filename):
    original = "\ufeff# Plan\r\n".encode()
    document = kb.add(filename, original)
    assert (document.filename, document.size, document.version) == (filename, len(original), 1)
    assert kb.get(f"/documents/{document.id}/raw").content == original
    assert (kb.directory / "raw" / f"{document.id}.md").read_bytes() == original
    assert kb.file(document).read_bytes() == kb.read(document).encode() == b"# Plan\r\n"


def test_the_same_bytes_change_nothing_and_other_bytes_need_replace(kb):
    document = kb.add("caf\u00e9.md", "One.")
    assert ok(kb.upload("cafe\u0301.md", "One.")) == document
    refusal = problem(kb.upload("café.md", "Two."), 409, "document_exists")
    replaced = ok(kb.upload("café.md", "Two.", replace=True))
    assert (refusal.document_id, replaced.id, replaced.version) == (document.id, document.id, 2)
    assert kb.versions(document) == [("added", "One."), ("replaced", "Two.")]
    assert (kb.directory / "raw" / f"{document.id}.md").read_text() == "Two."


def test_scopes_keep_their_documents_apart(alice, bob, kb):
    app, web = (kb.of(alice.link(path)) for path in ("app", "web"))
    shared, own = kb.add("plan.md"), app.add("plan.md", "The app's own.")
    app.add("todo.md")
    assert (kb.filenames(), app.filenames(), web.filenames()) == (
        ["plan.md"],
        ["todo.md", "plan.md"],
        [],
    )
    assert app.filenames(include_global=True, limit=1) == ["todo.md", "plan.md", "plan.md"]
    assert app.read(shared, include_global=True) == "First draft.\n"
    for elsewhere, document in ((web, own), (kb, own), (app, shared)):
        problem(elsewhere.get(f"/documents/{document.id}"), 404, "document_not_found")
        problem(elsewhere.delete(f"/documents/{document.id}"), 404, "document_not_found")
    problem(kb.of(bob.link("theirs")).get("/documents"), 404, "project_not_found")
    assert {(s.project_id, s.kind, s.documents) for s in alice.list("/v1/scopes")} == {
        ("global", "global", 1),
        (app.project_id, "project", 2),
    }


def test_a_context_has_the_workdir_instructions_and_documents_in_scope(alice, kb):
    project = alice.link("app", instructions="Be brief.")
    conversation = alice.start_conversation(project_id=project.id)
    kb.add("global.md")
    kb.of(alice.link("web")).add("other.md")
    ScopeClient.create(alice, "second").of(project).add("own.md")

    context = ok(alice.get(f"/v1/conversations/{conversation.id}/context"))

    assert (context.workdir, context.instructions) == (alice.workdir(conversation), "Be brief.")
    assert [document.filename for document in context.documents] == ["own.md", "global.md"]
    alice.delete_project(project)
    problem(kb.of(project).get("/documents"), 409, "deleted")


def test_an_edit_survives_the_trash_unless_the_restore_reconverts(kb):
    document = kb.add()
    assert ok(kb.put(document, "Edited.")).source_mode == "edited"
    problem(kb.put(document, "Stale.", headers={"If-Match": '"1"'}), 412, "stale_version")
    assert kb.trash(document) == kb.trash(document)
    assert (kb.filenames(), kb.filenames("/trash")) == ([], ["plan.md"])
    assert (kb.file(document).exists(), kb.found("edited")) == (False, [])

    assert ok(kb.restore(document)).deleted_at is None
    assert (kb.file(document).read_text(), kb.found("edited")) == ("Edited.", ["plan.md"])
    kb.trash(document)
    assert ok(kb.restore(document, reconvert=True)).source_mode == "converted"
    assert [text for _, text in kb.versions(document)] == [
        "First draft.\n",
        "Edited.",
        "First draft.\n",
    ]


def test_a_restore_does_not_displace_a_newer_document(kb):
    old = kb.trash(kb.add("plan.md", "Old."))
    new = kb.add("plan.md", "New.")
    problem(kb.restore(old), 409, "document_exists")
    assert ok(kb.restore(old, filename="old.md")).filename == "old.md"
    assert (kb.read(old), kb.read(new)) == ("Old.", "New.")


def test_a_purge_leaves_the_text_in_no_file(kb, home):
    document = kb.add("plan.md", "# Zanzibar\n\nThe quokka budget.")
    position = kb.put(document, "The wombat budget.").headers["Workstead-Position"]
    problem(kb.delete(f"/trash/{document.id}"), 404, "document_not_found")
    kb.trash(document)
    assert kb.read(document, as_of=position) == "The wombat budget."
    assert files_holding(home, "quokka")

    kb.purge(document)

    assert [files_holding(home, word) for word in ("Zanzibar", "quokka", "wombat")] == [[], [], []]
    assert (kb.filenames("/trash"), kb.filenames(as_of=position)) == ([], ["plan.md"])
    problem(kb.get(f"/documents/{document.id}/content", as_of=position), 410, "purged")


def test_a_lock_refuses_every_change(alice, kb):
    document = kb.lock(kb.add())
    for refused in (
        kb.put(document, "Other."),
        kb.upload("plan.md", "Other.", replace=True),
        kb.delete(f"/documents/{document.id}"),
        kb.delete(f"/trash/{document.id}"),
        alice.delete("/v1/knowledge/kb?confirm=kb"),
    ):
        problem(refused, 409, "document_locked")
    assert ok(kb.delete(f"/documents/{document.id}/lock")).locked is False
    assert ok(kb.put(document, "Other.")).version == 4


def test_an_agent_does_nothing_final_and_an_auditor_reads_no_content(kb, sign_in, auditor):
    document = kb.add()
    agent, auditing = (
        ScopeClient(sign_in("alice", "agent")),
        ScopeClient(auditor.acting_for("alice")),
    )
    assert auditing.filenames() == ["plan.md"]
    for refused in (
        agent.request("PUT", f"/documents/{document.id}/lock"),
        agent.delete(f"/documents/{document.id}/lock"),
        agent.user.delete("/v1/knowledge/kb?confirm=kb"),
        auditing.get(f"/documents/{document.id}/content"),
        auditing.get(f"/documents/{document.id}/raw"),
        auditing.get("/search", q="draft"),
        auditing.get("/grep", pattern="draft"),
        agent.delete(f"/trash/{agent.trash(document).id}"),
    ):
        problem(refused, 403, "forbidden")


def test_deleting_a_knowledge_base_removes_everything_and_frees_its_name(alice, kb, home):
    kb.trash(kb.add("a.md", "The quokka."))
    kb.of(alice.link("app")).add("b.md", "Another quokka.")
    problem(alice.delete("/v1/knowledge/kb"), 422, "invalid_request")
    ok(alice.delete("/v1/knowledge/kb?confirm=kb"), 204)
    assert (files_holding(home, "quokka"), alice.list("/v1/scopes")) == ([], [])
    assert ScopeClient.create(alice).filenames("/trash") == []


def test_a_refused_upload_leaves_nothing(workstead, kb, event_types):
    workstead.document_commands.max_bytes = 100
    assert problem(kb.upload("a.md", "a" * 101), 413, "too_large").limit == 100
    problem(kb.upload("a.md", ""), 422, "empty_document")
    problem(kb.upload(" ", "Text."), 422, "invalid_request")
    problem(kb.request("POST", "/documents", content="Text."), 422, "invalid_request")
    assert [path.name for path in kb.directory.rglob("*")] == ["docs"]
    assert event_types() == ["KnowledgeBaseCreated"]


def test_a_rebuild_keeps_documents_and_their_search(workstead, kb):
    document = kb.add()
    kb.put(document, "The quokka.")
    before = kb.items("/documents"), kb.versions(document)
    views.rebuild_views(workstead)
    assert (kb.items("/documents"), kb.versions(document)) == before
    assert kb.found("quokka") == ["plan.md"]


@pytest.mark.parametrize(
    ("parameters", "encoding"),
    [
        ('Charset="GBK"', "gbk"),
        ("charset*=%00''a", "utf-8"),
        ("charset*0=a; charset*=b", "utf-8"),
    ],
)
def test_an_edit_obeys_a_plain_charset_and_ignores_an_extended_one(kb, parameters, encoding):
    document, headers = kb.add(), {"Content-Type": f"text/markdown; {parameters}"}
    ok(kb.put(document, "报销".encode(encoding), headers=headers))
    assert kb.read(document) == "报销"
