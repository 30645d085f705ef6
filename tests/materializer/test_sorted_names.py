"""A large directory's names are kept between pages, and are never stale."""

import os
import shutil
import stat
import weakref
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from tests.support.server import wait_until
from workstead.materializer.fs import name_watch, sorted_names, syscalls
from workstead.materializer.fs.directory import Directory
from workstead.materializer.fs.ordering import SORT_KEYS
from workstead.materializer.recent import Recent

NAMES = ["a", "A", "a1", "a01", "a10", "a.b", "é", "e\u0301", "中", "\udcff", "new\nline", "z"]
FUSE = 0x65735546


@pytest.fixture
def place(tmp_path, monkeypatch):
    monkeypatch.setattr(sorted_names, "LARGE", 3)
    monkeypatch.setattr(sorted_names, "_BATCH", 2)
    (place := tmp_path / "large").mkdir()
    for name in "12345":
        (place / name).touch()
    return place


@pytest.fixture
def reads(monkeypatch):
    """Each time that a whole directory is read."""
    reads, read = [], sorted_names._read

    def counted(fd, order, limit=None):
        reads.extend([] if limit else [order])
        return read(fd, order, limit)

    monkeypatch.setattr(sorted_names, "_read", counted)
    return reads


def listed(place, order="bytes", first=b""):
    with Directory.at(place) as directory:
        return list(sorted_names.sorted_names(directory.fd, order, first))


def names(place):
    return [name for name, _ in listed(place)]


def change_at_random(random, place):
    one, other = (place / name for name in random.sample(NAMES, 2))
    if not os.path.lexists(one):
        random.choice([Path.touch, Path.mkdir, os.mkfifo, lambda it: it.symlink_to(".")])(one)
    elif random.random() < 0.4:
        (os.rmdir if stat.S_ISDIR(one.lstat().st_mode) else os.unlink)(one)
    elif os.path.lexists(other):
        with Directory.at(place) as directory:
            syscalls.exchange(directory.fd, one.name, directory.fd, other.name)
    else:
        one.rename(other)


@pytest.mark.parametrize("filesystem", ["this one", name_watch._NFS, FUSE])
def test_each_change_shows_at_once_from_any_place_in_both_orders(place, filesystem, monkeypatch):
    if filesystem != "this one":
        monkeypatch.setattr(name_watch, "filesystem_type", lambda fd: filesystem)
    random = Random(1)
    for _ in range(150):
        for _ in range(random.randrange(3)):
            change_at_random(random, place)
        for order, key in SORT_KEYS.items():
            kinds = {it.name: stat.S_IFMT(it.lstat().st_mode) for it in place.iterdir()}
            first = key(random.choice(["", *NAMES]), random.random() < 0.5)
            keyed = sorted((key(it, kind == stat.S_IFDIR), it, kind) for it, kind in kinds.items())
            assert listed(place, order, first) == [
                (name, kind if kind in (stat.S_IFDIR, stat.S_IFREG) else 0)
                for at, name, kind in keyed
                if at >= first
            ]


def test_a_directory_is_read_once_while_it_is_written_to(place, reads):
    for name in "6789":
        (place / name).touch()
        assert names(place)[-1] == name
    assert reads == ["bytes"]


def test_changes_by_other_requests_neither_repeat_nor_skip_a_name(place):
    with Directory.at(place) as directory:
        slow = (name for name, _ in sorted_names.sorted_names(directory.fd, "bytes"))
        assert [next(slow), next(slow)] == ["1", "2"]
        (place / "1").unlink()
        assert names(place) == list("2345")
        assert list(slow) == list("345")


def test_more_changes_than_the_queue_holds_lose_none(place, tmp_path):
    busy = Path(shutil.copytree(place, tmp_path / "busy"))
    assert names(place) == names(busy)
    queue = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for _ in range(queue // 4 + 1):
        os.rename(f"{busy}/1", f"{busy}/0")
        os.rename(f"{busy}/0", f"{busy}/1")
    (place / "6").touch()
    assert names(place) == list("123456")


def test_a_directory_made_again_has_none_of_the_old_names(place):
    assert names(place) == list("12345")
    shutil.rmtree(place)
    place.mkdir()
    (place / "new").touch()
    assert names(place) == ["new"]


def test_times_vouch_only_for_a_reading_from_a_later_tick(place, reads, monkeypatch):
    clock = SimpleNamespace(monotonic_ns=lambda: 0)
    monkeypatch.setattr(name_watch, "time", clock)
    monkeypatch.setattr(name_watch, "filesystem_type", lambda fd: name_watch._NFS)
    monkeypatch.setattr(name_watch, "_times", lambda fd: (1, 1))
    for name in "67":
        (place / name).touch()
        assert names(place)[-1] == name
    (place / "8").touch()
    clock.monotonic_ns = lambda: 10**9
    assert names(place) == names(place) == names(place) == list("12345678")
    assert len(reads) == 3


def test_what_is_kept_is_bounded_and_goes_without_another_request():
    recent = Recent(3, len)
    for key, value in (("old", "ab"), ("new", "cd"), ("huge", "efgh")):
        recent.put(key, value)
    assert [recent.get(key) for key in ("old", "new", "huge")] == [None, "cd", None]
    brief, value = Recent(3, len, seconds=0.02), {"name"}
    brief.put("key", value)
    kept = weakref.ref(value)
    del value
    wait_until(lambda: kept() is None)
