"""What the tools do, and both transports."""

import httpx2
import pytest
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.client import User, problem
from tests.support.scope_client import ScopeClient
from tests.support.server import EXECUTABLE, Server
from workstead.domain.policy import Action
from workstead.domain.resources import KnowledgeBase, Project


@pytest.fixture
def agent(agent_in, repository, tmp_path):
    return agent_in(repository(tmp_path / "app"))


def test_each_tool_says_whether_it_changes_anything(agent):
    tools = agent.tools()
    assert {
        name: it.annotations.destructive_hint
        for name, it in tools.items()
        if not it.annotations.read_only_hint
    } == {
        "add_document": False,
        "restore_document": False,
        "append_document": False,
        "edit_document": True,
        "rename_document": True,
        "revert_document": True,
        "delete_document": True,
    }
    assert len(tools) == 13
    for tool in tools.values():
        assert {"project_id", "conversation_id", "cwd"} <= tool.input_schema["properties"].keys()
        assert "project_id" in tool.output_schema["required"]


def test_every_tool_asks_the_policy_before_it_acts(agent, refusing, event_types):
    live, trashed = (agent.add_document(filename=name, content="Text.") for name in ("a", "b"))
    agent.delete_document(document_id=trashed.document_id)
    sound = {"document_id": live.document_id, "version": 1, "filename": "new.md"}
    before = event_types()
    for name, tool in agent.tools().items():
        given = sound | {"document_id": trashed.document_id} if "restore" in name else sound
        arguments = {it: given.get(it, "text") for it in tool.input_schema.get("required", ())}
        # With projects and bases in view, only a question about the documents can refuse the call.
        spared = () if name == "list_knowledge_bases" else [(KnowledgeBase, Action.READ)]
        with refusing((Project, Action.READ), *spared):
            assert "forbidden:" in agent.refused(name, **arguments), name
    assert event_types() == before


def test_reads_take_in_global_documents_and_writes_do_not(agent):
    assert agent.search_documents(query="refund")["items"] == []
    shared = agent.add_document(filename="all.md", content="Refunds.", project_id="global")
    own = agent.add_document(filename="own.md", content="A refund here.")

    hits = agent.search_documents(query="refund")["items"]
    assert {(hit["filename"], hit["project_id"]) for hit in hits} == {
        ("all.md", "global"),
        ("own.md", own.project_id),
    }
    assert [hit["line"] for hit in hits] == [1, 1]
    lines = agent.grep_documents(pattern="(?i)refund", include_global=False)["items"]
    assert [line["text"] for line in lines] == ["A refund here."]
    assert agent.read_document(document_id=shared.document_id).content == "Refunds."
    assert "'global'" in agent.refused("delete_document", document_id=shared.document_id)
    assert "has no 'project'" in agent.refused(
        "add_document", filename="x", content="x", project="global"
    )


def test_an_edit_replaces_one_passage_of_the_version_that_was_read(agent):
    id = agent.add_document(filename="a.md", content="One.\r\nTwo.\r\nOne.\r\n").document_id
    edit = {"document_id": id, "version": 1, "content": "2\n2"}
    assert "more than once" in agent.refused("edit_document", **edit, old_text="One.")
    assert "does not occur" in agent.refused("edit_document", **edit, old_text="Three.")
    assert agent.edit_document(**edit, old_text="One.\nTwo.").version == 2
    assert "stale_version" in agent.refused("edit_document", **edit)
    assert agent.read_document(document_id=id).content == "2\r\n2\r\nOne.\r\n"

    agent.edit_document(document_id=id, version=2, content='{"a": null}')
    first = agent.read_document(document_id=id, limit=6)
    rest = agent.read_document(document_id=id, offset=first.next_offset)
    assert (first.content, rest.content, rest.next_offset) == ('{"a": ', "null}", None)


@pytest.mark.parametrize("passage", ["null", "[]", '{"a": 1}'])
def test_a_passage_that_looks_like_json_is_only_a_passage(agent, passage):
    id = agent.add_document(filename="a.md", content=f"It is {passage} now.").document_id
    agent.edit_document(document_id=id, version=1, old_text=passage, content="set")
    assert agent.read_document(document_id=id).content == "It is set now."


