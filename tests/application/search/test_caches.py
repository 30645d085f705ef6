"""What a process remembers of the index never changes an answer."""

import random
import weakref
from collections import Counter
from math import log

import pytest

from tests.support.client import ok
from tests.support.random_model import RandomModel
from tests.support.scope_client import ScopeClient
from workstead.application.documents.readable import BasesSelector, find_scopes
from workstead.application.documents.reindexing import reindex
from workstead.application.search import cache, keywords, segments
from workstead.application.search.cache import Cache
from workstead.application.search.search import Search
from workstead.domain.identity import Caller, Interface, Role
from workstead.operations.erasure import erase
from workstead.settings import Settings
from workstead.store import search_index
from workstead.text.ranking import K1, B

ALICE = BasesSelector(Caller(Role.USER, "alice", "alice", None, Interface.CLI))
WORDS = [f"w{number}" for number in range(12)]


@pytest.fixture
def settings(home, database_url):
    return Settings(home=home, database_url=database_url, embedding_model="random")


@pytest.fixture(autouse=True)
def model(workstead):
    workstead.search.embedder.model = RandomModel()
    return workstead.search.embedder.model


def another_worker(workstead, **settings):
    """It learns of changes only through the database."""
    settings = workstead.settings.model_copy(update=settings)
    return Search(workstead.uow_factory, settings, workstead.search.embedder)


def hits(search, query, mode="keyword"):
    return [(it.filename, it.text, it.score) for it in search.search(ALICE, query, mode, 7).items]


def plain_bm25(passages, query):
    """Beside its own words, a passage has its document's name, with and without the suffix."""
    words = [[*text.split()[1:], name.removesuffix(".md"), name] for name, text in passages]
    mean, scores = sum(map(len, words)) / len(words), [0] * len(words)
    for term in query.split():
        idf = log((len(words) + 1) / (sum(term in it for it in words) + 0.5))
        for number, own in enumerate(words):
            count = own.count(term)
            scores[number] += idf * count / (count + K1 * (1 - B + B * len(own) / mean))
    return [score or None for score in scores]


def expected(passages, scores):
    found = [(*it, score) for it, score in zip(passages, scores, strict=True) if score is not None]
    best = sorted(found, key=lambda it: -round(it[2], 9))[:7]
    return [(name, text, pytest.approx(score, abs=2e-6)) for name, text, score in best]


def test_after_any_change_every_cache_size_agrees_with_a_plain_search(
    workstead, alice, kb, model, monkeypatch
):
    monkeypatch.setattr(keywords, "LOADED_AT_ONCE", 50)
    monkeypatch.setattr(search_index, "TERMS_PER_READ", 5)
    monkeypatch.setattr(segments, "BLOCKS_PER_SLAB", 2)
    workers = [
        another_worker(workstead),
        another_worker(workstead, keyword_cache_bytes=0, vector_cache_bytes=0),
        another_worker(workstead, keyword_cache_bytes=80_000, vector_cache_bytes=60_000),
    ]
    chance, bases = random.Random(1), [kb, ScopeClient.create(alice, "other")]
    documents, names, texts, trashed = {}, {}, {}, set()

    def sections():
        sizes = (chance.randint(1, 9) for _ in range(chance.choice([1, 2, 5, 5, 70])))
        return [f"# {chance.choice(WORDS)}\n{' '.join(chance.choices(WORDS, k=k))}" for k in sizes]

    for step in range(50):
        id = chance.choice(list(documents)) if step > 8 and step % 7 else None
        base, document = documents.get(id, (chance.choice(bases), None))
        if id is None:
            document = base.add(f"n{step}.md", "\n\n".join(own := sections()))
            id = document.id
            documents[id], names[id], texts[id] = (base, document), f"n{step}.md", own
        elif id in trashed:
            ok(base.restore(document))
            trashed.remove(id)
        elif (change := chance.choice(["edit", "extend", "trash", "rename", "reindex"])) == "trash":
            base.trash(document)
            trashed.add(id)
        elif change == "rename":
            names[id] = f"n{step}.md"
            ok(base.rename(document, names[id]))
        elif change == "reindex":
            reindex(workstead, "alice")
        else:
            texts[id] = (texts[id] if change == "extend" else []) + sections()
            ok(base.put(document, "\n\n".join(texts[id])))
        workstead.search.embedder.embed_pending()
        passages = [(names[id], text) for id in texts if id not in trashed for text in texts[id]]
        query = " ".join([*chance.sample(WORDS, 2), f"n{step}"])
        cosines = model.embed([text for _, text in passages]) @ model.embed_query(query)
        cosine_of = dict(zip(passages, cosines.tolist(), strict=True))
        for worker in workers[: 3 if step % 3 else 2]:
            assert hits(worker, query) == expected(passages, plain_bm25(passages, query))
            found = hits(worker, query, "vector")
            best = pytest.approx(sorted(cosines.tolist(), reverse=True)[:7], abs=2e-6)
            assert [it[2] for it in found] == best
            assert [cosine_of[it[:2]] for it in found] == best


