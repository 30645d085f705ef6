"""Who could read this, and what did a guest do?"""

import json

from tests.support.client import ok
from tests.support.guests import GuestScope, share, unshare


def test_the_past_shows_who_could_read_and_what_guests_did(kb, alice, bob, service, auditor, cli):
    private = kb.of(alice.link("app")).add("private.md")
    share(alice, "bob", "write")
    document = GuestScope(bob).accept().add("minutes.md")
    share(service.acting_for("alice"), None)
    then = alice.list("/v1/events")[-1].position
    unshare(alice, "bob")

    def state(*options):
        return json.loads(cli("audit", "state", "--json", *options).stdout)

    def grants(*options):
        return [(it["grantee"], it["access"], it["accepted"]) for it in state(*options)["grants"]]

    base_id, everyone = state()["knowledge_bases"][0]["id"], (None, "read", True)
    for subject in (base_id, document.id):
        assert {*grants("--subject", subject, "--as-of", then)} == {
            ("bob", "write", True),
            everyone,
        }
        assert {*grants("--subject", subject)} == {("bob", None, False), everyone}
    assert grants("--subject", private.id) == []
    assert "(everyone)" in cli("audit", "state").stdout
    changed = json.loads(cli("audit", "diff", "--from", then, "--json").stdout)
    assert [(it["kind"], it["field"]) for it in changed] == [
        ("grants", "access"),
        ("grants", "accepted"),
    ]

    [change] = state("--subject", document.id)["document_changes"]
    assert change["actor"] == "bob"
    events = map(json.loads, cli("audit", "log", "--actor", "bob", "--json").stdout.splitlines())
    assert [(it["uid"], it["type"]) for it in events] == [
        ("alice", "workstead.GrantAccepted"),
        ("alice", "workstead.DocumentAdded"),
    ]

    # The question outlives the base.
    ok(alice.delete("/v1/knowledge/kb?confirm=kb"), 204)
    found = auditor.acting_for("alice").list("/v1/knowledge/kb/grants", as_of=then)
    assert [(it.uid, it.access) for it in found] == [(None, "read"), ("bob", "write")]
    assert {access for _, access, _ in grants()} == {None}
