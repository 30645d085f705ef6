"""One real server serves all these tests, and each test has a user of its own."""

from uuid import uuid4

import pytest

from tests.support.flaky_proxy import FlakyProxy
from workstead_client import AsyncWorkstead, Workstead


@pytest.fixture(autouse=True)
def _short_delays(monkeypatch):
    monkeypatch.setattr("workstead_client._retries.FIRST_DELAY", 0.001)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def proxy(workstead_server):
    with FlakyProxy(workstead_server.url) as proxy:
        yield proxy


@pytest.fixture
def uid():
    return f"爱丽丝 100%/{uuid4().hex}"


@pytest.fixture
def alice(proxy, workstead_server, uid):
    with Workstead(proxy.url + "/", workstead_server.token, on_behalf_of=uid) as client:
        yield client


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def async_alice(proxy, workstead_server, uid):
    async with AsyncWorkstead(proxy.url, workstead_server.token, on_behalf_of=uid) as client:
        yield client


@pytest.fixture
def conversation(alice):
    return alice.conversations.start()


@pytest.fixture
def files(alice, conversation):
    return alice.files(conversation.id)
