"""Finding by name, appending, renaming and reverting."""

from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import pytest

from tests.application.documents.test_load import killed_in
from tests.projections.test_cost import work
from tests.support.client import User, ok, problem
from tests.support.scope_client import ScopeClient
from tests.support.server import Server
from workstead.application.search.indexing import Indexer
from workstead.domain.paging import Window
from workstead.materializer.documents.document_files import DocumentFiles
from workstead.projections import documents
from workstead.projections.documents import DOCUMENTS, NameFilter


def test_a_name_and_a_prefix_are_plain_text(alice, kb):
    long = "长" * 300
    names = [
        "a%.md",
        "a_.md",
        "ab.md",
        "AB.md",
        "café.md",
        "a\U0010ffff.md",
        long + "1",
        long + "2",
    ]
    for name in names:
        ok(kb.append(name, "Text."), 201)
    kb.trash(kb.add("a-gone.md"))
    for prefix in ("", "a", "a%", "a_", "A", "%", "cafe", "café", "长", long + "2", "\\"):
        expected = [name for name in reversed(names) if name.startswith(prefix)]
        assert kb.filenames(prefix=normalize("NFD", prefix), limit=2) == expected
    for name in names:
        assert kb.filenames(filename=normalize("NFD", name)) == [name]
    assert kb.filenames(filename="") == kb.filenames(filename="ab.md", prefix="b") == []
    problem(kb.get("/documents", prefix="\0"), 422, "invalid_request")
    own = kb.of(alice.link("app"))
    assert own.filenames(filename="ab.md") == []
    own.add("ab.md")
    assert own.filenames(filename="ab.md", include_global=True) == ["ab.md"] * 2


def test_finding_by_name_reads_no_more_as_the_scope_grows(workstead, kb):
    row = DOCUMENTS.find(workstead.database, "alice", kb.add("notes/a.md").id)
    place = "alice", [row.base_id], ("global",), "live", Window(5, None), 0

    def cost():
        return work(workstead, lambda tx: documents.listed(tx, *place, NameFilter(None, "notes/")))

    kb.add("other.md")
    small = cost()
    for number in range(30):
        kb.add(f"{number}.md")
    assert 0 < cost() <= small + 5


def test_an_append_starts_a_line_and_is_otherwise_exact(kb):
    cases = [
        ("a\n", "b", "a\nb"),
        ("a", "b\n", "a\nb\n"),
        ("a", "\nb", "a\nb"),
        ("a\r\nb", " *c* ", "a\r\nb\r\n *c* "),
        ("a\n", "\n", "a\n\n"),
    ]
    for number, (first, second, both) in enumerate(cases):
        document = ok(kb.append(f"{number}.txt", first), 201)
        ok(kb.append(document, second))
        assert kb.versions(document) == [("added", first), ("appended", both)]
        assert kb.file(document).read_bytes() == both.encode()


def test_a_retry_adds_nothing_however_late(kb):
    document = ok(kb.append("log.md", "One", "1"), 201)
    ok(kb.append("log.md", "Two", "2"))
    ok(kb.append(document, "Three", "3"))
    ok(kb.append(document, "Three"))
    ok(kb.rename(document, "old.md"))
    kb.lock(document)
    for target, text, id in [
        ("log.md", "One", "1"),
        ("log.md", "Two", "2"),
        (document, "Three", "3"),
    ]:
        assert ok(kb.append(target, text, id)).id == document.id
        problem(kb.append(target, "Other", id), 409, "request_id_reused")
    assert (kb.filenames(), kb.read(document)) == (["old.md"], "One\nTwo\nThree\nThree")


def test_an_append_takes_in_an_outside_edit_first(kb):
    document = kb.add()
    kb.file(document).write_text("By hand.")
    ok(kb.append(document, "More."))
    assert kb.versions(document)[1:] == [("edited", "By hand."), ("appended", "By hand.\nMore.")]


def test_what_is_refused_changes_nothing(workstead, kb):
    document, other, trashed = kb.add(), kb.add("other.md"), kb.trash(kb.add("gone.md"))
    stale = {"headers": {"If-Match": '"7"'}}
    workstead.document_commands.max_bytes = 20
    problem(kb.append(document, "Ten bytes."), 413, "too_large")
    problem(kb.append(document, ""), 422, "empty_document")
    problem(kb.append("new.md", " \n"), 422, "empty_document")
    problem(kb.append("new.pdf", "Text."), 415, "unsupported_document")
    problem(kb.append(document, "a", **stale), 412, "stale_version")
    problem(kb.append(trashed, "a"), 404, "document_not_found")
    problem(kb.rename(document, other.filename), 409, "document_exists")
    problem(kb.rename(document, " "), 422, "invalid_request")
    for version in (0, 2, 2**70):
        problem(kb.revert(document, version), 404, "document_not_found")
    assert ok(kb.rename(document, "plan.md")) == ok(kb.revert(document, 1)) == document
    kb.lock(document)
    kb.file(document).write_bytes(b"\xff\xfe\x00\xd8\x00")
    for refused in (kb.append(document, "a"), kb.rename(document, "b"), kb.revert(document, 1)):
        problem(refused, 409, "document_locked")
    ok(kb.delete(f"/documents/{document.id}/lock"))
    problem(kb.revert(document, 3), 422, "undecodable_text")
    assert (kb.filenames(), kb.read(document)) == (["other.md", "plan.md"], "First draft.\n")


