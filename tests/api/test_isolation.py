"""Filters, cursors and ids of the wrong kind reach nothing that they should not."""

from tests.support.client import problem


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


def test_a_resource_of_one_kind_is_not_found_as_the_other(alice):
    conversation = alice.start_conversation()

    for method in ("GET", "DELETE"):
        response = alice.request(method, f"/v1/projects/{conversation.id}")
        problem(response, 404, "project_not_found")
        response = alice.request(method, f"/v1/conversations/{conversation.project_id}")
        problem(response, 404, "conversation_not_found")
