"""Tokens: who they are, whom they act for, and when they stop working."""

from datetime import timedelta

import pytest

from tests.support.client import User, ids, ok, problem


def issue(service, uid, **body):
    body = {"role": "user", "expires_in": 3600} | body
    return ok(service.acting_for(uid).post("/v1/tokens", json=body), 201)


def assert_refused(user):
    problem(user.get("/v1/me"), 401, "unauthenticated")


def test_the_documentation_needs_no_token(http):
    for url in ("/openapi.json", "/docs"):
        assert http.get(url).status_code == 200, url


def test_only_the_exact_token_as_a_bearer_is_accepted(http, alice):
    token = alice.token
    wrong = ["", "Bearer", token, f"Basic {token}", f"Bearer {token[:-1]}", f"Bearer {token}x"]

    for header in [*wrong, f"Bearer {token.swapcase()}", b"Bearer \xff"]:
        problem(http.get("/v1/me", headers={"Authorization": header}), 401, "unauthenticated")
    assert ok(http.get("/v1/me", headers={"Authorization": f"bearer {token}"})).uid == "alice"


def test_the_token_is_checked_before_the_body(http):
    headers = {"Content-Type": "application/json"}
    problem(http.post("/v1/projects", content=b"{", headers=headers), 401, "unauthenticated")


def test_me_says_who_a_token_is(sign_in):
    for uid, role in [("alice", "user"), ("bob", "agent"), (None, "service"), (None, "auditor")]:
        me = ok(sign_in(uid, role).get("/v1/me"))
        assert (me.uid, me.role) == (uid, role)


def test_no_table_holds_a_token(workstead, alice):
    alice.start_conversation()

    database = workstead.database
    rows = [database.query(f"SELECT * FROM {table}", ()) for table in database.tables()]

    assert "alice" in repr(rows)
    assert alice.token[-20:] not in repr(rows)


def test_a_token_works_until_the_moment_it_expires(sign_in, clock):
    brief, lasting = sign_in("alice", lifetime=timedelta(hours=1)), sign_in("alice")

    clock.advance(seconds=3599)
    ok(brief.get("/v1/me"))
    clock.advance(seconds=1)
    assert_refused(brief)
    clock.advance(days=36_500)
    ok(lasting.get("/v1/me"))


def test_an_agent_works_on_its_users_projects(alice, sign_in):
    project = alice.link("reports")

    conversation = sign_in("alice", "agent").start_conversation(project_id=project.id)

    assert alice.conversations() == [conversation]


def test_a_service_acts_for_the_user_it_names(service, sign_in):
    uid = "张三+1%41@example.com"

    conversation = service.acting_for(uid).start_conversation()

    user = sign_in(uid)
    assert conversation.uid == uid
    assert user.conversations() == [conversation]
    assert (user.workspace / conversation.workdir_path).is_dir()
    assert service.acting_for("bob").conversations() == []


def test_a_users_workspace_exists_from_first_use(service):
    assert service.acting_for("newcomer").tree() == []


def test_a_named_user_is_1_to_255_characters_of_utf8(service):
    assert service.acting_for("字" * 255).start_conversation().uid == "字" * 255

    for header in ("a" * 256, "a%00b", "%FF", "%ED%A0%80"):
        response = service.get("/v1/projects", headers={"X-On-Behalf-Of": header})
        problem(response, 422, "invalid_request")


def test_only_a_service_learns_the_workspaces_host_path(alice, service, auditor, sign_in):
    conversation = alice.start_conversation()
    workdir = alice.workdir(conversation)

    assert "workspace_host_path" not in workdir
    assert sign_in("alice", "agent").resume(conversation) == workdir
    assert auditor.acting_for("alice").workdir(conversation) == workdir
    mountable = workdir | {"workspace_host_path": str(alice.workspace)}
    assert service.acting_for("alice").workdir(conversation) == mountable
    assert service.acting_for("alice").resume(conversation) == mountable


def test_an_auditor_reads_the_same_state_as_its_user(alice, auditor):
    project = alice.link("reports")
    alice.start_conversation(project_id=project.id)
    auditor = auditor.acting_for("alice")

    assert ids(auditor.projects()) == [project.id]
    assert auditor.conversations() == alice.conversations()
    assert auditor.history_candidates() == alice.history_candidates()


def test_an_auditor_looking_at_an_unknown_user_creates_nothing(auditor, home):
    before = sorted(home.rglob("*/"))

    assert auditor.acting_for("nobody").projects() == []
    problem(auditor.acting_for("nobody").get("/v1/workspace/tree"), 404, "path_not_found")
    assert sorted(home.rglob("*/")) == before


@pytest.mark.parametrize("role", ["user", "agent"])
def test_a_service_issues_an_expiring_token_for_its_user(http, service, clock, role):
    issued = issue(service, "alice", role=role, expires_in=60)
    browser = User(http, issued.token)

    assert issued.expires_at == "2026-03-14T09:27:53.000000Z"
    me = ok(browser.get("/v1/me"))
    assert (me.uid, me.role) == ("alice", role)
    clock.advance(seconds=60)
    assert_refused(browser)


def test_a_service_issues_only_personal_tokens_with_a_sound_lifetime(service):
    for body in [
        {"role": "service", "expires_in": 60},
        {"role": "auditor", "expires_in": 60},
        {"role": "user", "expires_in": 0},
        {"role": "user", "expires_in": 10**18},
        {"role": "user", "expires_in": 60, "uid": "bob"},
    ]:
        problem(service.acting_for("alice").post("/v1/tokens", json=body), 422, "invalid_request")


def test_revoking_a_token_stops_it_at_once_and_no_other(http, service):
    revoked, kept = issue(service, "alice"), issue(service, "alice")
    ok(User(http, revoked.token).get("/v1/me"))

    ok(service.acting_for("alice").delete(f"/v1/tokens/{revoked.id}"), 204)

    assert_refused(User(http, revoked.token))
    ok(User(http, kept.token).get("/v1/me"))


def test_revoking_a_service_in_another_process_stops_the_tokens_it_issued(
    http, service, alice, command
):
    browser = User(http, issue(service, "alice").token)
    ok(browser.get("/v1/me"))

    command("token", "revoke", ok(service.get("/v1/me")).token_id)

    assert_refused(service)
    assert_refused(browser)
    ok(alice.get("/v1/me"))


def test_each_event_records_its_user_credential_and_interface(workstead, alice, service):
    alice.link("reports")
    service.acting_for("alice").link("reports")

    rows = workstead.database.query(
        "SELECT uid, credential, interface FROM events ORDER BY position", ()
    )

    assert rows == [("alice", ok(who.get("/v1/me")).token_id, "rest") for who in (alice, service)]
