"""Conditional requests, as RFC 9110 has them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import ok, problem
from tests.support.routes import ROUTES, Belongings

PAST, FUTURE = "Sat, 01 Jan 2000 00:00:00 GMT", "Fri, 01 Jan 2100 00:00:00 GMT"
FILE = "/v1/workspace/file?path=a.txt&overwrite=true"
CREATING = ("/conversations", "/projects", "/knowledge", "/documents", "/tokens")
MAKING = (*CREATING, "/file", "/directory", "/documents/append")
TAGGED = ("_id}", "{kb}", "/file", "/content", "/raw")


def sender(service, route):
    owner = Belongings(service)
    method, url, options = ROUTES[route].request(route, owner.find)
    return lambda headers: service.acting_for(owner.uid).request(method, url, headers, **options)


def test_every_write_is_stopped_by_a_condition_that_fails(service, event_types, subtests):
    for route, row in ROUTES.items():
        if " /v1/" not in route or route.startswith(("GET", "POST /v1/audit/verify")):
            continue
        failing = [{"If-Match": '"99", "x"'}, {"If-Match": ""}]
        if route.endswith(MAKING):
            failing, holding = [*failing, {"If-Match": "*"}], {"If-None-Match": "*"}
        else:
            failing += [{"If-None-Match": "*"}]
            failing += [] if "/tokens" in route else [{"If-Unmodified-Since": PAST}]
            holding = {"If-None-Match": '"99"', "If-Unmodified-Since": FUTURE}
        with subtests.test(route):
            send = sender(service, route)
            before = [name for name in event_types() if not name.startswith("User")]
            for headers in failing:
                problem(send(headers), 412, "stale_version")
            assert [name for name in event_types() if not name.startswith("User")] == before
            ok(send(holding), row.status("service"))


def test_every_read_with_an_etag_is_conditional(service, subtests):
    for route in ROUTES:
        if not (route.startswith("GET") and route.endswith(TAGGED)):
            continue
        with subtests.test(route):
            send = sender(service, route)
            full = send({}).headers
            etag = full["ETag"]
            cases = [
                ({"If-None-Match": f'"x", W/{etag}'}, 304),
                ({"If-None-Match": "*"}, 304),
                ({"If-None-Match": '"x"', "If-Modified-Since": FUTURE}, 200),
                ({"If-Match": '"x"', "If-None-Match": etag}, 412),
                ({"If-Match": etag, "If-Unmodified-Since": PAST}, 200),
                ({"If-Unmodified-Since": PAST}, 412),
                ({"If-Unmodified-Since": "Saturday, 01-Jan-00 00:00:00 GMT"}, 412),
                ({"If-Unmodified-Since": "Sat Jan  1 00:00:00 2000"}, 412),
                ({"If-Unmodified-Since": "yesterday"}, 200),
                ({"If-Modified-Since": PAST}, 200),
            ]
            if modified := full.get("Last-Modified"):
                cases += [
                    ({"If-Modified-Since": modified, "Range": "bytes=99-"}, 304),
                    ({"If-Unmodified-Since": modified}, 200),
                    ({"If-Range": etag, "Range": "bytes=0-1"}, 206),
                    ({"If-Range": f"W/{etag}", "Range": "bytes=0-1"}, 200),
                ]
            assert [(headers, send(headers).status_code) for headers, _ in cases] == cases
            known = send({"If-None-Match": etag})
            assert (known.content, known.headers["ETag"]) == (b"", etag)
            assert known.headers["Cache-Control"] == full["Cache-Control"]


def test_of_many_uploads_that_may_only_create_one_wins(alice):
    def upload(number):
        return alice.put(FILE, content=str(number), headers={"If-None-Match": "*"}).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(upload, range(8)))

    assert sorted(statuses) == [201] + [412] * 7
    assert (alice.workspace / "a.txt").read_text() == str(statuses.index(201))


@pytest.mark.parametrize("condition", [{"If-None-Match": "*"}, {"If-Unmodified-Since": PAST}])
def test_a_file_that_appears_during_an_upload_is_kept(alice, server, condition):
    def body():
        yield b"Mine."
        (alice.workspace / "a.txt").write_text("Theirs.")

    answer = server.http.put(FILE, content=body(), headers=alice.headers | condition)

    problem(answer, 412, "stale_version")
    assert (alice.workspace / "a.txt").read_text() == "Theirs."


def test_a_document_of_the_same_name_is_not_replaced_against_a_condition(kb):
    document = kb.add("plan.md", "First.")
    for condition in ({"If-None-Match": "*"}, {"If-Unmodified-Since": PAST}):
        refused = kb.upload("plan.md", "Second.", headers=condition, replace=True)
        problem(refused, 412, "stale_version")
    assert kb.read(document).strip() == "First."


def test_a_304_hides_no_change_that_the_version_does_not_count(alice):
    def is_noticed(url, change):
        etag = alice.get(url).headers["ETag"]
        change()
        ok(alice.patch(url, json={}, headers={"If-Match": etag}))
        return alice.get(url, headers={"If-None-Match": etag}).status_code == 200

    project = alice.link("reports")
    conversation = alice.start_conversation(project_id=project.id)
    url = f"/v1/projects/{project.id}"

    assert not is_noticed(url, alice.start_conversation)
    assert is_noticed(url, lambda: alice.start_conversation(project_id=project.id))
    assert is_noticed(url, (alice.workspace / "reports").rmdir)
    url = f"/v1/conversations/{conversation.id}"
    assert is_noticed(url, lambda: alice.change_project(project, name="New"))


def test_a_knowledge_base_made_again_is_not_taken_for_the_first(http, alice):
    def ask(method, path, header="Accept", value="*/*", **options):
        headers = {**alice.headers, header: value}
        return http.request(method, f"/v1/knowledge{path}", headers=headers, **options)

    first = ask("POST", "", json={"name": "hr"}).headers["ETag"]
    assert ask("DELETE", "/hr?confirm=hr", "If-Match", first).status_code == 204
    second = ask("POST", "", json={"name": "hr"}).headers["ETag"]
    assert (first, second) == ('"1"', f'"1@{ask("GET", "/hr").json()["id"]}"')
    assert ask("GET", "/hr", "If-None-Match", first).status_code == 200
    assert ask("GET", "/hr", "If-None-Match", second).status_code == 304
    assert ask("DELETE", "/hr?confirm=hr", "If-Match", first).status_code == 412
    assert ask("DELETE", "/hr?confirm=hr", "If-Match", second).status_code == 204
