import pytest

from workstead.materializer.fs.syscalls import time_tick
from workstead.materializer.history.snapshots import snapshot
from workstead.materializer.history.store import ContentStore


@pytest.fixture
def store(tmp_path):
    return ContentStore(tmp_path / "history")


@pytest.fixture
def take(store, root):
    def take(budget=2**40, **options):
        with store.writing() as writer:
            return snapshot(writer, root, budget=budget, **options)

    return take


@pytest.fixture
def settle(tmp_path):
    """Waits until the volume's clock has left all earlier changes out of the racy window."""
    clock = tmp_path / "clock"

    def now():
        clock.touch()
        return clock.stat().st_ctime_ns

    def settle():
        until = now() + time_tick(now())
        while now() <= until:
            pass

    return settle
