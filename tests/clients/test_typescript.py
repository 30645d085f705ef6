"""The TypeScript client, packed and installed away from the checkout, against a real server.

Its tests for Node are in `clients/typescript/test`. Compiling them checks the package's types.
"""

import fcntl
import os
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

from clients.generate import typescript
from tests.support import guide
from tests.support.browser import find_chromium
from tests.support.ci import skip_unless_in_ci
from tests.support.server import Server
from tests.support.wheel import run
from workstead.api.app import create_app

NPM_OPTIONS = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")


def install(package, folder):
    """Build and pack a copy, and install that in a project that has only the compiler."""
    source, project = folder / "source", folder / "project"
    shutil.copytree(package, source, ignore=shutil.ignore_patterns("node_modules", "dist"))
    run("npm", "ci", *NPM_OPTIONS, cwd=source)
    run("npm", "pack", cwd=source)
    [tarball] = source.glob("*.tgz")
    (source / "test").rename(project)
    (project / "package.json").write_text("{}")
    run("npm", "install", *NPM_OPTIONS, tarball, cwd=project)
    shutil.copytree(source / "node_modules", project / "node_modules", True, dirs_exist_ok=True)
    shutil.rmtree(source)
    run("node_modules/.bin/tsc", cwd=project)
    (folder / "installed").touch()


@pytest.fixture(scope="module")
def project(tmp_path_factory, pytestconfig, worker_id):
    """One for the whole run, since xdist's workers would each take seconds to build it."""
    if not shutil.which("npm"):
        skip_unless_in_ci("The TypeScript client's tests need Node and npm.")
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "typescript"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(pytestconfig.rootpath / "clients" / "typescript", folder)
    return folder / "project"


@pytest.fixture(scope="module")
def site(project):
    """The origin of a web server for the project's files."""
    handler = partial(SimpleHTTPRequestHandler, directory=project)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://platform.test:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="module")
def api(tmp_path_factory, site):
    """A server's URL, and a service's token."""
    home = tmp_path_factory.mktemp("typescript") / "home"
    with Server(home, env={"WORKSTEAD_ALLOWED_ORIGINS": site}) as server:
        yield server.url, server.command.token(role="service")


def test_the_generated_files_are_those_of_the_servers_spec():
    wanted = typescript.files(create_app().openapi())
    found = {path: path.read_text(encoding="utf-8") for path in typescript.GENERATED.iterdir()}
    stale = [path.name for path in wanted | found if wanted.get(path) != found.get(path)]
    assert not stale, "Run `python -m clients.generate`."


def test_in_node(project, api):
    env = os.environ | dict(zip(("WORKSTEAD_URL", "WORKSTEAD_TOKEN"), api, strict=True))
    tests = sorted(project.glob("out/*.test.mjs"))
    assert tests
    result = subprocess.run(
        ["node", "--test", *tests],
        cwd=project,
        env=env,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_guides_code_prints_what_it_shows(project, api, pytestconfig):
    [code] = guide.blocks(pytestconfig.rootpath, "js")
    env = os.environ | dict(zip(("URL", "TOKEN"), api, strict=True))
    command = ["node", "--input-type=module", "--eval", code]
    result = subprocess.run(
        command, cwd=project, env=env, capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stdout) == (0, guide.shown(code)), result.stderr


def test_in_chromium_on_a_plain_http_page(site, api):
    with sync_playwright() as playwright:
        # A name other than localhost makes the page insecure, which hides parts of `crypto`.
        arguments = ["--host-resolver-rules=MAP platform.test 127.0.0.1", "--no-proxy-server"]
        page = playwright.chromium.launch(
            executable_path=find_chromium(), args=arguments
        ).new_page()
        page.goto(f"{site}/page.html")
        seen = page.evaluate("async (api) => (await import('./out/page.mjs')).work(...api)", [*api])
    assert seen == {
        "secure": False,
        "changes": ["attached.txt", "streamed.txt"],
        "text": "计划",
        "document": 'a "plan".md',
        "stale": "StaleVersion",
        "followed": "attached.txt",
        "left": [],
    }
