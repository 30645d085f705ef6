"""One client's requests: against the floor, and in a large account against a small one."""

import http.client
from hashlib import sha256
from itertools import count

from benchmarks.rig import Result, caller, medians, memory_megabytes, ratio, repeated, wire_to
from tests.support.client import User
from tests.support.metrics import samples
from workstead.application.projects.requests import LinkProject, StartConversation
from workstead.domain.identity import Role

LISTS = {
    "Project list": "/v1/projects",
    "Recent list": "/v1/conversations",
    "History candidates": "/v1/projects/history-candidates",
    "`projects` tree": "/v1/workspace/tree?path=projects",
    "`projects` tree, recursive": "/v1/workspace/tree?path=projects&recursive=true",
}


def floors(new_site):
    site = new_site()
    with site.serve() as server, site.floor() as floor:
        ann, numbers = wire_to(server, "ann"), count()
        insert, start, retriable = medians(
            repeated(floor, "POST", "/rows"),
            repeated(ann, "POST", "/v1/conversations", {}),
            lambda: ann.send(
                ann.encode("POST", "/v1/conversations", {"request_id": str(next(numbers))})
            ),
        )
        yield ratio("Start a default conversation / INSERT floor", start, insert, 1.8)
        yield ratio("The same with a `request_id`", retriable, insert)
        yield ratio("Its commit alone, mean", _mean_commit(site, server), insert)

        ann("POST", "/v1/workspace/directory", {"path": "reports"})
        workdir = {"mode": "linked", "path": "reports"}
        project = ann("POST", "/v1/projects", {"name": "Reports", "workdir": workdir})
        conversations = (
            ann("POST", "/v1/conversations", body) for body in ({}, {"project_id": project["id"]})
        )
        select, managed, linked = medians(
            repeated(floor, "GET", f"/rows/{floor('POST', '/rows')['id']}"),
            *(repeated(ann, "GET", f"/v1/conversations/{c['id']}/workdir") for c in conversations),
        )
        yield ratio("Resolve a managed workdir / SELECT floor", managed, select, 1)
        yield ratio("Resolve a linked workdir / SELECT floor", linked, select, 1)


def _mean_commit(site, server):
    with site.open() as workstead:
        token = workstead.tokens.issue(Role.AUDITOR, None).secret
    metrics, name = samples(User(server.http, token)), "workstead_commit_duration_seconds"
    return metrics[f"{name}_sum",] / metrics[f"{name}_count",]


def accounts(new_site):
    """Each account has a database of its own, so that a scan of the whole table would show."""
    small_site, large_site = new_site(), new_site()
    _fill(small_site, 100)
    _fill(large_site, 10_000)
    with small_site.serve() as small_server, large_site.serve() as large_server:
        wires = wire_to(large_server, "ann"), wire_to(small_server, "ann")
        for name, target in LISTS.items():
            times = medians(*(repeated(wire, "GET", target) for wire in wires), rounds=15)
            yield ratio(f"{name}, 10,000 / 100 conversations", *times, 1.5)
        starts = (repeated(wire, "POST", "/v1/conversations", {}) for wire in wires)
        times = medians(*starts, rounds=20, burst=5)
        yield ratio("Start a conversation, 10,000 / 100 conversations", *times, 1.5)


def _fill(site, conversations):
    """Five visible projects, which hold a fifth of the conversations. The rest are default ones."""
    with site.open() as workstead:
        ann, workspace, projects = caller("ann"), workstead.users.ensure("ann").workspace, []
        for number in range(5):
            path = f"projects/app-{number}"
            (workspace / path / "src").mkdir(parents=True)
            (workspace / path / "src/main.py").touch()
            request = LinkProject(name=path, workdir={"mode": "linked", "path": path})
            projects.append(workstead.projects.link(ann, request).resource.project.id)
        for number in range(conversations):
            project_id = projects[number // 5 % 5] if number % 5 == 0 else None
            request = StartConversation(title=f"Conversation {number}", project_id=project_id)
            workstead.conversations.start(ann, request)
        workstead.directories.step()


def transfer(new_site):
    chunk, chunks = bytes(range(256)) * 4096, 1024
    with new_site().serve() as server:
        headers = {"Authorization": f"Bearer {server.command.token('ann')}"}
        before = memory_megabytes(server.pid)
        connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=600)
        target, sent, received = "/v1/workspace/file?path=large.bin", sha256(), sha256()
        body = (sent.update(chunk) or chunk for _ in range(chunks))
        connection.request("PUT", target, body, headers | {"Content-Length": str(1024**3)})
        connection.getresponse().read()
        connection.request("GET", target, headers=headers)
        answer = connection.getresponse()
        while part := answer.read(len(chunk)):
            received.update(part)
        if received.digest() != sent.digest():
            raise RuntimeError("The file came back changed.")
        peak = memory_megabytes(server.pid, "VmHWM")
        figures = f"{before:.0f} MB before, {peak:.0f} MB at the peak"
        yield Result("Memory growth while 1 GiB goes in and out", figures, peak - before, 50, "MB")
