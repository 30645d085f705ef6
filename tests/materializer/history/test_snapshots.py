import os
import shutil
from random import Random

import pytest

from tests.support.snapshots import changes, in_snapshot, not_kept, on_disk, write
from workstead.domain.errors import HistoryExpired, InvalidPath
from workstead.domain.paths import ROOT, RelativePath
from workstead.materializer.fs.directory_stack import DirectoryStack
from workstead.materializer.fs.whole_tree import remove_tree
from workstead.materializer.history import reading, scanning, snapshots, trees
from workstead.materializer.history.entries import EMPTY_TREE, Entry, Kind
from workstead.materializer.history.snapshots import snapshot
from workstead.materializer.history.sweeping import Marks, sweeping
from workstead.materializer.history.trees import compare, lookup, replace

MIB = 1024**2
NAMES = ["a", "b", "a.b", "A", "é", "e\u0301", "中", "\udcff", "\\xff", "new\nline", " ", "x" * 255]


def change_at_random(random, place):
    entries = sorted(place.rglob("*"))
    folders = [place, *(it for it in entries if it.is_dir() and not it.is_symlink())]
    path = random.choice(folders) / random.choice(NAMES)
    action = random.choice(["write", "write", "mkdir", "mkdir", "link", "remove", "chmod", "move"])
    if action == "chmod":
        if path.exists() and not path.is_symlink():
            path.chmod(random.choice([0o700, 0o755, 0o1777]))
        return
    if path in folders:
        shutil.rmtree(path)
    elif action != "write" or path.is_symlink():
        path.unlink(missing_ok=True)
    if action == "write":
        path.write_bytes(random.randbytes(random.choice([0, 4, 4, 4])))
    elif action == "mkdir":
        path.mkdir()
    elif action == "link":
        path.symlink_to(f"missing/{random.choice(NAMES)}")
    elif action == "move" and entries:
        source = random.choice(entries)
        if os.path.lexists(source) and not path.is_relative_to(source):
            source.rename(path)


def in_path_order(paths):
    return sorted(paths, key=lambda path: [os.fsencode(name) for name in path])


@pytest.mark.parametrize("seed", range(6))
def test_snapshots_comparisons_and_edits_agree_with_the_disk(store, place, take, settle, seed):
    random, before, old = Random(seed), EMPTY_TREE, {}
    for _ in range(15):
        for _ in range(random.randrange(12)):
            change_at_random(random, place)
        if random.random() < 0.5:
            settle()
        after, new = take().root, on_disk(place)
        assert in_snapshot(store, after) == new

        found = list(compare(store, before, after))
        paths = [it.path for it in found]
        assert paths == in_path_order({path for path, _ in old.items() ^ new.items()})
        for number, (path, was, became) in enumerate(found):
            assert (lookup(store, before, path), lookup(store, after, path)) == (was, became)
            assert list(compare(store, before, after, past=path)) == found[number + 1 :]
            inside = [it for it in found if it.path.is_at_or_under(path)]
            assert list(compare(store, before, after, under=path)) == inside
        with store.writing() as writer:
            edited = replace(writer, before, {it.path: it.after for it in found})
        assert in_snapshot(store, edited) == new

        if random.random() < 0.3:
            with sweeping(store) as sweep:
                (marks := Marks(store)).root(after)
                sweep(marks)
        before, old = after, new


def test_any_path_has_one_lossless_spelling():
    random = Random(0)
    pieces = [b"\\", b"x", b"5c", b"ff", b"2f", b"\xff", b"\xc3", b"\xa9", b"\n", b"a/a", b"%"]
    for _ in range(3000):
        path = RelativePath.stored(os.fsdecode(b"".join(random.choices(pieces, k=6))))
        assert RelativePath.parse_escaped(path.escaped.encode().decode()) == path
    assert RelativePath(["a\\b", "é\udcff"]).escaped == "a\\b/é\\xff"
    with pytest.raises(InvalidPath):
        RelativePath.parse_escaped("a/../b")


def test_depth_is_no_limit(store, root, take):
    path = RelativePath(["down"] * 1200)
    try:
        with DirectoryStack(root) as stack:
            for name in path:
                os.mkdir(name, dir_fd=stack.fd)
                stack.down(name)
            before = take().root
            os.symlink("target", "link", dir_fd=stack.fd)
            after = take().root
    finally:
        remove_tree(root, "down")  # Too deep for pytest's own clean-up.
    assert [it.path for it in compare(store, before, after)] == [path / "link"]
    with store.writing() as writer:
        assert changes(store, before, replace(writer, after, {path / "link": None})) == []
    (marks := Marks(store)).root(after)
    assert len(marks.digests) == 1202


