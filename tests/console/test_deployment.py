"""Workstead as a platform runs it: two workers on PostgreSQL, with a real embedding model, behind
nginx under a path prefix. The platform's own page is on another origin."""

from types import SimpleNamespace
from uuid import uuid4

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support import postgres
from tests.support.client import User, ok
from tests.support.console_steps import button, link, review_and_undo
from tests.support.nginx import documented_location, nginx
from tests.support.scope_client import ScopeClient
from tests.support.server import Server, wait_until

PLATFORM_PAGE = """<!doctype html><html lang="en"><link rel="icon" href="data:,">
<script type="module" src="{url}/console/picker/picker.js"></script>
<script type="module" src="{url}/console/runs/changes.js"></script>
<workstead-picker id="picker" base-url="{url}"></workstead-picker>
<workstead-changes id="changes" base-url="{url}"></workstead-changes>
<script>
  addEventListener("workstead-start", ({{ detail }}) => {{
    changes.conversationId = detail.conversation.id;
  }});
</script>
"""


@pytest.fixture(scope="module")
def deployment(postgres_url, small_model, tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("deployment")
    port, platform_port = postgres.free_port(), postgres.free_port()
    url, platform = f"http://127.0.0.1:{port}/workstead", f"http://127.0.0.1:{platform_port}"
    (folder / "index.html").write_text(PLATFORM_PAGE.format(url=url))
    env = small_model | {"WORKSTEAD_ROOT_PATH": "/workstead", "WORKSTEAD_ALLOWED_ORIGINS": platform}
    with (
        postgres.empty_schema(postgres_url) as database_url,
        Server(folder / "home", database_url, workers=2, env=env) as server,
        httpx2.Client(base_url=url, timeout=60, trust_env=False) as http,
    ):
        location = documented_location(pytestconfig.rootpath, server.url)
        with nginx(folder, {port: location, platform_port: f"root {folder};"}):
            service = User(http, server.command.token(role="service"))
            yield SimpleNamespace(url=url, platform=platform, service=service)


@pytest.fixture
def console_url(deployment):
    return f"{deployment.url}/"


@pytest.fixture
def platform(deployment):
    """The platform's server, acting for a new user."""
    return deployment.service.acting_for(f"user-{uuid4().hex[:8]}")


@pytest.fixture
def user(platform):
    return User(platform.http, ok(platform.post("/v1/tokens"), 201).token)


def new_project(user, path, name):
    ok(user.post("/v1/workspace/directory", json={"path": path}), 201)
    return user.link(path, name)


def test_a_platforms_page_starts_work_and_undoes_it(deployment, platform, user, page):
    project = new_project(platform, "reports", "Reports")
    page.goto(deployment.platform)
    page.evaluate("token => { picker.token = changes.token = token }", user.token)
    page.get_by_role("button", name="Project: ").click()
    page.locator(":popover-open").get_by_role("button", name="Reports").click()
    # Larger than the one megabyte that nginx takes by default.
    page.evaluate("picker.attach(new File([new Uint8Array(2e6)], 'data.bin'))")
    [conversation] = platform.conversations()
    assert conversation.project_id == project.id
    assert platform.tree("reports") == ["reports/data.bin"]

    expect(page.get_by_text("No runs yet")).to_be_visible()
    run = platform.start_run(conversation, label="Summarize")
    file = f"/v1/conversations/{conversation.id}/workspace/file?path=summary.txt"
    ok(platform.as_run(run).put(file, content="All zeros.\n"), 201)
    platform.finish_run(run)
    review_and_undo(page, "summary.txt", "All zeros.")
    assert platform.tree("reports") == ["reports/data.bin"]


def test_the_feed_passes_the_proxy_event_by_event(console, platform, user):
    page = console.open("history")
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    # A stream that the proxy held back would run into the client's time limit.
    with user.http.stream("GET", "/v1/events/stream", headers=user.headers, timeout=10) as stream:
        lines = stream.iter_lines()
        # The proxy opens a connection for each request, so either worker may take it.
        for number in range(6):
            conversation = platform.start_conversation(title=f"Plan {number}")
            assert any(conversation.id in line for line in lines)
    expect(page.locator(".sentence").first).to_contain_text("Plan 5")


def test_search_by_meaning_keeps_to_its_scope_and_follows_the_trash(console, user):
    kb = ScopeClient.create(user)
    project = new_project(user, "farm", "Farm")
    farm = kb.of(project)
    kb.add("tax.md", "Invoices are due within thirty days.")
    pets = kb.add("pets.md", "The kitten sleeps beside the puppy.")
    farm.add("barn.md", "The lamb and the calf were born in spring.")
    page = console.open("documents")
    hits = page.locator("workstead-passages").get_by_role("link")

    def search(scope, expected):
        wait_until(lambda: ok(scope.get("/stats")).pending_embeddings == 0)
        wait_until(lambda: ok(scope.get("/search", q="animals")).mode == "hybrid")
        # No document has either word.
        page.get_by_label("Search this scope").fill("young animals")
        expect(hits).to_have_text(expected)

    search(kb, ["pets.md", "tax.md"])
    link(page.locator("workstead-passages"), "pets.md").click()
    button(page, "Move to trash").click()
    search(kb, ["tax.md"])
    button(page, "Trash").click()
    button(page, "Restore").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    button(page, "Documents").click()
    search(kb, ["pets.md", "tax.md"])

    kb.trash(pets)
    page.goto("./#/documents?base=kb&tab=trash")
    button(page, "Delete forever").click()
    button(page.locator("workstead-question"), "Delete forever").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    button(page, "Documents").click()
    search(kb, ["tax.md"])

    page.get_by_role("combobox", name="Scope").select_option(label="Farm")
    search(farm, ["barn.md"])
