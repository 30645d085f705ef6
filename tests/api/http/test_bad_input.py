"""Bad input gets a problem that names the cause, and changes nothing."""

import json
from base64 import urlsafe_b64encode
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tests.support.client import ok, problem

MIB = 1024 * 1024
JSON = {"Content-Type": "application/json"}
LINK = {"name": "Reports", "workdir": {"mode": "linked", "path": "reports"}}
LISTS = ["/v1/projects", "/v1/conversations", "/v1/projects/history-candidates"]


def nested(levels):
    return {"a": nested(levels - 1)} if levels > 1 else {"a": 1}


def metadata_of(size):
    return {"a": "x" * (size - len('{"a":""}'))}


@pytest.fixture
def send(alice):
    """Send fields to one of the routes that take a body. Any text goes, as JSON escapes."""
    project = alice.link("reports")
    conversation = alice.start_conversation()
    routes = {
        "link": ("POST", "/v1/projects", LINK),
        "change project": ("PATCH", f"/v1/projects/{project.id}", {}),
        "relink": ("POST", f"/v1/projects/{project.id}/relink", {"path": "reports"}),
        "start": ("POST", "/v1/conversations", {}),
        "change conversation": ("PATCH", f"/v1/conversations/{conversation.id}", {}),
    }

    def send(route, **fields):
        method, url, valid = routes[route]
        return alice.request(method, url, content=json.dumps(valid | fields), headers=JSON)

    return send


@pytest.fixture
def assert_all_refused(send, alice, event_types, subtests):
    def assert_all_refused(cases):
        before = event_types(), sorted(alice.workspace.rglob("*"))
        for route, field, value in cases:
            with subtests.test(f"{route}: {field}={value!a:.40}"):
                refusal = problem(send(route, **{field: value}), 422, "invalid_request")
                assert field in refusal.detail
                assert len(refusal.detail) < 1000
        assert (event_types(), sorted(alice.workspace.rglob("*"))) == before

    return assert_all_refused


TEXT_LIMITS = [
    ("link", "name", 255),
    ("link", "request_id", 128),
    ("change project", "name", 255),
    ("change project", "instructions", 32_000),
    ("start", "title", 255),
    ("start", "request_id", 128),
    ("start", "external_id", 255),
    ("start", "agent_id", 255),
    ("change conversation", "title", 255),
]
METADATA_ROUTES = ["start", "change conversation"]


def test_text_at_its_limit_is_kept_whole(send, subtests):
    for route, field, limit in TEXT_LIMITS:
        with subtests.test(f"{route}: {field}"):
            response = send(route, **{field: "🙂" * limit})
            resource = ok(response, 200 if route.startswith("change") else 201)
            assert field == "request_id" or resource[field] == "🙂" * limit


def test_text_past_its_limit_is_refused(assert_all_refused):
    assert_all_refused((route, field, "x" * (limit + 1)) for route, field, limit in TEXT_LIMITS)


@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"], ids=["NUL", "lone surrogate"])
def test_text_that_no_database_can_store_is_refused(assert_all_refused, text):
    assert_all_refused(
        [(route, field, text) for route, field, _ in TEXT_LIMITS]
        + [
            (route, "metadata", metadata)
            for route in METADATA_ROUTES
            for metadata in ({"a": text}, {text: 1}, {"a": [{"b": [text]}]})
        ]
    )


def test_metadata_at_its_limits_is_kept_whole(send):
    for metadata in (nested(32), metadata_of(64 * 1024)):
        assert ok(send("start", metadata=metadata), 201).metadata == metadata
        assert ok(send("change conversation", metadata=metadata)).metadata == metadata


def test_metadata_past_its_limits_or_outside_json_is_refused(assert_all_refused):
    assert_all_refused(
        (route, "metadata", metadata)
        for route in METADATA_ROUTES
        for metadata in [
            nested(33),
            {"a": json.loads("[" * 32 + "]" * 32)},
            metadata_of(64 * 1024 + 1),
            {"a": "字" * 22_000},
            {"a": float("nan")},
            {"a": float("inf")},
            [],
            "{}",
        ]
    )


def test_an_unknown_or_unchangeable_field_is_refused(assert_all_refused):
    assert_all_refused(
        [
            ("link", "uid", "bob"),
            ("link", "workdir", {"mode": "linked", "path": "reports", "create": True}),
            ("change project", "workdir_path", "other"),
            ("change project", "status", "deleted"),
            ("relink", "mode", "managed"),
            ("start", "workdir_path", "reports"),
            ("start", "titel", "Typo"),
            ("change conversation", "project_id", "00000000-0000-0000-0000-000000000000"),
            ("change conversation", "workdir_path", "reports"),
            ("change conversation", "internal", True),
        ]
    )


def test_a_project_needs_a_name_and_a_linked_directory(assert_all_refused, alice):
    assert_all_refused(
        [
            ("link", "name", ""),
            ("link", "name", " \t\u3000"),
            ("link", "name", None),
            ("link", "workdir", None),
            ("link", "workdir", {"mode": "managed", "path": "reports"}),
            ("link", "workdir", {"path": "reports"}),
            ("link", "workdir", {"mode": "linked"}),
            ("link", "workdir", {"mode": "linked", "path": ""}),
            ("change project", "name", " "),
            ("change project", "name", None),
            ("relink", "path", ""),
        ]
    )
    response = alice.post("/v1/projects", json={"name": "Reports"})
    assert "workdir" in problem(response, 422, "invalid_request").detail


