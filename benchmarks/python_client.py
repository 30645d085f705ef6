"""A call through the Python client, against the same call through the HTTP library beneath it."""

import asyncio
import inspect
import statistics
import time

import httpx2

from benchmarks.rig import ratio
from workstead_client import AsyncWorkstead, Workstead

PAGE = 500


def python_client(new_site):
    with new_site().serve() as server:
        token = server.command.token("alice")
        bare = {"base_url": server.url, "headers": {"Authorization": f"Bearer {token}"}}
        with Workstead(server.url, token) as client, httpx2.Client(**bare) as http:
            ids = [client.conversations.start().id for _ in range(PAGE)]
            yield from asyncio.run(_compared("Sync", client, http, ids[0]))

        async def asynchronously():
            async with (
                AsyncWorkstead(server.url, token) as client,
                httpx2.AsyncClient(**bare) as http,
            ):
                return await _compared("Async", client, http, ids[0])

        yield from asyncio.run(asynchronously())


async def _compared(kind, client, http, id):
    calls = {
        "read a conversation": (
            500,
            lambda: client.conversations.get(id),
            lambda: http.get(f"/v1/conversations/{id}"),
        ),
        "write a small file": (
            200,
            lambda: client.workspace.write("a", b"text"),
            lambda: http.put("/v1/workspace/file?path=a&overwrite=true", content=b"text"),
        ),
        f"a page of {PAGE}": (
            60,
            lambda: client.conversations.list(limit=PAGE).page(),
            lambda: http.get("/v1/conversations", params={"limit": PAGE}),
        ),
    }
    results = []
    for name, (rounds, *pair) in calls.items():
        # They take turns, so that drift in the machine hits both alike.
        times = [[await _seconds(call) for call in pair] for _ in range(rounds)]
        ours, bare = map(statistics.median, zip(*times[10:], strict=True))
        results.append(ratio(f"{kind} client / httpx2: {name}", ours, bare, 1.2))
    return results


async def _seconds(call):
    start = time.perf_counter()
    if inspect.isawaitable(answer := call()):
        answer = await answer
    if isinstance(answer, httpx2.Response):
        answer.raise_for_status().json()
    return time.perf_counter() - start
