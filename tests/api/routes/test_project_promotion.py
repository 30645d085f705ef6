"""Promoting an implicit project, and a platform's own id and metadata on projects."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.client import ids, ok, problem


def promote(user, project_id, name="Launch", **fields):
    return user.post(f"/v1/projects/{project_id}/promote", json={"name": name, **fields})


def test_a_promoted_project_keeps_what_it_had_and_acts_as_any_other(alice, kb):
    first = alice.start_conversation()
    path, before = first.workdir_path, alice.project(first.project_id)
    (alice.workspace / path / "a.txt").write_text("Kept.")
    kb.of(before).add()
    assert f"{path}/a.txt" not in alice.tree(recursive=True)
    project = ok(promote(alice, before.id, external_id="team-1", metadata={"tier": 2}))
    assert project == before | {
        "name": "Launch",
        "selection_status": "selectable",
        "external_id": "team-1",
        "metadata": {"tier": 2},
        "version": 3,
    }
    assert (
        ids(alice.projects(q="launch")) == ids(alice.projects(external_id="team-1")) == [before.id]
    )
    assert alice.projects(as_of=5) == []
    assert f"{path}/a.txt" in alice.tree(recursive=True)
    assert kb.of(project).filenames() == ["plan.md"]
    second = alice.start_conversation(project_id=project.id)
    assert alice.workdir(second).workdir_path == path
    assert [it.conversation_id for it in alice.history_candidates()] == [second.id]
    alice.delete_project(project)
    assert f"{path}/a.txt" not in alice.tree(recursive=True)
    problem(promote(alice, project.id), 409, "deleted")
    assert alice.restore_project(project).conversation_count == 2


def test_its_directory_outlives_its_conversations(alice, cli):
    conversation = alice.start_conversation()
    ok(promote(alice, conversation.project_id))
    alice.delete_conversation(conversation)
    assert cli("gc", "--older-than", "0d", "--json").stdout.strip() == "[]"
    url = f"/v1/workspace/entry?path={conversation.workdir_path}"
    problem(alice.delete(url), 409, "workdir_in_use")


def test_a_double_click_promotes_once(alice, event_types):
    id = alice.start_conversation().project_id
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda _: ok(promote(alice, id, metadata={"a": 1})), range(4)))
    assert answers == [answers[0]] * 4
    assert event_types()[3:] == ["ProjectPromoted", "ProjectMetadataChanged"]
    problem(promote(alice, id, "Other"), 409, "project_already_selectable")
    problem(promote(alice, id, external_id="late"), 409, "project_already_selectable")


def test_a_refused_promotion_changes_nothing(alice, bob):
    conversation = alice.start_conversation()
    id = conversation.project_id
    alice.link("taken", external_id="team-1")
    problem(promote(bob, id), 404, "project_not_found")
    problem(promote(alice, id, " "), 422, "invalid_request")
    problem(promote(alice, id, external_id="team-1"), 409, "external_id_exists")
    (alice.workspace / conversation.workdir_path).rmdir()
    problem(promote(alice, id), 409, "workdir_unavailable")
    assert alice.project(id).version == 1


def test_an_external_id_names_one_project_of_a_user(alice, bob):
    workdir = {"mode": "linked", "path": "a"}
    body = {"request_id": "r", "name": "a", "workdir": workdir, "external_id": "team-1"}
    project = alice.link("a", request_id="r", external_id="team-1")
    assert ok(alice.post("/v1/projects", json=body | {"metadata": {}})) == project
    problem(
        alice.post("/v1/projects", json=body | {"metadata": {"a": 1}}), 409, "request_id_reused"
    )
    bob.link("a", external_id="team-1")
    alice.start_conversation(external_id="team-1")
    alice.delete_project(project)
    taken = alice.post("/v1/projects", json=body | {"request_id": "s"})
    assert problem(taken, 409, "external_id_exists").project_id == project.id
    assert ids(alice.projects(external_id="team-1")) == [project.id]
    assert alice.projects(external_id="team-1", status="active") == []
    assert alice.projects(external_id="team-2") == []


def test_metadata_is_replaced_whole(alice):
    project = alice.link("a", metadata={"n": 1, "kept": False})
    assert alice.change_project(project, name="b").metadata == {"n": 1, "kept": False}
    versions = [alice.change_project(project, metadata={"n": n}).version for n in (1, 1, True)]
    assert versions == [3, 3, 4]
    assert alice.change_project(project, metadata=None).metadata == {}
    assert alice.projects(as_of=1)[0].metadata == project.metadata


def test_making_a_folder_and_linking_it_can_be_repeated_at_once(alice, event_types):
    def create(_):
        assert alice.post("/v1/workspace/directory", json={"path": "projects/a"}).is_success
        body = {"request_id": "r", "name": "a", "workdir": {"mode": "linked", "path": "projects/a"}}
        return alice.post("/v1/projects", json=body).json()["id"]

    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(create, range(4)))) == 1
    assert event_types() == ["FileDirectoryMade", "ProjectCreated"]
