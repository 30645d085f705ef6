"""Sharing a knowledge base: its owner grants and revokes, and a guest accepts and leaves."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Literal

from pydantic import Field

from ...domain import resources
from ...domain.errors import InvalidRequest
from ...domain.grant import Access, Grant, Share, grant_id
from ...domain.identity import Caller
from ...domain.paging import Page, Window
from ...domain.policy import Action, authorize, is_allowed, sees_offers
from ...domain.preconditions import Expected
from ...projections import grants
from ...projections.grants import GRANTS, GrantRow
from ...projections.knowledge_bases import BaseRow
from ...store.database import Reader
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from ..past import Moment, views
from ..requests import Request, example
from .bases import require_base
from .lookup import find_base, find_share, not_shared, open_as_guest, shared_base


class GiveGrant(Request):
    model_config = example(access="read")

    access: Literal["read", "write"]
    accepted: bool = Field(
        False, description="A service may accept for the grantee. `false` takes nothing back."
    )


@dataclass(slots=True, kw_only=True)
class SharedBase(BaseRow):
    access: Access
    accepted: bool


class Sharing:
    """`owner` is the one that the request names, if any. A grantee of None is everyone.

    A grant has no ETag, so `expected` is about its base.
    """

    def __init__(self, uow_factory: UnitOfWorkFactory) -> None:
        self._uow_factory, self._database = uow_factory, uow_factory.database

    def grant(
        self,
        caller: Caller,
        name: str,
        grantee: str | None,
        request: GiveGrant,
        owner: str | None = None,
        expected: Expected = None,
    ) -> Outcome[GrantRow]:
        """The grantee is not looked up: they may come later, and nobody learns who exists."""
        resource = self._grants_of(caller, name, owner)
        authorize(caller, Action.GRANT, resource)
        if grantee is None or request.accepted:
            authorize(caller, Action.IMPOSE, resource)
        if grantee == caller.uid:
            raise InvalidRequest("uid: that is the base's owner. Name another user.")
        with self._uow_factory.open(caller) as uow:
            base, access = find_base(self._database, uow.uid, name), Access(request.access)
            require_base(self._database, expected, base)
            grant = _load(uow, base.id, grantee) or Grant.create(base.id, grantee, access)
            grant.give(access)
            if grantee and request.accepted:
                grant.accept()
            uow.commit(grant)
            return uow.outcome(uow.rows.get(GRANTS, grant.id))

    def revoke(
        self,
        caller: Caller,
        name: str,
        grantee: str | None,
        owner: str | None = None,
        expected: Expected = None,
    ) -> Outcome[None]:
        authorize(caller, Action.GRANT, self._grants_of(caller, name, owner))
        with self._uow_factory.open(caller) as uow:
            base = find_base(self._database, uow.uid, name)
            require_base(self._database, expected, base)
            if grant := _load(uow, base.id, grantee):
                grant.revoke()
                uow.commit(grant)
            return uow.outcome(None)

    def grants(
        self,
        caller: Caller,
        name: str,
        window: Window,
        as_of: Moment | None = None,
        owner: str | None = None,
    ) -> Page[GrantRow]:
        authorize(caller, Action.READ, self._grants_of(caller, name, owner))
        reader = views(self._database, caller, as_of)
        base = find_base(reader, caller.uid, name)
        return grants.of_base(reader, base.uid, base.id, window)

    def accept(
        self, caller: Caller, name: str, owner: str, expected: Expected = None
    ) -> Outcome[SharedBase]:
        with self._answering(caller, name, owner, expected) as (uow, share):
            if grant := _load(uow, share.base_id, share.guest):
                grant.accept()
                uow.commit(grant)
            return uow.outcome(_described(self._database, share._replace(accepted=True)))

    def leave(
        self, caller: Caller, name: str, owner: str, expected: Expected = None
    ) -> Outcome[None]:
        with self._answering(caller, name, owner, expected) as (uow, share):
            grant = _load(uow, share.base_id, share.guest)
            grant = grant or Grant.decline(share.base_id, share.guest)
            grant.leave()
            uow.commit(grant)
            return uow.outcome(None)

    def base(self, caller: Caller, share: Share, as_of: Moment | None = None) -> SharedBase:
        authorize(caller, Action.READ, _resource(share))
        reader = views(self._database, caller, as_of, share)
        if (then := grants.share(reader, share.owner, share.base_id, share.guest)) is None:
            raise not_shared(share.owner, share.name)
        return _described(reader, then)

    def bases(
        self, caller: Caller, window: Window, as_of: Moment | None = None
    ) -> Page[SharedBase]:
        """Those shared with the caller. With `as_of`, those of them that already were."""
        authorize(caller, Action.READ, resources.KnowledgeBase(caller.acting_for))
        page = grants.shared_with(self._database, caller.uid, window, offers=sees_offers(caller))
        if as_of is None:
            return Page([_described(self._database, it) for it in page.items], page.next_cursor)
        past = views(self._database, caller, as_of)
        then = (grants.share(past, it.owner, it.base_id, it.guest) for it in page.items)
        seen = [it for it in then if it and is_allowed(caller, Action.READ, _resource(it))]
        return Page([_described(past, it) for it in seen], page.next_cursor)

    def _grants_of(self, caller: Caller, name: str, owner: str | None) -> resources.Grants:
        share = find_share(self._database, caller, name, owner)
        return resources.Grants(share.owner if share else caller.acting_for, name)

    @contextmanager
    def _answering(
        self, caller: Caller, name: str, owner: str, expected: Expected
    ) -> Iterator[tuple[UnitOfWork, Share]]:
        # The role comes first, so that an agent is told why, and learns nothing of the offer.
        authorize(caller, Action.ACCEPT, resources.KnowledgeBase(caller.acting_for, name))
        if (share := find_share(self._database, caller, name, owner)) is None:
            raise InvalidRequest("owner: that is your own uid. Name the user who shares the base.")
        authorize(caller, Action.ACCEPT, _resource(share))
        with open_as_guest(self._uow_factory, caller, share) as (uow, share):
            require_base(self._database, expected, shared_base(self._database, share))
            yield uow, share


def _resource(share: Share) -> resources.KnowledgeBase:
    return resources.KnowledgeBase(share.owner, share.name, share)


def _load(uow: UnitOfWork, base_id: str, grantee: str | None) -> Grant | None:
    id = grant_id(base_id, grantee)
    return uow.load(Grant, id) if uow.rows.find(GRANTS, id) else None


def _described(reader: Reader, share: Share) -> SharedBase:
    base = astuple(shared_base(reader, share))
    return SharedBase(*base, access=share.access, accepted=share.accepted)
