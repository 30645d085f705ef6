"""How well search ranks, beside bm25s, on questions whose relevant documents are known."""

import json
import math
import re
from collections import defaultdict
from statistics import mean

import bm25s
from Stemmer import Stemmer

from benchmarks.rig import Result
from benchmarks.search import add, new_scope
from workstead.application.documents.lookup import ScopeSelector
from workstead.application.documents.readable import BasesSelector
from workstead.application.documents.sharing import GiveGrant

DEPTH = 10
_HAN = re.compile(r"[\u3400-\u9fff]+")


def ranking(new_site, squad_files, cranfield):
    """Hybrid search uses the model that the environment names."""
    for path in squad_files:
        # These are too easy to leave room for a wide lead.
        yield from _compare(new_site, path.name, *_read_squad(path), lead=0)
    if cranfield:
        for name, field in ("Cranfield", "text"), ("Cranfield's titles", "title"):
            yield from _compare(new_site, name, *_read_cranfield(cranfield, field), lead=3.5)


def _compare(new_site, name, documents, questions, lead):
    reference = _ndcg(questions, _by_bm25s(documents))
    with new_site().open() as workstead:
        search, whole = workstead.search, new_scope(workstead, "ann")
        split, thirds = _three_bases(workstead)
        for number, text in enumerate(documents):
            if text:
                # Neighbours share a subject, so each third has word statistics of its own.
                for selector in whole, thirds[3 * number // len(documents)]:
                    add(workstead, selector, f"{number}.md", text)
        targets = {"keyword": -1}
        if search.embedder.configured:
            if trouble := search.embedder.embed_pending():
                raise RuntimeError(trouble)
            targets |= {"vector": None, "hybrid": lead}
        for mode, target in targets.items():
            score = _ndcg(questions, _by_workstead(search, whole, mode))
            yield _difference(f"{name}: {mode} - bm25s", score, reference, target)
            in_three = _ndcg(questions, _by_workstead(search, split, mode))
            yield _difference(f"{name}: {mode}, three bases - one", in_three, score, -1)


def _three_bases(workstead):
    """What Bob searches, and its parts: a project's documents, global ones, and shared ones."""
    in_project, shared = new_scope(workstead, "bob", in_project=True), new_scope(workstead, "cy")
    bob = in_project.caller
    workstead.bases.ensure(bob, "other")
    workstead.sharing.grant(shared.caller, "kb", "bob", GiveGrant(access="read"))
    workstead.sharing.accept(bob, "kb", "cy")
    parts = in_project, ScopeSelector(bob, "other"), shared
    return BasesSelector(bob, in_project.scope), parts


def _difference(measure, score, reference, target):
    figures = f"{score:.1f} - {reference:.1f}"
    return Result(f"nDCG@{DEPTH}, {measure}", figures, score - reference, target, "", at_least=True)


def _read_squad(path):
    """Each paragraph is a document, and is the one relevant result for its own questions."""
    found = [p for article in json.loads(path.read_bytes())["data"] for p in article["paragraphs"]]
    questions = [
        (question["question"], {number})
        for number, paragraph in enumerate(found)
        for question in paragraph["qas"]
        if not question.get("is_impossible")
    ]
    return [paragraph["context"] for paragraph in found], questions


def _read_cranfield(folder, field):
    """The judgements count documents and questions by their places in the files, from 1."""

    def texts(file, tag):
        found = re.findall(f"<{tag}>(.*?)</{tag}>", (folder / file).read_text(), re.DOTALL)
        return [" ".join(text.split()) for text in found]

    relevant = defaultdict(set)
    for line in (folder / "cranqrel.trec.txt").read_text().splitlines():
        question, _, document, grade = map(int, line.split())
        if grade > 0:
            relevant[question].add(document - 1)
    questions = enumerate(texts("cran.qry.xml", "title"), 1)
    return texts("cran.all.1400.xml", field), [(text, relevant[n]) for n, text in questions]


def _ndcg(questions, rank):
    """Out of 100. Every relevant document has the same gain."""

    def gain(ranked, relevant):
        return sum(1 / math.log2(n + 2) for n, it in enumerate(ranked[:DEPTH]) if it in relevant)

    return 100 * mean(gain(rank(q), wanted) / gain(list(wanted), wanted) for q, wanted in questions)


def _by_workstead(search, selector, mode):
    def rank(question):
        found = search.search(selector, question, mode, 3 * DEPTH)
        if found.degraded:
            raise RuntimeError(found.degraded)
        return list(dict.fromkeys(int(hit.filename.removesuffix(".md")) for hit in found.items))

    return rank


def _by_bm25s(paragraphs):
    index = bm25s.BM25()
    index.index([_tokens(paragraph) for paragraph in paragraphs], show_progress=False)
    depth = min(DEPTH, len(paragraphs))
    return lambda q: index.retrieve([_tokens(q)], k=depth, show_progress=False)[0][0].tolist()


def _tokens(text):
    """Its own tokenizer, with stop words and stemming. That would take a Chinese clause for one
    word, so Chinese is given as characters and pairs of them."""
    (words,) = bm25s.tokenize(
        _HAN.sub(" ", text), stemmer=Stemmer("english"), return_ids=False, show_progress=False
    )
    runs = _HAN.findall(text)
    return words + [run[i : i + n] for run in runs for n in (1, 2) for i in range(len(run) - n + 1)]
