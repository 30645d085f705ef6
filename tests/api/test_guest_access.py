"""Every route, tried by those whom a base is shared with, and by those whom it is not."""

from functools import cached_property
from uuid import uuid4

import pytest

from tests.api.test_access import http, send  # noqa: F401
from tests.support.client import User, ok
from tests.support.guests import GuestScope, share, unshare
from tests.support.routes import PUBLIC, ROUTES, Belongings
from tests.support.scope_client import ScopeClient

# The policy is the same on both databases. `tests/processes` tries the queries behind it on both.
pytestmark = pytest.mark.parametrize("database_url", [None])

PRIVATE = "xyzzy"
"""It is in all that the owner has but does not share."""

_BASE = "/v1/knowledge/{kb}"
_DOCUMENT = _BASE + "/documents/{document_id}"

READS = {
    f"GET {_BASE}",
    *(f"GET {_BASE}/{it}" for it in ("documents", "trash", "stats", "search", "grep")),
    *(f"GET {_DOCUMENT}{it}" for it in ("", "/versions", "/content", "/raw")),
}
WRITES = {
    f"POST {_BASE}/documents",
    f"PUT {_DOCUMENT}/content",
    f"PATCH {_DOCUMENT}",
    f"POST {_BASE}/documents/append",
    f"POST {_DOCUMENT}/append",
    f"POST {_DOCUMENT}/revert",
    f"DELETE {_DOCUMENT}",
    f"POST {_BASE}/trash/{{document_id}}/restore",
}
ANSWERS = {f"PUT {_BASE}/acceptance": 200, f"DELETE {_BASE}/acceptance": 204}
OF_A_BASE = {route: row for route, row in ROUTES.items() if _BASE in route}
GUESTS = ("reader", "writer", "invited", "revoked", "stranger")
TOKENS = ("user", "service", "agent", "run")


class Owner(Belongings):
    """A user whose base has a private past, a private scope and another guest."""

    def __init__(self, service):
        super().__init__(service)
        self.user, shared = self._user, self._scope
        ok(self.user.post("/v1/workspace/directory", json={"path": self.folder}), 201)
        self.edited = shared.add("edited.md", f"Draft {PRIVATE}.")
        ok(shared.put(self.edited, "Public draft."))
        self.binned = shared.trash(shared.add(f"{PRIVATE}-binned.md", f"Draft {PRIVATE}."))
        in_project = ScopeClient(self.user, self.kb, self.project_id)
        self.in_project = in_project.add(f"{PRIVATE}.md", f"Draft {PRIVATE}.")
        self.elsewhere = ScopeClient.create(self.user, PRIVATE).add("b.md", f"Draft {PRIVATE}.")
        share(self.user, f"{PRIVATE}-guest", base=self.kb)

    @cached_property
    def folder(self):
        return f"projects/{PRIVATE}"

    @property
    def _scope(self):
        return ScopeClient(self._user, self.kb)

    def renew_documents(self):
        """The next request gets documents that nobody has changed."""
        for name in ("document_id", "trashed_id"):
            vars(self).pop(name, None)
        for document in self._scope.items("/documents"):
            if document.id != self.edited.id:
                self._scope.trash(document)

    def request(self, route, row, **ids):
        """For the shared scope, as a guest sends it."""
        ids = {"project_id": "global", "lent_kb": self.kb, "lender": self.uid} | ids
        method, url, options = row.request(route, lambda name: ids.get(name) or self.find(name))
        options["params"] = options.get("params", {}) | {"owner": ids.get("owner", self.uid)}
        return method, url, options


class Guest:
    def __init__(self, service, owner, kind):
        self.uid, self.owner, self.kind = uuid4().hex, owner, kind
        self.service = service.acting_for(self.uid)
        self.project_id = (conversation := self.service.start_conversation()).project_id
        self.conversation_id = conversation.id
        self.run = self.service.as_run(self.service.start_run(conversation))
        self.user, self.agent = (
            User(service.http, ok(self.service.post("/v1/tokens", json={"role": role}), 201).token)
            for role in ("user", "agent")
        )
        if kind == "stranger":
            return
        share(owner.user, self.uid, "read" if kind == "reader" else "write", owner.kb)
        scope = GuestScope(self.user, owner.uid, owner.kb)
        if kind != "invited":
            assert scope.accept().found("public") == ["edited.md"]
        if kind == "revoked":
            unshare(owner.user, self.uid, owner.kb)

    def sees(self, token):
        """A person may look at a share to decide on it. An agent sees it once it is accepted."""
        is_undecided = self.kind == "invited" and token in ("user", "service")
        return self.kind in ("reader", "writer") or is_undecided

    def status(self, token, route):
        is_person, allowed = token in ("user", "service"), OF_A_BASE[route].status("user")
        if route in ANSWERS and not is_person:
            return 403
        if not self.sees(token):
            return 404
        if route in READS:
            return allowed
        if route in ANSWERS:
            return ANSWERS[route]
        return allowed if route in WRITES and is_person and self.kind != "reader" else 403


