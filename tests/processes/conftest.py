import pytest

from tests.support.server import Server


@pytest.fixture
def servers(server, home, database_url):
    with Server(home, database_url) as other:
        yield server, other
