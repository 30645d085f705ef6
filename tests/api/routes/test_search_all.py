"""One search over a project's, the global and the shared documents."""

import json
import random

import pytest

from tests.support.client import ok, problem
from tests.support.embeddings import Endpoint
from tests.support.scope_client import ScopeClient
from workstead.settings import Settings


@pytest.fixture
def settings(home, database_url):
    with Endpoint() as endpoint:
        model = {"embedding_model": "topics", "embedding_url": endpoint.url}
        yield Settings(home=home, database_url=database_url, **model)


@pytest.fixture
def handbook(alice, bob):
    """Bob's base, which Alice has accepted."""
    handbook = ScopeClient.create(bob, "handbook")
    ok(bob.put("/v1/knowledge/handbook/grants/alice", json={"access": "read"}))
    ok(alice.put("/v1/knowledge/handbook/acceptance", params={"owner": "bob"}))
    return handbook


def search(user, q="refund", mode="keyword", **params):
    return ok(user.get("/v1/search", params={"q": q, "mode": mode, **params}))


def filenames(user, **params):
    return sorted(hit.filename for hit in search(user, **params)["items"])


def test_a_corpus_in_three_bases_ranks_as_in_one(workstead, sign_in, alice, kb, handbook):
    project, whole = alice.link("app"), ScopeClient.create(carol := sign_in("carol"))
    parts = [handbook, kb.of(project), ScopeClient.create(alice, "other")]
    words, chance = ["cat", "kitten", "invoice", "tax", "refund", "tea", "plan"], random.Random(0)
    texts = [" ".join(chance.choices(words[n % 3 :], k=2 + n)) for n in range(9)]
    for number, text in enumerate([*texts, "cat refund", "cat refund", "cat refund"]):
        for scope in whole, parts[number % 3]:
            scope.add(f"{number}.md", text)
    assert workstead.search.embedder.embed_pending() is None

    def ranked(user, q, mode, **params):
        found = search(user, q, mode, top_k=8, **params)
        assert (found.mode, found.degraded, bool(found["items"])) == (mode, None, True)
        return [(hit.filename, hit.score) for hit in found["items"]]

    for mode in "keyword", "vector", "hybrid":
        for q in "cat", "kitten refund", "tax tea plan":
            assert ranked(alice, q, mode, project_id=project.id) == ranked(carol, q, mode)


def test_a_hit_says_how_to_open_its_document(alice, kb, handbook):
    project = alice.link("app")
    kb.of(project).add("a.md", "Refund one.")
    kb.add("b.md", "Refund two.")
    handbook.add("c.md", "Refund six.")
    kb.of(alice.link("other")).add("d.md", "Refund ten.")
    hits = search(alice, project_id=project.id)["items"]
    assert [(it.owner, it.knowledge_base, it.project_id) for it in hits] == [
        ("alice", "kb", project.id),
        ("alice", "kb", "global"),
        ("bob", "handbook", "global"),
    ]
    for it in hits:
        url = f"/v1/knowledge/{it.knowledge_base}/documents/{it.document_id}/content"
        params = {"owner": it.owner, "project_id": it.project_id}
        assert alice.get(url, params=params).text.strip() == it.text
    assert filenames(alice) == ["b.md", "c.md"]
    assert filenames(alice, project_id=project.id, include_global=False) == ["a.md"]


def test_with_no_base_nothing_is_found_and_a_wrong_project_is_refused(alice):
    assert filenames(alice) == filenames(alice, mode="hybrid") == []
    response = alice.get("/v1/search", params={"q": "refund", "project_id": "nowhere"})
    problem(response, 404, "project_not_found")


