"""What sharing adds to a search: for a guest, and in a base with many guests."""

from itertools import cycle
from urllib.parse import quote

from benchmarks.rig import medians, ratio, wire_to
from benchmarks.search import Prose, small_scope
from workstead.application.documents.lookup import find_scope
from workstead.domain.grant import Access, Grant

ROUTES = {"one base": "/v1/knowledge/kb/search?owner=ann&", "all bases": "/v1/search?"}


def shared_search(new_site):
    """By keyword in a small base, where the search itself hides least."""
    few, many = (_shared(new_site(), grantees) for grantees in (10, 10_000))
    with few.serve() as quiet, many.serve() as crowded:
        for name, route in ROUTES.items():
            owner, guest, among_many = medians(
                _searching(quiet, "ann", route),
                _searching(quiet, "guest0", route),
                _searching(crowded, "guest0", route),
                rounds=20,
            )
            yield ratio(f"Search {name}: a guest / the owner", guest, owner, 1.2)
            yield ratio(f"Search {name}: 10,000 grantees / 10", among_many, guest, 1.2)


def _shared(site, grantees):
    with site.open() as workstead:
        selector = small_scope(workstead, in_project=False)
        base = find_scope(workstead.database, selector).base
        grants = [Grant.create(base.id, f"guest{n}", Access.READ) for n in range(grantees)]
        for grant in grants:
            grant.accept()
        with workstead.uow_factory.open(selector.caller) as uow:
            uow.commit(*grants)
        workstead.directories.step()
    return site


def _searching(server, uid, route):
    wire = wire_to(server, uid)
    own = route.replace(f"owner={uid}&", "")
    targets = [f"{own}mode=keyword&q={quote(query)}" for query in Prose().queries()]
    assert wire("GET", targets[0])["items"]
    requests = cycle([wire.encode("GET", target) for target in targets])
    return lambda: wire.send(next(requests))
