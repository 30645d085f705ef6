"""Following the feed, and requests that get no answer."""

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import button, link


def test_more_tabs_than_a_browser_has_connections_all_follow_the_feed(console, user):
    tabs = [console.open("history"), *(console.page.context.new_page() for _ in range(6))]
    for tab in tabs[1:]:
        tab.goto("/#/history")
    tabs.pop(1).close()
    user.start_conversation(title="Plan")
    for tab in tabs:
        expect(link(tab.locator("workstead-sidebar"), "Plan")).to_be_visible()
        expect(tab.get_by_role("main")).to_contain_text("Plan")


def test_a_burst_causes_few_reads_and_waits_for_an_open_menu(console, user):
    older = user.start_conversation(title="Older")
    user.start_conversation(title="Newer")
    page, reads = console.open(), []
    titles = page.locator("workstead-conversation-list a")
    button(page, "Actions for Older").click()
    expect(button(page, "Rename")).to_be_focused()
    page.on("request", lambda request: "/v1/conversations" in request.url and reads.append(request))

    for number in range(40):
        user.change_conversation(older, title=f"Draft {number}", pinned=True)
    for _ in range(3):
        page.wait_for_event("response", lambda response: "/v1/events" in response.url)
    expect(titles).to_have_text(["Newer", "Older"])
    expect(button(page, "Rename")).to_be_focused()

    page.keyboard.press("Escape")
    expect(titles).to_have_text(["Pinned Draft 39", "Newer"])
    expect(button(page, "Actions for Draft 39")).to_be_focused()
    assert len(reads) < 10


def test_revoking_the_token_ends_an_idle_tabs_polling(console, page, user, console_workstead):
    console.expect_failure("/v1/", 401)
    page.clock.install()
    expect(console.open("history").get_by_text("Live", exact=True)).to_be_visible()
    console_workstead.tokens.revoke(ok(user.get("/v1/me")).token_id)
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in has expired")
    page.evaluate("() => { window.asked = 0; window.fetch = () => window.asked++; }")
    page.clock.run_for(60_000)
    assert page.evaluate("window.asked") == 0


def test_a_load_that_is_overtaken_waits_for_the_newer_value(page):
    page.goto("/")
    overtake = """async () => {
        const { Loaded } = await import("/console/ui/loaded.js");
        const reads = [() => "older", () => new Promise((give) => setTimeout(give, 0, "newer"))];
        const loaded = new Loaded({ requestUpdate() {} }, () => reads.shift()());
        const first = loaded.load();
        loaded.refresh();
        await first;
        return loaded.value;
    }"""
    assert page.evaluate(overtake) == "newer"


# Each `fetch` ignores its signal, as an embedder's may. A download gets a byte every 15 seconds.
REQUEST = """async ([method, path, bytes]) => {
    const { Api } = await import("/console/api/client.js");
    const pull = (stream) => new Promise((sent) => {
        if (bytes--) setTimeout(() => sent(stream.enqueue(new Uint8Array(1))), 15000);
    });
    const answer = () => new Response(new ReadableStream({ pull }));
    const start = Date.now();
    let seconds;
    const fetch = (url, { signal }) => {
        // By the time that the failure has passed through a stream, the clock may have run on.
        signal.onabort = () => (seconds = Math.round((Date.now() - start) / 1000));
        return bytes ? answer() : new Promise(() => {});
    };
    const api = new Api({ fetch });
    window.outcome = api.request(method, path)
        .then((response) => response.text())
        .catch(({ code }) => [code, seconds]);
}"""


@pytest.mark.parametrize(
    ("request_", "seconds"),
    [
        (["POST", "/v1/conversations", 0], 20),
        (["POST", "/v1/runs/1/undo", 0], 600),
        (["GET", "/v1/workspace/file", 4], 4 * 15 + 20),
    ],
    ids=["ordinary", "undo", "download"],
)
def test_a_request_that_stalls_ends_as_the_network_problem(page, request_, seconds):
    page.clock.install(time=0)
    page.goto("/")
    page.clock.pause_at(600)
    page.evaluate(REQUEST, request_)
    page.clock.run_for(700_000)
    assert page.evaluate("window.outcome") == ["network", seconds]