@pytest.mark.parametrize("blank", ["", None])
def test_a_blank_option_is_an_absent_one(agent, blank):
    blanks = dict.fromkeys(["knowledge_base", "project_id", "conversation_id", "cwd"], blank)
    id = agent.add_document(filename="a.md", content="Text.", **blanks).document_id
    assert "leave it out" in agent.refused(
        "edit_document", document_id=id, version=1, content="New.", old_text=""
    )
    agent.delete_document(document_id=id)
    agent.restore_document(document_id=id, filename=blank)
    assert agent.filenames(limit=blank, cursor=blank) == ["a.md"]


def test_errors_and_schemas_are_brief_and_in_the_tools_own_terms(agent):
    agent.add_document(filename="a.md", content="Text.")
    assert "query: pass" in agent.refused("search_documents", query="")
    assert "list_knowledge_bases" in agent.refused("list_documents", knowledge_base="other")
    assert agent.refused("list_documents", limit=0).endswith(
        "limit: Input should be greater than or equal to 1."
    )
    assert agent.tools()["get_context"].input_schema["properties"]["cwd"] == {
        "type": "string",
        "description": "Use this directory's scope.",
    }


def test_a_fault_is_logged_and_the_model_is_told_what_to_do(agent, workstead, monkeypatch, caplog):
    monkeypatch.setattr(workstead.document_queries, "bases", lambda *_: 1 / 0)
    assert "tell the user" in agent.refused("list_knowledge_bases")
    assert "ZeroDivisionError" in caplog.text


def test_a_delete_can_be_undone_and_a_lock_holds(agent, alice):
    added = agent.add_document(filename="a.md", content="Text.")
    assert "edit_document" in agent.refused("add_document", filename="a.md", content="Other.")
    for _ in range(2):
        agent.delete_document(document_id=added.document_id)
    assert (agent.filenames(), agent.filenames(trashed=True)) == ([], ["a.md"])
    agent.restore_document(document_id=added.document_id)

    kb = ScopeClient(alice, "default", added.project_id)
    kb.lock(*kb.items("/documents"))
    assert "document_locked" in agent.refused("delete_document", document_id=added.document_id)


def test_stdio_and_http_serve_one_home_side_by_side(
    home, database_url, connect, repository, tmp_path
):
    with Server(home, database_url, workers=2) as server:
        user = User(server.http, server.command.token("local"))
        local = connect(
            StdioServerParameters(
                command=str(EXECUTABLE),
                args=["mcp"],
                env=server.command.env,
                cwd=repository(tmp_path / "app") / "src",
            )
        )
        http = httpx2.AsyncClient(headers=user.headers, timeout=60, trust_env=False)
        remote = connect(streamable_http_client(f"{server.url}/mcp", http_client=http))

        scope = local.add_document(filename="a.md", content="The quokka.").project_id
        [hit] = remote.search_documents(query="quokka", project_id=scope)["items"]
        remote.edit_document(
            document_id=hit["document_id"], version=1, content="B.", project_id=scope
        )

        assert local.read_document(document_id=hit["document_id"]).content == "B."
        assert remote.tools().keys() == local.tools().keys()
        assert {event.interface for event in user.list("/v1/events")} == {"mcp"}
        problem(server.http.post("/mcp", json={}), 401, "unauthenticated")
        connect.close()


def test_the_tools_say_what_a_document_lacks(agent):
    added = agent.add_document(filename="a.eml", content="Content-Type: image/png\n\nAAAA")
    [listed] = agent.list_documents()["items"]
    for document in (added, listed, agent.read_document(document_id=added.document_id)):
        assert document["omissions"] == [{"what": "attachment", "where": "attachment 1"}]


def test_escaped_text_is_found_and_edited_as_typed(agent):
    id = agent.add_document(filename="a.txt", content="120*80*60 cm").document_id
    agent.edit_document(document_id=id, version=1, old_text="120*80", content="120*90")
    [line] = agent.grep_documents(pattern=r"120\*90")["items"]
    assert line["text"] == "120*90*60 cm"
    assert agent.read_document(document_id=id).content == r"120\*90\*60 cm"
