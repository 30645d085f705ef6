"""A real Deep Agents graph, with a scripted model, on a real server."""

import asyncio
import base64
from io import BytesIO

import pytest

from tests.support import pdfs

QUESTION = {"messages": [("user", "Plan the refund.")]}
POLICY = "The manager approves each refund."


def spreadsheet():
    from openpyxl import Workbook

    book, file = Workbook(), BytesIO()
    book.active.append(["Customer", "Refund"])
    book.active.append(["Acme", 120])
    book.save(file)
    return file.getvalue()


def through_the_backend(run, calls, *, is_async=False, **options):
    from deepagents import create_deep_agent

    from tests.support.scripted_model import scripted, tool_results
    from workstead_client.deepagents import WorksteadBackend

    def search_documents(query: str) -> str:
        """Search the project's documents."""
        return run.client.knowledge.search_all(query).items[0].text

    options = {"backend": WorksteadBackend(run), **options}
    agent = create_deep_agent(scripted(*calls), [search_documents], **options)
    state = asyncio.run(agent.ainvoke(QUESTION)) if is_async else agent.invoke(QUESTION)
    return tool_results(state["messages"])


async def through_mcp(url, token, calls):
    from deepagents import create_deep_agent
    from fastmcp import Client
    from langchain.mcp import MCPAdapter

    from tests.support.scripted_model import scripted, tool_results

    names = {"file_path": "path", "old_string": "old_text", "new_string": "new_text"}
    tools = {"grep": "grep_files", "delete": "delete_file"}
    model = scripted(
        *(
            (tools.get(tool, tool), {names.get(name, name): it for name, it in arguments.items()})
            for tool, arguments in calls
        )
    )
    async with MCPAdapter(Client(f"{url}/mcp", auth=token)) as adapter:
        agent = create_deep_agent(model, await adapter.list_tools())
        return tool_results((await agent.ainvoke(QUESTION))["messages"])


@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
@pytest.mark.parametrize("way", ["invoke", "ainvoke", "mcp"])
def test_an_agent_reads_searches_edits_and_is_undone(workstead_client, way):
    alice = workstead_client
    project = alice.projects.create("Support")
    alice.knowledge.create("default")
    alice.documents.add("default", POLICY, filename="refunds.md", project_id=project.id)
    conversation = alice.conversations.start(project_id=project.id)
    files = alice.files(conversation.id)
    before = {
        "claim.pdf": pdfs.document(pdfs.text(72, 72, "The parcel arrived broken.")),
        "old.txt": b"Stale.",
        "sums.xlsx": spreadsheet(),
        "todo.md": b"Refund: open\r\n",
    }
    for path, content in before.items():
        files.write(path, content)
    calls = [
        ("read_file", {"file_path": "/claim.pdf"}),
        ("read_file", {"file_path": "/sums.xlsx"}),
        ("search_documents", {"query": "who approves a refund"}),
        ("grep", {"pattern": "Refund: open"}),
        ("edit_file", {"file_path": "/todo.md", "old_string": "absent", "new_string": "x"}),
        ("edit_file", {"file_path": "/todo.md", "old_string": "open", "new_string": "paid"}),
        ("write_file", {"file_path": "/reply.md", "content": "We are sorry."}),
        ("delete", {"file_path": "/old.txt"}),
    ]

    with alice.runs.start(conversation.id) as run:
        if way == "mcp":
            results = asyncio.run(through_mcp(alice.url, run.token, calls))
        else:
            results = through_the_backend(run, calls, is_async=way == "ainvoke")

    assert [it.status for it in results] == ["success"] * 4 + ["error"] + ["success"] * 3
    shown = ["The parcel arrived broken.", "| Acme | 120 |", POLICY, "todo.md"]
    for result, text in zip(results, shown, strict=False):
        assert text in result.text
    assert files.read("todo.md") == "Refund: paid\r\n"
    assert [(it.change, it.path) for it in alice.runs.changes(run.id)] == [
        ("deleted", "old.txt"),
        ("added", "reply.md"),
        ("modified", "todo.md"),
    ]
    alice.runs.undo(run.id)
    assert {it.path: files.read_bytes(it.path) for it in files.list()} == before


@pytest.mark.parametrize("is_async", [False, True])
def test_images_and_another_backends_pdfs_still_come_as_bytes(run, backend_of, tmp_path, is_async):
    from deepagents.backends import CompositeBackend, FilesystemBackend

    pdf = pdfs.document(pdfs.text(72, 72, "The parcel arrived broken."))
    run.files.write("a.pdf", pdf)
    run.files.write("a.png", pdfs.SCAN.read_bytes())
    (tmp_path / "a.pdf").write_bytes(pdf)
    backend = CompositeBackend(backend_of(run), {"/local/": FilesystemBackend(tmp_path)})
    calls = [("read_file", {"file_path": it}) for it in ("/a.pdf", "/local/a.pdf", "/a.png")]

    ours, theirs, image = through_the_backend(run, calls, is_async=is_async, backend=backend)

    assert "The parcel arrived broken." in ours.text
    assert base64.b64decode(theirs.content[0]["base64"]) == pdf
    assert base64.b64decode(image.content[0]["base64"]) == pdfs.SCAN.read_bytes()


def test_a_large_result_is_offloaded_to_the_workdir_and_read_back(run):
    from deepagents import create_deep_agent

    from tests.support.scripted_model import scripted, tool_results
    from workstead_client.deepagents import WorksteadBackend

    def export() -> str:
        """Give all rows."""
        return "".join(f"Row {number}\n" for number in range(20_000))

    window = {"file_path": "/large_tool_results/call0", "offset": 12_345, "limit": 1}
    model = scripted(("export", {}), ("read_file", window))
    agent = create_deep_agent(model, [export], backend=WorksteadBackend(run))

    offloaded, read = tool_results(agent.invoke(QUESTION)["messages"])

    assert "/large_tool_results/call0" in offloaded.text
    assert read.text.endswith("\nRow 12345")
