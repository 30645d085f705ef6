"""The command's entry point."""

import gc
from importlib import import_module
from typing import Any

import click

from ..domain.errors import WorksteadError

# By `module.name`. Each is imported when it is used, so that none pays for another's libraries.
COMMANDS = {
    "audit": "audit.audit",
    "backup": "backup.backup",
    "gc": "gc.gc",
    "grant": "grant.grant",
    "import": "importing.import_",
    "knowledge": "knowledge.knowledge",
    "mcp": "mcp.mcp",
    "project": "project.project",
    "pair": "pair.pair",
    "projections": "projections.projections",
    "restore": "backup.restore",
    "run": "run.run",
    "runs": "runs.runs",
    "serve": "serve.serve",
    "token": "token.token",
    "user": "user.user",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(".")
        return getattr(import_module(f".{module}", __package__), name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WorksteadError as error:
            from .terminal import escaped  # It loads the application, which `--version` need not.

            lines = map(escaped, str(error).split("\n"))
            raise click.ClickException("\n".join(lines)) from error


@click.group(cls=Commands)
@click.version_option(package_name="workstead")
def main() -> None:
    """The project layer for AI agent platforms.

    WORKSTEAD_HOME says where the data is, and WORKSTEAD_DATABASE_URL selects PostgreSQL.
    """
    # Collect garbage less often: a replay holds thousands of events, and the default is 700.
    gc.set_threshold(20_000)
