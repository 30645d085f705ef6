"""After a change, the model is given only the passages that changed."""

import random

import pytest

from tests.application.search.test_embedding import embedder, endpoint, pending, settings
from tests.application.search.test_indexing import as_the_first_version_stored_it, index_rows
from tests.support.client import ok
from workstead.application.documents.reindexing import reindex
from workstead.application.search import indexing
from workstead.store import search_index

__all__ = ["embedder", "endpoint", "settings"]

WORDS = ["cat", "dog", "tax", "river", "stone", "window"]


def note(kind, size):
    draw, lines = random.Random(1), []
    while size > 0:
        number, words = len(lines), draw.choices(WORDS, k=draw.randint(3, 30))
        line = f"- {number} {' '.join(words)}\n"
        if kind == "chinese":
            line = f"第{number}条：{'报销需要经理批准。' * len(words)}{words[0]}\n"
        elif kind == "headings" and number % 20 == 0:
            line = f"\n## Day {number}\n\n"
        lines.append(line)
        size -= len(line.encode())
    return "".join(lines)


@pytest.fixture
def embedded(embedder, endpoint):
    """Embeds what is pending, and returns what the model was given."""

    def embedded():
        endpoint.requests.clear()
        assert embedder.embed_pending() is None
        return [text for _, _, body in endpoint.requests for text in body["input"]]

    return embedded


def assert_as_if_made_anew(workstead, embedded):
    reused = index_rows(workstead)
    workstead.database.write(("DELETE FROM search_blocks", ()), ("DELETE FROM search_postings", ()))
    reindex(workstead, "alice")
    embedded()
    assert index_rows(workstead) == reused


@pytest.mark.parametrize("kind", ["headings", "plain", "chinese"])
def test_a_line_appended_to_a_megabyte_embeds_two_passages_at_most(kb, embedded, kind):
    document = kb.add("log.md", note(kind, 1_000_000))
    assert len(embedded()) > 800
    for number in range(3):
        line = f"- Entry {number}: {'kitten ' * 70}".strip()
        ok(kb.append(document, line))
        assert 1 <= pending(kb) <= 2
        again = embedded()
        assert len(again) <= 2
        assert any(f"Entry {number}" in text for text in again)


def test_reused_entries_are_those_that_a_new_index_would_have(workstead, kb, embedded, monkeypatch):
    monkeypatch.setattr(indexing, "PASSAGES_PER_BLOCK", 4)
    text = note("headings", 20_000)
    document = kb.add("log.md", text)
    embedded()
    ok(kb.put(document, text.replace("## Day 40\n", "## A puppy\n\nIt is new.\n\n## Day 40\n")))
    assert embedded() == ["## A puppy\n\nIt is new."]
    ok(kb.revert(document, 1))
    ok(kb.rename(document, "diary.md"))
    assert (pending(kb), embedded()) == (0, [])
    for number in range(6):  # Each comes before the last was embedded.
        ok(kb.append(document, f"## Kitten {number}\nA cat."))
    assert sorted(embedded()) == [f"## Kitten {number}\nA cat." for number in range(6)]
    assert_as_if_made_anew(workstead, embedded)


def test_an_append_tokenizes_only_the_last_block(kb, monkeypatch):
    document = kb.add("log.md", "".join(f"# Part {number}\nWords.\n" for number in range(200)))
    put, written = search_index.put, []
    monkeypatch.setattr(search_index, "put", lambda *it: (written.extend(it[1]), put(*it)))
    ok(kb.append(document, "A quokka."))
    assert [block.number for block, _ in written] == [3]
    assert (kb.found("quokka"), kb.found("17")) == (["log.md"], ["log.md"])


def test_the_first_version_of_the_index_hands_on_its_vectors(workstead, kb, embedded):
    kb.add("log.md", note("headings", 5000))
    embedded()
    as_the_first_version_stored_it(workstead)
    workstead.database.write(
        ("UPDATE search_blocks SET id = 1, filename_hash = 0", ()),
        ("UPDATE search_postings SET block = 1", ()),
    )
    workstead.scanner.scan(sweep=True)
    assert embedded() == []
    assert_as_if_made_anew(workstead, embedded)


def test_another_models_vectors_are_not_reused(kb, embedder, embedded):
    document = kb.add("log.md", "# One\nA cat.\n")
    embedded()
    ok(kb.append(document, "# Two\nA dog.\n"))
    embedder.key = "another"
    assert (pending(kb), len(embedded())) == (2, 2)
