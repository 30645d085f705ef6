"""A `Route` must read a request as FastAPI's own handler would."""

from typing import Annotated

import pytest
from fastapi import APIRouter, Cookie, Depends, FastAPI, Header, Query, Request
from fastapi.testclient import TestClient
from pydantic import BaseModel

from workstead.api.http import problems
from workstead.api.http.request import Route
from workstead.api.http.routing import DirectRouting


class Body(BaseModel):
    size: int = 1


async def doubled(number: int, times: Annotated[int, Query(ge=1)] = 2):
    return number * times


def echo(
    request: Request,
    product: Annotated[int, Depends(doubled)],
    needed: bool,
    kinds: Annotated[list[str] | None, Query(alias="kind")] = None,
    limit: Annotated[int, Query(le=9)] = 5,
    last_seen: Annotated[int | None, Header()] = None,
    body: Body | None = None,
) -> list:
    return [product, needed, kinds, limit, last_seen, body]


@pytest.mark.parametrize(
    "target",
    ["3?needed=1", "3", "x?limit=10", "3?needed=&times=0", "3?needed=no&kind=a&kind=&times=4"],
)
def test_values_and_faults_are_fastapis(alice, target):
    theirs = FastAPI(strict_content_type=False)
    theirs.post("/echo/{number}")(echo)
    problems.install(theirs)
    router, ours = APIRouter(route_class=Route), alice.http.app.router
    router.post("/echo/{number}")(echo)
    ours.middleware_stack = DirectRouting(ours.middleware_stack, [router])

    for body in ("", "null", "{}", '{"size": 2}', '{"size": "x"}', "[]", "0"):
        for headers in ({}, {"Last-Seen": "4"}, {"Last-Seen": "x"}):
            expected, got = (
                client.post(f"/echo/{target}", content=body, headers=headers)
                for client in (TestClient(theirs), alice)
            )
            assert (got.status_code, got.content) == (expected.status_code, expected.content)


def with_cookie(session: Annotated[str, Cookie()]): ...
def with_blocking_dependency(number: Annotated[int, Depends(lambda: 1)]): ...


@pytest.mark.parametrize("endpoint", [with_cookie, with_blocking_dependency])
def test_what_a_route_cannot_do_is_refused_where_it_is_declared(endpoint):
    with pytest.raises(TypeError, match="/x: a"):
        Route("/x", endpoint)
