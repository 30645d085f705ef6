"""workstead mcp"""

from pathlib import Path

import click

from ..application.identity.tokens import FIRST_USER
from ..domain.identity import Caller, Interface, Role
from .terminal import open_workstead, uid


@click.command()
@click.option("--user", type=uid, default=FIRST_USER, show_default=True)
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The working directory. By default it is the client's root, or else this process's own.",
)
def mcp(user: str, cwd: Path | None) -> None:
    """Serve the documents of the working directory over MCP, on standard input and output."""
    # Imported here, so that listing the commands does not load the SDK.
    from ..api.mcp.boundary import ToolCaller
    from ..api.mcp.server import create_server

    try:
        directory = (cwd or Path()).resolve()
    except FileNotFoundError:
        raise click.ClickException("The working directory is deleted. Pass --cwd.") from None
    workstead = open_workstead()
    caller = Caller(Role.AGENT, user, user, None, Interface.MCP)
    tool_caller = ToolCaller(workstead, caller, directory, follows_roots=cwd is None)
    with workstead.following():
        create_server(lambda context: tool_caller).run("stdio")
