"""How fast search is: against the floor, beside other people's documents, and in a large scope."""

import math
import statistics
import time
from itertools import cycle
from unittest.mock import patch
from urllib.parse import quote
from uuid import uuid4
from zlib import crc32

import bm25s
import numpy as np

from benchmarks.rig import Result, caller, medians, ratio, repeated, wire_to
from tests.support.random_model import DIMENSIONS, RandomModel
from workstead.application.documents.commands import Source
from workstead.application.documents.locating import ResolvedScope
from workstead.application.documents.lookup import ScopeSelector, find_scope
from workstead.application.documents.readable import BasesSelector
from workstead.application.projects.requests import StartConversation
from workstead.application.search.indexing import Indexer
from workstead.domain.document import GLOBAL, Content, Conversion, Document
from workstead.domain.paging import Window
from workstead.materializer.documents.document_files import WRITTEN, DocumentFiles
from workstead.projections import index_coverage
from workstead.projections.documents import of_base
from workstead.store import search_index
from workstead.text.convert.conversion import CONVERTER_VERSION
from workstead.text.ranking import unit

CHUNKS_PER_FILLER = 5000
TOP_K = 10


class Prose:
    """Made-up words with the frequencies of real ones, by Zipf's law."""

    def __init__(self, seed=0):
        self._random = np.random.default_rng(seed)
        self._words = np.array([f"w{number}" for number in range(30_000)], object)
        self._weights = np.cumsum(1 / np.arange(1, len(self._words) + 1))

    def words(self, count):
        picks = self._random.uniform(0, self._weights[-1], count)
        return " ".join(self._words[np.searchsorted(self._weights, picks)])

    def ranked(self, count, first, end):
        """Different words, from those between two ranks."""
        return " ".join(self._random.choice(self._words[first:end], count, replace=False))

    def chunks(self, count, words):
        return [f"# {self.words(2)}\n\n{self.words(words)}" for _ in range(count)]

    def queries(self):
        return [self.words(5) for _ in range(50)]


def new_scope(workstead, uid, *, in_project=False, base="kb"):
    workstead.bases.ensure(who := caller(uid), base)
    if not in_project:
        return ScopeSelector(who, base)
    conversation = workstead.conversations.start(who, StartConversation()).resource[0]
    return ScopeSelector(who, base, conversation.project_id)


def add(workstead, selector, filename, text):
    workstead.document_commands.add(selector, Source(filename, text.encode()), replace=False)


def add_many(workstead, selector, texts):
    """What an upload of each leaves in a global scope, without their minutes of syncing."""
    scope = find_scope(workstead.database, selector)
    home, added, blocks = workstead.home.of(scope.uid), [], []
    conversion = Conversion(converter=CONVERTER_VERSION, ocr=False, omissions=())
    for directory in ("raw", "versions"):
        (home.knowledge / selector.base / directory).mkdir()
    for number, text in enumerate(map(str.encode, texts)):
        content = Content.of(text)
        details = scope.base.id, scope.id, f"{number}.md", content, None, content
        added.append(document := Document.add(str(uuid4()), *details, conversion))
        files = DocumentFiles(home, selector.base, scope.id, document.id, "md")
        (versions := home.knowledge.joinpath(*files.versions)).mkdir()
        (versions / WRITTEN).write_text(f"{content.hash} {content.hash}")
        for path in (files.copy, files.raw, files.versions / content.hash):
            home.knowledge.joinpath(*path).write_bytes(text)
    materializer = workstead.uow_factory.materializer
    with patch.dict(materializer.jobs), patch.dict(materializer.slow_jobs):
        del materializer.jobs["DocumentAdded"], materializer.slow_jobs["DocumentAdded"]
        with workstead.uow_factory.open(selector.caller) as uow:
            uow.commit(*added)
        with patch.object(search_index, "put", lambda _, batch, *rest: blocks.extend(batch)):
            for row in of_base(workstead.database, scope.uid, scope.base.id):
                Indexer(workstead.database).update(row, workstead.copies.files(row))
        search_index.put(workstead.database, blocks)
        workstead.directories.step()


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
    with _open(new_site()) as workstead:
        selector, chunks = new_scope(workstead, "ann"), _large_corpus()
        matrix = _fill(workstead, selector, chunks)
        yield from _against_libraries(workstead, selector, chunks, matrix, "20 documents")


