"""Every read that takes `as_of`, for a user with 100,000 events against one with 1,000."""

from benchmarks.rig import medians, ratio, repeated, wire_to
from tests.support.accounts import Account, events_of, store
from workstead.operations import views

SMALL, LARGE = 1000, 100_000
PAGE = 50
BASE = "/v1/knowledge/handbook"


def as_of_many_rows(new_site):
    """Rows keep coming, and changes fall on any of them."""
    return _measure(new_site(), "many rows", lambda account, events: account.many_rows())


def as_of_few_rows(new_site):
    """All changes fall on one page of rows."""
    return _measure(new_site(), "few rows", lambda account, events: account.few_rows())


def as_of_swept(new_site):
    """Many rows first, and then a change to each in turn."""
    return _measure(new_site(), "swept", lambda account, events: account.swept(events // 20))


def _reads(account):
    project, conversation, run = account.projects[0], account.conversations[0], account.runs[0]
    document = f"{BASE}/documents/{account.documents[0].id}"
    return {
        "a project": f"/v1/projects/{project.id}?",
        "a conversation": f"/v1/conversations/{conversation.id}?",
        "a workdir": f"/v1/conversations/{conversation.id}/workdir?",
        "a run": f"/v1/runs/{run.id}?",
        "a base": f"{BASE}?",
        "a document": f"{document}?",
        # One row, so that the answer is as long for both users.
        "versions": f"{document}/versions?limit=1&",
        "steps": f"/v1/runs/{run.id}/steps?limit=1&",
        "projects": "/v1/projects?",
        "history candidates": "/v1/projects/history-candidates?",
        "conversations": "/v1/conversations?",
        "archived conversations": "/v1/conversations?status=archived&",
        "a project's conversations": f"/v1/conversations?project_id={project.id}&",
        "an external id": "/v1/conversations?external_id=none&",
        "a project's external id": "/v1/projects?external_id=none&",
        "a filename": f"{BASE}/documents?filename={account.documents[0].filename}&",
        "visibility": "/v1/workspace/visibility?",
        "runs": "/v1/runs?",
        "running runs": "/v1/runs?status=running&",
        "bases": "/v1/knowledge?",
        "documents": f"{BASE}/documents?",
        "trash": f"{BASE}/trash?",
        "grants": f"{BASE}/grants?",
        "scopes": "/v1/scopes?",
    }


def _real_twins(wire):
    """These reads of the present look at the disk, where the made-up rows have nothing."""
    conversation = wire("POST", "/v1/conversations", {})["id"]
    note = {"filename": "note.md", "text": "A note.", "request_id": "note"}
    document = wire("POST", "/v1/knowledge/default/documents/append", note)["id"]
    document = f"/v1/knowledge/default/documents/{document}"
    return {
        "a workdir": f"/v1/conversations/{conversation}/workdir",
        "a document": document,
        "versions": f"{document}/versions?limit=1",
    }


def _fill(workstead, uid, size, life):
    """The account, and three moments: just after its first full page, the middle, and the end."""
    account = Account(uid)
    workstead.users.ensure(uid)
    beginning = events_of(account.beginning(PAGE))
    events = beginning + events_of(life(account, size), size - len(beginning))
    end = store(workstead.database, uid, events)
    early = end - size + len(beginning)
    return account, {"early": early, "middle": (early + end) // 2, "late": end - 10}


def _measure(site, shape, life):
    with site.open() as workstead:
        users = [_fill(workstead, f"user-{size}", size, life) for size in (LARGE, SMALL)]
        views.rebuild_views(workstead)
    with site.serve() as server:
        wires = [wire_to(server, account.uid) for account, _ in users]
        reads = [_reads(account) for account, _ in users]
        present = reads[0] | _real_twins(wires[0])
        for name, target in present.items():
            actions = [
                repeated(wire, "GET", f"{urls[name]}as_of={position}")
                for wire, urls, (_, moments) in zip(wires, reads, users, strict=True)
                for position in moments.values()
            ]
            now = repeated(wires[0], "GET", target)
            *times, now = medians(*actions, now, rounds=9, burst=2, warm_up=1)
            moments = list(zip(users[0][1], times[:3], times[3:], strict=True))
            when, large, small = max(moments, key=lambda it: it[1] / it[2])
            yield ratio(f"{shape}: {name}, 100,000 / 1,000 events, {when}", large, small, 1.5)
            when, large, _ = max(moments, key=lambda it: it[1])
            yield ratio(f"{shape}: {name}, {when} / the present", large, now, 3)
