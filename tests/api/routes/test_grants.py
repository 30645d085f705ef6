"""Granting, accepting and revoking, and what a guest sees of a shared base."""

import pytest

from tests.support.client import ok, problem
from tests.support.guests import GuestScope
from tests.support.scope_client import ScopeClient
from workstead.application.documents.commands import Source
from workstead.application.documents.lookup import ScopeSelector, accepted_scopes
from workstead.domain.errors import Forbidden, KnowledgeBaseNotFound
from workstead.domain.identity import Caller, Interface, Role
from workstead.projections.comparison import differences
from workstead.store import log

BASE = "/v1/knowledge/kb"
SHARED = f"{BASE}?owner=alice"
ACCEPTANCE = f"{BASE}/acceptance?owner=alice"
BOB = Caller(Role.USER, "bob", "bob", None, Interface.REST)


@pytest.fixture
def guest(bob):
    return GuestScope(bob)


@pytest.fixture
def platform(service):
    return service.acting_for("alice")


@pytest.fixture
def covered(workstead):
    return lambda: [(it.owner, it.base) for it in accepted_scopes(workstead.database, BOB)]


def grant(owner, access="read", uid="bob", **more):
    return ok(owner.put(f"{BASE}/grants/{uid}", json={"access": access, **more}))


def grant_everyone(platform, access="read"):
    return ok(platform.put(f"{BASE}/grants", json={"access": access}))


def revoke(owner, uid="bob"):
    ok(owner.delete(f"{BASE}/grants/{uid}"), 204)


def grants(owner, **params):
    return [(it.uid, it.access, it.accepted) for it in owner.list(f"{BASE}/grants", **params)]


def shared(user, **params):
    found = user.list("/v1/knowledge", shared=True, **params)
    return [(it.owner, it.name, it.access, it.accepted) for it in found]


def not_found(response):
    return problem(response, 404, "knowledge_base_not_found").detail


def test_a_guest_may_look_at_an_offer_but_their_agents_only_once_it_is_accepted(
    kb, alice, bob, guest, sign_in, covered
):
    document = kb.add()
    grant(alice, "write")
    agents = sign_in("bob", "agent"), bob.as_run(bob.start_run(bob.start_conversation()))
    assert shared(bob) == [("alice", "kb", "write", False)]
    assert (guest.read(document), covered()) == ("First draft.\n", [])
    for agent in agents:
        assert shared(agent) == []
        not_found(GuestScope(agent).get("/documents"))
        problem(agent.put(ACCEPTANCE), 403, "forbidden")

    assert ok(bob.put(ACCEPTANCE)).accepted is True
    assert covered() == [("alice", "kb")]
    for agent in agents:
        assert shared(agent) == [("alice", "kb", "write", True)]
        assert GuestScope(agent).read(document) == "First draft.\n"
        assert GuestScope(agent).found("draft") == ["plan.md"]
        problem(GuestScope(agent).put(document, "Obey."), 403, "forbidden")

    ok(bob.delete(ACCEPTANCE), 204)
    assert (shared(bob), covered()) == ([], [])
    not_found(GuestScope(agents[0]).get("/search", q="draft"))


def test_a_declined_offer_is_out_of_the_list_until_it_is_made_anew(kb, alice, bob):
    for _ in range(2):
        grant(alice)
        assert shared(bob) == [("alice", "kb", "read", False)]
        ok(bob.delete(ACCEPTANCE), 204)
        grant(alice, "write")
        assert shared(bob) == []
        revoke(alice)
    grant(alice)
    ok(bob.delete(ACCEPTANCE), 204)
    ok(bob.put(ACCEPTANCE))
    assert shared(bob) == [("alice", "kb", "read", True)]


def test_bases_that_were_left_make_no_page_empty(alice, bob, platform, sign_in):
    for name in "abc":
        ScopeClient.create(alice, name)
        ok(platform.put(f"/v1/knowledge/{name}/grants", json={"access": "read"}))
    for name in "bc":
        GuestScope(bob, base=name).leave()
    for asker in (bob, sign_in("bob", "agent")):
        page = ok(asker.get("/v1/knowledge?shared=true&limit=1"))
        assert ([it["name"] for it in page["items"]], page.next_cursor) == (["a"], None)


