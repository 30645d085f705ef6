"""Every route, tried with no token, as each role and as another user."""

import re

import pytest
from starlette.testclient import TestClient

from tests.support.client import problem
from tests.support.routes import CALLERS, CREATE, PUBLIC, ROUTES, Belongings, Row
from workstead.api.app import create_app
from workstead.api.http.protocol import Endless

CODES = {400: "user_required", 401: "unauthenticated", 403: "forbidden"}
ROLES = ("user", "agent", "service", "auditor")
SUBAGENT = "POST /v1/conversations", Row(CREATE, json={"parent_id": "{conversation_id}"})
SHOWN_TO_POLICY = {"conversation_id", "project_id", "kb", "token_id"}
NAMES = {name for route, row in ROUTES.items() for name in row.placeholders(route)}


@pytest.fixture
def http(workstead):
    """The test client waits for an answer's end, so here a stream ends at once."""
    app = create_app(workstead)

    async def stopping(scope, receive, send):
        Endless.declared_in(scope).must_end = True
        await app(scope, receive, send)

    return TestClient(stopping, headers={"Accept": "application/json, text/event-stream"})


@pytest.fixture
def client(http, sign_in, service, auditor):
    def client(caller, uid):
        match caller.split():
            case ["nobody"]:
                return http
            case ["user" | "agent"]:
                return sign_in(uid, caller)
        platform = service if caller.endswith("service") else auditor
        return platform if caller.startswith("bare") else platform.acting_for(uid)

    return client


def send(client, method, url, options):
    return client.request(method, url, **options)


def test_every_route_has_a_row():
    paths = create_app().openapi()["paths"]
    documented = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert ROUTES.keys() == documented | {"POST /mcp"}


def test_each_caller_gets_its_status_and_a_refusal_changes_nothing(
    client, service, state, subtests
):
    owner = Belongings(service)
    for route, row in ROUTES.items():
        # Refusals first, since they leave the owner's things for the next caller.
        for caller in sorted(CALLERS, key=row.status, reverse=True):
            status = row.status(caller)
            with subtests.test(f"{route} as {caller}"):
                request, who = row.request(route, owner.find), client(caller, owner.uid)
                before = state(owner.uid) if status in CODES else None
                response = send(who, *request)
                if status in CODES:
                    problem(response, status, CODES[status])
                    assert state(owner.uid) == before
                assert response.status_code == status, response.text
                assert response.headers.get("WWW-Authenticate") == {401: "Bearer"}.get(status)
            if status not in CODES and not route.startswith(("GET", "PATCH")):
                owner = Belongings(service)


def test_head_answers_as_get_does(client, service, subtests):
    owner = Belongings(service)
    callers = {caller: client(caller, owner.uid) for caller in ("nobody", "user")}
    for route, row in ROUTES.items():
        for caller, who in callers.items() if route.startswith("GET") else ():
            with subtests.test(f"{route} as {caller}"):
                _, url, options = row.request(route, owner.find)
                assert send(who, "HEAD", url, options).status_code == row.status(caller)


def test_every_route_asks_the_policy_before_it_acts(service, auditor, state, refusing, subtests):
    owner = Belongings(service)
    for name in NAMES:
        owner.find(name)
    before = state(owner.uid)
    for route, row in (*ROUTES.items(), SUBAGENT):
        if row.statuses != PUBLIC and route != "POST /mcp":  # Its tools ask, in their own test.
            who = (auditor if row.status("service") == 403 else service).acting_for(owner.uid)
            with subtests.test(route), refusing() as asked:
                problem(send(who, *row.request(route, owner.find)), 403, "forbidden")
                # A new conversation only joins its project, so the policy is not shown that one.
                if row is not ROUTES["POST /v1/conversations"]:
                    named = SHOWN_TO_POLICY.intersection(row.placeholders(route))
                    assert {*map(owner.find, named)} <= {*asked[0]}
    assert state(owner.uid) == before


def test_a_personal_token_cannot_act_for_another_user(sign_in, service, subtests):
    owner = Belongings(service)
    for role in ("user", "agent"):
        stranger = sign_in("bob", role).acting_for(owner.uid)
        for route, row in ROUTES.items():
            if row.statuses != PUBLIC:
                with subtests.test(f"{route} as {role}"):
                    problem(send(stranger, *row.request(route, owner.find)), 403, "forbidden")


def test_anothers_resource_answers_exactly_as_an_unknown_one(client, service, state, subtests):
    owner, stranger = Belongings(service), Belongings(service)
    real = {name: owner.find(name) for name in NAMES}
    unknown = {name: re.sub(r"[0-9a-f]{4}", "0000", id) for name, id in real.items()}
    own = {name: stranger.find(name) for name in NAMES}
    clients = {role: client(role, stranger.uid) for role in ROLES}
    before = state(owner.uid)

    def answer(role, route, row, ids):
        response = send(clients[role], *row.request(route, (own | ids).get))
        text = response.text
        for name, id in ids.items():
            text = text.replace(id, name)
        return response.status_code, text, {**response.headers, "x-request-id": ""}

    for route, row in (*ROUTES.items(), SUBAGENT):
        names = row.placeholders(route)
        # Each alone as well, since the first check to fail would hide a missing second one.
        for foreign in sorted({tuple(names), *((name,) for name in names)} - {()}):
            for role in ROLES:
                with subtests.test(f"{route} as {role}, with another's {foreign}"):
                    hers = answer(role, route, row, {name: real[name] for name in foreign})
                    assert hers == answer(
                        role, route, row, {name: unknown[name] for name in foreign}
                    )
                    assert hers[0] == (403 if row.status(role) == 403 else 404), hers
    assert state(owner.uid) == before


def test_a_route_that_names_no_resource_shows_nothing_of_anothers(client, service, subtests):
    owner = Belongings(service)
    secrets = [owner.uid, *map(owner.find, sorted(NAMES))]
    for route, row in ROUTES.items():
        if not row.placeholders(route):
            for role in ROLES:
                with subtests.test(f"{route} as {role}"):
                    response = send(client(role, f"new {role}"), *row.request(route, None))
                    assert response.status_code == row.status(role), response.text
                    assert [secret for secret in secrets if secret in response.text] == []
