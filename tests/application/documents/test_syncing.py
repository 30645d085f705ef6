import json
import os
import shutil
import sys
from hashlib import sha256

import pytest
from click.testing import CliRunner
from PIL import Image

from tests.support.pdfs import SCAN
from tests.support.samples import docx, paragraph
from workstead.application.documents.lookup import ScopeSelector
from workstead.application.documents.syncing import Sync
from workstead.cli.main import main
from workstead.domain.errors import PathNotFound
from workstead.domain.identity import operator_for
from workstead.materializer.documents import source_folder, sync_notes

# In parts, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "a1B2c3" * 6


@pytest.fixture
def database_url():
    """Sync has no SQL of its own."""


@pytest.fixture(autouse=True)
def _no_global_excludes(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "folder"


@pytest.fixture
def sync(workstead, kb, folder):
    def sync(location=folder, delete=False, overwrite=False):
        run = Sync(
            workstead, ScopeSelector(operator_for("alice"), "kb"), location, overwrite=overwrite
        )
        return {item.filename: item.result for item in run.run(delete=delete)}

    return sync


@pytest.fixture
def cli(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = {"WORKSTEAD_HOME": str(home)}
    return lambda *words: CliRunner(env=env).invoke(main, ["knowledge", *map(str, words)])


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def documents(kb):
    return {document.filename: document for document in kb.items("/documents")}


def test_new_files_are_added_changed_ones_replaced_and_gone_ones_trashed(sync, kb, folder):
    write(folder, {"README.md": "1", "a/README.md": "2", "b/old.md": "3"})
    assert sync() == {"README.md": "added", "a/README.md": "added", "b/old.md": "added"}
    write(folder, {"README.md": "4"})
    shutil.rmtree(folder / "b")
    assert sync() == {"README.md": "replaced", "a/README.md": "unchanged"}
    assert sync(delete=True)["b/old.md"] == "trashed"
    texts = {name: kb.read(document) for name, document in documents(kb).items()}
    assert texts == {"README.md": "4", "a/README.md": "2"}
    assert kb.filenames("/trash") == ["b/old.md"]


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
    skipped = dict.fromkeys(["file", "directory"], "skipped")
    assert sync(tmp_path) == skipped | {"a/b.md": "added"}


def test_a_document_changed_since_is_kept_unless_told_otherwise(sync, kb, folder):
    names = ["api.md", "editor.md", "uploaded.md", "locked.md", "gone.md"]
    write(folder, dict.fromkeys(names, "1"))
    sync()
    held = documents(kb)
    kb.put(held["api.md"], "edit")
    kb.put(held["gone.md"], "edit")
    kb.file(held["editor.md"]).write_text("edit")
    kb.upload("uploaded.md", "edit", replace=True)
    kb.lock(held["locked.md"])
    write(folder, dict.fromkeys(names, "2"))
    (folder / "gone.md").unlink()
    assert sync(delete=True) == dict.fromkeys(names, "kept")
    assert [kb.read(held[name]) for name in names] == ["edit", "edit", "edit", "1", "edit"]
    results = sync(delete=True, overwrite=True)
    assert [results[name] for name in names] == [*["replaced"] * 3, "kept", "trashed"]


def test_delete_considers_only_what_came_from_this_folder(sync, kb, folder, tmp_path):
    kb.add("uploaded.md")
    write(folder, {"a.md": "1", "ignored.md": "2"})
    write(tmp_path / "wrong", {"b.md": "3"})
    sync()
    assert sync(tmp_path / "wrong", delete=True) == {"b.md": "added"}
    write(folder, {".gitignore": "ignored.md"})
    assert sync(delete=True) == {"a.md": "unchanged"}
    assert kb.filenames("/trash") == []


def test_delete_trashes_nothing_for_an_empty_or_swapped_folder(sync, kb, folder, tmp_path):
    write(folder, {"a.md": "1"})
    sync()
    folder.rename(tmp_path / "moved")
    folder.mkdir()
    with pytest.raises(PathNotFound, match="nothing was trashed"):
        sync(delete=True)
    write(folder, {"b.md": "2"})
    assert [sync(delete=True), sync(delete=True)] == [{"b.md": "added"}, {"b.md": "unchanged"}]
    assert kb.filenames("/trash") == []


@pytest.mark.skipif(os.geteuid() == 0, reason="root reads everything")
def test_delete_spares_what_is_unreadable(sync, kb, folder):
    write(folder, {"a.md": "1", "b/c.md": "2"})
    sync()
    (folder / "a.md").chmod(0)
    (folder / "b").chmod(0)
    try:
        assert sync(delete=True) == {"a.md": "failed", "b/": "failed"}
    finally:
        (folder / "b").chmod(0o700)
    assert kb.filenames("/trash") == []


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
    assert (result.exit_code, result.stderr.splitlines()[1]) == (
        1,
        r"failed    \udcff.md: filename: it holds a NUL, or is not UTF-8. Rename the file.",
    )


def test_a_search_from_the_shell_rebuilds_an_older_index(cli, folder, monkeypatch):
    write(folder, {"parking.md": "Ask first."})
    with monkeypatch.context() as patch:
        patch.setattr("workstead.application.search.indexing.INDEX_VERSION", 1)
        patch.setattr("workstead.text.postings.terms", lambda text: [])
        cli("add", str(folder / "parking.md"))
    found = json.loads(cli("search", "parking", "--mode", "keyword", "--json").stdout)
    assert (found["degraded"], [hit["line"] for hit in found["items"]]) == (None, [1])


def test_a_file_is_added_replaced_reindexed_and_found_from_the_shell(cli, folder):
    def add(*options):
        [item] = json.loads(cli("add", folder / "a.md", "--json", *options).stdout)
        return item["result"]

    write(folder, {"a.md": "Draft."})
    assert [add(), add()] == ["added", "unchanged"]
    write(folder, {"a.md": "The manager approves each refund."})
    assert [add(), add("--replace")] == ["failed", "replaced"]
    assert json.loads(cli("reindex", "--json").stdout) == {"documents": 1}
    assert cli("search", "refunds").stdout == "a.md:1\n    The manager approves each refund.\n\n"
    found = json.loads(cli("search", "refunds", "--json").stdout)
    assert (found["mode"], [hit["filename"] for hit in found["items"]]) == ("keyword", ["a.md"])


def test_secrets_and_junk_are_skipped_unless_named_outright(cli, folder):
    skipped = [".env", "deploy/id_ed25519", "~$plan.docx", ".DS_Store"]
    write(folder, dict.fromkeys(["a.md", *skipped], "text") | {"notes.md": f"Use {TOKEN}."})
    (folder / "setup.docx").write_bytes(docx(paragraph(TOKEN)))
    result = cli("sync", folder, "--json")
    reasons = {it["filename"]: it["reason"] for it in json.loads(result.stdout)}
    assert (result.exit_code, reasons.pop("a.md")) == (0, None)
    assert reasons.keys() == {*skipped, "notes.md", "setup.docx"}
    assert all(reasons.values())
    assert "an access token" in reasons["setup.docx"]
    assert TOKEN not in result.output

    assert cli("add", folder / ".env", folder / "notes.md").stdout.endswith("2 added.\n")
    assert cli("sync", folder, "--delete").stdout.endswith("6 skipped, 1 unchanged.\n")


def test_a_file_that_is_skipped_keeps_its_earlier_document(sync, kb, folder):
    write(folder, {"a.md": "Clean.", "b.md": "2"})
    sync()
    write(folder, {"a.md": TOKEN})
    (folder / "b.md").unlink()
    (folder / "b.md").symlink_to("a.md")
    assert sync(delete=True) == {"a.md": "skipped", "b.md": "skipped"}
    assert [kb.read(it) for it in documents(kb).values()] == ["2", "Clean."]


@pytest.mark.parametrize("renamed", [False, True])
def test_a_secret_that_release_0_1_0_synced_is_trashed_once(sync, kb, folder, monkeypatch, renamed):
    monkeypatch.setattr(source_folder, "_SETTLED_NANOSECONDS", -(10**9))
    files = {"a.md": "1", ".env": "A=1", "ignored.env": "B=2", "notes.md": TOKEN}
    files["ignored.md"] = TOKEN
    write(folder, {"a.md": "1"})
    sync()
    write(folder, files)
    [notes] = (kb.user.workspace.parent / "syncs").glob("*.json")
    fingerprint, seen, _ = json.loads(notes.read_text())
    for found in source_folder.SourceFolder(folder).files(leaving_out=notes):
        text = files[found.path]
        name = f"renamed {found.path}" if renamed and found.path != "a.md" else found.path
        id = kb.upload(name, text).json()["id"]
        seen[found.path] = found.signature, sha256(text.encode()).hexdigest(), id, None
    notes.write_text(json.dumps([fingerprint, seen]))
    write(folder, {".gitignore": "ignored.*"})

    assert sync() == dict.fromkeys(files, "trashed") | {"a.md": "unchanged"}
    for document in kb.items("/trash"):
        kb.restore(document)
    assert sync() == {"a.md": "unchanged", ".env": "skipped", "notes.md": "skipped"}


def test_a_killed_sync_resumes(workstead, sync, kb, folder, monkeypatch):
    names = ["a.md", "b.md", "c.md"]
    add = workstead.document_commands.add

    def killed_after(last, text):
        """As by SIGKILL: nothing more is written once the document is committed."""

        def add_then_die(selector, source, **options):
            outcome = add(selector, source, **options)
            if source.filename == last:
                patch.setattr(sync_notes, "_write", lambda *_: sys.exit())
                sys.exit()
            return outcome

        write(folder, dict.fromkeys(names, text))
        with monkeypatch.context() as patch:
            patch.setattr(workstead.document_commands, "add", add_then_die)
            with pytest.raises(SystemExit):
                sync()

    for text, last in enumerate(["b.md", "c.md", "a.md"]):
        killed_after(last, str(text))
    [notes] = (kb.user.workspace.parent / "syncs").glob("*.json")
    notes.write_text(notes.read_text() + '["b.md", [nu')
    write(folder, dict.fromkeys(names, "last"))
    assert sync() == dict.fromkeys(names, "replaced")
    assert {kb.read(document) for document in documents(kb).values()} == {"last"}


def test_a_name_that_another_source_holds_is_refused(sync, kb, folder, tmp_path):
    kb.add("uploaded.md", "Upload.")
    write(folder, {"README.md": "First."})
    write(second := tmp_path / "second", {"README.md": "Second.", "uploaded.md": "2", "b.md": "2"})
    sync()
    assert sync(second) == {"README.md": "failed", "uploaded.md": "failed", "b.md": "added"}
    (second / "README.md").unlink()
    assert sync(second, delete=True) == {"uploaded.md": "failed", "b.md": "unchanged"}
    assert kb.read(documents(kb)["README.md"]) == "First."
    assert sync(second, overwrite=True)["uploaded.md"] == "replaced"


def test_a_file_that_two_folders_share_stays_while_one_has_it(sync, kb, folder, tmp_path):
    second = tmp_path / "second"
    for it in (folder, second):
        write(it, {"LICENSE": "Same.", f"{it.name}.md": "1"})
        sync(it)
    write(second, {"LICENSE": "Other."})
    assert sync(second)["LICENSE"] == "failed"
    (second / "LICENSE").unlink()
    assert sync(second, delete=True) == {"second.md": "unchanged"}
    (folder / "LICENSE").unlink()
    assert sync(delete=True)["LICENSE"] == "trashed"


def test_a_moved_folder_keeps_its_documents(sync, folder, tmp_path):
    write(folder, {"a.md": "1", "b.md": "1"})
    sync()
    (folder / "b.md").unlink()
    write(folder.rename(moved := tmp_path / "moved"), {"a.md": "2"})
    assert sync(moved, delete=True) == {"a.md": "replaced", "b.md": "trashed"}


@pytest.mark.parametrize("nothing", ["", " \n"])
def test_an_emptied_files_old_text_is_not_found(sync, kb, folder, nothing):
    write(folder, {"a.md": "The quokka.", "edited.md": "1"})
    sync()
    kb.put(documents(kb)["edited.md"], "Edit.")
    write(folder, dict.fromkeys(["a.md", "edited.md"], nothing))
    assert sync() == {"a.md": "trashed", "edited.md": "kept"}
    assert kb.found("quokka") == []
    write(folder, {"a.md": "Again."})
    assert sync()["a.md"] == "added"


def test_delete_is_not_misled_by_junk_or_one_name_in_common(sync, kb, folder, tmp_path):
    write(folder, {"README.md": "1", "a.md": "1", "b.md": "1"})
    sync()
    folder.rename(tmp_path / "unplugged")
    write(folder, {".DS_Store": "1", ".env": "1"})
    with pytest.raises(PathNotFound, match="nothing was trashed"):
        sync(delete=True)
    write(folder, {"README.md": "1"})
    sync(delete=True)
    sync(delete=True)
    assert kb.filenames("/trash") == []


def test_delete_spares_a_submodule_that_is_not_checked_out(sync, folder, repository, git, tmp_path):
    write(repository(tmp_path / "library"), {"guide.md": "1"})
    git(tmp_path / "library", "add", ".")
    git(tmp_path / "library", "commit", "-m", "Guide")
    git(repository(folder), "submodule", "add", str(tmp_path / "library"), "vendor")
    assert sync()["vendor/guide.md"] == "added"
    git(folder, "submodule", "deinit", "--force", "vendor")
    assert sync(delete=True) == {".gitmodules": "unchanged"}


def test_the_commands_work_in_the_scope_of_their_directory(
    cli, folder, repository, tmp_path, monkeypatch
):
    def found(*options):
        hits = json.loads(cli("search", "refund", "--json", *options).stdout)["items"]
        return sorted(hit["filename"] for hit in hits)

    write(repository(folder), {"docs/synced.md": "refund"})
    write(tmp_path, {"added.md": "refund", "shared.md": "refund"})
    assert "several scopes" in cli("add", "added.md", "folder/docs/synced.md").stderr
    from_outside = cli("sync", "folder/docs")
    assert from_outside.stderr.startswith("Scope: checkout folder (")

    monkeypatch.chdir(folder / "src")
    assert cli("add", "../../added.md").stderr == from_outside.stderr
    assert cli("add", "../../shared.md", "--project", "global").stderr == "Scope: global\n"
    assert cli("add", "../../added.md", "--project", "").exit_code == 1
    assert found() == ["added.md", "shared.md", "synced.md"]
    assert found("--project", "global") == ["shared.md"]


def test_a_damaged_document_does_not_end_the_sync(sync, kb, folder):
    kb.add("a.md", "1")
    [version] = kb.directory.rglob(sha256(b"1").hexdigest())
    version.unlink()
    write(folder, {"a.md": "1", "b.md": "2"})
    assert sync()["b.md"] == "added"


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_a_damaged_version_is_mended_from_an_unchanged_file(sync, kb, folder, monkeypatch, name):
    monkeypatch.setattr(source_folder, "_SETTLED_NANOSECONDS", -(10**9))
    write(folder, {name: "<p>Quokka</p>"})
    sync()
    document = documents(kb)[name]
    text = kb.read(document)
    for file in (kb.directory / "versions" / document.id).glob("?" * 64):
        file.write_text("Garbled.")
    assert sync() == {name: "unchanged"}
    assert kb.read(document) == text
    assert kb.get(f"/documents/{document.id}/raw").text == "<p>Quokka</p>"


def test_only_overwrite_undoes_an_edit_to_an_unchanged_files_document(sync, kb, folder):
    write(folder, {"a.md": "Original."})
    sync()
    kb.put(document := documents(kb)["a.md"], "Edited.")
    assert (sync(), kb.read(document)) == ({"a.md": "unchanged"}, "Edited.")
    assert (sync(overwrite=True), kb.read(document)) == ({"a.md": "replaced"}, "Original.")
    assert sync(overwrite=True) == {"a.md": "unchanged"}


def test_icons_and_damaged_pictures_are_skipped(folder, sync):
    folder.mkdir(exist_ok=True)
    Image.open(SCAN).resize((250, 117)).save(folder / "icon.png")
    (folder / "cut.png").write_bytes(SCAN.read_bytes()[:200])
    assert sync() == {"cut.png": "skipped", "icon.png": "skipped"}


def test_a_renamed_document_is_not_added_again(sync, kb, folder):
    write(folder, {"a.md": "First.", "b.md": "Second."})
    sync()
    documents = {it.filename: it for it in kb.items("/documents")}
    kb.rename(documents["a.md"], "mine.md")
    kb.rename(documents["b.md"], "c.md")
    (folder / "b.md").rename(folder / "c.md")
    write(folder, {"a.md": "Changed."})
    assert sync(delete=True) == {"a.md": "kept", "c.md": "unchanged"}
    assert sync(delete=True, overwrite=True) == {"a.md": "replaced", "c.md": "unchanged"}
    assert {it.filename: it.id for it in kb.items("/documents")} == {
        "a.md": documents["a.md"].id,
        "c.md": documents["b.md"].id,
    }
