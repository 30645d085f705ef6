"""What the command loads as it starts."""

import subprocess
import sys

import pytest

from workstead.cli.main import COMMANDS

LIST_MODULES = """
import sys
from workstead.cli.main import main
main(sys.argv[1:], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""
FOR_SERVERS_AND_SEARCH = {"asyncio", "fastapi", "mcp", "numpy", "psycopg", "uvicorn"}


def start(*arguments):
    command = [sys.executable, "-c", LIST_MODULES, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return result.stdout, set(result.stderr.split())


def test_help_lists_every_command_and_loads_none():
    output, modules = start("--help")
    listed = [line.split()[0] for line in output.partition("Commands:\n")[2].splitlines()]
    assert listed == list(COMMANDS)
    assert modules & {"pydantic", "workstead.bootstrap"} == set()


@pytest.mark.parametrize("command", ["run", "runs"])
def test_what_a_hook_calls_loads_no_large_library_that_it_does_not_use(command):
    assert start(command, "--help")[1] & FOR_SERVERS_AND_SEARCH == set()
