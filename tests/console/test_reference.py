"""The API reference at /docs."""

from playwright.sync_api import expect


def test_the_reference_loads_nothing_from_another_host(page, console_server):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.set_default_timeout(60_000)  # Drawing every route is slow on a busy machine.
    page.goto("/docs")
    page.get_by_text("/v1/events/stream", exact=True).click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert [url for url in requested if not url.startswith(f"{console_server.url}/")] == []
