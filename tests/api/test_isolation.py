"""No user can read, bind to or detect what is another's."""

from uuid import uuid4

from tests.support.client import problem


def test_anothers_resource_answers_exactly_as_an_unknown_one(alice, bob, event_types, subtests):
    project = alice.link("reports")
    conversation = alice.start_conversation(project_id=project.id)
    (alice.workspace / "reports/q1.txt").write_text("figures")
    (bob.workspace / "reports").mkdir()
    before = event_types()
    requests = {
        ("project", project.id): [
            ("GET", "/v1/projects/ID", ""),
            ("PATCH", "/v1/projects/ID", '{"name": "Mine"}'),
            ("POST", "/v1/projects/ID/relink", '{"path": "reports"}'),
            ("DELETE", "/v1/projects/ID", ""),
            ("POST", "/v1/projects/ID/restore", ""),
            ("POST", "/v1/conversations", '{"project_id": "ID"}'),
        ],
        ("conversation", conversation.id): [
            ("GET", "/v1/conversations/ID", ""),
            ("PATCH", "/v1/conversations/ID", '{"title": "Mine"}'),
            ("DELETE", "/v1/conversations/ID", ""),
            ("POST", "/v1/conversations/ID/restore", ""),
            ("GET", "/v1/conversations/ID/workdir", ""),
            ("POST", "/v1/conversations/ID/resume", ""),
            ("GET", "/v1/conversations/ID/workspace/tree", ""),
            ("GET", "/v1/conversations/ID/workspace/file?path=q1.txt", ""),
            ("PUT", "/v1/conversations/ID/workspace/file?path=new.txt", "text"),
            ("DELETE", "/v1/conversations/ID/workspace/entry?path=q1.txt", ""),
            ("POST", "/v1/conversations", '{"parent_id": "ID"}'),
        ],
    }

    def answer(kind, id, method, url, body):
        headers = {"Content-Type": "application/json", "If-Match": '"99"'}
        content = body.replace("ID", id)
        response = bob.request(method, url.replace("ID", id), content=content, headers=headers)
        problem(response, 404, f"{kind}_not_found")
        return response.text.replace(id, "ID")

    for (kind, hers), attempts in requests.items():
        for attempt in attempts:
            with subtests.test(" ".join(attempt)):
                assert answer(kind, hers, *attempt) == answer(kind, str(uuid4()), *attempt)
    assert event_types() == before


def test_no_list_or_filter_shows_anothers_resources(alice, bob):
    project = alice.link("projects/reports")
    parent = alice.start_conversation(project_id=project.id, external_id="thread-7", title="Q1")
    alice.start_conversation(parent_id=parent.id)

    assert bob.projects() == bob.projects(q="reports") == []
    assert bob.history_candidates() == bob.history_candidates(q="Q1") == []
    assert bob.conversations() == bob.conversations(q="Q1") == []
    assert bob.conversations(project_id=project.id) == []
    assert bob.conversations(parent_id=parent.id) == []
    assert bob.conversations(external_id="thread-7") == []
    assert bob.list("/v1/workspace/visibility") == []


def test_anothers_cursor_pages_only_ones_own_list(alice, bob):
    his = bob.start_conversation()
    alice.start_conversation()
    alice.start_conversation()
    cursor = alice.get("/v1/conversations?limit=1").json()["next_cursor"]

    assert bob.conversations(cursor=cursor) == [his]


def test_anothers_directory_cannot_be_linked(alice, bob):
    alice.link("reports")
    body = {"name": "Mine", "workdir": {"mode": "linked", "path": "reports"}}

    problem(bob.post("/v1/projects", json=body), 404, "path_not_found")


def test_a_resource_of_one_kind_is_not_found_as_the_other(alice):
    conversation = alice.start_conversation()

    for method in ("GET", "DELETE"):
        response = alice.request(method, f"/v1/projects/{conversation.id}")
        problem(response, 404, "project_not_found")
        response = alice.request(method, f"/v1/conversations/{conversation.project_id}")
        problem(response, 404, "conversation_not_found")
