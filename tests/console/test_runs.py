"""A conversation's runs, their diffs and undo: in the console, and embedded in another page."""

import io
import os
from contextlib import contextmanager

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import EMBEDDER
from tests.support.client import ok
from tests.support.console_steps import HOSTILE, button
from tests.support.scope_client import ScopeClient
from workstead.domain.undo import Reason


class Work:
    """A conversation, in whose directory tests play the agent."""

    def __init__(self, user):
        self.user, self.path = user, user.workspace / "work"
        self.conversation = user.start_conversation(project_id=user.link("work").id)
        self.route = f"conversations/{self.conversation.id}"

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.path / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )

    def texts(self):
        return {file.name: file.read_text() for file in self.path.iterdir() if file.is_file()}

    @contextmanager
    def run(self, label="Tidy"):
        run = self.user.start_run(self.conversation, label=label)
        yield run
        self.user.finish_run(run)


@pytest.fixture
def work(user):
    return Work(user)


def png(width):
    Image.new("RGB", (width, 10)).save(file := io.BytesIO(), "png")
    return file.getvalue()


def card(page, title="Tidy"):
    return page.get_by_role("region", name=title, exact=True)


def opened(run, path):
    row = run.locator("li", has=run.page.get_by_text(path, exact=True))
    row.locator("[aria-expanded]").click()
    return row


def dialog(page):
    return page.locator("workstead-undo-dialog")


def test_every_kind_of_change_is_readable(console, user, work):
    numbered = "".join(f"line {number}\n" for number in range(1, 21))
    work.write({"text": numbered, "ends": "a\n", "latin": b"caf\xe9\n", "pic.png": png(20)})
    ScopeClient.create(user)
    work.write({"script": "x", "private": "x", "secret": "s", "swap": "x"})
    with work.run() as run:
        work.write({"text": numbered.replace("line 10", f"line {HOSTILE}"), "ends": "a\r\n"})
        work.write({"latin": b"caf\xe8\n", "pic.png": png(30), "blob": b"\0\1", "secret": "t"})
        work.write({"long": "x" * 2500 + "end\n" + "more of it\n" * 100_000, "node_modules/a": ""})
        (work.path / "swap").unlink()
        (work.path / "swap").mkdir()
        (work.path / "huge").touch()
        os.truncate(work.path / "huge", 17 * 1024**2)
        (work.path / "script").chmod(0o755)
        (work.path / "private").chmod(0o600)
        (work.path / "link").symlink_to("text")
        ok(ScopeClient(user.as_run(run), "kb", run.project_id).upload("note.md", "A fact"), 201)
    ok(user.delete("/v1/workspace/file/versions?path=work/secret"), 204)
    console.expect_failure("/diff$", 410)
    run = card(page := console.open(work.route))

    lines = opened(run, "text").locator(".line")
    expect(lines).to_have_count(8)
    assert [" ".join(text.split()) for text in lines.all_inner_texts()[2:5]] == [
        "9 9 line 9",
        "10 − line 10",
        f"10 + line {HOSTILE}",
    ]
    expect(opened(run, "ends").locator("code")).to_have_text(["aLF", "aCRLF"])
    expect(opened(run, "latin").locator("code")).to_have_text([r"caf\xe9", r"caf\xe8"])
    expect(opened(run, "link").locator("code")).to_contain_text(["text"])
    expect(opened(run, "note.md").locator("code")).to_contain_text(["A fact"])
    for path, words in {
        "blob": "This is not text",
        "huge": "larger than 16 MB",
        "swap/": "A folder took the place",
        "script": "made executable",
        "private": "Only its permissions",
        "secret": "was forgotten",
        "node_modules/": "No copy was kept",
    }.items():
        expect(opened(run, path)).to_contain_text(words)

    picture = opened(run, "pic.png")
    expect(picture.locator("workstead-image-side p")).to_contain_text(["20 × 10", "30 × 10"])
    with page.expect_download() as download:
        button(picture, "Download it as it was before").click()
    assert download.value.path().read_bytes() == png(20)

    run.get_by_label("Filter by path").fill("LON")
    expect(run.locator(".path")).to_have_text(["long"])
    long = opened(run, "long")
    expect(long).to_contain_text("only its start is shown")
    button(long, "Show the rest of the line (503)").click()
    expect(long.locator("code").first).to_have_text("x" * 2500 + "end")
    long.locator("button.more").click()
    expect(long.locator(".line")).to_have_count(800)

    console.expect_failure("/changes$", 410)
    page.route("**/changes?*", lambda it: it.fulfill(status=410, json={"code": "history_expired"}))
    run.get_by_label("Filter by path").fill("")
    expect(run).to_contain_text("history has expired")


