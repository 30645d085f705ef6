"""Chromium and Firefox, against the installed wheel and a real server.

`CONSOLE_FROM_CHECKOUT=1` skips the build and serves the checkout's files, for development.
"""

import os
from uuid import uuid4

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import EMBEDDER, Console, find_chromium, find_firefox
from tests.support.client import User
from tests.support.server import Server
from tests.support.wheel import installed_command
from workstead.bootstrap import bootstrap
from workstead.domain.identity import Role
from workstead.settings import Settings

PATIENCE_MS = 15_000


@pytest.fixture(scope="session")
def chromium():
    return find_chromium()


# Playwright keeps an event loop running in this thread, which would break later async tests.
@pytest.fixture(scope="module")
def playwright():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(chromium, playwright):
    with playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"]) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox_downloads(tmp_path_factory):
    """Playwright does not hear of a blob that Firefox saves, so tests look here."""
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(playwright, firefox_downloads):
    """The stock browser, over WebDriver BiDi. It resolves no names, so it stays on loopback."""
    with playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=find_firefox(),
        downloads_path=firefox_downloads,
        firefox_user_prefs={"network.dns.disabled": True, "network.proxy.type": 0},
    ) as browser:
        yield browser


@pytest.fixture(scope="session")
def console_home(tmp_path_factory):
    return tmp_path_factory.mktemp("console") / "home"


@pytest.fixture(scope="session")
def console_server(chromium, console_home, pytestconfig):
    """One for the run, or for each xdist worker. Pages at `EMBEDDER` may call it."""
    server = Server(console_home, env={"WORKSTEAD_ALLOWED_ORIGINS": EMBEDDER})
    if not os.environ.get("CONSOLE_FROM_CHECKOUT"):
        server.command.executable = installed_command(pytestconfig.rootpath, console_home.parent)
    with server:
        yield server


@pytest.fixture(scope="session")
def console_workstead(console_server, console_home):
    """The server's data, opened in process: far quicker than a command for each token."""
    with bootstrap(Settings(home=console_home)) as workstead:
        yield workstead


@pytest.fixture
def new_user(console_server, console_workstead):
    """Make an API client for a new user, or `new_user(user.uid, "agent")` for a known one."""

    def new_user(uid=None, role="user"):
        uid = uid or f"user-{uuid4().hex[:8]}"
        token = console_workstead.tokens.issue(role=Role(role), uid=uid, lifetime=None).secret
        user = User(console_server.http, token, console_workstead.users.ensure(uid).workspace)
        user.uid = uid
        return user

    return new_user


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def console_url(console_server):
    return console_server.url


@pytest.fixture
def new_console(browser, console_url):
    """Make a tab: `new_console(user, locale="zh-CN")`. Its undeclared errors fail the test."""
    consoles = []

    def new_console(user, **options):
        defaults = {"locale": "en-US", "timezone_id": "UTC", "reduced_motion": "reduce"}
        context = browser.new_context(base_url=console_url, **defaults | options)
        context.set_default_timeout(PATIENCE_MS)
        consoles.append(Console(context.new_page(), user.token))
        return consoles[-1]

    yield new_console
    errors = [error for console in consoles for error in console.close()]
    assert not errors, "\n".join(errors)


@pytest.fixture
def console(new_console, user):
    return new_console(user)


@pytest.fixture
def page(console):
    return console.page


@pytest.fixture
def axe(page):
    """Fail on a serious or critical violation in the page as it is now, or in `axe(other)`."""

    def check(page=page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(Axe().axe_script)
        violations = page.evaluate(
            "axe.run({resultTypes: ['violations']}).then((found) => found.violations)"
        )
        serious = [
            f"{violation['id']}: {node['target']}: {node['failureSummary']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not serious, "\n".join(serious)

    return check
