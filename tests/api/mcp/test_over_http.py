"""What the transport demands of /mcp: origins, methods, revisions, and finding where to sign in."""

from urllib.parse import parse_qs, urlsplit

import anyio
import httpx2
import pytest
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.support.client import ok, problem
from tests.support.issuer import AUDIENCE, Issuer
from workstead.settings import Settings

LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}
WELL_KNOWN = "/.well-known/oauth-protected-resource"
PLATFORM = "https://app.example.com"
OIDC = {"oidc_issuer": "https://id.example.com", "oidc_audience": AUDIENCE}


def configured(**options):
    return pytest.mark.parametrize("settings", [options], indirect=True)


@pytest.fixture
def settings(home, request):
    return Settings(home=home, allowed_origins=PLATFORM, **getattr(request, "param", {}))


@pytest.mark.parametrize(
    ("origin", "host", "status"),
    [
        (PLATFORM, "workstead.example.com", 200),
        ("http://127.0.0.1:8000", "127.0.0.1:8000", 200),
        ("http://localhost:8000", "localhost:8000", 200),
        ("http://localhost:3000", "localhost:8000", 403),
        ("https://other.example", "127.0.0.1:8000", 403),
        (f"{PLATFORM}.other.example", "127.0.0.1:8000", 403),
        ("http://rebound.example:8000", "rebound.example:8000", 403),
        ("http://127.0.0.1.rebound.example", "127.0.0.1.rebound.example", 403),
        ("null", "127.0.0.1:8000", 403),
        ("", "[", 403),
    ],
)
def test_only_a_known_origin_may_call(alice, origin, host, status):
    headers = ACCEPT | {"Origin": origin, "Host": host}
    assert alice.post("/mcp", headers, json=LIST).status_code == status


@pytest.mark.parametrize("method", ["POST", "GET", "DELETE"])
def test_the_origin_is_checked_first(http, method):
    response = http.request(method, "/mcp", headers={"Origin": "https://other.example"})
    problem(response, 403, "forbidden")


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_there_is_no_stream_and_no_session(http, alice, method):
    response = http.request(method, "/mcp", headers=alice.headers)
    problem(response, 405, "method_not_allowed")
    assert response.headers["Allow"] == "POST"


@pytest.mark.parametrize(
    ("revision", "status"),
    [("2025-03-26", 200), ("2025-06-18", 200), ("2025-11-25", 200), ("1999-01-01", 400)],
)
def test_an_unknown_revision_is_refused(alice, revision, status):
    headers = ACCEPT | {"MCP-Protocol-Version": revision}
    assert alice.post("/mcp", headers, json=LIST).status_code == status


def test_without_oidc_there_is_nowhere_to_sign_in(http):
    assert http.post("/mcp").headers["WWW-Authenticate"] == "Bearer"
    for path in (WELL_KNOWN, f"{WELL_KNOWN}/mcp"):
        problem(http.get(path), 404, "not_found")


@configured(**OIDC)
@pytest.mark.parametrize(
    ("prefix", "headers", "base"),
    [
        ("", {}, "http://testserver"),
        ("/ws", {}, "http://testserver/ws"),
        ("", {"Host": "a.example", "X-Forwarded-Proto": "https"}, "https://a.example"),
        ("/ws", {"X-Forwarded-Host": "a.example:81, inner"}, "http://a.example:81/ws"),
    ],
)
def test_the_metadata_is_where_the_refusal_says(http, prefix, headers, base):
    client = TestClient(Starlette(routes=[Mount(prefix, http.app)]), headers=headers)
    challenge = client.post(f"{prefix}/mcp").headers["WWW-Authenticate"]
    assert challenge == f'Bearer resource_metadata="{base}{WELL_KNOWN}/mcp"'
    for resource in ("", "/mcp", f"{prefix}/mcp"):
        assert ok(client.get(f"{prefix}{WELL_KNOWN}{resource}")) == {
            "resource": f"{base}/mcp",
            "resource_name": "Workstead",
            "authorization_servers": [OIDC["oidc_issuer"]],
            "bearer_methods_supported": ["header"],
        }
    problem(client.get(f"{prefix}{WELL_KNOWN}/other"), 404, "not_found")


@configured(**OIDC, root_path="/ws")
@pytest.mark.parametrize(
    "path", [f"/ws{WELL_KNOWN}/mcp", f"{WELL_KNOWN}/mcp", f"{WELL_KNOWN}/ws/mcp"]
)
def test_a_proxy_may_pass_the_prefix_on_or_strip_it(http, path):
    assert ok(http.get(path)).resource == "http://testserver/ws/mcp"


@configured(**OIDC)
def test_a_header_cannot_add_to_the_challenge(http):
    assert http.post("/mcp", headers={"X-Forwarded-Host": 'a" scope="b'}).status_code == 400


@configured(**OIDC, public_url="https://A.example:443/ws/", oidc_scopes="openid mcp")
def test_the_settings_name_the_address_and_the_scopes(http):
    headers = {"Origin": "https://a.example", "Authorization": "Bearer wrong"}
    assert http.post("/mcp", headers=headers).headers["WWW-Authenticate"] == (
        f'Bearer resource_metadata="https://a.example/ws{WELL_KNOWN}/mcp", '
        'scope="openid mcp", error="invalid_token"'
    )
    found = ok(http.get(f"{WELL_KNOWN}/ws/mcp"))
    assert (found.resource, found.scopes_supported) == (
        "https://a.example/ws/mcp",
        ["openid", "mcp"],
    )


@pytest.mark.parametrize("url", ["a.example", "https://a.example/?x", "https://u:p@a.example"])
def test_a_public_url_is_an_origin_and_a_path(url):
    with pytest.raises(ValueError, match="must be like"):
        Settings(public_url=url)


class Unsaved:
    """The SDK's token storage."""

    async def get_tokens(self, *_):
        return None

    set_tokens = get_client_info = set_client_info = get_tokens


class TestWithAnIssuer:
    @pytest.fixture
    def issuer(self):
        with Issuer() as issuer:
            yield issuer

    @pytest.fixture
    def settings(self, home, issuer):
        return Settings(home=home, oidc_issuer=issuer.url, oidc_audience=AUDIENCE)

    def test_the_sdk_signs_in_knowing_only_the_address(self, http, issuer):
        url, visited = "https://workstead.example/ws/mcp", {}

        async def open_browser(address):
            visited.update(parse_qs(urlsplit(address).query), page=address.partition("?")[0])

        async def come_back():
            return AuthorizationCodeResult(code="code", state=visited["state"][0])

        async def sign_in_and_list():
            about = OAuthClientMetadata(redirect_uris=["http://127.0.0.1/back"])
            auth = OAuthClientProvider(url, about, Unsaved(), open_browser, come_back)
            mounted = httpx2.ASGITransport(Starlette(routes=[Mount("/ws", http.app)]))
            mounts = {"https://workstead.example": mounted}
            async with httpx2.AsyncClient(auth=auth, mounts=mounts, trust_env=False) as client:
                return await client.post(url, json=LIST, headers=ACCEPT)

        assert ok(anyio.run(sign_in_and_list)).result.tools
        assert (visited["page"], visited["resource"]) == (f"{issuer.url}/authorize", [url])