def test_an_absent_directory_is_an_empty_snapshot_that_says_so(store, take):
    with store.writing() as writer:
        assert snapshot(writer, None, budget=0)[:2] == (EMPTY_TREE, False)
    assert take()[:2] == (EMPTY_TREE, True)


def test_only_what_changed_is_read_again(place, take, settle):
    write(place, {"a/same": b"1234", "a/edited": b"12", "b/c/same": b"123"})
    settle()
    first, seen = take(), []
    assert take(progress=seen.append) == first._replace(new_bytes=0, tree_bytes=0)
    assert {it.bytes_to_read for it in seen} == {0}
    write(place, {"a/edited": b"ab"})
    take(progress=seen.append)
    assert seen[-1] == (7, 2, 2)


def test_an_edit_that_restores_size_and_mtime_is_seen(store, place, take, settle):
    write(place, {"file": b"old"})
    settle()
    was, before = (place / "file").stat(), take().root
    write(place, {"file": b"new"})
    os.utime(place / "file", ns=(was.st_atime_ns, was.st_mtime_ns))
    assert changes(store, before, take().root) == [("file", "modified", True)]


@pytest.mark.parametrize("tick", [10**9, 10**9 + 1])
def test_changes_within_one_tick_of_the_clock_are_seen(store, place, take, monkeypatch, tick):
    def frozen(status):
        return status.st_mode, status.st_size, tick, tick, status.st_ino

    monkeypatch.setattr(scanning, "status_of", frozen)
    monkeypatch.setattr(reading, "status_of", frozen)
    monkeypatch.setattr(snapshots, "_now", lambda directory: tick + 10**7)
    write(place, {"a/file": b"old"})
    take()
    write(place, {"a/file": b"new", "a/added": b""})
    assert in_snapshot(store, take().root) == on_disk(place)


def test_each_exception_is_named(store, place, take):
    write(place, dict.fromkeys(["pyvenv.cfg", "CACHEDIR.TAG", "src/node_modules"], b"kept"))
    skipped = [".git/HEAD", "sub/.git", "node_modules/a/b", "src/__pycache__/a.pyc"]
    write(place, dict.fromkeys([*skipped, "env/pyvenv.cfg", "out/CACHEDIR.TAG", "home/db"], b"x"))
    os.mkfifo(place / "pipe")
    taken = take(home=place / "home")
    assert not_kept(store, taken.root) == {
        **dict.fromkeys([".git", "sub/.git"], "git"),
        **dict.fromkeys(["node_modules", "src/__pycache__", "env", "out"], "regenerated"),
        "home": "home",
        "pipe": "special",
    }
    assert taken.new_bytes == len(b"kept")


def test_what_is_not_kept_is_still_seen_to_change(store, place, take):
    write(place, dict.fromkeys([".git/HEAD", "a/node_modules/b/c", "env/pyvenv.cfg"], b"x"))
    write(place, {"home/db": b"1"})
    before = take(home=place / "home").root
    write(place, {"a/node_modules/b/c": b"longer", "node_modules/d": b"", "home/log": b"2"})
    shutil.rmtree(place / "env")
    assert changes(store, before, take(home=place / "home").root) == [
        ("a/node_modules", "modified", False),
        ("env", "deleted", False),
        ("node_modules", "added", False),
    ]


def test_nothing_in_a_directory_that_was_not_kept_is_taken_for_added(store, place, take):
    write(place, {"out/CACHEDIR.TAG": b"", "out/precious": b"1"})
    before = take().root
    (place / "out/CACHEDIR.TAG").unlink()
    after = take().root
    assert changes(store, before, after) == [("out", "modified", False)]
    assert changes(store, after, before) == [("out", "modified", False)]
    assert not lookup(store, before, ROOT / "out" / "precious").kept
    with store.writing() as writer:
        entry = Entry(Kind.FILE, 0o644, 1, writer.put(b"2").hash)
        assert replace(writer, before, {ROOT / "out" / "new": entry}) == before


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_what_cannot_be_read_is_named(store, place, take):
    write(place, {"file": b"1", "closed/a": b"2", "listable/a": b"3", "bare/sub/a": b"4"})
    modes = {"file": 0, "closed": 0, "listable": 0o400, "bare": 0o400}
    for name, mode in modes.items():
        (place / name).chmod(mode)
    before = take().root
    for name in modes:
        (place / name).chmod(0o700)
    assert not_kept(store, before) == dict.fromkeys(
        ["file", "closed", "listable", "bare/sub"], "unreadable"
    )
    assert {it.change for it in compare(store, before, take().root)} == {"modified"}


