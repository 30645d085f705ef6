"""From starting an MCP server to having its list of tools."""

import statistics
import sys
import time

import anyio
from mcp import Client, StdioServerParameters

from benchmarks.rig import ratio
from tests.support.server import EXECUTABLE, Command

EMPTY = "from mcp.server.mcpserver import MCPServer; MCPServer('empty', log_level='ERROR').run()"


def mcp_start(new_site):
    site = new_site()
    env = Command(site.home, site.database_url).env

    async def start(command, *arguments):
        began = time.perf_counter()
        async with Client(
            StdioServerParameters(command=command, args=arguments, env=env)
        ) as client:
            await client.list_tools()
            return time.perf_counter() - began

    rounds = [
        (anyio.run(start, str(EXECUTABLE), "mcp"), anyio.run(start, sys.executable, "-c", EMPTY))
        for _ in range(8)
    ]
    ours, empty = map(statistics.median, zip(*rounds[1:], strict=True))
    yield ratio("`workstead mcp` to its tool list / an empty server", ours, empty, 2)
