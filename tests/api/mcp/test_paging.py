"""No result is larger than a client takes, and its pages add up to the whole."""

import base64
import json
import random

import pytest

from tests.support.client import Record, ok
from workstead.api.mcp import budget

TEXTS = {
    "chinese": "项目文档的内容。\n" * 1500,
    "emoji": "👩‍👩‍👧🦩" * 1500,
    "base64": base64.b64encode(random.Random(1).randbytes(20_000)).decode(),
    "escapes": '"\\\t\x01' * 3000,
}
PROSE = ("The committee met on Tuesday, and agreed to keep the cache as it is. " * 300)[:20_000]


@pytest.fixture
def agent(agent_in):
    return agent_in(None)


def pages(agent, tool, onward="cursor", **arguments):
    found = []
    while not found or found[-1][f"next_{onward}"] is not None:
        position = {onward: found[-1][f"next_{onward}"]} if found else {}
        result = agent.portal.call(agent.client.call_tool, tool, arguments | position)
        assert not result.is_error, result.content
        structured = json.dumps(result.structured_content, ensure_ascii=False)
        assert budget.tokens(result.content[0].text + structured) < 25_000
        found.append(Record(result.structured_content))
        assert len(found) < 50
    return found


def column(found, name):
    return [item[name] for page in found for item in page["items"]]


@pytest.mark.parametrize(
    ("text", "tokens"), [("文档", 6), ("🦩", 4), ("Zm9vYg==", 8), ("a1b2", 4), ("the cat sat ", 6)]
)
def test_only_prose_counts_as_less_than_a_token_a_byte(text, tokens):
    assert budget.tokens(text) == tokens


@pytest.mark.parametrize("kind", TEXTS)
def test_a_document_is_read_whole_in_windows_that_fit(agent, kind):
    id = agent.add_document(filename="a.md", content=TEXTS[kind]).document_id
    found = pages(agent, "read_document", "offset", document_id=id, limit=100_000)
    assert len(found) > 1
    assert "".join(page.content for page in found) == TEXTS[kind]


def test_a_default_window_of_prose_is_not_cut(agent):
    id = agent.add_document(filename="a.md", content=PROSE * 2).document_id
    assert agent.read_document(document_id=id).next_offset == 20_000
    beyond = agent.read_document(document_id=id, offset=10**9)
    assert (beyond.content, beyond.next_offset) == ("", None)


def test_grep_and_search_give_each_hit_once(agent):
    agent.add_document(filename="a.md", content=f"quokka {'文' * 300}\n\n" * 40)
    lines = pages(agent, "grep_documents", pattern="quokka", limit=500)
    assert len(lines) > 1
    assert column(lines, "line") == list(range(1, 80, 2))

    hits = pages(agent, "search_documents", "offset", query="quokka", top_k=100)
    assert len(hits) > 1
    assert sorted(column(hits, "line")) == list(range(1, 80, 2))


def test_a_hit_that_is_too_large_alone_is_cut(agent):
    table = f"| a | {chr(1) * 4000} |\n| --- | --- |\n" + "| x | y |\n" * 200 + "| quokka | z |\n"
    agent.add_document(filename="a.md", content=table)
    [text] = column(pages(agent, "search_documents", "offset", query="quokka"), "text")
    assert text.endswith("…")


def test_lists_give_each_item_once(agent, alice):
    names = [f"{number}{'🦩' * 250}" for number in range(15)]
    for name in names:
        agent.add_document(filename=f"{name}.md", content=name)
    for tool in ("list_documents", "get_context"):
        found = pages(agent, tool)
        assert len(found) > 1
        assert column(found, "filename") == [f"{name}.md" for name in reversed(names)]

    for number, name in enumerate(names):
        ok(alice.post("/v1/knowledge", json={"name": f"b{number}", "title": name}), 201)
    found = pages(agent, "list_knowledge_bases")
    assert len(found) > 1
    assert sorted(filter(None, column(found, "title"))) == sorted(names)


@pytest.mark.parametrize("length", [5, 3_600, 3_850, 32_000])
def test_a_context_gives_its_instructions_and_then_its_documents(agent, alice, length):
    instructions = "".join(chr(0x4E00 + number % 9973) for number in range(length))
    scope = {"project_id": alice.link("app", instructions=instructions).id}
    for number in range(5):
        agent.add_document(filename=f"{number}.md", content="Text.", **scope)
    found = pages(agent, "get_context", limit=3, **scope)
    assert "".join(page.instructions for page in found) == instructions
    assert column(found, "filename") == ["4.md", "3.md", "2.md", "1.md", "0.md"]
    assert all("next_cursor" in page.note for page in found if not page["items"])


@pytest.mark.parametrize("instructions", ["", "旧" * 5000], ids=["none", "long"])
def test_a_context_gives_both_notes_once_on_its_first_page(agent, alice, instructions):
    scope = {"project_id": alice.link("app", instructions=instructions).id}
    for where in (scope, {"project_id": "global"}):
        agent.add_document(filename="notes/index.md", content='"记"' * 3000, **where)
    agent.add_document(filename=f"{'🦩' * 1000}.md", content="Text.", **scope)
    first, *later = found = pages(agent, "get_context", **scope)
    assert [(it["project_id"], it["truncated"]) for it in first.notes] == [
        (scope["project_id"], True),
        ("global", True),
    ]
    assert {(len(page.notes), page.notes_guide) for page in later} == {(0, "")}
    assert "".join(page.instructions for page in found) == instructions
    assert len(column(found, "filename")) == 3


def test_pages_of_two_versions_of_the_instructions_are_not_mixed(agent, alice):
    id = alice.link("app", instructions="旧" * 9000).id
    cursor = agent.get_context(project_id=id).next_cursor
    ok(alice.patch(f"/v1/projects/{id}", json={"instructions": "新" * 9000}))
    assert "Start again" in agent.refused("get_context", project_id=id, cursor=cursor)


def test_a_refusal_is_short_whatever_it_quotes(agent):
    assert len(agent.refused("get_context", **{"文" * 50_000: 1})) < 5000
