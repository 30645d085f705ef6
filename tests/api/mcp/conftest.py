"""The SDK's own client, and real git repositories."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from tests.support.client import Record
from workstead.api.mcp.boundary import Visitor
from workstead.api.mcp.server import create_server
from workstead.domain.identity import Caller, Interface, Role


class Agent:
    """`agent.add_document(…)` asserts success, and `agent.refused("add_document", …)` an error."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __getattr__(self, tool):
        def call(**arguments):
            result = self.portal.call(self.client.call_tool, tool, arguments)
            assert not result.is_error, result.content
            return Record(result.structured_content)

        return call

    def refused(self, tool, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error, result
        return result.content[0].text

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def filenames(self, **arguments):
        return [item["filename"] for item in self.list_documents(**arguments)["items"]]


@pytest.fixture
def connect():
    with start_blocking_portal() as portal, ExitStack() as stack:

        def connect(server):
            client = stack.enter_context(portal.wrap_async_context_manager(Client(server)))
            return Agent(portal, client)

        connect.close = stack.close
        yield connect


@pytest.fixture
def agent_in(workstead, connect):
    """Alice's agent, in process: as on stdio in a directory, or with None as over HTTP."""

    def agent_in(directory):
        caller = Caller(Role.AGENT, "alice", "alice", None, Interface.MCP)
        visitor = Visitor(workstead, caller, directory and Path(directory))
        return connect(create_server(lambda context: visitor))

    return agent_in


@pytest.fixture
def git(tmp_path):
    def git(directory, *arguments):
        options = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"]
        subprocess.run(
            ["git", *(part for option in options for part in ("-c", option)), *arguments],
            cwd=directory,
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)},
            check=True,
            capture_output=True,
        )

    return git


@pytest.fixture
def repository(git):
    def repository(path):
        (path / "src").mkdir(parents=True)
        git(path, "init")
        git(path, "commit", "--allow-empty", "-m", "First")
        return path

    return repository
