import pytest

from tests.faults.volume import CannotMount, Volume, may_mount
from tests.support.ci import skip_unless_in_ci
from tests.support.postgres import ThrowawayPostgres, find_binaries


@pytest.fixture
def postgres():
    """A PostgreSQL of the test's own, since it will be stopped."""
    if not find_binaries():
        pytest.skip("Skipped PostgreSQL's faults: install its server binaries.")
    with ThrowawayPostgres(durable=False) as server:
        yield server


@pytest.fixture
def volume(home):
    """The home on a tmpfs of its own."""
    try:
        with Volume(home) as volume:
            yield volume
    except CannotMount as reason:
        (skip_unless_in_ci if may_mount() else pytest.skip)(str(reason))
