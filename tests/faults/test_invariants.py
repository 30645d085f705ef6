"""The suite can fail: each invariant is broken on purpose."""

import pytest

from tests.faults.client import Client
from tests.faults.invariants import violations

ONCE = "acknowledged_writes_are_there_once"


@pytest.fixture
def database_url():
    return None


@pytest.fixture
def client(alice):
    client = Client("alice", "c", 1, lambda *args, **more: (alice.request(*args, **more), False))
    for write in ("create_base", "start", "link", "move", "upload", "add", "edit"):
        getattr(client, write)()
    return client


@pytest.fixture
def broken(workstead, client):
    assert violations(workstead, [client]) == {}
    return lambda: list(violations(workstead, [client]))


def test_a_write_that_was_lost(client, broken):
    client.conversations["acknowledged"] = "and never stored"
    assert broken() == [ONCE]


def test_a_write_that_was_made_twice(alice, client, broken):
    [title] = client.conversations.values()
    alice.start_conversation(title=title)
    assert broken() == [ONCE]


def test_an_upload_that_was_cut_short(alice, client, broken):
    [(path, content)] = client.files.items()
    (alice.workspace / path).write_bytes(content[:-1])
    assert broken() == [ONCE]


def test_a_project_without_its_directory(alice, broken):
    next(alice.workspace.glob("projects/*")).rmdir()
    assert broken() == ["managed_projects_have_directories"]


def test_a_directory_without_a_project(alice, broken):
    (alice.workspace / "projects/stray").mkdir()
    assert broken() == ["directories_have_projects"]


@pytest.mark.parametrize("files", ["docs/*", "raw/*", "versions/*/*"])
def test_a_document_without_its_files(alice, broken, files):
    for file in list(alice.workspace.parent.glob(f"knowledge/kb/{files}")):
        file.unlink()
    assert broken() == ["documents_have_their_files"]


def test_a_view_that_left_the_log(workstead, broken):
    workstead.database.write(("UPDATE view_conversations SET pinned = 1", ()))
    assert broken() == ["views_equal_a_rebuild"]


def test_an_event_that_was_altered(workstead, broken):
    workstead.database.write(("UPDATE events SET interface = 'mcp' WHERE position = 1", ()))
    assert broken() == ["chains_verify"]
