"""The console's files, the API reference, and calls from other origins."""

import re

import pytest
from pydantic import ValidationError
from starlette.testclient import TestClient

from tests.support.client import ok, problem
from workstead.api.app import create_app
from workstead.settings import Settings

PLATFORM = "https://app.example.com"
MODULE = "/console/api/client.js"
PREFLIGHT = {
    "Access-Control-Request-Method": "PATCH",
    "Access-Control-Request-Headers": "authorization,if-match",
}


@pytest.fixture
def settings(home, request):
    return Settings(home=home, allowed_origins=getattr(request, "param", ""))


allowing_the_platform = pytest.mark.parametrize("settings", [PLATFORM], indirect=True)


@pytest.mark.parametrize(
    ("url", "media_type"),
    [("/", "text/html"), (MODULE, "text/javascript"), ("/console/page.css", "text/css")],
)
def test_the_console_needs_no_token_and_may_load_only_its_own_files(http, url, media_type):
    answer = http.get(url)
    assert (answer.status_code, answer.headers["content-type"].split(";")[0]) == (200, media_type)
    assert answer.headers["content-security-policy"].split("; ") == [
        "default-src 'self'",
        "object-src 'none'",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
        "img-src 'self' blob:",
    ]
    assert answer.headers["x-content-type-options"] == "nosniff"
    assert answer.headers["referrer-policy"] == "no-referrer"


@pytest.mark.parametrize(
    ("accepted", "encoding"), [("br, gzip", "gzip"), ("identity", None), ("gzip;q=0, br", None)]
)
def test_a_file_is_compressed_for_those_who_accept_it(http, accepted, encoding):
    answer = http.get(MODULE, headers={"Accept-Encoding": accepted})
    assert (answer.headers.get("content-encoding"), "class Api" in answer.text) == (encoding, True)
    assert answer.headers["vary"] == "Accept-Encoding"


def test_a_file_is_revalidated_by_its_etag(http):
    first = http.get(MODULE)
    known = {"If-None-Match": first.headers["etag"]}
    again, other = http.get(MODULE, headers=known), http.get("/", headers=known)
    assert first.headers["cache-control"] == "no-cache"
    assert (again.status_code, again.content, other.status_code) == (304, b"", 200)


@pytest.mark.parametrize(
    "name",
    ["", "api", "missing.js", "%2e%2e/pages.py", "%2e%2e/reference/start.js", "a%00.js", "a" * 300],
)
def test_nothing_but_the_consoles_files_is_served(http, name):
    problem(http.get(f"/console/{name}"), 404, "not_found")


def test_the_reference_is_served_whole_from_here(http):
    urls = re.findall(r'(?:src|href)="([^"]+)"', http.get("/docs").text)
    assert [("//" in url, http.get(url).status_code) for url in urls] == [(False, 200)] * 4


def test_no_other_origin_is_allowed_by_default(alice):
    answer = alice.get("/v1/me", headers={"Origin": PLATFORM})
    assert "access-control-allow-origin" not in answer.headers


@allowing_the_platform
def test_an_allowed_origin_may_load_modules_call_the_api_and_read_errors(http, alice):
    origin = {"Origin": PLATFORM}
    answers = [
        http.options("/v1/conversations/any", headers=origin | PREFLIGHT),
        http.get(MODULE, headers=origin),
        http.get("/v1/me", headers=origin),
        alice.post("/v1/conversations", headers=origin),
    ]
    assert [answer.status_code for answer in answers] == [200, 200, 401, 201]
    assert {answer.headers["access-control-allow-origin"] for answer in answers} == {PLATFORM}
    assert (
        answers[-1].headers["access-control-expose-headers"]
        == "ETag, Workstead-Position, Retry-After, X-Request-ID, WWW-Authenticate"
    )


@allowing_the_platform
def test_an_allowed_origin_can_read_the_answer_to_a_fault(workstead, alice, monkeypatch):
    monkeypatch.setattr(workstead.feed, "page", None)
    http = TestClient(create_app(workstead), raise_server_exceptions=False)
    answer = http.get("/v1/events", headers=alice.headers | {"Origin": PLATFORM})
    problem(answer, 500, "internal_error")
    assert answer.headers["access-control-allow-origin"] == PLATFORM


@allowing_the_platform
def test_an_unlisted_origin_is_not_allowed(http, alice):
    origin = {"Origin": "https://other.example.com"}
    answers = [http.options("/v1/me", headers=origin | PREFLIGHT), alice.get("/v1/me", origin)]
    assert not any("access-control-allow-origin" in answer.headers for answer in answers)
    assert ok(answers[1]).uid == "alice"


def test_origins_are_spelled_as_a_browser_sends_them(monkeypatch):
    monkeypatch.setenv(
        "WORKSTEAD_ALLOWED_ORIGINS", "https://App.example.com:443/, http://[::1]:81,"
    )
    assert Settings().allowed_origins == (PLATFORM, "http://[::1]:81")


@pytest.mark.parametrize("origin", ["*", "null", "app.example.com", f"{PLATFORM}/chat"])
def test_anything_but_an_origin_is_refused(origin):
    with pytest.raises(ValidationError, match="must be like"):
        Settings(allowed_origins=origin)
