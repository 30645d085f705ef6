"""A stock generator's client, against a real server."""

import re
import subprocess
import sys
from importlib import import_module
from io import BytesIO

import pytest


@pytest.mark.parametrize("database_url", [None])
def test_openapi_python_client_reaches_every_kind_of_body(server, tmp_path, monkeypatch):
    (tmp_path / "spec.json").write_bytes(server.http.get("/openapi.json").content)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')  # They only format the code.
    options = "generate --path spec.json --config config.json --meta none --output-path stock"
    command = [sys.executable, "-m", "openapi_python_client", *options.split()]
    told = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    # The one warning that docs/api.md tells of.
    assert re.findall(r"^(?:WARNING|ERROR|Unable).*\n\n(.*)", told, re.M) == [
        "Unsupported content type text/markdown"
    ]

    monkeypatch.syspath_prepend(tmp_path)
    models, File = import_module("stock.models"), import_module("stock.types").File
    token = server.command.token("alice")
    with import_module("stock").AuthenticatedClient(
        server.url, token, timeout=60, httpx_args={"trust_env": False}
    ) as client:

        def call(route, *path, **arguments):
            return import_module(f"stock.api.{route}").sync(*path, client=client, **arguments)

        content = bytes(range(256))
        call("workspace.upload_file", path="a.json", body=File(BytesIO(content)))
        assert call("workspace.download_file", path="a.json").payload.read() == content
        assert call("workspace.download_file", path="b").code == "path_not_found"
        assert [entry.name for entry in call("workspace.list_tree").items] == ["a.json"]

        call("knowledge.create_knowledge_base", body=models.CreateKnowledgeBase(name="kb"))
        form = models.AddDocumentBody(file=File(BytesIO(b"# One"), "a.md"))
        document = call("documents.add_document", "kb", body=form)
        call("documents.edit_document", "kb", document.id, body=File(BytesIO("# 二".encode())))
        assert call("documents.get_document_content", "kb", document.id) == "# 二"

        events = call("events.list_events").items
        assert isinstance(events[0], models.FileWrittenEvent)
        assert events[0].data.content.size == 256
        assert re.findall(r"^id: (.*)", call("events.stream_events", duration=0), re.M) == [
            event.position for event in events
        ]
