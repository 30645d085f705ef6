"""Arguments, answers and errors."""

import json
import pickle
from datetime import UTC, datetime

import msgspec
import pytest

from workstead.api.app import create_app
from workstead_client import Workstead, WorksteadError, errors


def test_a_patch_tells_not_given_from_null(alice):
    id = alice.conversations.start(title="Plans", metadata={"owner": None}).id
    pinned = alice.conversations.update(id, pinned=True)
    cleared = alice.conversations.update(id, title=None)
    assert (pinned.title, cleared.title, cleared.pinned) == ("Plans", None, True)
    assert cleared.metadata == {"owner": None}


def test_a_version_serves_as_a_condition(alice, conversation):
    changed = alice.conversations.update(conversation.id, title="A", if_match=conversation.version)
    with pytest.raises(errors.StaleVersion) as raised:
        alice.conversations.update(conversation.id, title="B", if_match=conversation.version)
    assert raised.value.version == changed.version


def test_uids_paths_and_times_are_encoded(alice, uid, conversation, files):
    path = "a+b &c=d/100%25 #?/报告.md"
    files.write(path, "一\r\n二")
    assert (conversation.uid, files.read(path)) == (uid, "一\r\n二")
    assert alice.conversations.get(conversation.id, as_of=datetime.now(UTC)) == conversation


@pytest.mark.parametrize("id", ["", ".", "..", "notes/documents/1"])
def test_an_id_cannot_lead_to_another_route(alice, proxy, id):
    with pytest.raises(ValueError, match="not an id"):
        alice.knowledge.delete(id)
    assert proxy.requests == []


def test_pages_are_fetched_as_they_are_needed(alice, proxy):
    ids = [alice.conversations.start().id for _ in range(5)][::-1]
    listed = alice.conversations.list(limit=2)
    assert (listed.first().id, len(proxy.bodies("GET"))) == (ids[0], 1)
    assert [it.id for it in listed] == ids
    assert [len(page.items) for page in listed.pages()] == [2, 2, 1]


def test_an_empty_filter_does_not_mean_everything(alice):
    with pytest.raises(ValueError, match="`type` is empty"):
        alice.events.list(type=[]).all()


def test_each_code_has_a_class():
    classes = [getattr(errors, name).code for name in errors.__all__]
    assert [code for code in create_app().openapi()["x-error-codes"] if code not in classes] == []


def test_an_error_has_its_problems_members_and_survives_pickling(alice):
    first = alice.conversations.start(external_id="thread-1")
    with pytest.raises(errors.Conflict) as raised:
        alice.conversations.start(external_id="thread-1")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (type(error), error.status) == (errors.ExternalIdExists, 409)
    assert (error.conversation_id, error.suggested_path) == (first.id, None)


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (418, b'{"code": "teapot", "detail": "Short.", "spout": 1}', "teapot"),
        (403, b"<html>\xff</html>", None),
        (400, b"[]", None),
        (302, b"", None),
        (200, b"<html>Sign in</html>", None),
    ],
)
def test_any_other_answer_raises_the_base_class(alice, proxy, status, body, code):
    proxy.fail("GET", status=status, body=body)
    with pytest.raises(WorksteadError) as raised:
        alice.tokens.me()
    error = raised.value
    assert (type(error), error.status, error.code) == (WorksteadError, status, code)


def test_a_newer_servers_fields_values_and_events_are_read(alice, proxy, conversation):
    newer = msgspec.to_builtins(conversation) | {"status": "frozen", "colour": "red"}
    event = msgspec.to_builtins(alice.events.list().first()) | {"type": "new", "data": {"a": 1}}
    page = {"items": [event], "next_cursor": None}
    for answer in (newer, page):
        proxy.fail("GET", status=200, body=json.dumps(answer).encode())
    assert alice.conversations.get(conversation.id).status == "frozen"
    assert [(it.type, it.data) for it in alice.events.list()] == [("new", {"a": 1})]


def test_tokens_are_never_shown(alice, proxy, conversation, workstead_server):
    secret, run = workstead_server.token, alice.runs.start(conversation.id)
    issued = alice.tokens.issue()
    proxy.fail("GET", status=400, body=f"Bad header: {secret}".encode())
    shown = [alice, vars(alice), run, run.client, issued]
    for attempt in (
        alice.tokens.me,
        lambda: Workstead(secret, proxy.url),
        lambda: Workstead(proxy.url, f"{secret}\nmore"),
    ):
        with pytest.raises((WorksteadError, ValueError)) as raised:
            attempt()
        shown += [raised.value, vars(raised.value)]
    assert [it for it in (secret, run.token, issued.token) if it in repr(shown)] == []


def test_clients_for_other_users_share_connections_but_no_data(alice, conversation):
    with alice.for_user("someone else") as other, pytest.raises(errors.ConversationNotFound):
        other.conversations.get(conversation.id)
    assert alice.conversations.get(conversation.id) == conversation


def test_a_uid_that_is_not_text_is_refused(alice):
    with pytest.raises(TypeError, match="A uid is text"):
        alice.for_user(42)


def test_a_note_is_appended_to_reverted_renamed_and_found_by_name(alice):
    documents = alice.documents
    id = documents.append_by_name("default", "notes/a.md", "One").id
    documents.append("default", id, "Two")
    assert documents.read("default", id) == "One\nTwo"
    documents.revert("default", id, 1)
    documents.rename("default", id, "notes/100%.md")
    assert [it.version for it in documents.list("default", prefix="notes/100%")] == [4]
