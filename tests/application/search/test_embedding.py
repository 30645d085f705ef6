"""The embedding follower, and the searches that need it."""

import pytest

from tests.support import embeddings
from tests.support.client import User, ok
from tests.support.embeddings import Endpoint
from tests.support.scope_client import ScopeClient
from tests.support.server import Server, wait_until
from workstead.application.documents.reindexing import reindex
from workstead.application.search.embedding import Embedder
from workstead.application.search.search import Search
from workstead.materializer.fs.lock import Lock
from workstead.operations.erasure import erase
from workstead.settings import Settings
from workstead.store import log


@pytest.fixture
def endpoint():
    with Endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def settings(home, database_url, endpoint):
    model = {"embedding_model": "topics", "embedding_url": endpoint.url, "embedding_api_key": "k"}
    return Settings(home=home, database_url=database_url, **model)


@pytest.fixture
def embedder(workstead):
    return workstead.search.embedder


def answer(kb, q, **params):
    found = ok(kb.get("/search", q=q, **params))
    return found.mode, found.degraded, [hit.filename for hit in found["items"]]


def pending(kb):
    return ok(kb.get("/stats")).pending_embeddings


def test_a_real_server_embeds_in_the_background_and_finds_by_meaning(
    home, database_url, small_model
):
    with Server(home, database_url, env=small_model) as server:
        kb = ScopeClient.create(User(server.http, server.command.token("alice")))
        kb.add("tax.md", "Invoices are due within thirty days.")
        kb.add("pets.md", "The kitten sleeps beside the puppy.")
        wait_until(lambda: pending(kb) == 0)
        assert kb.found("young animals", mode="keyword") == []
        assert answer(kb, "young animals") == ("hybrid", None, ["pets.md", "tax.md"])
        assert answer(kb, "paying bills", mode="vector", top_k=1) == ("vector", None, ["tax.md"])


def test_an_upload_is_found_before_it_is_embedded(workstead, embedder, endpoint, kb):
    kb.add("cat.md", "A cat.")
    assert answer(kb, "cat") == ("keyword", "No passage here is embedded yet.", ["cat.md"])
    with Lock(workstead.home.locks / embedder.name):
        embedder.step()
    assert (pending(kb), endpoint.requests) == (1, [])
    embedder.step()
    assert endpoint.requests == [
        ("/v1/embeddings", "Bearer k", {"model": "topics", "input": ["A cat."]})
    ]
    assert (pending(kb), embedder.progress.position(workstead.database)) == (
        0,
        log.head(workstead.database),
    )

    kb.add("kitten.md", "A kitten.")
    both, reason = ["kitten.md", "cat.md"], "Some passages here are not embedded yet."
    assert answer(kb, "kitten") == ("hybrid", None, both)
    assert answer(kb, "kitten", mode="vector") == ("hybrid", reason, both)
    embedder.step()
    assert answer(kb, "kitten", mode="vector") == ("vector", None, both[::-1])


def test_vector_search_gives_a_small_scopes_own_best_beside_2000_closer(alice, embedder, kb):
    small = kb.of(alice.link("app"))
    for filename, text in {"c.md": "dog", "a.md": "cat dog", "b.md": "cat dog tax"}.items():
        small.add(filename, text)
    kb.add("closer.md", "# cat\n" * 2000)
    counts = []
    assert embedder.embed_pending("alice", counts.append) is None
    assert sum(counts) == 2003
    hits = ok(small.get("/search", q="kitten", mode="vector", top_k=3))["items"]
    assert [(hit.filename, round(hit.score, 3)) for hit in hits] == [
        ("a.md", 0.707),
        ("b.md", 0.577),
        ("c.md", 0),
    ]


def test_changing_the_model_embeds_again(workstead, settings, embedder, endpoint, kb):
    kb.add()
    embedder.step()
    newer = settings.model_copy(update={"embedding_model": "newer"})
    other = Search(workstead.uow_factory, newer, Embedder(workstead.uow_factory, newer))
    workstead.search = other
    assert (pending(kb), answer(kb, "draft")[0]) == (1, "keyword")
    for _ in range(2):
        other.embedder.step()
    assert [body["model"] for _, _, body in endpoint.requests] == ["topics", "newer"]
    assert (pending(kb), answer(kb, "draft")[0]) == (0, "hybrid")