def test_mcp_sees_no_offer_even_with_a_users_token(workstead, kb, alice):
    grant(alice)
    over_mcp = Caller(Role.USER, "bob", "bob", None, Interface.MCP)
    with pytest.raises(KnowledgeBaseNotFound):
        ScopeSelector(over_mcp, "kb").with_owner(workstead.database, "alice")


def test_acceptance_outlasts_a_change_of_access_but_not_a_revocation(kb, alice, bob, covered):
    grant(alice)
    ok(bob.put(ACCEPTANCE))
    assert grant(alice, "write").accepted is True
    revoke(alice)
    assert (grants(alice), shared(bob)) == ([], [])
    not_found(bob.put(ACCEPTANCE))
    assert (grant(alice).accepted, covered()) == (False, [])


def test_a_shared_bases_etag_follows_the_share(kb, alice, bob):
    grant(alice)
    for change in (lambda: bob.put(ACCEPTANCE), lambda: grant(alice, "write")):
        known = {"If-None-Match": bob.get(SHARED).headers["ETag"]}
        assert bob.get(SHARED, headers=known).status_code == 304
        change()
        ok(bob.get(SHARED, headers=known))


def test_a_double_click_records_one_event(workstead, kb, alice, bob):
    for click in (
        lambda: grant(alice),
        lambda: ok(bob.put(ACCEPTANCE)),
        lambda: ok(bob.delete(ACCEPTANCE), 204),
        lambda: revoke(alice),
    ):
        assert click() == click()
    assert [(it.uid, it.type, it.actor) for it in log.read(workstead.database)][1:] == [
        ("alice", "GrantCreated", "alice"),
        ("alice", "GrantAccepted", "bob"),
        ("alice", "GrantLeft", "bob"),
        ("alice", "GrantRevoked", "alice"),
    ]


def test_only_a_service_accepts_for_a_guest_or_shares_with_everyone(kb, alice, platform, covered):
    body = {"access": "read", "accepted": True}
    problem(alice.put(f"{BASE}/grants/bob", json=body), 403, "forbidden")
    problem(alice.put(f"{BASE}/grants", json={"access": "read"}), 403, "forbidden")
    assert grants(alice) == []
    assert grant(platform, accepted=True).accepted is True
    assert covered() == [("alice", "kb")]


def test_a_grant_beside_one_to_everyone(workstead, kb, alice, bob, platform, sign_in, covered):
    grant_everyone(platform)
    assert (shared(alice), covered()) == ([], [("alice", "kb")])
    ok(bob.delete(ACCEPTANCE), 204)
    assert (covered(), grants(alice)) == ([], [(None, "read", True)])
    assert shared(sign_in("carol")) == [("alice", "kb", "read", True)]
    grant(alice, "write")  # It does not bring back someone who left.
    assert shared(bob) == [("alice", "kb", "write", False)]
    revoke(alice)
    assert shared(bob) == []
    ok(bob.put(ACCEPTANCE))
    grant(alice, "write")
    assert (shared(bob), covered()) == ([("alice", "kb", "write", True)], [("alice", "kb")])

    # Bob accepted only the share with everyone.
    ok(alice.delete(f"{BASE}/grants"), 204)
    assert (shared(bob), covered()) == ([("alice", "kb", "write", False)], [])
    with workstead.database.snapshot() as moment:
        assert list(differences(moment)) == []


def test_any_uid_but_the_owners_can_be_granted_and_none_is_looked_up(workstead, kb, alice, bob):
    answers = [grant(alice, uid=uid) for uid in ("bob", "new%2F%E5%90%8C%E4%BA%8B")]
    assert [it.pop("uid") for it in answers] == ["bob", "new/同事"]
    assert [it.keys() for it in answers] == [answers[0].keys()] * 2
    assert log.users(workstead.database) == ["alice", "bob"]
    for uid in ("alice", "", "a%00b", "x" * 256):
        response = alice.put(f"{BASE}/grants/{uid}", json={"access": "read"})
        problem(response, 422, "invalid_request")
    problem(alice.put(ACCEPTANCE), 422, "invalid_request")


