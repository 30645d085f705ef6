"""Fixtures for tests against a real, throwaway server. Pytest finds them by itself."""

from collections.abc import Iterator
from uuid import uuid4

import httpx2
import pytest

from . import Workstead
from .testing import TemporaryServer


@pytest.fixture(scope="session")
def workstead_server() -> Iterator[TemporaryServer]:
    """One server for all tests, with its `url` and a service's `token`."""
    with TemporaryServer() as server:
        yield server


@pytest.fixture
def workstead_client(workstead_server: TemporaryServer) -> Iterator[Workstead]:
    """A client that acts for a new user, so that no test sees another's data."""
    url, token = workstead_server.url, workstead_server.token
    # A proxy that the environment names could not reach this machine's loopback.
    with httpx2.Client(trust_env=False, timeout=60) as http:
        yield Workstead(url, token, on_behalf_of=f"user-{uuid4().hex}", http_client=http)