def test_a_reindex_keeps_vectors_unless_the_model_changed_under_its_name(
    workstead, embedder, kb, monkeypatch
):
    kb.add("cat.md", "A cat.")
    kb.add("plain.md", "No topic.")
    embedder.step()
    reindex(workstead, "alice")
    assert (pending(kb), answer(kb, "kitten", top_k=1)) == (0, ("hybrid", None, ["cat.md"]))
    monkeypatch.setattr(embeddings, "TOPICS", embeddings.TOPICS[::-1])
    reindex(workstead, "alice")
    assert pending(kb) == 2


def test_a_damaged_text_is_not_embedded_and_stalls_no_other(embedder, endpoint, kb):
    damaged, _ = kb.add("dog.md", "A dog."), kb.add("cat.md", "A cat.")
    for file in (kb.directory / "versions" / damaged.id).glob("?" * 64):
        file.write_text("A tax.")
    assert "damaged" in embedder.embed_pending()
    assert [body["input"] for _, _, body in endpoint.requests] == [["A cat."]]
    ok(kb.upload("dog.md", "A dog."))
    assert (embedder.embed_pending(), pending(kb)) == (None, 0)


def test_an_outage_degrades_the_search_and_loses_no_work(embedder, endpoint, kb):
    kb.add("cat.md", "A cat.")
    embedder.step()
    kb.add("dog.md", "A dog.")
    endpoint.status = lambda texts: 503
    reason = embedder.embed_pending()
    assert reason.startswith("The embedding endpoint answered 503.")
    assert answer(kb, "dog") == ("keyword", reason, ["dog.md"])
    endpoint.status = lambda texts: 200
    assert embedder.embed_pending() is None
    assert answer(kb, "puppy", top_k=1) == ("hybrid", None, ["dog.md"])


@pytest.mark.parametrize("status", [400, 500])
def test_a_refused_passage_is_set_aside_and_all_others_go_on(
    embedder, endpoint, kb, bob, caplog, status
):
    document, bobs = kb.add("mixed.md", "# Odd\n\n# A cat\n"), ScopeClient.create(bob)
    bobs.add()
    endpoint.status = lambda texts: status if "Odd" in "".join(texts) else 200
    embedder.step()
    assert (pending(kb), pending(bobs)) == (0, 0)
    assert f"refused 1 of the passages in document {document.id}" in caplog.text
    assert answer(kb, "kitten", mode="vector") == ("vector", None, ["mixed.md"])
    assert ok(kb.get("/search", q="odd"))["items"][0].heading == "Odd"
    assert answer(kb, "Odd")[:2] == ("keyword", "The embedding endpoint refused this query.")


def test_a_rate_limit_pauses_the_follower_and_no_text_is_sent_again(embedder, endpoint, kb):
    kb.add("long.md", "".join(f"# cat {number}\n" for number in range(100)))
    endpoint.status = lambda texts: 200 if len(endpoint.requests) % 7 else 429
    endpoint.retry_after = "0.1"
    wait_until(lambda: embedder.step() or pending(kb) == 0)
    sent = [body["input"] for _, _, body in endpoint.requests]
    assert sent.pop(6) == sent[6]
    assert sum(map(len, sent)) == 100


@pytest.mark.parametrize("removal", ["purge", "erasure"])
def test_a_removal_during_embedding_leaves_no_row(workstead, embedder, endpoint, kb, removal):
    document = kb.add()

    def remove(texts):
        erase(workstead, "alice") if removal == "erasure" else kb.purge(kb.trash(document))
        return 200

    endpoint.status = remove
    assert (embedder.embed_pending(), len(endpoint.requests)) == (None, 1)
    for table in ("search_blocks", "search_postings", "parked"):
        assert workstead.database.query(f"SELECT * FROM {table}") == []
