"""The command's entry point."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from ..domain.errors import WorksteadError

# Each command's `module.name`, and its line in `--help`. A module is imported only when its command
# is used, so that none pays for another's libraries.
COMMANDS = {
    "audit": ("audit.audit", "Read the log, see past states, and check for tampering."),
    "backup": ("backup.backup", "Write the log, the tokens and all users' files to an archive."),
    "gc": ("gc.gc", "List or remove the directories of long-deleted conversations."),
    "grant": ("grant.grant", "Share a knowledge base, or stop sharing it."),
    "import": ("importing.import_", "Bring in another system's conversations and files."),
    "knowledge": ("knowledge.knowledge", "Add, sync, list, search and remove documents."),
    "mcp": ("mcp.mcp", "Serve the working directory's documents over MCP."),
    "project": ("project.project", "Mend projects after their directories changed on disk."),
    "pair": ("pair.pair", "Go on with a home and a database that do not match."),
    "projections": ("projections.projections", "Check and rebuild the views that queries read."),
    "restore": ("backup.restore", "Restore a backup into an empty home and database."),
    "run": ("run.run", "Run a command, and keep what is needed to undo its changes."),
    "runs": ("runs.runs", "See what runs changed, and take it back."),
    "serve": ("serve.serve", "Serve the API and the console."),
    "token": ("token.token", "Create, list and revoke bearer tokens."),
    "user": ("user.user", "List, export or erase users."),
}


class Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """The process starts here."""
        # Collect garbage less often: imports make many objects, and a replay holds thousands of
        # events. The default is 700.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)  # Or Python would search all of them again as it exits.
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name][0].split(".")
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
