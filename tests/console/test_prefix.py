"""The console and the API's reference, under a path prefix."""

from playwright.sync_api import expect

from tests.support.server import Server


def test_the_pages_sign_in_and_ask_for_nothing_outside_the_prefix(browser, tmp_path):
    with (
        Server(tmp_path / "home", env={"WORKSTEAD_ROOT_PATH": "/ws"}) as server,
        browser.new_context(locale="en-US") as context,
    ):
        token, page, asked = server.command.token("alice"), context.new_page(), []
        headers = {"Authorization": f"Bearer {token}"}
        server.http.post("/v1/conversations", json={"title": "Plans"}, headers=headers)
        page.on("request", lambda request: asked.append(request.url))

        page.goto(f"{server.url}/ws#token={token}")
        expect(page.get_by_role("link", name="Plans")).to_be_visible()
        assert page.url == f"{server.url}/ws/#/new"
        assert page.evaluate("Object.keys(localStorage)").count("workstead.token/ws") == 1
        with page.expect_response(lambda response: "/history/timeline.js" in response.url):
            page.goto(f"{server.url}/ws/#/history")
        page.goto(f"{server.url}/ws/docs")
        expect(page.get_by_text("/v1/conversations", exact=True).first).to_be_visible()

    inside = (f"{server.url}/ws", "data:")
    assert [url for url in asked if not url.startswith(inside)] == []
