"""workstead knowledge list, and remove."""

import json

import pytest

from tests.support.scope_client import ScopeClient


@pytest.fixture
def knowledge(cli, alice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("notes/a.md", "notes/sub/a.md", "notes/b.md", "other/a.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"Text of {name}.")

    def knowledge(*words, status=0):
        return json.loads(
            cli("knowledge", *words, "--user", "alice", "--json", status=status).stdout
        )

    return knowledge


def names(rows):
    return [row["filename"] for row in rows]


def test_a_document_is_removed_by_name_id_or_the_file_that_it_came_from(knowledge, tmp_path):
    assert knowledge("list") == []
    knowledge("sync", "notes")
    listed = knowledge("list")
    assert names(listed) == ["a.md", "b.md", "sub/a.md"]
    assert [it["result"] for it in knowledge("remove", "other/a.md", status=1)] == ["failed"]
    assert names(knowledge("remove", "notes/sub/a.md")) == ["sub/a.md"]
    knowledge("remove", "notes/sub/a.md", status=1)
    assert names(knowledge("remove", "b.md", listed[1]["id"])) == ["b.md"]
    assert names(knowledge("list")) == ["a.md"]
    assert names(knowledge("list", "--trash")) == ["b.md", "sub/a.md"]
    assert (tmp_path / "notes/sub/a.md").exists()


def test_they_keep_to_the_scope_and_respect_a_lock(knowledge, alice, cli, monkeypatch):
    everywhere = ScopeClient.create(alice, "default")
    own, shared = everywhere.of(alice.link("reports")), everywhere.add("global.md")
    own.add("free.md")
    own.lock(own.add("locked.md"))
    monkeypatch.chdir(alice.workspace / "reports")
    assert names(knowledge("list", "--include-global")) == ["free.md", "global.md", "locked.md"]
    results = knowledge("remove", "global.md", shared.id, "locked.md", "free.md", status=1)
    assert [it["result"] for it in results] == ["failed", "failed", "failed", "trashed"]
    assert names(knowledge("list", "--project", "global")) == ["global.md"]
    assert "locked.md" in cli("knowledge", "list", "--user", "alice").stdout
    for mistyped in (("--kb", "typo"), ("--project", "typo")):
        assert "There is no" in cli("knowledge", "list", *mistyped, status=1).stderr