def test_appends_through_two_servers_all_survive_once(server, home, database_url):
    token = server.command.token("alice")
    with Server(home, database_url) as other, ThreadPoolExecutor(8) as pool:
        both = [ScopeClient(User(it.http, token), "default") for it in (server, other)]

        def send(turn):  # Each line goes to both servers at once, and the note does not exist yet.
            return both[turn % 2].append("log.md", f"Line {turn // 2}", str(turn // 2)).status_code

        assert sorted(pool.map(send, range(48))) == [200] * 47 + [201]
        (document,) = both[0].items("/documents")
        assert sorted(both[1].read(document).split("\n")) == sorted(f"Line {n}" for n in range(24))
        assert (document.version, both[0].found("23", mode="keyword")) == (24, ["log.md"])


@pytest.mark.parametrize("step", [(DocumentFiles, "written"), (Indexer, "update")])
def test_a_rename_is_searchable_even_after_a_crash(workstead, kb, step):
    document = kb.add("parking.md")
    with killed_in(*step):
        kb.rename(document, "quokka.md")
    ok(kb.rename(document, "quokka.md"))
    assert (kb.found("parking"), kb.found("quokka")) == ([], ["quokka.md"])
    assert kb.file(document).read_text() == "First draft.\n"


def test_a_new_suffix_applies_only_to_a_new_original(kb):
    document = kb.add("sizes.txt", "120*80*60 cm\n")
    escaped = kb.read(document)
    ok(kb.rename(document, "sizes.md"))

    def state():
        lines = ok(kb.get("/grep", pattern=r"\Q120*80*60\E"))["items"]
        return kb.read(document), len(lines), [it.suffix for it in (kb.directory / "raw").iterdir()]

    assert state() == (escaped, 1, [".txt"])
    kb.trash(document)
    ok(kb.restore(document, reconvert=True))
    assert state() == (escaped, 1, [".txt"])
    ok(kb.upload("sizes.md", "120*80*60 mm\n", replace=True))
    assert state() == ("120*80*60 mm\n", 1, [".md"])


def test_a_revert_is_a_new_version(kb):
    document = kb.add()
    ok(kb.put(document, "Second."))
    assert ok(kb.revert(document, 1)).version == 3
    assert kb.versions(document)[1:] == [("edited", "Second."), ("reverted", "First draft.\n")]
    assert (kb.found("draft"), kb.found("second")) == (["plan.md"], [])


def test_a_revert_reaches_no_version_that_the_caller_may_not_read(alice, bob, kb):
    project = alice.link("app")
    own = kb.of(project)
    private, shared = own.add("a.md", "Secret."), kb.add("a.md", "Secret.")
    ok(own.put(private, "Clean."))
    ok(kb.put(shared, "Clean."))
    run = alice.as_run(alice.start_run(alice.start_conversation(project_id=project.id)))
    assert alice.put("/v1/knowledge/kb/grants/bob", json={"access": "write"}).is_success
    for client, document, where in [
        (ScopeClient(run, "kb", project.id), private, {}),
        (ScopeClient(bob), shared, {"owner": "alice"}),
    ]:
        problem(client.revert(document, 1, **where), 404, "document_not_found")
        ok(client.append(document, "One", **where))
        ok(client.append(document, "Two", **where))
        ok(client.revert(document, 3, **where))
        assert client.read(document, **where) == "Clean.\nOne"


def test_any_part_of_a_name_is_found_in_any_case_on_every_page_and_in_the_trash(kb):
    for name in ("Café plan.md", "other.md", "notes/CAFÉ.md", "100%.md"):
        kb.add(name)
    kb.trash(kb.add("old café.md"))
    kb.trash(kb.add("old.md"))
    assert kb.filenames(contains="cafe\u0301", limit=1) == ["notes/CAFÉ.md", "Café plan.md"]
    assert kb.filenames(contains="café", prefix="notes/") == ["notes/CAFÉ.md"]
    assert kb.filenames(contains="%") == ["100%.md"]
    assert kb.filenames("/trash", contains="CAFÉ") == ["old café.md"]


def test_a_rename_leaves_no_gap_in_the_numbers_of_versions(kb):
    document = kb.add()
    ok(kb.rename(document, "renamed.md"))
    ok(kb.put(document, "Second."))
    versions = kb.items(f"/documents/{document.id}/versions", limit=1)
    assert [(each.number, each.version) for each in versions] == [(2, 3), (1, 1)]
