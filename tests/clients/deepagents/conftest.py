"""Deep Agents takes seconds to import, so fixtures and tests import it, and collection does not."""

import pytest


@pytest.fixture
def backend_of():
    from workstead_client.deepagents import WorksteadBackend

    return WorksteadBackend


@pytest.fixture
def run(workstead_client):
    with workstead_client.runs.start(workstead_client.conversations.start().id) as run:
        yield run


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
