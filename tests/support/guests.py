"""A base that is shared, through the HTTP API."""

from tests.support.client import ok
from tests.support.scope_client import ScopeClient


class GuestScope(ScopeClient):
    """Another user's base, as a guest names it."""

    def __init__(self, user, owner="alice", base="kb", project_id="global"):
        super().__init__(user, base, project_id)
        self.owner = owner

    def request(self, method, path, **options):
        return super().request(method, path, **{"owner": self.owner} | options)

    def items(self, path, **params):
        return super().items(path, owner=self.owner, **params)

    def accept(self):
        ok(self.user.put(self._acceptance))
        return self

    def leave(self):
        ok(self.user.delete(self._acceptance), 204)

    @property
    def _acceptance(self):
        return f"/v1/knowledge/{self.base}/acceptance?owner={self.owner}"


def share(owner, grantee, access="read", base="kb"):
    """With no grantee it shares with everyone."""
    ok(owner.put(_grant(base, grantee), json={"access": access}))


def unshare(owner, grantee, base="kb"):
    ok(owner.delete(_grant(base, grantee)), 204)


def _grant(base, grantee):
    return f"/v1/knowledge/{base}/grants" + (f"/{grantee}" if grantee else "")
