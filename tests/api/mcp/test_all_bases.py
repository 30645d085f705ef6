"""The reading tools take in every base that the agent may read."""

import pytest

from tests.support.client import Record, ok
from tests.support.scope_client import ScopeClient

OWNER = "1234"  # The SDK must not take it for a number.


@pytest.fixture
def agent(agent_in):
    return agent_in(None)


@pytest.fixture
def offer(sign_in, alice):
    """Another user's base, offered to Alice, with one document."""
    owner = sign_in(OWNER)

    def offer(name, *, accepted=True):
        document = ScopeClient.create(owner, name).add("policy.md", f"Refund, says {name}.\n")
        ok(owner.put(f"/v1/knowledge/{name}/grants/alice", json={"access": "write"}))
        if accepted:
            ok(alice.put(f"/v1/knowledge/{name}/acceptance", params={"owner": OWNER}))
        return document

    return offer


def sources(result):
    return [(it.owner, it.knowledge_base) for it in map(Record, result["items"])]


def every_page(tool, **arguments):
    page = tool(limit=1, **arguments)
    rest = every_page(tool, **arguments | {"cursor": page.next_cursor}) if page.next_cursor else []
    return [*map(Record, page["items"]), *rest]


def test_with_no_base_named_all_are_read_and_each_hit_opens(agent, alice, kb, offer):
    project = alice.link("app")
    kb.add("a.md", "Refund.\nRefund.\n")
    offer("handbook")
    kb.of(project).add("b.md", "Refund.\n")
    here = {"project_id": project.id}
    lines = every_page(agent.grep_documents, pattern="Refund", **here)
    assert [it.filename for it in lines] == ["a.md", "a.md", "policy.md", "b.md"]
    listed = every_page(agent.list_documents, **here)
    assert [it.filename for it in listed] == ["b.md", "policy.md", "a.md"]
    bases = every_page(agent.list_knowledge_bases)
    assert [(it.owner, it.name) for it in bases] == [(OWNER, "handbook"), ("alice", "kb")]
    hits = agent.search_documents(query="refund", **here)["items"]
    assert len(hits) == 3
    for hit in map(Record, hits):
        said = {name: hit[name] for name in ("knowledge_base", "owner", "project_id")}
        for arguments in said, here:
            read = agent.read_document(document_id=hit.document_id, **arguments)
            assert (read.content.strip(), read.owner) == (hit.text, hit.owner)
    assert agent.filenames(include_global=False, **here) == ["b.md"]


def test_a_name_alone_is_the_users_own_base_or_else_a_shared_one(agent, kb, offer):
    kb.add("a.md", "Refund.")
    offer("kb"), offer("handbook")

    def found(**arguments):
        return sources(agent.search_documents(query="refund", **arguments))

    assert found(knowledge_base="kb") == found(owner="alice") == [("alice", "kb")]
    assert found(knowledge_base="kb", owner=OWNER) == [(OWNER, "kb")]
    assert found(knowledge_base="handbook") == [(OWNER, "handbook")]
    assert found(knowledge_base="default") == []


def test_an_offer_shows_nowhere_until_it_is_accepted(agent, offer):
    document = offer("spam", accepted=False)
    assert agent.list_knowledge_bases()["items"] == agent.filenames() == []
    assert agent.search_documents(query="refund")["items"] == []
    assert agent.grep_documents(pattern="Refund")["items"] == []
    assert "document_not_found" in agent.refused("read_document", document_id=document.id)
    named = {"knowledge_base": "spam", "owner": OWNER}
    for tool, arguments in {
        "read_document": {"document_id": document.id},
        "search_documents": {"query": "refund"},
        "list_documents": {},
    }.items():
        assert "knowledge_base_not_found" in agent.refused(tool, **arguments, **named)


def test_a_write_to_a_shared_base_is_told_that_it_is_shared(agent, kb, offer):
    document, unaccepted = offer("handbook"), offer("spam", accepted=False)
    named = {"knowledge_base": "handbook"}
    for tool, arguments in [
        ("add_document", {"filename": "new.md", "content": "Text.", **named}),
        ("append_document", {"document_id": "policy.md", "text": "Text.", **named}),
        ("delete_document", {"document_id": "policy.md", **named}),
        ("delete_document", {"document_id": document.id}),
    ]:
        assert "only reads a shared base" in agent.refused(tool, **arguments)
    assert "document_not_found" in agent.refused("delete_document", document_id=unaccepted.id)
    offer("kb")
    agent.add_document(filename="own.md", content="Text.", knowledge_base="kb")
    assert kb.filenames() == ["own.md"]
