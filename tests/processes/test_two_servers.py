"""Two servers on one database and one home behave as one."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from tests.support.client import User, ids, ok, problem


def test_two_servers_are_one(servers, alice, service, subtests):
    here, there = both = [User(server.http, alice.token) for server in servers]

    def from_both(send):
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(lambda number: send(both[number % 2]), range(8)))

    with subtests.test("each reads the other's writes"):
        conversation = here.start_conversation()
        assert there.conversations() == [conversation]
        renamed = there.change_conversation(conversation, title="Renamed")
        assert here.conversations() == [renamed]

    with subtests.test("a request id is spent once"):
        copies = from_both(lambda user: user.post("/v1/conversations", json={"request_id": "x"}))
        assert sorted(copy.status_code for copy in copies) == [200] * 7 + [201]
        assert ids(alice.conversations()) == [copies[0].json()["id"], conversation.id]

    with subtests.test("the user's lock puts their changes in a line"):
        from_both(lambda user: [user.resume(conversation) for _ in range(4)])
        assert alice.conversation(conversation.id).version == renamed.version + 32

    with subtests.test("one's stream carries the other's writes, in order"):
        before = len(alice.list("/v1/events"))
        url = f"/v1/events/stream?after={before}"
        with here.http.stream("GET", url, headers=here.headers) as stream:
            from_both(lambda user: user.start_conversation())
            sent = (int(line[3:]) for line in stream.iter_lines() if line.startswith("id:"))
            assert list(islice(sent, 24)) == list(range(before + 1, before + 25))

    with subtests.test("a token that one revokes is dead at the other"):
        issuer = User(here.http, service.token, on_behalf_of="alice")
        issued = ok(issuer.post("/v1/tokens", json={"expires_in": 3600}), 201)
        holder = User(there.http, issued.token)
        ok(holder.get("/v1/me"))
        assert issuer.delete(f"/v1/tokens/{issued.id}").is_success
        problem(holder.get("/v1/me"), 401, "unauthenticated")