def search_many_bases(new_site):
    with _open(new_site()) as workstead:
        chunks, matrices = _large_corpus(), []
        for number, part in enumerate(_batched(chunks, len(chunks) // 5)):
            matrices.append(_fill(workstead, new_scope(workstead, "ann", base=f"kb{number}"), part))
        selector, matrix = BasesSelector(caller("ann")), np.concatenate(matrices)
        yield from _against_libraries(workstead, selector, chunks, matrix, "5 bases")


def search_many_documents(new_site):
    with _open(new_site()) as workstead:
        selector, chunks = new_scope(workstead, "ann"), _large_corpus()
        add_many(workstead, selector, ["\n\n".join(it) for it in _batched(chunks, 10)])
        matrix = _embed(workstead, selector)
        yield from _against_libraries(workstead, selector, chunks, matrix, "10,000 documents")
        yield from _after_writes(workstead, selector)
        yield from _other_reads(workstead, selector)


def _large_corpus():
    return Prose().chunks(100_000, words=30)


def _batched(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def _against_libraries(workstead, selector, chunks, matrix, shape):
    """No query is asked twice."""
    search, model, prose, reference = workstead.search, RandomModel(), Prose(seed=1), bm25s.BM25()
    reference.index([chunk.split()[1:] for chunk in chunks], show_progress=False)

    def by_bm25s(query):
        reference.retrieve([query.split()], k=TOP_K, show_progress=False)

    def exact(query):
        scores = matrix @ model.embed([query])[0]
        return np.argpartition(-scores, TOP_K)[:TOP_K]

    def times(mode, floor, new_query):
        queries = [new_query() for _ in range(250)]
        ours, theirs = iter(queries), iter(queries)
        return medians(
            lambda: search.search(selector, next(ours), mode, TOP_K),
            lambda: floor(next(theirs)),
            rounds=8,
        )

    for name in ("first", "second"):
        seconds = _seconds(lambda: search.search(selector, prose.words(5), "keyword", TOP_K))
        yield Result(f"A process's {name} keyword search, {shape}", "", seconds, unit="s")
    for words, new_query in {
        "mixed": lambda: prose.words(5),
        "common": lambda: prose.ranked(5, 0, 20),
        "rare": lambda: prose.ranked(5, 5000, 30_000),
    }.items():
        measure = f"Keyword search, {words} words, {shape} / bm25s"
        yield ratio(measure, *times("keyword", by_bm25s, new_query), 3)
    measure = f"Vector search, {shape} / NumPy"
    yield ratio(measure, *times("vector", exact, lambda: prose.words(5)), 1.3)
    shared = sum(
        len(
            {hit.text for hit in search.search(selector, query, "vector", TOP_K).items}
            & {chunks[number] for number in exact(query)}
        )
        for query in prose.queries()
    )
    wanted = TOP_K * len(prose.queries())
    figures = f"{shared} of {wanted}"
    yield Result(f"Vector recall@{TOP_K}", figures, shared / wanted, 0.99, "", at_least=True)


def _after_writes(workstead, selector):
    prose, other = Prose(seed=2), new_scope(workstead, "ann", base="other")
    base = find_scope(workstead.database, selector).base
    rows = iter(of_base(workstead.database, "ann", base.id))

    def search():
        query = prose.words(5)
        return _seconds(lambda: workstead.search.search(selector, query, "keyword", TOP_K))

    def start_conversation():
        workstead.conversations.start(selector.caller, StartConversation())

    def edit():
        source = Source(next(rows).filename, "\n\n".join(prose.chunks(10, 30)).encode())
        workstead.document_commands.add(selector, source, replace=True)

    for name, write, target in (
        ("a conversation's start", start_conversation, 2),
        ("an upload to another base", lambda: add(workstead, other, f"{uuid4()}.md", "Text."), 2),
        ("a change to one of its documents", edit, None),
    ):
        first, warm = [], []
        for _ in range(40):
            write()
            first.append(search())
            warm += [search() for _ in range(4)]
        yield ratio(f"Search after {name} / warm", *map(statistics.median, (first, warm)), target)


def _other_reads(workstead, selector):
    who = selector.caller
    for name, action in {
        "Grep with no match": lambda: workstead.search.grep(selector, r"quokka\d", Window()),
        "A context": lambda: workstead.contexts.of_scope(who, ResolvedScope(GLOBAL), Window()),
    }.items():
        (seconds,) = medians(action, rounds=3, burst=1, warm_up=1)
        yield Result(f"{name}, 10,000 documents", "", 1000 * seconds, unit="ms")


def _seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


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
    scope, key = find_scope(workstead.database, selector), workstead.search.embedder.key
    blocks = sorted(
        index_coverage.of_scope(workstead.database, scope.uid, scope.base.id, scope.id).blocks
    )
    *firsts, passages = np.cumsum([block.passages for block in blocks])
    random = np.random.default_rng(crc32(selector.base.encode()))
    matrix = unit(random.standard_normal((passages, DIMENSIONS), np.float32))
    writes = [
        search_index.set_vectors(scope.uid, block.id, key, part.tobytes())
        for block, part in zip(blocks, np.split(matrix, firsts), strict=True)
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
