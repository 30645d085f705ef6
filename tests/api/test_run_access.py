"""Every route and every tool, tried with the tokens of runs. What is not listed here is refused."""

from functools import cached_property

import pytest

from tests.api.test_access import NAMES, SUBAGENT, http, send  # noqa: F401
from tests.support.client import ok, problem
from tests.support.routes import PUBLIC, ROUTES, Belongings

_FILES = "/v1/conversations/{conversation_id}/workspace"
_BASE = "/v1/knowledge/{kb}"
_DOCUMENT = _BASE + "/documents/{document_id}"
_RUN = "/v1/runs/{run_id}"

LISTS = {
    "GET /v1/conversations",
    "GET /v1/runs",
    "GET /v1/knowledge",
    f"GET {_BASE}",
    "GET /v1/scopes",
    "GET /v1/events",
    "GET /v1/events/stream",
    "GET /v1/me",
    "POST /mcp",
}
READS = {
    *(f"GET /v1/conversations/{{conversation_id}}{it}" for it in ("", "/workdir", "/context")),
    *(f"GET {_FILES}/{it}" for it in ("tree", "text", "grep", "file", "file/versions", "trash")),
    *(f"GET {_BASE}/{it}" for it in ("documents", "trash", "stats", "search", "grep")),
    *(f"GET {_DOCUMENT}{it}" for it in ("", "/versions", "/content", "/raw")),
    *(f"GET {_RUN}{it}" for it in ("", "/steps", "/changes", "/file", "/diff")),
    "GET /v1/search",
    f"POST {_RUN}/steps",
    f"POST {_RUN}/finish",
}
WRITES = {
    f"PUT {_FILES}/file",
    f"POST {_FILES}/directory",
    f"POST {_FILES}/edit",
    f"POST {_FILES}/move",
    f"DELETE {_FILES}/entry",
    f"POST {_FILES}/trash/{{entry_id}}/restore",
    f"POST {_BASE}/documents",
    f"POST {_BASE}/documents/append",
    f"POST {_DOCUMENT}/append",
    f"POST {_DOCUMENT}/revert",
    f"PATCH {_DOCUMENT}",
    f"PUT {_DOCUMENT}/content",
    f"DELETE {_DOCUMENT}",
    f"POST {_BASE}/trash/{{document_id}}/restore",
}
GUARDED = [(route, row) for route, row in ROUTES.items() if row.statuses != PUBLIC]


class InRun(Belongings):
    """A user whose documents and trash come after the start of their run."""

    def __init__(self, service, access="write"):
        super().__init__(service)
        self.find("file")
        ok(self._user.put(f"/v1/workspace/file?path={self.folder}/in-run.txt", content="A"), 201)
        run = self._user.start_run(self._user.conversation(self.conversation_id), access=access)
        self.run_id, self.agent = run.id, self._user.as_run(run)

    @cached_property
    def neighbour(self):
        """The token of a run in another of the user's conversations."""
        return self._user.as_run(self._user.start_run(self._user.start_conversation()))

    def finish(self):
        ok(self._user.post(f"/v1/runs/{self.run_id}/finish"))


@pytest.mark.parametrize("access", ["write", "read"])
def test_a_runs_token_reaches_its_routes_and_a_refusal_changes_nothing(
    access, service, state, subtests
):
    reached = LISTS | READS | (WRITES if access == "write" else set())
    owner = InRun(service, access)
    for route, row in GUARDED:
        with subtests.test(route):
            request = row.request(route, owner.find)
            before = state(owner.uid)
            response = send(owner.agent, *request)
            if route in reached:
                assert response.status_code == row.status("user"), response.text
            else:
                problem(response, 403, "forbidden")
                assert state(owner.uid) == before
        if route in reached and not route.startswith("GET"):
            owner = InRun(service, access)


def test_the_token_of_a_run_that_ended_reaches_nothing(service, subtests):
    owner = InRun(service)
    requests = {route: row.request(route, owner.find) for route, row in GUARDED}
    owner.finish()
    for route, request in requests.items():
        with subtests.test(route):
            problem(send(owner.agent, *request), 401, "unauthenticated")


def test_another_conversations_token_neither_reaches_nor_lists_anything(service, state, subtests):
    owner = InRun(service)
    neighbour = owner.neighbour
    secrets = [owner.find(name) for name in sorted(NAMES - {"kb"})]  # Bases span all scopes.
    requests = [(route, row.request(route, owner.find)) for route, row in (*GUARDED, SUBAGENT)]
    before = state(owner.uid)
    for route, request in requests:
        with subtests.test(route):
            response = send(neighbour, *request)
            if route in LISTS:
                assert response.status_code == 200, response.text
                assert [secret for secret in secrets if secret in response.text] == []
            else:
                problem(response, 403, "forbidden")
    assert state(owner.uid) == before