def test_a_run_searches_its_own_project_unless_it_names_global(alice, kb, handbook):
    project, other = alice.link("app"), alice.link("other")
    for name, scope in ("a", kb.of(project)), ("b", kb), ("c", handbook), ("d", kb.of(other)):
        scope.add(f"{name}.md", "Refund.")
    run = alice.as_run(alice.start_run(alice.start_conversation(project_id=project.id)))
    assert filenames(run) == ["a.md", "b.md", "c.md"]
    assert filenames(run, project_id="global") == ["b.md", "c.md"]
    problem(run.get("/v1/search", params={"q": "a", "project_id": other.id}), 403, "forbidden")
    for route, sought in ("search", {"q": "refund"}), ("grep", {"pattern": "Refund"}):
        own = ok(run.get(f"/v1/knowledge/kb/{route}", params=sought))
        shared = ok(run.get(f"/v1/knowledge/handbook/{route}", params=sought | {"owner": "bob"}))
        assert [it.filename for it in own["items"] + shared["items"]] == ["a.md", "b.md", "c.md"]


def test_an_owners_private_scopes_change_nothing_for_a_guest(alice, bob, handbook):
    handbook.add("a.md", "Refund.")
    before = search(alice)
    handbook.of(bob.link("app")).add("b.md", "Refund the refund, at length.")
    ScopeClient.create(bob, "diary").add("c.md", "Refund.")
    assert search(alice) == before


def test_a_share_counts_only_while_it_is_granted_and_accepted(alice, bob, handbook):
    handbook.add("a.md", "Refund.")
    grant, acceptance = "/v1/knowledge/handbook/grants/alice", "/v1/knowledge/handbook/acceptance"
    assert filenames(alice) == ["a.md"]
    ok(bob.delete(grant), 204)
    assert (filenames(bob), filenames(alice)) == (["a.md"], [])
    ok(bob.put(grant, json={"access": "read"}))
    assert filenames(alice) == []
    ok(alice.put(acceptance, params={"owner": "bob"}))
    handbook.add("b.md", "Refund.")
    assert filenames(alice) == ["a.md", "b.md"]
    ok(alice.delete(acceptance, params={"owner": "bob"}), 204)
    assert filenames(alice) == []


def test_a_base_that_is_not_embedded_yet_is_found_by_keyword(workstead, alice, kb, handbook):
    kb.add("a.md", "Refund.")
    handbook.add("b.md", "Refund.")
    workstead.search.embedder.embed_pending("alice")
    found = search(alice, mode="vector")
    assert (found.mode, found.degraded) == ("hybrid", "Some passages here are not embedded yet.")
    assert sorted(hit.filename for hit in found["items"]) == ["a.md", "b.md"]


def test_what_is_damaged_in_one_base_is_left_out_and_named(alice, bob, kb, handbook):
    damaged, _ = handbook.add("a.md", "Refund."), handbook.add("b.md", "Refund.")
    kb.add("c.md", "Refund.")
    for file in (handbook.directory / "versions" / damaged.id).iterdir():
        file.unlink()
    found = search(alice, top_k=1)
    assert [hit.filename for hit in found["items"]] == ["b.md"]
    assert found.degraded.startswith("In 'handbook' of 'bob': Left out, as its text is damaged")

    knowledge = handbook.directory.parent
    knowledge.rename(knowledge.with_name("unmounted"))
    found = search(alice, top_k=1)
    assert [hit.filename for hit in found["items"]] == ["c.md"]
    assert found.degraded == (
        "Left out, as its files cannot be read: the knowledge base 'handbook' of 'bob'."
    )
    problem(bob.get("/v1/search", params={"q": "refund"}), 503, "storage_unavailable")


def test_the_command_searches_every_base_unless_one_is_named(cli, kb, handbook):
    kb.add("a.md", "Refund.")
    handbook.add("b.md", "Refund.")
    words = "knowledge", "search", "refund", "--user", "alice", "--project", "global"
    titles = [line for line in cli(*words).stdout.splitlines() if ".md" in line]
    assert titles == ["a.md:1 (in kb)", "b.md:1 (in handbook, shared by bob)"]
    for option in ("--kb", "handbook"), ("--owner", "bob"):
        (hit,) = json.loads(cli(*words, *option, "--json").stdout)["items"]
        assert (hit["owner"], hit["knowledge_base"]) == ("bob", "handbook")
    assert "no knowledge base 'typo'" in cli(*words, "--kb", "typo", status=1).stderr
