"""Listing a workspace, and the rule that tidies `projects`."""

import os
import subprocess

import pytest

from tests.support.client import User, ok, problem

TREE = "/v1/workspace/tree"


def touch(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()


def test_a_tree_describes_each_kind_of_entry_and_follows_no_link(alice):
    touch(alice.workspace, "dir/inner")
    (alice.workspace / "file").write_text("12345")
    os.utime(alice.workspace / "file", (0, 86400))
    (alice.workspace / "link").symlink_to("dir")
    os.mkfifo(alice.workspace / "pipe")
    (alice.workspace / os.fsdecode(b"z\xff")).touch()
    items = alice.list(TREE, recursive=True, limit=1)
    assert [(item.path, item.name, item.kind, item.size) for item in items] == [
        ("dir", "dir", "directory", None),
        ("dir/inner", "inner", "file", 0),
        ("file", "file", "file", 5),
        ("link", "link", "symlink", None),
        ("pipe", "pipe", "other", None),
        ("z\\xff", "z\\xff", "file", 0),
    ]
    assert items[2].modified_at == "1970-01-02T00:00:00Z"
    assert alice.tree(recursive=True, kind="file") == ["dir/inner", "file", "z\\xff"]
    for path in ("link", "file", "pipe"):
        problem(alice.get(TREE, params={"path": path}), 400, "invalid_path")


def test_an_empty_path_and_a_leading_slash_mean_the_root(alice):
    touch(alice.workspace, "a/b")
    assert alice.tree("") == alice.tree("/") == ["a"]
    assert alice.tree("a") == alice.tree("/a") == alice.tree("a/") == ["a/b"]
    problem(alice.get(TREE, params={"path": "b"}), 404, "path_not_found")


def test_a_page_holds_1000_entries_unless_told_and_at_most_5000(alice):
    touch(alice.workspace, *map(str, range(1001)))
    assert list(map(len, alice.pages(TREE))) == [1000, 1]
    assert list(map(len, alice.pages(TREE, limit=5000))) == [1001]
    problem(alice.get(TREE, params={"limit": 5001}), 422, "invalid_request")


def test_a_cursor_outlives_the_directory_that_it_stopped_in(alice):
    touch(alice.workspace, "a/1", "a/2", "a-b", "b/1")
    pages = alice.pages(TREE, recursive=True, limit=2)
    assert [item.path for item in next(pages)] == ["a", "a/1"]
    ok(alice.delete("/v1/workspace/entry?path=a&recursive=true"), 204)
    assert [item.path for page in pages for item in page] == ["a-b", "b", "b/1"]


@pytest.mark.parametrize("limit", [1, 2, 3, 100])
def test_natural_order_puts_directories_first_and_counts_across_pages(alice, limit):
    directories = ["v9", "v9/z", "v9/z/1", "v9/a", "V10", "V10/x"]
    files = [
        "2",
        "10",
        "a",
        "B",
        "b",
        "école",
        "f.md",
        "f02.md",
        "f2.md",
        "F10.md",
        "第2章",
        "第10章",
    ]
    touch(alice.workspace, "v9/z/1", "v9/a", "V10/x", *files)
    assert alice.tree(order="natural", limit=limit) == ["v9", "V10", *files]
    assert alice.tree(order="natural", limit=limit, recursive=True) == directories + files


@pytest.mark.parametrize(("limit", "rest"), [(1, ["z", "a", "b"]), (3, ["b"])])
def test_a_natural_cursor_outlives_its_entry(alice, limit, rest):
    touch(alice.workspace, "y/1", "z/1", "a", "b")
    pages = alice.pages(TREE, order="natural", limit=limit)
    ok(alice.delete(f"/v1/workspace/entry?path={next(pages)[-1].path}&recursive=true"), 204)
    assert [item.path for page in pages for item in page] == rest


def test_only_a_selectable_projects_own_directory_shows_under_projects(alice):
    alice.start_conversation()
    touch(alice.workspace, "projects/app/main.py", "projects/app2/x", "projects/app-old/x")
    alice.link("projects/app")
    assert alice.tree("projects") == ["projects/app"]
    assert alice.tree(recursive=True) == ["projects", "projects/app", "projects/app/main.py"]


def test_a_directory_that_leads_to_a_workdir_shows_nothing_else(alice):
    touch(alice.workspace, "projects/a/b/in", "projects/a/c/out", "projects/a/loose")
    alice.link("projects/a/b")
    shown = ["projects/a", "projects/a/b", "projects/a/b/in"]
    assert alice.tree("projects", recursive=True) == shown
    assert alice.tree("projects/a") == ["projects/a/b"]


def test_all_of_projects_shows_when_it_is_linked_or_the_rule_is_off(alice):
    path = alice.start_conversation().workdir_path
    assert alice.tree("projects") == []
    assert alice.tree("projects", include_unbound=True) == [path]
    alice.link("projects")
    assert alice.tree("projects") == [path]


def test_visibility_follows_deletes_restores_and_relinks(alice):
    first, second = alice.link("projects/app"), alice.link("projects/app")
    alice.link("elsewhere")

    def shown():
        roots = alice.list("/v1/workspace/visibility", limit=1)
        assert alice.tree("projects") == [root.workdir_path for root in roots]
        return {root.workdir_path: root.project_ids for root in roots}

    assert shown() == {"projects/app": sorted([first.id, second.id])}
    alice.delete_project(first)
    assert shown() == {"projects/app": [second.id]}
    alice.relink(second, "elsewhere")
    assert shown() == {}
    alice.restore_project(first)
    assert shown() == {"projects/app": [first.id]}


def test_a_hidden_directory_can_still_be_read(alice):
    path = alice.start_conversation().workdir_path
    (alice.workspace / path / "note").write_text("here")
    assert alice.get("/v1/workspace/file", params={"path": f"{path}/note"}).text == "here"


@pytest.mark.parametrize("database_url", [None], ids=["sqlite"])
class TestLargeTrees:
    """The walk is the same on either database."""

    def test_10000_hidden_directories_crowd_out_no_visible_one(self, alice):
        visible = [alice.link(f"projects/z{n}").workdir_path for n in range(5)]
        for n in range(10_000):
            os.mkdir(f"{alice.workspace}/projects/hidden{n}")
        for recursive in (False, True):
            pages = alice.pages(TREE, path="projects", recursive=recursive)
            assert [[item.path for item in page] for page in pages] == [visible]

    def test_the_pages_of_50000_files_add_up_to_each_once(self, alice, tmp_path):
        files = [f"app/node_modules/{d:03}/{f:03}" for d in range(100) for f in range(500)]
        for path in files:
            if path.endswith("/000"):
                touch(alice.workspace, first := path)
            else:  # A hard link is far cheaper to make than a file.
                os.link(f"{alice.workspace}/{first}", f"{alice.workspace}/{path}")
        assert alice.tree("app", recursive=True, kind="file", limit=4999) == files

    def test_a_tree_2000_levels_deep_is_listed_and_deleted(self, server):
        alice = User(server.http, server.command.token("alice"))
        workspace = server.command.workspace("alice")
        paths = ["/".join("d" * depth) for depth in range(1, 2001)]
        try:
            subprocess.run(["mkdir", "-p", paths[-1]], cwd=workspace, check=True)
            assert alice.tree(recursive=True) == paths
            ok(alice.delete("/v1/workspace/entry?path=d&recursive=true"), 204)
            assert os.listdir(workspace) == []
            [entry] = alice.list("/v1/workspace/trash")
            ok(alice.delete(f"/v1/workspace/trash/{entry.id}"), 204)
            assert os.listdir(workspace.parent / "trash") == []
        finally:  # pytest's own clean-up recurses.
            subprocess.run(["rm", "-rf", "d", "../trash"], cwd=workspace, check=True)
