import json

from tests.support.client import problem
from tests.support.guests import GuestScope


def test_an_operator_shares_lists_and_revokes(kb, sign_in, cli):
    def grant(*words, **options):
        return cli("grant", *words, "--user", "alice", "--kb", "kb", **options)

    kb.add("handbook.md")
    agent = GuestScope(sign_in("bob", "agent"))
    assert "once they accept" in grant("create", "bob").stdout
    problem(agent.get("/documents"), 404, "knowledge_base_not_found")
    grant("create", "bob", "--access", "write", "--accepted")
    assert agent.filenames() == ["handbook.md"]

    grant("create", status=2)
    grant("create", "bob", "--everyone", status=2)
    grant("create", "--everyone")
    assert json.loads(grant("list", "--json").stdout) == [
        {"uid": None, "access": "read", "accepted": True},
        {"uid": "bob", "access": "write", "accepted": True},
    ]
    assert "(everyone)" in grant("list").stdout

    assert "no grant of kb to bbo" in grant("revoke", "bbo", status=1).stderr
    grant("revoke", "bob")
    grant("revoke", "--everyone")
    problem(agent.get("/documents"), 404, "knowledge_base_not_found")