def test_a_run_is_followed_live_then_undone_in_parts_and_redone(console, user, work):
    console.expect_failure("/undo$", 409)
    run = card(page := console.open(work.route))
    expect(page.get_by_text("No runs yet")).to_be_visible()
    started = user.start_run(work.conversation, label="Tidy")
    for label, files in {"Draft": {"a": "1", "b": "1"}, "Polish": {"a": "22", "c": "1"}}.items():
        work.write(files)
        user.take_step(started, label=label)
    expect(run.locator(".path")).to_have_text(["a", "b", "c"])
    run.get_by_role("button", name="Draft").click()
    expect(run.locator(".path")).to_have_text(["a", "b"])
    expect(opened(run, "a").locator("code")).to_have_text(["1No line ending"])

    button(run, "Undo all after step 1").click()
    button(dialog(page), "End the run").click()
    button(dialog(page), "Undo (2)").dblclick()
    expect(run).to_contain_text("Changes undone: 2")
    assert (work.texts(), len(user.runs())) == ({"a": "1", "b": "1"}, 2)

    button(card(page, "Undo of “Tidy”"), "Redo").click()
    button(dialog(page), "Redo (2)").click()
    expect(card(page, "Redo of “Tidy”")).to_be_visible()
    button(run, "The whole run").click()
    run.get_by_label("Select b").check()
    button(run, "Undo 1 selected").click()
    button(dialog(page), "Undo (1)").click()
    expect(run).to_contain_text("Changes undone: 1")
    assert work.texts() == {"a": "22", "c": "1"}


def test_no_conflict_is_overwritten_unseen_and_a_lost_answer_undoes_once(console, user, work):
    work.write(found := {"a": "old", "b": "old", "c": "old"})
    with work.run():
        work.write({"a": "agent", "b": "agent", "c": "agent", "node_modules/x": ""})
    console.expect_failure("/undo$", 409)
    console.expect_failure("/undo$")
    button(card(page := console.open(work.route)), "Undo").click()
    asking = dialog(page)
    conflicts = asking.get_by_role("list", name="Conflicts").locator("li")
    expect(asking.get_by_role("list", name="Not kept")).to_have_text("node_modules")

    work.write({"a": "mine"})
    button(asking, "Undo (3)").click()
    expect(conflicts).to_contain_text(["Someone has changed it since."])
    expect(button(asking, "Undo (2)")).to_be_visible()
    asking.get_by_label("Overwrite them").check()
    work.write({"b": "mine"})
    button(asking, "Undo (3)").click()
    expect(conflicts).to_contain_text(["Will be overwritten"] * 2)
    assert work.texts() == {"a": "mine", "b": "mine", "c": "agent"}

    def lose_the_answer(route):
        if route.request.post_data_json.get("dry_run"):
            route.continue_()
        else:
            route.fetch()
            route.abort()

    page.route("**/undo", lose_the_answer)
    button(asking, "Undo (3)").click()
    expect(asking).to_contain_text("It may have gone through")
    expect(asking.get_by_label("Skip the conflicts")).to_be_disabled()
    page.unroute("**/undo")
    button(asking, "Try again").click()
    expect(card(page)).to_contain_text("Changes undone: 3")
    assert (work.texts(), len(user.runs())) == (found, 2)

    has_words = "(keys) => import('/console/runs/strings.js').then(({t}) => keys.every(t.has))"
    assert page.evaluate(has_words, [reason.value for reason in Reason])


def test_another_page_embeds_one_run(page, console_server, new_user, user, work):
    with work.run("Earlier"):
        work.write({"kept": "1"})
    with work.run() as run:
        work.write({"a": "1", "b": "1"})
    work.write({"b": "mine"})
    body = f"""<!doctype html><html lang="zh"><link rel="icon" href="data:,">
        <script type="module" src="{console_server.url}/console/runs/changes.js"></script>
        <workstead-changes id="changes" base-url="{console_server.url}" token="{user.token}"
          run-id="{run.id}" style="--workstead-accent: rgb(1, 2, 3)"></workstead-changes>
        <script>addEventListener("workstead-undo", (e) => window.undo = e.detail.run)
        </script>"""
    page.route(
        f"{EMBEDDER}/",
        lambda route: route.fulfill(content_type="text/html;charset=utf-8", body=body),
    )
    page.context.grant_permissions(["local-network-access"])
    page.goto(EMBEDDER)
    expect(page.locator("workstead-run")).to_have_count(1)
    with page.expect_download() as download:
        button(page, "下载补丁").click()
    assert download.value.path().read_text().startswith("diff --git a/a b/a")

    button(page, "撤销").click()
    expect(dialog(page)).to_contain_text("之后有人更改过它。")
    page.evaluate("(token) => changes.token = token", new_user(user.uid).token)
    expect(confirm := button(page, "撤销（1）")).to_have_css("background-color", "rgb(1, 2, 3)")
    confirm.click()
    expect(button(page, "重做")).to_be_visible()
    undo = page.evaluate("undo")
    assert (undo["undoes"], undo["skipped"]) == (run.id, [{"path": "b", "reason": "changed_since"}])
    assert work.texts() == {"kept": "1", "b": "mine"}

    page.evaluate(
        "(id) => Object.assign(changes, {runId: null, conversationId: id}) && 0",
        run.conversation_id,
    )
    expect(page.locator("workstead-run")).to_have_count(3)
