"""What the index holds after changes, crashes and races, and what it costs to read."""

import subprocess
import sys
from dataclasses import replace

import pytest

from tests.projections.test_cost import work
from tests.support.client import ok, problem
from tests.support.scope_client import ScopeClient
from workstead.application.documents.reindexing import reindex
from workstead.application.search import indexing
from workstead.application.search.indexing import Indexer, scope_key
from workstead.application.search.texts import Texts
from workstead.domain.errors import DatabaseUnavailable
from workstead.materializer.documents.document_files import DocumentFiles
from workstead.projections import index_coverage
from workstead.projections.documents import DOCUMENTS
from workstead.store import search_index
from workstead.text import postings
from workstead.text.postings import hashed

LONG = "".join(f"# Part {number}\nShared words.\n" for number in range(200))


def index_rows(workstead):
    blocks = f"SELECT {', '.join(search_index.Block._fields)}, terms, model FROM search_blocks"
    return [
        sorted(workstead.database.query(it)) for it in (blocks, "SELECT * FROM search_postings")
    ]


def block_ids(workstead, document):
    return [
        block.id for block in search_index.of_document(workstead.database, "alice", document.id)
    ]


def indexed_as(workstead, document):
    row = DOCUMENTS.find(workstead.database, "alice", document.id)
    return row, DocumentFiles(workstead.home.of("alice"), "kb", row.project_id, row.id)


def test_the_index_holds_no_text_and_keeps_nothing_of_the_trash(workstead, kb):
    kb.add()
    before = index_rows(workstead)
    document = kb.add("long.md", LONG)
    assert "shared" not in repr(index_rows(workstead)).lower()
    ok(kb.put(document, LONG + "More."))
    kb.trash(document)
    assert index_rows(workstead) == before


def test_search_survives_1500_additions_and_purges_beside_200_documents(workstead, kb):
    row, files = indexed_as(workstead, kb.add())
    indexer = Indexer(workstead.database)
    for number in range(199):
        indexer.update(replace(row, id=f"kept-{number}"), files)
    before = index_rows(workstead)
    for number in range(1500):
        for status in ("live", "purged"):
            indexer.update(replace(row, id=f"passing-{number}", status=status), files)
    assert (index_rows(workstead), kb.found("draft")) == (before, ["plan.md"])


def test_indexing_that_was_cut_short_goes_on_and_is_then_seen(workstead, kb, monkeypatch):
    document, indexer = kb.add("long.md", LONG), Indexer(workstead.database)
    whole, add = index_rows(workstead), search_index.put
    search_index.remove(workstead.database, "alice", block_ids(workstead, document))

    def add_then_fail(*arguments):
        add(*arguments)
        raise DatabaseUnavailable("Gone.")

    with monkeypatch.context() as patch:
        patch.setattr(search_index, "POSTINGS_PER_TRANSACTION", 1)
        patch.setattr(search_index, "put", add_then_fail)
        with pytest.raises(DatabaseUnavailable):
            indexer.update(*indexed_as(workstead, document))
    assert (kb.found("0"), kb.found("199")) == (["long.md"], [])
    indexer.update(*indexed_as(workstead, document))
    assert (index_rows(workstead), kb.found("199")) == (whole, ["long.md"])

    second = block_ids(workstead, document)[1]
    search_index.remove(workstead.database, "alice", [second])
    indexer.update(*indexed_as(workstead, document))
    assert index_rows(workstead) == whole


def answer(kb, q):
    found = ok(kb.get("/search", q=q, mode="keyword"))
    return [hit.text for hit in found["items"]], found.degraded


@pytest.mark.parametrize("splitter_changes", [False, True])
def test_search_is_whole_after_each_transaction_of_a_reindex(
    workstead, kb, monkeypatch, splitter_changes
):
    kb.add("long.md", LONG)
    kb.add("plan.md", "The quokka.")
    put, answers = search_index.put, []

    def put_then_search(*arguments):
        put(*arguments)
        answers.append([answer(kb, q) for q in ("0", "100", "199", "quokka")])

    if splitter_changes:
        monkeypatch.setattr(indexing, "PASSAGES_PER_BLOCK", 90)
        monkeypatch.setattr(indexing, "INDEX_VERSION", indexing.INDEX_VERSION + 1)
    monkeypatch.setattr(search_index, "POSTINGS_PER_TRANSACTION", 1)
    monkeypatch.setattr(search_index, "put", put_then_search)
    assert reindex(workstead, "alice") == (2, [])
    texts = [[f"# Part {number}\nShared words."] for number in (0, 100, 199)] + [["The quokka."]]
    assert len(answers) == (2 if splitter_changes else 5)
    assert [[hits for hits, _ in each] for each in answers] == [texts] * len(answers)
    assert answers[-1][0][1] is None


