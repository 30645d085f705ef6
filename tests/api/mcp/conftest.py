"""The SDK's own client."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from tests.support.client import Record
from workstead.api.mcp.boundary import ToolCaller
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

        def connect(server, **options):
            opening = portal.wrap_async_context_manager(Client(server, **options))
            return Agent(portal, stack.enter_context(opening))

        connect.close = stack.close
        yield connect


@pytest.fixture
def agent_in(workstead, connect):
    """Alice's agent, in process: as on stdio in a directory, or with None as over HTTP."""

    def agent_in(directory, **options):
        caller = Caller(Role.AGENT, "alice", "alice", None, Interface.MCP)
        tool_caller = ToolCaller(workstead, caller, directory and Path(directory))
        return connect(create_server(lambda context: tool_caller), **options)

    return agent_in
