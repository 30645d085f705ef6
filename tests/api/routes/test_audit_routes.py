"""An auditor's routes answer as the commands do."""

import json
from hashlib import sha256

from tests.support.client import ok, problem
from workstead.materializer.fs.lock import Lock

VERIFY, CHECKPOINT = "/v1/audit/verify", "/v1/audit/checkpoint"


def test_they_match_the_commands(auditor, kb, bob, workstead, cli):
    kb.add()
    bob.start_conversation()
    assert ok(auditor.get(CHECKPOINT)) == json.loads(cli("audit", "checkpoint").stdout)
    found = ok(auditor.post(VERIFY))
    assert (found.intact, found) == (True, json.loads(cli("audit", "verify", "--json").stdout))
    workstead.database.write(("UPDATE events SET actor = 'eve' WHERE position = 4", ()))
    found = ok(auditor.post(VERIFY, json={}))
    assert found == json.loads(cli("audit", "verify", "--json", status=1).stdout)
    assert (found.intact, [(it.position, it.uid) for it in found.faults]) == (False, [(4, "bob")])


def test_a_checkpoint_catches_a_chain_that_has_gone(auditor, alice, workstead):
    alice.start_conversation()
    kept = ok(auditor.get(CHECKPOINT))
    alice.start_conversation()
    assert ok(auditor.post(VERIFY, json={"checkpoint": kept})).intact
    # More than an ordinary JSON body holds.
    kept["chains"] += [{"id": f"{n:064}", "position": 1, "hash": "0" * 64} for n in range(7000)]
    faults = ok(auditor.post(VERIFY, json={"checkpoint": kept})).faults
    assert [fault.kind for fault in faults] == ["removed"]
    for body in (kept, {"checkpoint": {}}):
        problem(auditor.post(VERIFY, json=body), 422, "invalid_request")


def test_damage_is_named_without_the_hosts_paths(auditor, kb, home):
    kb.add(content="Text.\n")
    [version] = kb.directory.rglob(sha256(b"Text.\n").hexdigest())
    version.unlink()
    [damaged] = ok(auditor.post(VERIFY)).damaged
    assert damaged.endswith(f"'plan.md' is missing: {version.relative_to(home)}")


def test_one_verification_runs_at_a_time(auditor, workstead):
    with Lock(workstead.home.locks / "verify"):
        problem(auditor.post(VERIFY), 429, "too_many_requests")
    assert ok(auditor.post(VERIFY)).intact
