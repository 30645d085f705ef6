"""The command's entry point."""

from typing import Any

import click

from ..domain.errors import WorksteadError
from .serve import serve
from .token import token
from .user import user


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WorksteadError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, commands=[serve, token, user])
@click.version_option(package_name="workstead")
def main() -> None:
    """The project layer for AI agent platforms.

    WORKSTEAD_HOME says where the data is, and WORKSTEAD_DATABASE_URL selects PostgreSQL.
    """
