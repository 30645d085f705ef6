"""The console, in Chromium."""

import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.rig import Result
from tests.support.browser import Console, find_chromium
from tests.support.client import User

ROUNDS = 5
RUNS = {
    "1 file": (1, 1),
    "10,000 files in 100 folders": (10_000, 100),
    "10,000 files in one folder": (10_000, 1),
}


def open_run(new_site):
    """From a click on a conversation until the rows of its run's changes are painted."""
    with (
        new_site().serve() as server,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium()) as browser,
    ):
        token = server.command.token("ann")
        user = User(server.http, token, server.command.workspace("ann"))
        for title, (files, folders) in RUNS.items():
            _change_files(user, title, files, folders)
        # They take turns, so that drift in the machine hits all alike.
        rounds = [[_open(browser, server, token, title) for title in RUNS] for _ in range(ROUNDS)]
    for title, samples in zip(RUNS, zip(*rounds, strict=True), strict=True):
        times, requests = zip(*samples, strict=True)
        spread = f"{min(times):.2f}–{max(times):.2f} s"
        figures = f"{spread}, of which the changes take {statistics.median(requests):.0f} ms"
        yield Result(f"Open a run that changed {title}", figures, statistics.median(times), 1, "s")


def _change_files(user, title, count, folders):
    project = user.link(title)
    conversation = user.start_conversation(title=title, project_id=project.id)
    files = [user.workspace / title / f"{it % folders}/{it}.txt" for it in range(count)]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"{file.name}\n")
    run = user.start_run(conversation)
    for file in files:
        file.write_text(f"{file.name}\nEdited.\n")
    if (modified := user.finish_run(run).counts.modified) != count:
        raise RuntimeError(f"{count} files were changed, but {modified} were counted.")


def _open(browser, server, token, title):
    """The seconds in all, and the milliseconds of the request for changes.

    It uses a new profile, so that the view's scripts are not cached.
    """
    with browser.new_context(base_url=server.url, locale="en-US") as context:
        page = Console(context.new_page(), token).open()
        link = page.get_by_role("link", name=title)
        link.hover()
        start = time.perf_counter()
        link.dispatch_event("click")
        # Playwright's own waits look less and less often, which would add to the time.
        request = page.evaluate(_UNTIL_PAINTED)
        return time.perf_counter() - start, request


_UNTIL_PAINTED = """async () => {
  const hosts = ["console", "frame", "conversation", "runs", "run", "change-list"];
  const inside = (root, name) => root?.querySelector(`workstead-${name}`)?.shadowRoot;
  const frame = () => new Promise(requestAnimationFrame);
  while (!hosts.reduce(inside, document)?.querySelector(".change")) {
    if (performance.now() > 60_000) throw new Error("No rows were shown.");
    await frame();
  }
  await frame();
  const requests = performance.getEntriesByType("resource");
  return requests.find(({ name }) => name.includes("/changes?")).duration;
}"""
