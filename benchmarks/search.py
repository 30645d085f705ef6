"""How fast search is: against the floor, beside other people's documents, and in a large scope."""

import math
import time
from itertools import cycle
from unittest.mock import patch
from urllib.parse import quote
from zlib import crc32

import bm25s
import numpy as np

from benchmarks.rig import Result, caller, medians, ratio, repeated, wire_to
from workstead.application.documents.commands import Source
from workstead.application.documents.lookup import ScopeSelector, find_scope
from workstead.application.projects.requests import StartConversation
from workstead.application.search.catalogs import Catalogs
from workstead.domain.paging import Window
from workstead.store import search_index
from workstead.text.ranking import unit

DIMENSIONS = 384
CHUNKS_PER_FILLER = 5000
TOP_K = 10


class Prose:
    """Made-up words with the frequencies of real ones, by Zipf's law."""

    def __init__(self):
        self._random = np.random.default_rng(0)
        self._words = np.array([f"w{number}" for number in range(30_000)], object)
        self._weights = np.cumsum(1 / np.arange(1, len(self._words) + 1))

    def words(self, count):
        picks = self._random.uniform(0, self._weights[-1], count)
        return " ".join(self._words[np.searchsorted(self._weights, picks)])

    def chunks(self, count, words):
        return [f"# {self.words(2)}\n\n{self.words(words)}" for _ in range(count)]

    def queries(self):
        return [self.words(5) for _ in range(50)]


class RandomModel:
    """Stands in for a model, so that the times are those of the search and not of inference."""

    def embed(self, texts, *, wait=False):
        seeded = (np.random.default_rng(crc32(text.encode())) for text in texts)
        return unit(np.array([one.standard_normal(DIMENSIONS, np.float32) for one in seeded]))

    def embed_query(self, query):
        return self.embed([query])[0]


def new_scope(workstead, uid, *, in_project=False):
    workstead.bases.ensure(who := caller(uid), "kb")
    if not in_project:
        return ScopeSelector(who, "kb")
    conversation = workstead.conversations.start(who, StartConversation()).resource[0]
    return ScopeSelector(who, "kb", conversation.project_id)


def add(workstead, selector, filename, text):
    workstead.document_commands.add(selector, Source(filename, text.encode()), replace=False)


def search_floor(new_site):
    site = new_site()
    with site.open() as workstead:
        selector = small_scope(workstead)
    target = f"/v1/knowledge/kb/search?project_id={selector.scope}&mode=keyword&q="
    with site.serve() as server, site.floor() as floor:
        ann = wire_to(server, "ann")
        requests = cycle([ann.encode("GET", target + quote(q)) for q in Prose().queries()])
        times = medians(
            lambda: ann.send(next(requests)),
            repeated(floor, "GET", f"/rows/{floor('POST', '/rows')['id']}"),
        )
        yield ratio("Keyword search in 50 documents / SELECT floor", *times, 4)


def search_neighbours(new_site):
    """In process, where HTTP hides no growth. No vector is cached, so each is read again."""
    with (
        _open(new_site(), vector_cache_bytes=0) as crowded,
        _open(new_site(), vector_cache_bytes=0) as quiet,
    ):
        actions = []
        for workstead, chunks in ((crowded, 100_000), (quiet, 1_000)):
            selector = small_scope(workstead)
            for neighbour in (new_scope(workstead, "ann"), new_scope(workstead, "bob")):
                _fill(workstead, neighbour, Prose().chunks(chunks // 2, words=10))
            _embed(workstead, selector)
            actions.append(_actions(workstead, selector))
        for name in actions[0]:
            times = medians(*(offered[name] for offered in actions), rounds=6)
            yield ratio(f"{name} beside 100,000 / 1,000 other chunks", *times, 2)


def search_large_scope(new_site):
    chunks, queries, model = Prose().chunks(100_000, words=30), Prose().queries(), RandomModel()
    reference = bm25s.BM25()
    reference.index([chunk.split()[1:] for chunk in chunks], show_progress=False)
    turns = cycle(queries)

    def exact(query):
        scores = matrix @ model.embed([query])[0]
        return np.argpartition(-scores, TOP_K)[:TOP_K]

    with _open(new_site()) as workstead:
        selector, search = new_scope(workstead, "ann"), workstead.search
        matrix = _fill(workstead, selector, chunks)
        ours = _actions(workstead, selector)
        floors = {
            "Keyword": (
                "bm25s",
                lambda: reference.retrieve([next(turns).split()], k=TOP_K, show_progress=False),
            ),
            "Vector": ("NumPy", lambda: exact(next(turns))),
        }
        for name, (library, floor) in floors.items():
            times = medians(ours[name], floor, rounds=4, burst=len(queries))
            yield ratio(f"{name} search in 100,000 chunks / {library}", *times)
        shared = sum(
            len(
                {hit.text for hit in search.search(selector, query, "vector", TOP_K).items}
                & {chunks[number] for number in exact(query)}
            )
            for query in queries
        )
        wanted = TOP_K * len(queries)
        figures = f"{shared} of {wanted}"
        yield Result(f"Vector recall@{TOP_K}", figures, shared / wanted, 0.99, "", at_least=True)


def large_document(new_site):
    def seconds_per_megabyte(megabytes):
        text = "\n\n".join(Prose().chunks(1000 * megabytes, words=220))[: megabytes * 10**6]
        with new_site().open() as workstead:
            selector, began = new_scope(workstead, "ann"), time.perf_counter()
            add(workstead, selector, "large.md", text)
            return (time.perf_counter() - began) * 10**6 / len(text)

    yield ratio("Add a document, per MB: 25 MB / 5 MB", *map(seconds_per_megabyte, (25, 5)))


def _open(site, **settings):
    workstead = site.open(embedding_model="random", **settings)
    workstead.search.embedder.model = RandomModel()
    return workstead


def small_scope(workstead, *, in_project=True):
    selector, prose = new_scope(workstead, "ann", in_project=in_project), Prose()
    for number in range(50):
        add(workstead, selector, f"{number}.md", "\n\n".join(prose.chunks(4, words=120)))
    return selector


def _fill(workstead, selector, chunks):
    """Each document in one transaction, since no other writer waits."""
    with patch.object(search_index, "POSTINGS_PER_TRANSACTION", math.inf):
        for start in range(0, len(chunks), CHUNKS_PER_FILLER):
            text = "\n\n".join(chunks[start : start + CHUNKS_PER_FILLER])
            add(workstead, selector, f"{start}.md", text)
    return _embed(workstead, selector)


def _embed(workstead, selector):
    """Give all the scope's chunks random vectors at once, and return those in order."""
    workstead.directories.step()
    (catalog,) = Catalogs(workstead.database).of([find_scope(workstead.database, selector)])
    key = workstead.search.embedder.key
    random = np.random.default_rng(0)
    matrix = unit(random.standard_normal((catalog.passages, DIMENSIONS), np.float32))
    parts = np.split(matrix, list(catalog.first_of.values())[1:])
    writes = [
        search_index.set_vectors(catalog.uid, block.id, key, part.tobytes())
        for block, part in zip(catalog.blocks, parts, strict=True)
    ]
    workstead.database.write(*writes)
    workstead.database.refresh_statistics()
    return matrix


def _actions(workstead, selector):
    search, queries = workstead.search, cycle(Prose().queries())
    return {
        "Keyword": lambda: search.search(selector, next(queries), "keyword", TOP_K),
        "Vector": lambda: search.search(selector, next(queries), "vector", TOP_K),
        "Grep": lambda: search.grep(selector, r"w1234\d\b", Window()),
    }
