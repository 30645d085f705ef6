"""What a person does in the console, and what the network does to them."""

from playwright.sync_api import expect

HOSTILE = '<img src=x onerror="alert(1)">&amp;'


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def heading(page):
    return page.get_by_role("heading", level=1)


def act_on(scope, name, action):
    button(scope, f"Actions for {name}").click()
    button(scope.locator(":popover-open"), action).click()


def answer(page, text):
    """Type into the open question, and submit it."""
    field = page.locator("workstead-question").get_by_role("textbox")
    field.fill(text)
    field.press("Enter")
    expect(field).to_have_count(0)


def choose_file(control, name, content=b"text"):
    with control.page.expect_file_chooser() as chooser:
        control.click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def review_and_undo(page, path, line):
    """Read a line in the diff of the only run on the page, which changed one file, and undo it."""
    page.get_by_text(path, exact=True).and_(page.locator("workstead-run *")).click()
    expect(page.locator("workstead-run code").last).to_contain_text(line)
    button(page.locator("workstead-run"), "Undo").click()
    button(page.locator("workstead-undo-dialog"), "Undo (1)").click()
    expect(page.get_by_role("region", name="Undo of")).to_be_visible()


class Interception:
    """Holds matching requests until the test says what becomes of each."""

    def __init__(self, page, method, url):
        self.bodies = []
        self._page, self._method, self._held = page, method, []
        page.route(url, self._hold)

    def _hold(self, route):
        if route.request.method != self._method:
            route.fallback()
            return
        if route.request.headers.get("content-type") == "application/json":
            self.bodies.append(route.request.post_data_json)
        self._held.append(route)
        self._page.evaluate("count => window.heldRequests = count", len(self._held))

    def next(self):
        self._page.wait_for_function("() => window.heldRequests > 0")
        self._page.evaluate("() => window.heldRequests--")
        return self._held.pop(0)

    def deliver(self):
        self.next().continue_()

    def lose_answer(self):
        """The server carries the request out, and the page never hears of it."""
        route = self.next()
        route.fetch()
        route.abort()
