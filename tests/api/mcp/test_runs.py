"""Every tool over HTTP, as each role and with the tokens of runs."""

import pytest

from tests.support.client import Record, ok, problem
from tests.support.scope_client import ScopeClient
from workstead.api.mcp import tools

READING = [tool.__name__ for tool in tools.READING]
WRITING = [tool.__name__ for tool in (*tools.ADDING, *tools.CHANGING)]
CONTENT = ["search_documents", "grep_documents", "read_document"]


def send(user, tool, **arguments):
    params = {"name": tool, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return user.post("/mcp", {"Accept": "application/json, text/event-stream"}, json=message)


def call(user, tool, **arguments):
    """The result, or the code of the refusal."""
    result = ok(send(user, tool, **arguments)).result
    if result.isError:
        return result.content[0].text.split(": ")[1]
    return result.structuredContent


def refusals(user, arguments, **scope):
    results = {tool: call(user, tool, **arguments[tool], **scope) for tool in READING + WRITING}
    return {tool: result for tool, result in results.items() if not isinstance(result, Record)}


@pytest.fixture
def conversation(alice):
    return alice.start_conversation(project_id=alice.link("app").id)


@pytest.fixture
def token_of_run(alice, conversation):
    def token_of_run(conversation=conversation, **fields):
        return alice.as_run(alice.start_run(conversation, **fields))

    return token_of_run


@pytest.fixture
def sound_arguments(alice, conversation):
    """By tool. Call it after the run starts, so that the run may see the trashed document."""

    def sound_arguments():
        scope = ScopeClient.create(alice, "default").of(conversation.project)
        live, trashed = scope.add("live.md"), scope.trash(scope.add("trashed.md"))
        return {tool: {} for tool in READING} | {
            "search_documents": {"query": "draft"},
            "grep_documents": {"pattern": "draft"},
            "read_document": {"document_id": live.id},
            "add_document": {"filename": "new.md", "content": "New."},
            "restore_document": {"document_id": trashed.id},
            "edit_document": {"document_id": live.id, "version": 1, "content": "Edited."},
            "append_document": {"document_id": "log.md", "text": "More."},
            "revert_document": {"document_id": live.id, "version": 1},
            "rename_document": {"document_id": "live.md", "filename": "renamed.md"},
            "delete_document": {"document_id": live.id},
        }

    return sound_arguments


@pytest.mark.parametrize("role", ["user", "agent", "service", "auditor"])
def test_each_role_has_its_tools(role, sign_in, conversation, sound_arguments):
    user = sign_in("alice", role).acting_for("alice")
    refused = dict.fromkeys(CONTENT + WRITING if role == "auditor" else [], "forbidden")
    assert refusals(user, sound_arguments(), conversation_id=conversation.id) == refused


@pytest.mark.parametrize(("access", "refused"), [("write", []), ("read", WRITING)])
def test_a_run_needs_no_scope_argument(access, refused, token_of_run, sound_arguments):
    agent = token_of_run(access=access)
    assert refusals(agent, sound_arguments()) == dict.fromkeys(refused, "forbidden")


def test_a_run_can_name_no_other_scope(alice, conversation, token_of_run, sound_arguments):
    agent, arguments = token_of_run(alice.start_conversation()), sound_arguments()
    for scope in (
        {"project_id": conversation.project_id},
        {"conversation_id": conversation.id},
        {"cwd": str(alice.workspace / "app")},
        {"cwd": str(alice.workspace / "missing")},
    ):
        assert refusals(agent, arguments, **scope) == dict.fromkeys(READING + WRITING, "forbidden")
    assert refusals(agent, arguments, project_id="global") == {
        **dict.fromkeys(WRITING, "forbidden"),
        "read_document": "document_not_found",
    }


def test_a_run_may_repeat_its_own_scope(alice, conversation, token_of_run):
    agent = token_of_run()
    alice.link("app/inner")
    for scope in (
        {},
        {"project_id": conversation.project_id},
        {"conversation_id": conversation.id},
        {"cwd": str(alice.workspace / "app" / "inner")},
    ):
        assert call(agent, "get_context", **scope).project_id == conversation.project_id


def test_only_a_run_that_may_write_makes_the_default_base(alice, token_of_run):
    note = {"filename": "note.md", "content": "A note."}
    assert call(token_of_run(access="read"), "add_document", **note) == "forbidden"
    assert alice.list("/v1/knowledge") == []
    assert call(token_of_run(), "add_document", **note).filename == "note.md"


def test_the_token_of_a_run_that_ended_calls_no_tool(token_of_run, clock):
    agent = token_of_run(expires_in=60)
    clock.advance(seconds=60)
    for tool in READING + WRITING:
        problem(send(agent, tool), 401, "unauthenticated")


def test_a_run_leaves_a_global_note_for_a_conversation_in_another_project(alice, token_of_run):
    note = {"filename": "notes/index.md", "content": "Fridays.", "project_id": "global"}
    assert call(token_of_run(), "add_document", **note) == "forbidden"
    writer = token_of_run(global_notes=True)
    assert call(writer, "add_document", **note | {"filename": "rules.md"}) == "forbidden"
    assert call(writer, "add_document", **note).project_id == "global"
    context = call(token_of_run(alice.start_conversation()), "get_context")
    assert [it.text.strip() for it in context.notes] == ["Fridays."]