def test_a_value_of_the_wrong_type_is_refused(assert_all_refused):
    assert_all_refused(
        [
            ("link", "name", 7),
            ("start", "title", ["x"]),
            ("start", "internal", "maybe"),
            ("start", "request_id", ""),
            ("start", "project_id", 7),
            ("change conversation", "pinned", None),
            ("change conversation", "status", None),
            ("change conversation", "status", "deleted"),
        ]
    )


def test_a_path_to_link_has_its_limits(send):
    def link(path):
        return send("link", workdir={"mode": "linked", "path": path})

    longest = "/".join(["d" * 240] * 17)
    assert len(longest) == 4096
    problem(link(longest), 404, "path_not_found")
    assert "4,096" in problem(link(longest + "d"), 400, "invalid_path").detail
    problem(link("字" * 85), 404, "path_not_found")
    assert "255" in problem(link("字" * 85 + "d"), 400, "invalid_path").detail
    problem(link("a\0b"), 400, "invalid_path")


def test_a_body_that_is_not_a_json_object_is_refused(alice, event_types, subtests):
    for body in [
        b"{",
        b'{"title": "x"} more',
        b'{"title": "\xff"}',
        b'{"metadata": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
        b'{"metadata": {"a": ' + b"9" * 5000 + b"}}",
        b'{"\\ud800": 1}',
        b"[]",
        b'"text"',
    ]:
        with subtests.test(repr(body[:30])):
            response = alice.post("/v1/conversations", content=body, headers=JSON)
            problem(response, 422, "invalid_request")
    assert event_types() == []


def test_a_json_body_may_take_1_mib_and_no_more(alice):
    def post(content):
        return alice.post("/v1/conversations", content=content, headers=JSON)

    ok(post(b"{}".ljust(MIB)), 201)
    assert "1 MiB" in problem(post(b"{}".ljust(MIB + 1)), 413, "too_large").detail
    assert problem(post(iter([b"{}".ljust(MIB), b" "])), 413, "too_large").limit == MIB


def test_an_oversized_body_is_refused_before_it_ends(server, alice, subtests):
    over = MIB + 1
    for header, value, beginning in [
        ("Content-Length", str(100 * MIB), b"{"),
        ("Transfer-Encoding", "chunked", b"%x\r\n%s\r\n" % (over, b"{".ljust(over))),
    ]:
        with subtests.test(header):
            connection = HTTPConnection(urlsplit(server.url).netloc, timeout=30)
            try:
                headers = alice.headers | JSON | {header: value}
                connection.request("POST", "/v1/conversations", headers=headers)
                connection.send(beginning)
                response = connection.getresponse()
                assert (response.status, json.load(response)["code"]) == (413, "too_large")
            finally:
                connection.close()


def test_a_bad_query_parameter_is_refused_by_name(alice, subtests):
    for url in LISTS:
        for name, value in [
            ("limit", "0"),
            ("limit", "501"),
            ("limit", "many"),
            ("status", "gone"),
            ("q", "a\0b"),
            ("colour", "red"),
        ]:
            with subtests.test(f"{url}?{name}={value!a}"):
                response = alice.get(url, params={name: value})
                assert name in problem(response, 422, "invalid_request").detail


def test_a_cursor_that_no_list_gave_is_refused(alice, subtests):
    contents = [b"{}", b"[]", b'["a"]', b"[1e400]", b"[%d]" % 2**70, b"[0,%d]" % 2**70, b"\xff"]
    for url in LISTS:
        for cursor in ["junk", "字", *(urlsafe_b64encode(text).decode() for text in contents)]:
            with subtests.test(f"{url}?cursor={cursor}"):
                response = alice.get(url, params={"cursor": cursor})
                assert "cursor" in problem(response, 422, "invalid_request").detail


@pytest.mark.parametrize("kind", ["project", "conversation"])
def test_an_odd_id_is_not_found_and_an_impossible_one_is_refused(alice, kind):
    for method in ("GET", "DELETE"):
        for id in ("nonsense", "%FF"):
            problem(alice.request(method, f"/v1/{kind}s/{id}"), 404, f"{kind}_not_found")
        for id in ("%00", "x" * 5000):
            problem(alice.request(method, f"/v1/{kind}s/{id}"), 422, "invalid_request")


def test_a_query_that_is_ambiguous_or_not_utf8_is_refused(alice):
    for query in ("limit=1&limit=2", "q=%FF"):
        problem(alice.get(f"/v1/projects?{query}"), 422, "invalid_request")


def test_a_body_is_read_as_json_even_if_curl_calls_it_a_form(alice):
    form = {"Content-Type": "application/x-www-form-urlencoded"}

    response = alice.post("/v1/conversations", content='{"title": "a=b&c"}', headers=form)

    assert ok(response, 201).title == "a=b&c"


def test_a_nul_in_a_filter_is_refused(alice):
    for name in ("external_id", "project_id", "parent_id"):
        problem(alice.get("/v1/conversations", params={name: "a\0b"}), 422, "invalid_request")


def test_an_unknown_route_or_method_is_a_problem_too(alice):
    problem(alice.get("/v1/nothing"), 404, "not_found")
    problem(alice.put("/v1/projects"), 405, "method_not_allowed")