def test_a_tie_goes_to_the_older_document_in_any_base_or_segment(workstead, alice, kb):
    other, text = ScopeClient.create(alice, "other"), "# Same\nwords\n\n" * 200
    oldest = other.add("n0.md", "Something else.")
    kb.add("n1.md", text)
    other.add("n2.md", text)
    assert [it[0] for it in hits(workstead.search, "words")] == ["n1.md"] * 7
    ok(other.put(oldest, "# Same\nwords\n\n" * 2))
    found = workstead.search.search(ALICE, "words", "keyword", 4).items
    places = [(it.filename, it.line) for it in found]
    assert places == [("n0.md", 1), ("n0.md", 4), ("n1.md", 1), ("n1.md", 4)]


@pytest.fixture
def reads(monkeypatch):
    """How many blocks' vectors and how many terms' postings have been read."""
    counts, vectors, index = Counter(), search_index.vectors, keywords._index

    def counting_vectors(*arguments):
        counts["blocks"] += len(rows := vectors(*arguments))
        return rows

    def counting_index(layout, pages):
        counts["terms"] += sum(map(len, pages := list(pages)))
        return index(layout, pages)

    monkeypatch.setattr(search_index, "vectors", counting_vectors)
    monkeypatch.setattr(keywords, "_index", counting_index)
    return counts


def test_a_search_reads_again_only_what_has_changed(workstead, alice, kb, reads):
    documents = [kb.add(f"n{number}.md", f"Some w{number}") for number in range(12)]

    def read_by_a_search():
        workstead.search.embedder.embed_pending()
        reads.clear()
        assert hits(workstead.search, "w1", "hybrid")
        return reads

    assert read_by_a_search()["blocks"] == 12
    alice.link("app")
    assert read_by_a_search() == {}
    ok(kb.put(documents[0], "quokka"))
    assert read_by_a_search() == {"blocks": 1, "terms": 3}


def test_a_reindex_gives_other_workers_the_vectors_of_a_swapped_model(workstead, kb, model):
    kb.add("a.md", "Words.")
    worker, embedder, embed = another_worker(workstead), workstead.search.embedder, model.embed
    embedder.embed_pending()
    assert hits(worker, "Words.", "vector") == [("a.md", "Words.", pytest.approx(1))]
    model.embed = lambda texts, wait=False: -embed(texts)
    embedder.drop_vectors_if_model_changed("alice")
    embedder.embed_pending()
    assert hits(worker, "Words.", "vector") == [("a.md", "Words.", pytest.approx(1))]


def test_an_erased_users_arrays_leave_memory(workstead, kb):
    kb.add("a.md", "Words.")
    search = workstead.search
    layout = weakref.ref(
        search.catalogs.of(find_scopes(workstead.database, ALICE))[0].segments[0].layout
    )
    assert hits(search, "words")
    search.catalogs.forget_erased()
    assert layout()
    erase(workstead, "alice")
    search.catalogs.forget_erased()
    assert layout() is None


def test_only_idle_values_make_room(monkeypatch):
    values = Cache(10, {})
    assert [values.offer(key, key, 4) for key in "abc"] == [True, True, False]
    values.get("a")
    monkeypatch.setattr(cache, "IN_USE_SECONDS", -1)
    assert (values.offer("c", "c", 4), values.offer("d", "d", 11)) == (True, False)
    assert [values.get(key) for key in "abcd"] == ["a", None, "c", None]


def test_a_full_cache_seldom_visits_all_its_values(monkeypatch):
    class Visited(dict):
        times = 0

        def items(self):
            self.times += 1
            return super().items()

    monkeypatch.setattr(cache, "IN_USE_SECONDS", -1)
    values = Cache(1000, entries := Visited())
    for key in range(2000):
        assert values.offer(key, "new", 1)
        assert values.offer(key, "changed", 1)
        assert len(values) <= 1000
    assert len(values) >= 950
    assert entries.times <= 20


def test_a_value_that_went_with_its_key_leaves_its_room():
    values = Cache(10, weakref.WeakKeyDictionary())
    first, second = segments.Layout([]), segments.Layout([])
    assert values.offer(first, "first", 8)
    assert not values.offer(second, "second", 8)
    del first
    assert values.offer(second, "second", 8)
