import json
import os
import shutil

import pytest
from click.testing import CliRunner

from tests.support.shelf import Shelf
from workstead.application.knowledge.shelves import Address
from workstead.application.knowledge.syncing import Sync
from workstead.audit.operator import operator_for
from workstead.cli.main import main
from workstead.domain.errors import PathNotFound
from workstead.materializer import source_folder


@pytest.fixture
def database_url():
    """Sync has no SQL of its own."""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "folder"


@pytest.fixture
def shelf(alice):
    return Shelf.create(alice)


@pytest.fixture
def sync(workstead, shelf, folder):
    def sync(location=folder, delete=False, overwrite=False):
        run = Sync(workstead, Address(operator_for("alice"), "kb"), location, overwrite=overwrite)
        return {item.filename: item.result for item in run.run(delete=delete)}

    return sync


@pytest.fixture
def cli(home):
    env = {"WORKSTEAD_HOME": str(home)}
    return lambda *words: CliRunner(env=env).invoke(main, ["knowledge", *map(str, words)])


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def documents(shelf):
    return {document.filename: document for document in shelf.items("/documents")}


def test_new_files_are_added_changed_ones_replaced_and_gone_ones_trashed(sync, shelf, folder):
    write(folder, {"README.md": "1", "a/README.md": "2", "b/old.md": "3"})
    assert sync() == {"README.md": "added", "a/README.md": "added", "b/old.md": "added"}
    write(folder, {"README.md": "4"})
    shutil.rmtree(folder / "b")
    assert sync() == {"README.md": "replaced", "a/README.md": "unchanged"}
    assert sync(delete=True)["b/old.md"] == "trashed"
    texts = {name: shelf.read(document) for name, document in documents(shelf).items()}
    assert texts == {"README.md": "4", "a/README.md": "2"}
    assert shelf.filenames("/trash") == ["b/old.md"]


def test_an_unchanged_file_is_not_read_again(sync, folder, monkeypatch):
    monkeypatch.setattr(source_folder, "_SETTLED_NANOSECONDS", -(10**9))
    write(folder, {"a.md": "1", "empty.md": ""})
    sync()
    monkeypatch.delattr(source_folder.SourceFolder, "read")
    assert sync() == {"a.md": "unchanged", "empty.md": "skipped"}


def test_nested_gitignore_files_are_respected(sync, folder):
    rules = {".gitignore": "*.log\r\n!\nbuild/\n/top.md\n", "a/.gitignore": "!keep.log\n/b.md"}
    ignored = ["x.log", "top.md", "a/b.md", "a/x.log", "a/build/c.md", "keep.log", ".git/HEAD"]
    wanted = ["a/keep.log", "a/top.md", "a/c/b.md", "b.md", "build"]
    write(folder, rules | dict.fromkeys(ignored + wanted, "text"))
    assert sync() == dict.fromkeys(wanted, "added")


def test_links_fifos_and_the_home_are_not_taken(sync, tmp_path):
    write(tmp_path, {"a/b.md": "1"})
    (tmp_path / "file").symlink_to("a/b.md")
    (tmp_path / "directory").symlink_to("a")
    os.mkfifo(tmp_path / "fifo")
    skipped = dict.fromkeys(["file", "directory", "fifo"], "skipped")
    assert sync(tmp_path) == skipped | {"a/b.md": "added"}


def test_a_document_changed_since_is_kept_unless_told_otherwise(sync, shelf, folder):
    names = ["api.md", "editor.md", "uploaded.md", "locked.md", "gone.md"]
    write(folder, dict.fromkeys(names, "1"))
    sync()
    held = documents(shelf)
    shelf.put(held["api.md"], "edit")
    shelf.put(held["gone.md"], "edit")
    shelf.file(held["editor.md"]).write_text("edit")
    shelf.upload("uploaded.md", "edit", replace=True)
    shelf.lock(held["locked.md"])
    write(folder, dict.fromkeys(names, "2"))
    (folder / "gone.md").unlink()
    assert sync(delete=True) == dict.fromkeys(names, "kept")
    assert [shelf.read(held[name]) for name in names] == ["edit", "edit", "edit", "1", "edit"]
    results = sync(delete=True, overwrite=True)
    assert [results[name] for name in names] == [*["replaced"] * 3, "kept", "trashed"]


def test_delete_considers_only_what_came_from_this_folder(sync, shelf, folder, tmp_path):
    shelf.add("uploaded.md")
    write(folder, {"a.md": "1", "ignored.md": "2"})
    write(tmp_path / "wrong", {"b.md": "3"})
    sync()
    assert sync(tmp_path / "wrong", delete=True) == {"b.md": "added"}
    write(folder, {".gitignore": "ignored.md"})
    assert sync(delete=True) == {"a.md": "unchanged"}
    assert shelf.filenames("/trash") == []


def test_delete_trashes_nothing_for_an_empty_or_swapped_folder(sync, shelf, folder, tmp_path):
    write(folder, {"a.md": "1"})
    sync()
    folder.rename(tmp_path / "moved")
    folder.mkdir()
    with pytest.raises(PathNotFound, match="nothing was trashed"):
        sync(delete=True)
    write(folder, {"b.md": "2"})
    assert [sync(delete=True), sync(delete=True)] == [{"b.md": "added"}, {"b.md": "unchanged"}]
    assert shelf.filenames("/trash") == []


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_delete_spares_what_is_unreadable(sync, shelf, folder):
    write(folder, {"a.md": "1", "b/c.md": "2"})
    sync()
    (folder / "a.md").chmod(0)
    (folder / "b").chmod(0)
    try:
        assert sync(delete=True) == {"a.md": "failed", "b/": "failed"}
    finally:
        (folder / "b").chmod(0o700)
    assert shelf.filenames("/trash") == []


def test_the_command_fails_for_a_real_failure_but_not_for_a_skipped_file(cli, folder):
    write(folder, {"a.md": "1", "empty.md": ""})
    result = cli("sync", folder)
    assert (result.exit_code, result.stdout.splitlines()) == (
        0,
        [
            "skipped   empty.md: The file is empty. Add it once it has content.",
            "1 added, 1 skipped.",
        ],
    )
    write(folder, {os.fsdecode(b"\xff.md"): "2"})
    result = cli("sync", folder)
    assert (result.exit_code, result.stderr.splitlines()[0]) == (
        1,
        r"failed    \udcff.md: filename: it holds a NUL, or is not UTF-8. Rename the file.",
    )


def test_a_file_is_added_replaced_reindexed_and_found_from_the_shell(cli, folder):
    def add(*options):
        [item] = json.loads(cli("add", folder / "a.md", "--json", *options).stdout)
        return item["result"]

    write(folder, {"a.md": "Draft."})
    assert [add(), add()] == ["added", "unchanged"]
    write(folder, {"a.md": "The manager approves each refund."})
    assert [add(), add("--replace")] == ["failed", "replaced"]
    assert json.loads(cli("reindex", "--json").stdout) == {"documents": 1}
    assert cli("search", "refunds").stdout == "a.md\n    The manager approves each refund.\n\n"
    found = json.loads(cli("search", "refunds", "--json").stdout)
    assert (found["mode"], [hit["filename"] for hit in found["items"]]) == ("keyword", ["a.md"])
