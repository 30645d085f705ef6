"""`projects.create` makes one folder and one project, whatever goes wrong."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from workstead_client import errors


def folders(client):
    return [entry.path for entry in client.workspace.list() if entry.path != "projects"]


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("报告", "报告"),
        ("../Q1/Q2", "Q1-Q2"),
        ("C:\\x", "C-x"),
        ("..", "project"),
        ("长" * 255, "长" * 66),
    ],
)
def test_the_folder_is_named_after_the_project(alice, name, folder):
    project = alice.projects.create(name)
    assert (project.name, project.workdir_path, folders(alice)) == (name, folder, [folder])


@pytest.mark.parametrize("name", ["folder", "file", "projects"])
def test_a_name_that_is_taken_gets_a_suffix(alice, name):
    alice.workspace.write("folder/private.txt", "Not the project's.")
    alice.workspace.write("file", "")
    project = alice.projects.create(name)
    assert project.workdir_path.startswith(f"{name}-")
    assert alice.workspace.list(project.workdir_path).all() == []


def test_the_suffix_is_the_one_that_the_typescript_client_chooses(alice):
    alice.workspace.mkdir("Q-0")
    assert alice.projects.create("Q/0", request_id="again 长").workdir_path == "Q-0-cb382c5c"


@pytest.mark.parametrize("forward", [True, False])
@pytest.mark.parametrize("step", ["/directory", "/move", "POST /v1/projects"])
def test_a_lost_request_or_answer_changes_nothing(alice, proxy, step, forward):
    if step == "POST /v1/projects":  # The first only looks for an earlier try.
        proxy.fail(step, after_bytes=10**6)
    proxy.fail(step, times=2, forward=forward)
    project = alice.projects.create("Reports")
    assert ([it.id for it in alice.projects.list()], folders(alice)) == ([project.id], ["Reports"])
    assert proxy.faults == []


@pytest.mark.parametrize("taken", [[], ["Reports"]])
def test_a_repeat_gives_the_same_project(alice, taken):
    for folder in taken:
        alice.workspace.mkdir(folder)
    first, again = (alice.projects.create("Reports", request_id="r") for _ in range(2))
    assert (again, folders(alice)) == (first, [*taken, first.workdir_path])
    with pytest.raises(errors.RequestIdReused):
        alice.projects.create("Other", request_id="r")


def test_a_double_click_gives_one_project(alice):
    with ThreadPoolExecutor() as pool:
        made = list(pool.map(lambda _: alice.projects.create("Reports", request_id="r"), range(3)))
    [project] = alice.projects.list()
    assert ({it.id for it in made}, folders(alice)) == ({project.id}, [project.workdir_path])


def test_a_refused_project_leaves_no_folder(alice):
    alice.projects.create("First", external_id="1")
    with pytest.raises(errors.ExternalIdExists):
        alice.projects.create("Second", external_id="1")
    with pytest.raises(errors.InvalidRequest):
        alice.projects.create("x" * 256)
    assert folders(alice) == ["First"]


def test_a_given_path_is_made_or_shared(alice):
    paths = [alice.projects.create(name, path="work/q1").workdir_path for name in "AB"]
    assert paths == ["work/q1", "work/q1"]