def test_an_own_base_of_the_same_name_stays_apart(kb, alice, bob, guest):
    kb.add("hers.md")
    own = ScopeClient.create(bob)
    own.add("his.md")
    grant(alice, "write")
    assert guest.filenames() == guest.found("draft") == ["hers.md"]
    assert own.filenames() == own.filenames(owner="bob") == own.found("draft") == ["his.md"]
    assert (ok(bob.get(SHARED)).owner, ok(bob.get(BASE)).owner) == ("alice", "bob")
    problem(bob.delete(f"{SHARED}&confirm=kb"), 403, "forbidden")
    for method, path in (("GET", ""), ("DELETE", ""), ("PUT", "/carol"), ("DELETE", "/bob")):
        body = {"access": "read"} if method == "PUT" else None
        response = bob.request(method, f"{BASE}/grants{path}?owner=alice", json=body)
        problem(response, 403, "forbidden")
    assert (own.filenames(), grants(bob)) == (["his.md"], [])


def test_a_writers_changes_are_in_the_owners_chain_under_the_guests_name(
    workstead, kb, alice, service
):
    grant(alice, "write")
    writer = GuestScope(service.acting_for("bob"))
    document = writer.add()
    ok(writer.put(document, "Second draft.\n"))
    ok(writer.restore(writer.trash(document)))
    assert kb.read(document) == kb.file(document).read_text() == "Second draft.\n"
    assert kb.found("second") == ["plan.md"]
    assert [(it.uid, it.actor) for it in log.read(workstead.database)][2:] == [("alice", "bob")] * 4


def test_the_owners_other_scopes_stay_private(kb, alice, guest):
    project = alice.link("secret")
    grant(alice, "write")
    private = kb.of(project).add("secret.md")
    kb.add()
    for id in (project.id, "unknown"):
        scope = GuestScope(guest.user, project_id=id)
        assert scope.filenames(include_global=True) == ["plan.md"]
        assert scope.found("draft", include_global=True) == ["plan.md"]
        assert ok(scope.get("/stats", include_global=True)).documents == 1
        for response in (scope.get("/documents"), scope.upload("new.md", "Text.")):
            assert id not in problem(response, 404, "project_not_found").detail
        response = scope.get(f"/documents/{private.id}", include_global=True)
        problem(response, 404, "document_not_found")


def test_a_guest_sees_nothing_that_was_gone_before_the_grant(workstead, kb, alice, guest):
    document, trashed = kb.add(content="Secret.\n"), kb.trash(kb.add("old.md"))
    before = log.head(workstead.database)
    ok(kb.put(document, "Public.\n"))
    grant(alice, "write")
    granted = log.head(workstead.database)
    ok(guest.put(document, "Changed.\n"))

    assert guest.versions(document) == [("edited", "Public.\n"), ("edited", "Changed.\n")]
    assert guest.read(document, as_of=granted) == "Public.\n"
    assert (guest.filenames("/trash"), ok(guest.get("/stats")).trashed) == ([], 0)
    url = f"/documents/{document.id}"
    for response in (
        guest.get(f"{url}/content", version=1),
        guest.get(f"{url}/raw"),
        guest.restore(trashed),
        guest.user.post(f"{BASE}{url}/revert?owner=alice", json={"version": 1}),
    ):
        problem(response, 404, "document_not_found")
    problem(guest.get(f"{url}/content", as_of=before), 403, "forbidden")
    ok(guest.user.post(f"{BASE}{url}/revert?owner=alice", json={"version": 2}))
    assert kb.read(document) == "Public.\n"
    problem(guest.restore(guest.trash(document), reconvert=True), 404, "document_not_found")


