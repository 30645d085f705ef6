"""A create with a request_id happens once, however often and however close together it comes."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.client import User, ok, problem
from tests.support.server import Server

LINK = {"request_id": "r1", "name": "Reports", "workdir": {"mode": "linked", "path": "reports"}}
START = {"request_id": "r1", "external_id": "thread-7", "title": "Budget", "metadata": {"a": 1}}


def at_once(count, send):
    barrier = Barrier(count)

    def run(number):
        barrier.wait()
        return send(number)

    with ThreadPoolExecutor(count) as pool:
        return sorted(pool.map(run, range(count)), key=lambda response: response.status_code)


def test_a_repeated_start_answers_with_the_conversation_as_it_is_now(alice, clock, event_types):
    first = alice.start_conversation(**START)
    changed = alice.change_conversation(first, title="Renamed since")
    before = event_types()
    clock.advance(days=1)

    assert ok(alice.post("/v1/conversations", json=START)) == changed
    assert event_types() == before
    assert list((alice.workspace / "projects").iterdir()) == [alice.workspace / first.workdir_path]


def test_a_repeated_link_is_recognised_before_its_directory_is_checked(alice, event_types):
    project = alice.link("reports", name="Reports", request_id="r1")
    alice.delete_project(project)
    (alice.workspace / "reports").rmdir()

    again = ok(alice.post("/v1/projects", json=LINK))

    assert (again.id, again.status) == (project.id, "deleted")
    assert event_types() == ["ProjectCreated", "ProjectDeleted"]


def test_a_repeated_start_is_recognised_before_its_project_is_checked(alice):
    project = alice.link("reports")
    body = {"request_id": "r1", "project_id": project.id}
    conversation = alice.start_conversation(**body)
    alice.delete_project(project)
    (alice.workspace / "reports").rmdir()

    again = ok(alice.post("/v1/conversations", json=body))

    assert (again.id, again.status) == (conversation.id, "deleted")


def test_the_order_of_keys_does_not_make_another_request(alice):
    first = alice.start_conversation(request_id="r1", metadata={"a": 1, "b": 2})
    reordered = {"metadata": {"b": 2, "a": 1}, "request_id": "r1"}

    assert ok(alice.post("/v1/conversations", json=reordered)) == first


def test_a_request_id_cannot_be_reused_for_other_content(alice, event_types, subtests):
    project = alice.link("reports", name="Reports", request_id="r1")
    conversation = alice.start_conversation(**START)
    before = event_types()

    for url, body in [
        ("/v1/projects", LINK | {"name": "Other"}),
        ("/v1/projects", LINK | {"workdir": {"mode": "linked", "path": "missing"}}),
        ("/v1/conversations", START | {"title": "Other"}),
        ("/v1/conversations", START | {"external_id": "thread-8"}),
        ("/v1/conversations", START | {"agent_id": "analyst"}),
        ("/v1/conversations", START | {"metadata": {"a": True}}),
        ("/v1/conversations", START | {"internal": True}),
        ("/v1/conversations", START | {"project_id": project.id}),
        ("/v1/conversations", START | {"parent_id": conversation.id}),
    ]:
        with subtests.test(str(body)):
            problem(alice.post(url, json=body), 409, "request_id_reused")
    assert event_types() == before


def test_a_request_id_belongs_to_one_user_and_one_route(alice, bob):
    project = alice.link("reports", request_id="r1")
    hers, his = alice.start_conversation(**START), bob.start_conversation(**START)

    assert len({project.id, hers.id, hers.project_id, his.id, his.project_id}) == 5


def test_a_refused_request_does_not_use_up_its_id(alice):
    problem(alice.post("/v1/projects", json=LINK), 404, "path_not_found")
    (alice.workspace / "reports").mkdir()

    assert alice.post("/v1/projects", json=LINK).status_code == 201


def test_requests_that_race_across_workers_have_one_winner(
    home, database_url, alice, event_types, subtests
):
    (alice.workspace / "reports").mkdir()
    with Server(home, database_url, workers=2) as server:
        post = User(server.http, alice.token).post
        patch = User(server.http, alice.token).patch

        with subtests.test("twenty copies of one start"):
            copies = at_once(20, lambda _: post("/v1/conversations", json=START))
            assert [copy.status_code for copy in copies] == [200] * 19 + [201]
            [conversation] = alice.conversations()
            assert [copy.json() for copy in copies] == [conversation] * 20
            directories = list((alice.workspace / "projects").iterdir())
            assert directories == [alice.workspace / conversation.workdir_path]
            assert event_types() == ["ProjectCreated", "ConversationStarted", "ConversationBound"]

        with subtests.test("twenty copies of one link"):
            copies = at_once(20, lambda _: post("/v1/projects", json=LINK))
            assert [copy.status_code for copy in copies] == [200] * 19 + [201]
            [project] = alice.projects()
            assert [copy.json()["id"] for copy in copies] == [project.id] * 20

        with subtests.test("one external id"):
            won, *lost = at_once(8, lambda _: post("/v1/conversations", json={"external_id": "x"}))
            winners = [problem(one, 409, "external_id_exists").conversation_id for one in lost]
            assert winners == [ok(won, 201).id] * 7
            assert len(list((alice.workspace / "projects").iterdir())) == 2

        with subtests.test("one If-Match"):
            url = f"/v1/projects/{project.id}"
            current = {"If-Match": alice.get(url).headers["ETag"]}
            edits = at_once(8, lambda n: patch(url, json={"name": f"n{n}"}, headers=current))
            assert [edit.status_code for edit in edits] == [200] + [412] * 7
            assert alice.project(project.id).name == ok(edits[0]).name

        with subtests.test("resumes, which never conflict"):
            conversation = alice.start_conversation()
            resumes = at_once(8, lambda _: post(f"/v1/conversations/{conversation.id}/resume"))
            assert [resume.status_code for resume in resumes] == [200] * 8
            assert alice.conversation(conversation.id).version == conversation.version + 8
