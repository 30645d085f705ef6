"""What one request meets when the volume is full or read-only."""

import pytest

from tests.support.client import ok, problem


@pytest.fixture
def database_url(volume):
    """SQLite, opened once the volume is mounted."""


@pytest.mark.parametrize("fault", ["full", "read_only"])
def test_writes_are_refused_and_reads_go_on(alice, http, volume, fault):
    conversation = alice.start_conversation()
    with getattr(volume, fault)():
        problem(http.get("/readyz"), 503, "storage_unavailable")
        problem(alice.put("/v1/workspace/file?path=a", content="a"), 503, "storage_unavailable")
        assert alice.conversations() == [conversation]
        assert alice.workdir(conversation).workdir_path == conversation.workdir_path
    ok(http.get("/readyz"))
    ok(alice.put("/v1/workspace/file?path=a", content="a"), 201)
