"""However a grant ends, the next request to any server is refused, whatever it has cached."""

from tests.support.client import User, ok
from tests.support.guests import GuestScope, share, unshare
from tests.support.scope_client import ScopeClient
from workstead.operations.erasure import erase

SHARED = "Holidays are in August."


def test_a_grant_ends_at_once_on_both_servers(servers, workstead, service, subtests):
    alice, bob = (User(servers[0].http, service.token, on_behalf_of=it) for it in ("alice", "bob"))
    own = ScopeClient.create(alice)
    document = own.add("handbook.md", SHARED)

    def sign_in():
        conversation = bob.start_conversation()
        issued = [bob.post("/v1/tokens", json={"role": role}) for role in ("user", "agent")]
        return [bob.start_run(conversation), *(ok(it, 201) for it in issued)]

    def answers(user):
        scope = GuestScope(user)
        call = {"name": "search_documents", "arguments": {"query": "holidays"}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        return [
            scope.get("/documents"),
            scope.get(f"/documents/{document.id}/raw"),
            scope.get(f"/documents/{document.id}/content"),
            scope.get("/search", q="holidays"),
            scope.get("/grep", pattern="Holidays"),
            user.get("/v1/search?q=holidays"),
            user.get("/v1/knowledge?shared=true"),
            user.post("/mcp", {"Accept": "application/json, text/event-stream"}, json=message),
        ]

    def show_the_base():
        users = [User(server.http, it.token) for server in servers for it in tokens]
        signs = (SHARED, "handbook.md", '"alice"')
        found = [answer for user in users for answer in answers(user)]
        assert {answer.status_code for answer in found} <= {200, 404}
        return [any(sign in it.text for sign in signs) and it.is_success for it in found]

    def erase_the_guest():
        nonlocal tokens
        erase(workstead, "bob")
        tokens = sign_in()

    def replace_the_base():
        ok(alice.delete("/v1/knowledge/kb?confirm=kb"), 204)
        fill_a_new_base()

    def erase_the_owner():
        erase(workstead, "alice")
        fill_a_new_base()

    def fill_a_new_base():
        nonlocal document
        document = ScopeClient.create(alice).add("handbook.md", SHARED)

    def revoke():
        unshare(alice, "bob")

    tokens = sign_in()
    for end in (revoke, erase_the_guest, replace_the_base, erase_the_owner):
        with subtests.test(end.__name__):
            share(alice, "bob")
            GuestScope(bob).accept()
            assert all(seen := show_the_base()), seen
            end()
            assert not any(seen := show_the_base()), seen
