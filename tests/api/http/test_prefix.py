"""Under a path prefix: mounted in another app, or behind a proxy."""

import re
import signal
import socket
import subprocess
import sys
import threading
from urllib.parse import urljoin

import httpx2
import pytest
from fastapi import FastAPI
from starlette.applications import Starlette
from starlette.testclient import TestClient

from tests.support.server import Command, Server, wait_until
from workstead.api.app import create_app
from workstead.domain.errors import Misconfigured
from workstead.domain.identity import Role
from workstead.settings import Settings

PLATFORM = """
import socket, sys, uvicorn
from fastapi import FastAPI
from workstead.api.app import create_app
from workstead.application.workstead import Workstead

close = Workstead.__exit__
Workstead.__exit__ = lambda *arguments: (close(*arguments), print("closed", flush=True))[0]
platform = FastAPI()
platform.mount("/ws", create_app())
uvicorn.Server(uvicorn.Config(platform)).run([socket.socket(fileno=int(sys.argv[1]))])
"""


def bearer(workstead, role=Role.USER):
    uid = "alice" if role is Role.USER else None
    secret = workstead.tokens.issue(role=role, uid=uid, lifetime=None).secret
    return {"Authorization": f"Bearer {secret}"}


def followers():
    return {thread for thread in threading.enumerate() if thread.name == "follower"}


def mounted(app, kind=FastAPI, **options):
    platform = kind(**options)
    platform.mount("/ws", app)
    return platform


def assert_serves(http, prefix, workstead):
    """`prefix` is what is left of `/ws` when a request arrives."""
    user = bearer(workstead)
    assert http.get(f"{prefix}/readyz").json() == {"status": "ok"}
    assert http.get(f"{prefix}/openapi.json").json()["servers"] == [{"url": "/ws"}]
    started = http.post(f"{prefix}/v1/conversations", headers=user).json()
    file = f"{prefix}/v1/conversations/{started['id']}/workspace/file?path=a.txt"
    assert http.put(file, content=b"One.", headers=user).status_code == 201
    assert http.get(file, headers=user).content == b"One."
    assert started["id"] in http.get(f"{prefix}/v1/events/stream?duration=0", headers=user).text

    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert http.post(f"{prefix}/mcp", json=listing, headers=user).json()["result"]["tools"]

    for page in ("/", "/docs"):
        links = re.findall(r'(?:href|src)="(.*?)"', http.get(prefix + page).text)
        assert links
        for link in (urljoin(f"/ws{page}", link) for link in links):
            assert link.startswith("/ws/")
            assert http.get(prefix + link.removeprefix("/ws")).status_code == 200, link

    missing = http.get(f"{prefix}/nothing").json()
    assert missing["detail"] == "GET /ws/nothing: Not Found. See /ws/docs for the routes."
    metrics = http.get(f"{prefix}/metrics", headers=bearer(workstead, Role.AUDITOR)).text
    assert 'route="/v1/conversations",status="201"' in metrics
    assert 'route="other",status="404"' in metrics
    assert 'route="/ws' not in metrics


@pytest.fixture
def database_url():
    """SQLite alone, since no database sees a prefix."""


@pytest.fixture
def own_home(monkeypatch, home):
    monkeypatch.setenv("WORKSTEAD_HOME", str(home))
    monkeypatch.setenv("WORKSTEAD_EMBEDDING_MODEL", "none")


@pytest.mark.parametrize("kind", [FastAPI, Starlette])
@pytest.mark.parametrize("is_given", [False, True])
def test_a_mounted_app_serves_all_and_runs_its_followers_until_the_end(
    workstead, own_home, kind, is_given
):
    others = followers()
    with TestClient(mounted(create_app(workstead if is_given else None), kind)) as http:
        assert http.get("/ws").url.path == "/ws/"
        assert_serves(http, "/ws", workstead)
        assert len(followers() - others) == len(workstead.followers) + 2
    assert followers() <= others


def test_a_platform_that_runs_the_lifespan_opens_it_before_any_request(workstead, own_home):
    others, app = followers(), create_app()
    with TestClient(mounted(app, lifespan=app.router.lifespan_context)) as http:
        running = followers() - others
        assert http.get("/ws/readyz").status_code == 200
        assert followers() - others == running != set()
    assert followers() <= others


def test_a_mounted_app_that_cannot_open_says_why_in_the_log_alone_and_tries_again(own_home, home):
    home.write_text("A file is in the way.")
    platform = mounted(create_app())
    with pytest.raises(RuntimeError, match=re.escape(str(home))):
        TestClient(platform).get("/ws/readyz")

    with TestClient(platform, raise_server_exceptions=False) as http:
        refusal = http.get("/ws/readyz")
        assert (refusal.json()["code"], str(home) in refusal.text) == ("internal_error", False)
        home.unlink()
        assert http.get("/ws/readyz").status_code == 200


def test_a_signal_to_the_platform_ends_a_stream_and_closes_the_mounted_app(workstead, home):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/ws/v1/events/stream"
        platform = subprocess.Popen(
            [sys.executable, "-c", PLATFORM, str(listener.fileno())],
            env=Command(home).env,
            pass_fds=[listener.fileno()],
            stdout=subprocess.PIPE,
            text=True,
        )
    try:
        options = {"headers": bearer(workstead), "timeout": 60, "trust_env": False}
        with httpx2.stream("GET", url, **options) as stream:
            assert stream.status_code == 200
            platform.terminate()
            stream.read()
        assert platform.communicate(timeout=60)[0].splitlines()[-1] == "closed"
        assert platform.returncode == -signal.SIGTERM
    finally:
        platform.kill()


def test_with_a_root_path_a_proxy_may_strip_the_prefix_or_pass_it_on(workstead, home):
    with Server(home, env={"WORKSTEAD_ROOT_PATH": "/ws"}) as server:
        assert_serves(server.http, "/ws", workstead)
        assert_serves(server.http, "", workstead)
        assert server.http.get("/ws").headers["Location"] == "/ws/"
        wait_until(lambda: f"Console    {server.url}/ws/" in server.stdout)


@pytest.mark.parametrize(
    ("given", "prefix"), [("ws", "/ws"), ("/ws/", "/ws"), ("/", ""), ("/api/v1", "/api/v1")]
)
def test_slashes_around_a_root_path_do_not_matter(given, prefix):
    assert Settings(root_path=given).root_path == prefix


@pytest.mark.parametrize("given", ["https://example.com/ws", "/a b", "/a/../b", "/ws?", "/v1/ws"])
def test_a_root_path_that_could_not_work_is_refused(monkeypatch, given):
    monkeypatch.setenv("WORKSTEAD_ROOT_PATH", given)
    with pytest.raises(Misconfigured, match="WORKSTEAD_ROOT_PATH: must"):
        Settings.from_environment()


def test_the_public_url_gives_the_root_path_unless_that_is_set():
    assert Settings(public_url="https://example.com/ws/").root_path == "/ws"
    assert Settings(public_url="https://example.com/ws", root_path="/").root_path == ""
