"""Erasure, export, backup and rebuilding, for those who share a base and for their guests."""

import json
import shutil
import tarfile

import pytest
from starlette.testclient import TestClient

from tests.operations.test_erasure import Crash, traces
from tests.support.client import User, ok, problem
from tests.support.guests import GuestScope, share
from tests.support.scope_client import ScopeClient
from workstead.api.app import create_app
from workstead.bootstrap import bootstrap
from workstead.domain.grant import Grant
from workstead.operations import erasure
from workstead.operations.erasure import NotErased, erase
from workstead.operations.restore import restore
from workstead.operations.views import rebuild_views
from workstead.settings import Settings
from workstead.store import log


@pytest.fixture
def written(kb, alice, bob):
    """A document that Bob wrote in Alice's base."""
    share(alice, "bob", "write")
    return GuestScope(bob).accept().add("minutes.md", "We meet on Friday.")


def test_an_erased_guest_leaves_only_their_uid_in_the_owners_records(
    written, kb, bob, workstead, cli, tmp_path
):
    ScopeClient.create(bob, "own").add("diary.md", "Bob's confidence.")
    cli("audit", "checkpoint", tmp_path / "heads.json")
    before = list(log.read(workstead.database, uid="alice"))

    erase(workstead, "bob")

    *kept, last = records = list(log.read(workstead.database))
    assert (kept, last.type, last.actor) == (before, "GrantRevoked", "workstead")
    assert kb.read(written) == "We meet on Friday."
    cli("audit", "verify", "--against", tmp_path / "heads.json")
    assert traces(workstead, "confidence") == []
    tables = {it for it in traces(workstead, "bob") if ".db" not in str(it)}
    assert tables == {"events", "view_grants", "view_grants_saved", "view_versions"}
    fields = [it._asdict() | {"data": ""} | json.loads(it.data) for it in records]
    assert {k for it in fields for k, v in it.items() if "bob" in str(v)} == {"actor", "grantee"}


def test_a_new_user_of_an_erased_guests_uid_has_what_everyone_has(written, service, workstead):
    carol, bob = service.acting_for("carol"), service.acting_for("bob")
    ScopeClient.create(carol, "handbook").add("rules.md", "Rest on Friday.")
    share(carol, None, base="handbook")
    GuestScope(bob, "carol", "handbook").leave()

    erase(workstead, "bob")

    for _ in ("as recorded", "after a rebuild"):
        problem(GuestScope(bob).get("/documents"), 404, "knowledge_base_not_found")
        assert [hit.owner for hit in ok(bob.get("/v1/search?q=Friday"))["items"]] == ["carol"]
        rebuild_views(workstead)
    share(service.acting_for("alice"), "bob")
    assert [hit.owner for hit in ok(bob.get("/v1/search?q=Friday"))["items"]] == ["carol"]


@pytest.mark.parametrize(("place", "step"), [(Grant, "accept"), (erasure, "_delete_rows")])
def test_a_rerun_finishes_a_guests_erasure(
    written, service, workstead, monkeypatch, event_types, place, step
):
    def crash(*arguments):
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(place, step, crash)
        with pytest.raises(Crash):
            erase(workstead, "bob")
    erase(workstead, "bob")
    assert service.acting_for("bob").list("/v1/knowledge", shared=True) == []
    assert event_types().count("GrantRevoked") == 1


def test_an_owner_whose_directory_is_away_stops_a_guests_erasure(written, workstead, tmp_path):
    root = workstead.home.of("alice").root
    shutil.move(root, tmp_path / "away")
    with pytest.raises(NotErased, match="a grant of the user 'alice'"):
        erase(workstead, "bob")
    shutil.move(tmp_path / "away", root)
    assert erase(workstead, "bob")


def test_nothing_of_an_erased_owner_remains_with_a_guest(written, bob, workstead, cli):
    erase(workstead, "alice")
    problem(GuestScope(bob).upload("late.md", "Text."), 404, "knowledge_base_not_found")
    assert (
        bob.list("/v1/knowledge", shared=True) == ok(bob.get("/v1/search?q=Friday"))["items"] == []
    )
    assert traces(workstead, "alice") == traces(workstead, "Friday") == []
    cli("audit", "verify")


def test_an_export_has_a_guests_grants_and_the_owners_documents(written, cli, tmp_path):
    def exported(uid):
        cli("user", "export", uid, file := tmp_path / f"{uid}.tar.gz")
        with tarfile.open(file) as archive:
            return {it.name: archive.extractfile(it).read() for it in archive if it.isfile()}

    owners, guests = exported("alice"), exported("bob")
    events = [json.loads(line) for line in owners["events/000000.jsonl"].splitlines()]
    assert [it["type"] for it in events if it["actor"] == "bob"] == [
        "GrantAccepted",
        "DocumentAdded",
    ]
    assert b"We meet on Friday." in owners.values()
    grant = json.loads(guests["grants.jsonl"])
    assert list(grant.values())[:4] == ["alice", "kb", "write", True]
    assert not any(b"Friday" in content for content in guests.values())


def test_a_restore_keeps_each_grant_as_it_was(written, alice, bob, service, cli, tmp_path):
    share(alice, "invited")
    share(alice, "erased")
    cli("user", "erase", "erased", "--yes")
    cli("backup", file := tmp_path / "all.tar.gz")

    restore(settings := Settings(home=tmp_path / "new"), file, bootstrap)

    with bootstrap(settings) as restored:
        restored.directories.step()
        http, grants = TestClient(create_app(restored)), "/v1/knowledge/kb/grants"
        assert User(http, alice.token).list(grants) == alice.list(grants)
        assert [(it.uid, it.accepted) for it in alice.list(grants)] == [
            ("invited", False),
            ("bob", True),
        ]
        guest = GuestScope(User(http, bob.token))
        assert guest.found("Friday") == ["minutes.md"]
        ok(guest.put(written, "We meet on Monday."))
