"""The file tools, over HTTP with a run's token."""

import pytest

from tests.api.mcp.test_runs import call
from tests.support import samples
from tests.support.client import ok
from tests.support.files import Files
from workstead.api.mcp import budget
from workstead.api.schemas.files import FileMatchPage, FileText

READING = {"list_files": {}, "read_file": {"path": "a.txt"}, "grep_files": {"pattern": "a"}}
WRITING = {
    "write_file": {"path": "new.txt", "content": "New."},
    "edit_file": {"path": "a.txt", "old_text": "one", "new_text": "two"},
    "move_file": {"from": "a.txt", "to": "b.txt"},
    "delete_file": {"path": "a.txt"},
}


@pytest.fixture
def conversation(alice):
    return alice.start_conversation(project_id=alice.link("app").id)


@pytest.fixture
def files(alice, conversation):
    files = Files(alice, conversation)
    files.write("a.txt", b"one\r\n")
    return files


def offered(user):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    answer = user.post("/mcp", {"Accept": "application/json, text/event-stream"}, json=message)
    return {tool.name: tool for tool in ok(answer).result.tools}


def test_only_a_run_is_offered_them(alice, conversation):
    of_run = offered(alice.as_run(alice.start_run(conversation)))
    assert of_run.keys() - offered(alice).keys() == {*READING, *WRITING}
    assert list(of_run["move_file"].inputSchema.properties) == ["from", "to"]


def test_a_run_that_may_only_read_writes_nothing(alice, conversation, files):
    agent = alice.as_run(alice.start_run(conversation, access="read"))
    assert {call(agent, tool, **it) for tool, it in WRITING.items()} == {"forbidden"}
    assert [entry.path for entry in call(agent, "list_files", path=".")["items"]] == ["a.txt"]
    assert call(agent, "read_file", path="./a.txt").content == "one\r\n"


def test_what_the_tools_write_is_the_runs_and_can_be_undone(alice, conversation, files):
    files.write("brief.pdf", samples.pdf((12, "Paint the door green.")))
    agent = alice.as_run(run := alice.start_run(conversation))
    assert "Paint the door green." in call(agent, "read_file", path="brief.pdf").content
    assert call(agent, "write_file", path="a.txt", content="") == "path_exists"
    assert call(agent, "write_file", path="c.json", content='{"a": null}').size == 11
    assert call(agent, "edit_file", path="c.json", old_text="null", new_text="").replacements == 1
    assert call(agent, "edit_file", **WRITING["edit_file"]).replacements == 1
    assert call(agent, "edit_file", **WRITING["edit_file"]) == "no_match"
    assert files.versions("a.txt")[0].run_id == run.id
    assert call(agent, "move_file", **WRITING["move_file"]).path == "b.txt"
    assert call(agent, "delete_file", path="brief.pdf").path == "brief.pdf"
    found = call(agent, "grep_files", pattern="two$", glob="*.txt")
    assert found["items"] == [{"path": "b.txt", "line": 1, "text": "two"}]
    alice.finish_run(run)
    alice.undo(run)
    workdir = alice.workspace / "app"
    assert sorted(it.name for it in workdir.iterdir()) == ["a.txt", "brief.pdf"]
    assert (workdir / "a.txt").read_bytes() == b"one\r\n"


def test_results_page_by_size_and_lose_nothing(alice, conversation, files):
    files.write("zh.txt", text := "报告" * 6000 + "\r\n" + ("结论" * 100 + "\r\n") * 60)
    agent = alice.as_run(alice.start_run(conversation))
    read, place = [], {"offset": 0}
    while place["offset"] is not None:
        page = call(agent, "read_file", path="zh.txt", **place)
        assert budget.fits(FileText.model_validate(page))
        read.append(page.content)
        place = {"offset": page.next_offset, "column": page.next_column}
    assert "".join(read) == text
    lines, cursor = [], ""
    while cursor is not None:
        page = call(agent, "grep_files", pattern="结论", cursor=cursor)
        assert budget.fits(FileMatchPage.model_validate(page))
        lines, cursor = lines + [it.line for it in page["items"]], page.next_cursor
    assert lines == list(range(2, 62))


def test_a_path_may_start_with_the_workdirs_own(alice, conversation, files):
    agent, workdir = alice.as_run(alice.start_run(conversation)), alice.workspace / "app"
    assert call(agent, "write_file", path=f"{workdir}/b.txt", content="two").path == "b.txt"
    listed = call(agent, "list_files", path=str(workdir))["items"]
    assert [entry.path for entry in listed] == ["a.txt", "b.txt"]
    assert call(agent, "read_file", path=f"{workdir}a.txt") == "path_not_found"
    assert call(agent, "read_file", path=f"{workdir}/../app/a.txt") == "invalid_path"
