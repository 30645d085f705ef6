"""workstead grant"""

from typing import Literal

import click

from ..application.documents.sharing import GiveGrant
from ..domain.identity import operator_for
from ..projections.grants import GrantRow
from .knowledge_options import ALL, base_option, user_option
from .terminal import escaped, json_option, open_workstead, print_json, report, shown_grantee, uid

grantee_argument = click.argument("grantee", metavar="[UID]", type=uid, required=False)
everyone_option = click.option("--everyone", is_flag=True, help="In place of a UID.")


@click.group()
def grant() -> None:
    """Share a knowledge base's global documents, stop sharing them, or see who has them."""


@grant.command()
@grantee_argument
@everyone_option
@click.option("--access", type=click.Choice(["read", "write"]), default="read", show_default=True)
@click.option("--accepted", is_flag=True, help="Let it join their searches without asking them.")
@user_option
@base_option
@json_option
def create(
    grantee: str | None,
    everyone: bool,
    access: Literal["read", "write"],
    accepted: bool,
    user: str,
    kb: str,
    as_json: bool,
) -> None:
    """Share a base with a user, or change their access."""
    _require_one(grantee, everyone)
    request = GiveGrant(access=access, accepted=accepted)
    row = open_workstead().sharing.grant(operator_for(user), kb, grantee, request).resource
    if as_json:
        print_json(_described(row))
        return
    click.echo(escaped(f"Shared {kb} with {grantee or 'everyone'}, to {access}."))
    if not row.accepted:
        click.echo("Their agents see it once they accept it. Pass --accepted to do that for them.")


@grant.command()
@grantee_argument
@everyone_option
@user_option
@base_option
def revoke(grantee: str | None, everyone: bool, user: str, kb: str) -> None:
    """End a grant, at once."""
    _require_one(grantee, everyone)
    outcome = open_workstead().sharing.revoke(operator_for(user), kb, grantee)
    named = f"grant of {kb} to {grantee or 'everyone'}"
    if outcome.position is None:  # A mistyped name must not pass for a revocation.
        raise click.ClickException(escaped(f"There is no {named}. See `workstead grant list`."))
    click.echo(escaped(f"Revoked the {named}."))


@grant.command("list")
@user_option
@base_option
@json_option
def list_grants(user: str, kb: str, as_json: bool) -> None:
    """List whom a base is shared with, newest first."""
    found = open_workstead().sharing.grants(operator_for(user), kb, ALL).items
    rows = [_described(row) for row in found]
    if not as_json:
        rows = [row | {"uid": shown_grantee(row["uid"])} for row in rows]
    report(rows, as_json, f"The base {kb!r} is shared with nobody.")


def _require_one(grantee: str | None, everyone: bool) -> None:
    if bool(grantee) == everyone:
        raise click.UsageError("Give either a UID or --everyone.")


def _described(row: GrantRow) -> dict[str, object]:
    return {"uid": row.grantee or None, "access": row.access, "accepted": bool(row.accepted)}