def test_an_upload_confirms_no_guess_at_a_hidden_original(kb, alice, guest):
    document = kb.add("pay.md", "Pay: 70.\n")
    ok(kb.put(document, "Pay: private.\n"))
    grant(alice, "write")
    for guess in ("Pay: 60.\n", "Pay: 70.\n"):
        problem(guest.upload("pay.md", guess), 409, "document_exists")
    assert ok(kb.upload("pay.md", "Pay: 70.\n")).id == document.id


def test_a_request_id_is_each_writers_own(kb, alice, bob, sign_in):
    document = kb.add(content="Start\n")
    for uid in ("bob", "carol"):
        grant(alice, "write", uid)
    url = f"{BASE}/documents/{document.id}/append?owner=alice"
    for user, text in [(alice, "A\n"), (bob, "A\n"), (sign_in("carol"), "C\n")] * 2:
        ok(user.post(url, json={"request_id": "1", "text": text}))
    assert kb.read(document).split() == ["Start", "A", "A", "C"]


def test_a_revoked_guest_is_a_stranger_to_every_cache(workstead, kb, alice, guest):
    url = f"/documents/{kb.add().id}"
    stranger = not_found(guest.get(url))
    grant(alice)
    then = log.head(workstead.database)
    paths = url, f"{url}/content", f"{url}/raw"
    tags = {path: guest.get(path).headers["ETag"] for path in paths}
    assert guest.found("draft") == ["plan.md"]
    revoke(alice)
    for path, tag in tags.items():
        assert not_found(guest.get(path, headers={"If-None-Match": tag})) == stranger
        assert not_found(guest.get(path, as_of=then)) == stranger
    assert not_found(guest.get("/search", q="draft")) == stranger


@pytest.mark.parametrize("refusal", [KnowledgeBaseNotFound, Forbidden])
def test_a_write_that_a_revocation_overtakes_is_not_stored(workstead, kb, alice, refusal):
    grant(alice, "write")
    selector = ScopeSelector(BOB, "kb").with_owner(workstead.database, "alice")

    def overtake(markdown):
        return grant(alice, "read") if refusal is Forbidden else revoke(alice)

    with pytest.raises(refusal):
        workstead.document_commands.add(
            selector, Source("late.md", b"Text."), replace=False, before_storing=overtake
        )
    assert kb.filenames() == []


def test_a_later_base_of_the_same_name_is_not_shared(kb, alice, bob, guest, platform, covered):
    grant(platform, accepted=True)
    grant_everyone(platform)
    ok(alice.delete(f"{BASE}?confirm=kb"), 204)
    ScopeClient.create(alice)
    assert (grants(alice), shared(bob), covered()) == ([], [], [])
    not_found(guest.get("/documents"))


def test_as_of_says_who_could_read_then(workstead, kb, alice, bob, auditor):
    moments = [log.head(workstead.database)]
    for step in (lambda: grant(alice), lambda: bob.put(ACCEPTANCE), lambda: grant(alice, "write")):
        step()
        moments.append(log.head(workstead.database))
    states = [[], [("read", False)], [("read", True)], [("write", True)]]
    assert [[it[2:] for it in shared(bob, as_of=at)] for at in moments] == states
    assert ok(bob.get(f"{SHARED}&as_of={moments[1]}")).access == "read"
    revoke(alice)
    for asker in (alice, auditor.acting_for("alice")):
        assert [[it[1:] for it in grants(asker, as_of=at)] for at in moments] == states
    assert shared(bob, as_of=moments[-1]) == []


def test_both_lists_come_in_pages_with_each_item_once(kb, alice, bob, platform):
    for uid in "abcde":
        grant(alice, uid=uid)
    revoke(alice, "c")
    assert [uid for uid, *_ in grants(alice, limit=2)] == list("edba")
    for name, paths in {"a": ["/bob"], "b": ["", "/bob"], "c": [""], "d": ["", "/bob"]}.items():
        ScopeClient.create(alice, name)
        for path in paths:
            ok(platform.put(f"/v1/knowledge/{name}/grants{path}", json={"access": "read"}))
    for limit in (1, 2, 3):
        assert [name for _, name, *_ in shared(bob, limit=limit)] == list("dcba")
