"""workstead audit"""

import csv
import json

import pytest

from tests.support.client import ok
from workstead.application.commit.unit_of_work import system
from workstead.cli import audit as commands
from workstead.domain.checkout import Checkout, checkout_ids


@pytest.fixture
def audit(cli):
    return lambda *words, status=0: cli("audit", *words, status=status).output


def positions(output):
    return [int(json.loads(line)["position"]) for line in output.splitlines()]


def test_one_command_says_which_directory_and_who_changed_it(audit, alice, service, clock):
    project = alice.link("old")
    conversation = alice.start_conversation(project_id=project.id)
    alice.link("new")
    tuesday = clock().isoformat()
    clock.advance(days=1)
    service.acting_for("alice").relink(project, "new")
    question = ("state", "--as-of", tuesday, "--subject", conversation.id)
    state = json.loads(audit(*question, "--json"))
    del conversation["project"]
    assert state["conversations"] == [conversation]
    assert state["projects"] == alice.projects(as_of=4, q="old")
    changes = state["workdir_changes"]
    assert [(c["when"], c["type"], c["workdir_path"], c["actor"][:7]) for c in changes] == [
        ("by then", "ProjectCreated", "old", "alice"),
        ("by then", "ConversationBound", None, "alice"),
        ("since", "ProjectRelinked", "new", "service"),
    ]
    assert audit(*question).splitlines()[-1].split() == [*map(str, changes[-1].values())]
    assert "Check the id" in audit(*question, "--user", "bob", status=1)
    assert [[*row.values()] for row in json.loads(audit("diff", "--from", tuesday, "--json"))] == [
        ["projects", "alice", project.id, "workdir_path", "old", "new"],
        ["conversations", "alice", conversation.id, "workdir_path", "old", "new"],
    ]
    assert "no offset" in audit("state", "--as-of", "2026-03-14", status=2)


def test_the_log_is_filtered_and_followed(audit, alice, bob, clock, monkeypatch):
    first = alice.start_conversation()
    clock.advance(hours=1)
    bob.start_conversation()
    for options, expected in {
        ("--user", "bob", "--until", 5): [4, 5],
        ("--subject", first.id, "--since", 3): [3],
        ("--type", "ProjectCreated", "--type", "workstead.ConversationBound"): [1, 3, 4, 6],
        ("--actor", "bob", "--type", "ProjectCreated"): [4],
        ("--credential", ok(alice.get("/v1/events"))["items"][0].credential): [1, 2, 3],
        ("--conversation", first.id): [],
        ("--since", clock().isoformat()): [4, 5, 6],
    }.items():
        assert positions(audit("log", "--json", *options)) == expected
    pauses = [alice.start_conversation]

    def pause(seconds):
        if not pauses:
            raise KeyboardInterrupt
        pauses.pop()()

    monkeypatch.setattr(commands, "sleep", pause)
    assert positions(audit("log", "--json", "--follow", "--user", "alice")) == [1, 2, 3, 7, 8, 9]


def test_a_checkout_can_be_the_subject(audit, alice, workstead):
    checkout = Checkout.record(next(checkout_ids("/code/app")), "/code/app")
    with workstead.uow_factory.open(system("alice")) as uow:
        uow.commit(checkout)
    assert positions(audit("log", "--json", "--subject", checkout.id)) == [1]
    state = json.loads(audit("state", "--json", "--subject", checkout.id))
    assert ([row["path"] for row in state["checkouts"]], state["workdir_changes"]) == (
        ["/code/app"],
        [],
    )


def test_users_text_stays_text(audit, sign_in):
    title = "=1+1\x1b[2J\x9b\u202e\n报告"
    sign_in("=me").start_conversation(title=title)
    outputs = [audit("log", "--format", style) for style in ("table", "jsonl", "csv")]
    for output in (*outputs, audit("state"), audit("diff", "--from", 0)):
        assert "报告" in output
        assert output.replace("\n", "").isprintable()
    assert json.loads(outputs[1].splitlines()[1])["data"]["title"] == title
    row = list(csv.DictReader(outputs[2].splitlines()))[1]
    assert (row["uid"], row["actor"], json.loads(row["data"])["title"]) == ("'=me", "'=me", title)


def test_verify_reports_and_sets_its_exit_status(audit, alice, workstead, tmp_path):
    alice.start_conversation()
    audit("checkpoint", kept := tmp_path / "heads.json")
    assert kept.read_text() == audit("checkpoint")
    assert "File exists" in audit("checkpoint", kept, status=1)
    counts = "Events: 3. Chains: 1. Erased chains: 0."
    assert audit("verify", "--against", kept) == f"The log is intact. {counts}\n"
    kept.write_text("{}")
    assert "is not a checkpoint" in audit("verify", "--against", kept, status=1)
    workstead.database.write(("UPDATE events SET actor = 'eve' WHERE position = 2", ()))
    assert audit("verify", status=1).splitlines() == [
        "Position 2, changed: The event does not match its hash. User: alice",
        f"The log is NOT intact. {counts}",
    ]