def test_the_budget_goes_to_the_smallest_and_stored_content_is_free(store, place, take):
    with store.writing() as writer:
        writer.put(b"s" * 500)
    write(place, {"a": b"a" * 70, "z/b": b"b" * 60, "z/c": b"c" * 40, "twin": b"c" * 40})
    write(place, {"stored": b"s" * 500, "empty": b""})
    first = take(budget=100)
    assert (first.new_bytes, not_kept(store, first.root)) == (100, {"a": "over_budget"})
    second = take(budget=100)
    assert (second.new_bytes, not_kept(store, second.root)) == (70, {})
    assert changes(store, first.root, second.root) == []


def test_a_large_file_is_charged_for_its_new_chunks(store, place, take):
    data = Random(0).randbytes(3 * MIB)
    write(place, {"log": data})
    take()
    write(place, {"log": data + b"more", "zeros": bytes(3 * MIB)})
    taken = take(budget=MIB)
    assert not_kept(store, taken.root) == {"zeros": "over_budget"}
    assert 0 < taken.new_bytes < MIB // 3
    write(place, {"zeros": bytes(3 * MIB + 1)})
    assert changes(store, taken.root, take(budget=MIB).root) == [("zeros", "modified", False)]


def test_little_is_read_in_vain_past_the_budget(store, place, take, monkeypatch):
    write(place, {"edited": b"e" * 50})
    with store.writing() as writer:
        writer.put(b"f" * 50)
    take()
    write(place, {"edited": b"f" * 50, **{str(n): bytes([n]) * (10 + n) for n in range(5)}})
    monkeypatch.setattr(reading, "_IN_VAIN_BYTES", 20)
    sizes, pread = [], os.pread

    def counted(fd, size, offset):
        if os.fstat(fd).st_ino in {it.stat().st_ino for it in place.iterdir()}:
            sizes.append(size)
        return pread(fd, size, offset)

    monkeypatch.setattr(os, "pread", counted)
    assert set(not_kept(store, take(budget=0).root)) == set("01234")
    assert sizes == [10, 11, 50]
    take(budget=0)
    assert set(sizes[3:]) <= {50}


def test_entries_may_change_between_the_scan_and_the_reading(store, place, take, tmp_path):
    write(place, dict.fromkeys(["gone", "grown", "link", "pipe", "dir/a", "swapped/a"], b"12"))
    write(place, {"first": b"1"})
    write(tmp_path, {"outside/a": b"secret"})

    def meddle(progress):
        if progress.bytes_read == 1:
            for name in ("gone", "link", "pipe"):
                (place / name).unlink()
            for name in ("dir", "swapped"):
                shutil.rmtree(place / name)
            (place / "link").symlink_to(tmp_path / "outside/a")
            (place / "swapped").symlink_to(tmp_path / "outside")
            os.mkfifo(place / "pipe")
            write(place, {"grown": b"12345"})

    # A budget that only the first is sure to fit in has it read first.
    root = take(budget=2, progress=meddle).root
    assert not_kept(store, root) == {
        **dict.fromkeys(["link", "pipe", "swapped/a"], "changing"),
        "grown": "over_budget",
    }
    assert lookup(store, root, ROOT / "gone") is lookup(store, root, ROOT / "dir" / "a") is None


@pytest.mark.parametrize(
    ("mode", "times", "kept"), [("ab", 99, b"start"), ("wb", 1, b"x"), ("wb", 99, None)]
)
def test_a_file_written_during_the_read_is_never_torn(
    store, place, take, monkeypatch, mode, times, kept
):
    write(place, {"file": b"start"})
    pread, writes = os.pread, iter(range(times))

    def racing(fd, size, offset):
        data = pread(fd, size, offset)
        if (number := next(writes, None)) is not None:
            with open(place / "file", mode) as file:
                file.write(b"xyz"[number % 3 :][:1] * (number + 1))
        return data

    with monkeypatch.context() as patch:
        patch.setattr(os, "pread", racing)
        root = take().root
    entry = lookup(store, root, ROOT / "file")
    assert (entry.hash and store.read(entry.hash)) == kept
    assert in_snapshot(store, take().root) == on_disk(place)


def test_a_large_directory_is_read_once_for_all_pages_until_it_is_swept(
    store, take, root, monkeypatch
):
    monkeypatch.setattr(trees, "_LARGE", 3)
    for name in "abcde":
        os.close(os.open(name, os.O_CREAT, dir_fd=root.fd))
    after = take().root
    found = list(compare(store, EMPTY_TREE, after))
    with monkeypatch.context() as patch:
        patch.setattr(store, "read", None)
        for number, change in enumerate(found, 1):
            assert list(compare(store, EMPTY_TREE, after, past=change.path)) == found[number:]
    with store.index.transaction():
        store.index.remove([bytes.fromhex(after)])
    with pytest.raises(HistoryExpired):
        next(compare(store, EMPTY_TREE, after))
