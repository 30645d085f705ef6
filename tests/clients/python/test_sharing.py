"""Sharing a knowledge base, with uids that hold spaces, slashes and percent signs."""

import pytest

from workstead_client import KnowledgeBaseNotFound, Workstead


def test_a_base_is_shared_accepted_and_revoked(alice, uid, proxy, workstead_server):
    guest = f"guest/../{uid}"
    alice.knowledge.create("team")
    proxy.fail("PUT")
    assert alice.grants.give("team", guest, "write").uid == guest
    with Workstead(proxy.url, workstead_server.token, on_behalf_of=guest) as bob:
        assert bob.grants.accept("team", uid).accepted
        assert [(it.owner, it.access) for it in bob.knowledge.list(shared=True)] == [(uid, "write")]
        document = bob.documents.add("team", b"Hello.\n", filename="a.md", owner=uid)
        assert alice.documents.read("team", document.id) == "Hello.\n"
        bob.grants.leave("team", uid)
        alice.grants.give_everyone("team", "read")
        assert [it.uid for it in alice.grants.list("team")] == [None, guest]
        alice.grants.revoke_everyone("team")
        alice.grants.revoke("team", guest)
        with pytest.raises(KnowledgeBaseNotFound):
            bob.documents.read("team", document.id, owner=uid)
