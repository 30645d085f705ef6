"""workstead user"""

import click

from .terminal import inert, json_option, open_workstead, print_json, report, uid


@click.group()
def user() -> None:
    """See users, and where their files are."""


@user.command()
@click.argument("uid", type=uid)
@json_option
def show(uid: str, as_json: bool) -> None:
    """Print a user's directories, making them if this is their first use."""
    places = open_workstead().users.show(uid)._asdict()
    if as_json:
        print_json(places)
    else:
        for name, value in places.items():
            click.echo(f"{name:<10} {inert(value)}")


@user.command("list")
@json_option
def list_users(as_json: bool) -> None:
    """List the users."""
    rows = [found._asdict() for found in open_workstead().users.all()]
    report(rows, as_json, "There are no users yet.")