@pytest.mark.parametrize("kind", GUESTS)
def test_each_guest_gets_their_status_and_nothing_private(kind, service, state, subtests):
    owner = Owner(service)
    guest = Guest(service, owner, kind)
    assert {*READS, *WRITES, *ANSWERS} <= OF_A_BASE.keys()
    for route, row in OF_A_BASE.items():
        for token in TOKENS:
            with subtests.test(f"{route} with a token of the role {token}"):
                who = Guest(service, owner, kind) if route in ANSWERS else guest
                request, status = owner.request(route, row), who.status(token, route)
                before = state(owner.uid)
                response = send(getattr(who, token), *request)
                assert PRIVATE not in response.text
                if not who.sees(token):
                    _, url, options = owner.request(route, row, owner="0" * len(owner.uid))
                    absent = send(getattr(who, token), request[0], url, options)
                    assert response.text.replace(owner.uid, "0" * len(owner.uid)) == absent.text
                assert response.status_code == status, response.text
                if not response.is_success:
                    assert state(owner.uid) == before
                elif route in WRITES:
                    owner.renew_documents()


@pytest.mark.parametrize("kind", ["reader", "writer"])
def test_no_parameter_leads_a_guest_past_the_shared_scope(kind, service, state, subtests):
    owner = Owner(service)
    early = service.list("/v1/events", subject=owner.edited.id)[0].position
    guest = Guest(service, owner, kind)
    scope, edited = GuestScope(guest.user, owner.uid, owner.kb), f"/documents/{owner.edited.id}"
    assert (scope.filenames("/trash"), ok(scope.get("/stats")).trashed) == ([], 0)
    hidden = [owner.in_project.id, owner.binned.id, owner.elsewhere.id]
    for route in sorted(READS | WRITES):
        row, tries = OF_A_BASE[route], [{"kb": PRIVATE}]
        if "project_id" in row.placeholders(route):
            tries.append({"project_id": owner.project_id})
        if "{document_id}" in route:
            tries += [{row.document: id} for id in hidden]
        for ids in tries:
            with subtests.test(f"{route} with {ids}"):
                request, before = owner.request(route, row, **ids), state(owner.uid)
                response = send(guest.user, *request)
                assert response.status_code in (403, 404), response.text
                assert "kb" in ids or PRIVATE not in response.text
                assert state(owner.uid) == before

    past = [scope.get(f"{edited}/content", version=1), scope.get(f"{edited}/raw")]
    past += [scope.get(f"{edited}/{it}", as_of=early) for it in ("content", "raw")]
    revert = f"/v1/knowledge/{owner.kb}{edited}/revert?owner={owner.uid}"
    past.append(guest.user.post(revert, json={"version": 1}))
    assert [it.text for it in past if it.status_code not in (403, 404)] == []
    for position in range(int(early), int(service.list("/v1/events")[-1].position)):
        for path in ("/documents", "/trash"):
            assert PRIVATE not in scope.get(path, as_of=position).text


def test_a_grant_opens_no_other_route(service, state, subtests):
    owner = Owner(service)
    guest = Guest(service, owner, "writer")
    for route, row in ROUTES.items():
        if row.statuses != PUBLIC and row.placeholders(route):
            with subtests.test(route):
                request = row.request(route, owner.find)
                before = state(owner.uid)
                response = send(guest.service, *request)
                assert response.status_code == 404, response.text
                assert state(owner.uid) == before


@pytest.mark.parametrize("kind", GUESTS)
def test_a_guests_own_lists_show_no_more_than_is_shared(kind, service, subtests):
    owner = Owner(service)
    guest = Guest(service, owner, kind)
    lists = ["knowledge", "knowledge?shared=true", "scopes", "events", "usage", "search?q=draft"]
    lists += [f"search?q=draft&project_id={guest.project_id}"]
    lists += [f"conversations/{guest.conversation_id}/context"]
    secrets = [PRIVATE, owner.project_id, owner.in_project.id]
    for token in TOKENS:
        for path in lists:
            with subtests.test(f"{path} with a token of the role {token}"):
                response = getattr(guest, token).get(f"/v1/{path}")
                assert response.status_code == (403 if (token, path) == ("run", "usage") else 200)
                unseen = secrets if guest.sees(token) else [*secrets, owner.uid, owner.kb]
                assert [secret for secret in unseen if secret in response.text] == []
                if path.startswith("search"):
                    assert ("Public draft" in response.text) == (kind in ("reader", "writer"))