def test_the_index_of_another_release_serves_while_it_rebuilds_itself(workstead, kb, monkeypatch):
    kb.add("plan.md", "The quokka.")
    terms = postings.terms
    monkeypatch.setattr(postings, "terms", lambda text: [*terms(text), "wombat"])
    monkeypatch.setattr(indexing, "INDEX_VERSION", indexing.INDEX_VERSION + 1)
    kb.add("new.md", "New words.")
    hits, degraded = answer(kb, "quokka")
    assert (hits, "being rebuilt" in degraded) == (["The quokka."], True)
    workstead.scanner.scan(sweep=True)
    assert answer(kb, "wombat") == (["The quokka.", "New words."], None)


def as_the_first_version_stored_it(workstead):
    """Its blocks had neither lines nor tables' headers."""
    sql = "UPDATE search_blocks SET index_version = 1, spans = substr(spans, 1, {})"
    workstead.database.write((sql.format("CAST(passages * 16 AS integer)"), ()))


def test_hits_from_the_first_version_of_the_index_have_lines_until_it_is_rebuilt(workstead, kb):
    kb.add("long.md", LONG)
    whole = index_rows(workstead)
    as_the_first_version_stored_it(workstead)
    assert [hit.line for hit in ok(kb.get("/search", q="100"))["items"]] == [201]
    workstead.scanner.scan(sweep=True)
    assert index_rows(workstead) == whole


def test_entries_that_outlive_their_text_are_never_found(kb, monkeypatch):
    edited, trashed = kb.add("a.md"), kb.add("b.md")
    monkeypatch.setattr(search_index, "remove", lambda *_: None)
    ok(kb.put(edited, "Final text."))
    kb.trash(trashed)
    assert (kb.found("draft"), kb.found("final")) == ([], ["a.md"])


def test_a_purge_during_a_search_drops_the_hit_but_a_lost_disk_is_an_error(kb, monkeypatch):
    purged, _, read = kb.add("a.md"), kb.add("b.md"), Texts.hit

    def purge_then_read(*arguments):
        monkeypatch.undo()
        kb.purge(kb.trash(purged))
        return read(*arguments)

    monkeypatch.setattr(Texts, "hit", purge_then_read)
    assert kb.found("draft") == ["b.md"]
    (versions := kb.directory / "versions").rename(versions.with_name("aside"))
    problem(kb.get("/search", q="draft"), 503, "storage_unavailable")


def test_no_query_reads_more_as_other_scopes_and_users_grow(workstead, alice, bob, kb, subtests):
    own, bobs = kb.of(alice.link("app")), ScopeClient.create(bob)
    row, _ = indexed_as(workstead, own.add("own.md", "Shared words."))
    (block,) = block_ids(workstead, row)
    place, key = ("alice", row.base_id, row.project_id), scope_key(row.base_id, row.project_id)
    heads = []
    queries = {
        "document": lambda tx: search_index.of_document(tx, "alice", row.id),
        "blocks": lambda tx: index_coverage.of_scope(tx, *place),
        "some blocks": lambda tx: index_coverage.of_documents(tx, *place, [row.id]),
        "changes": lambda tx: index_coverage.changed_since(tx, "alice", heads[-1]),
        "all postings": lambda tx: list(search_index.postings_of_scope(tx, "alice", key)),
        "a block's": lambda tx: list(search_index.postings_of_blocks(tx, "alice", key, [block])),
        "counts": lambda tx: index_coverage.count_passages(tx, *place, "model"),
        "postings": lambda tx: search_index.postings(tx, "alice", key, [hashed("word")]),
        "vectors": lambda tx: search_index.vectors(tx, "alice", [block], ""),
        "backlogs": lambda tx: search_index.backlogs(tx, ""),
        "next": lambda tx: search_index.embedded_by(tx, "", "alice", -(2**63), 1),
    }

    def grow(numbers):
        for number in numbers:
            for other in (kb, bobs):
                other.add(f"{number}.md", LONG)
        workstead.directories.step()
        heads.append(index_coverage.head(workstead.database, "alice"))

    grow(range(2))
    small = {name: work(workstead, query) for name, query in queries.items()}
    grow(range(2, 16))
    assert sum(small.values()) > 0
    for name, query in queries.items():
        with subtests.test(name):
            assert work(workstead, query) <= small[name] + 5


def test_a_start_with_nothing_to_embed_loads_no_numerical_library(home):
    script = (
        "import sys, workstead.api.app as app\n"
        "with app.bootstrap(app.Settings(home=sys.argv[1], embedding_model='/absent')) as it:\n"
        "    it.search.embedder.step()\n"
        "print({'numpy', 'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, home], text=True) == "set()\n"
