"""Signing in, languages, themes, narrow screens, accessibility and the first load."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import Interception, act_on, button, choose_file, heading, link
from tests.support.scope_client import ScopeClient
from workstead.api.routes.console import CONSOLE

FIRST_LOAD_BYTES = 150_000
PHONE = {"width": 375, "height": 700}


def choose_setting(page, name):
    button(page, "Settings and sign out").click()
    button(page, name).click()


def test_the_link_signs_in_until_signing_out_and_leaves_no_token_in_the_address(console):
    page = console.open()
    expect(heading(page)).to_have_text("Start a conversation")
    assert page.url.endswith("/#/new")
    page.reload()
    choose_setting(page, "Sign out")
    page.reload()
    expect(heading(page)).to_have_text("Sign in to Workstead")


def test_a_pasted_token_works_until_it_ends(console, page, user, console_workstead, axe):
    console.expect_failure("/v1/", 401)
    page.goto("/")
    for wrong in ("wst_unknown", "令牌"):
        page.get_by_label("Token").fill(wrong)
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text("unknown, expired or revoked")
    axe()
    head, tail = user.token[:20], user.token[20:]
    for pasted in (f"Open {page.url}#token={user.token}.", f' "{head} {tail}" '):
        sign_in_with(page, pasted)
        choose_setting(page, "Sign out")
    page.get_by_label("Token").fill(f"Authorization: Bearer {user.token}")
    button(page, "Sign in").click()
    expect(page.get_by_text("No conversations yet")).to_be_visible()
    console_workstead.tokens.revoke(ok(user.get("/v1/me")).token_id)
    link(page, "Files").click()
    expect(page.get_by_role("alert")).to_contain_text("Your sign-in has expired")


def test_language_and_theme_follow_the_browser_until_chosen(new_console, user):
    page = new_console(user, locale="zh-CN", color_scheme="dark").open()
    expect(heading(page)).to_have_text("开始新对话")
    expect(page.locator("html")).to_have_css("background-color", "rgb(26, 29, 29)")
    button(page, "设置与退出").click()
    button(page, "English").click()
    choose_setting(page, "Light theme")
    page.reload()
    expect(heading(page)).to_have_text("Start a conversation")
    expect(page.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_both_languages_have_the_same_keys_and_placeholders(page):
    def placeholders(strings):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in strings.items()}

    page.goto("/")
    files = [path.relative_to(CONSOLE).as_posix() for path in CONSOLE.rglob("*strings.js")]
    assert files
    for file in files:
        strings = page.evaluate(
            "(file) => import(`/console/${file}`).then((m) => m.t?.strings ?? m.default)", file
        )
        assert placeholders(strings["en"]) == placeholders(strings["zh"]), file


@pytest.mark.parametrize(
    ("theme", "viewport"), [("light", {"width": 1280, "height": 800}), ("dark", PHONE)]
)
def test_every_screen_is_accessible_and_fits(new_console, user, new_user, axe, theme, viewport):
    project = user.link("reports", "Quarterly reports " * 10)
    conversation = user.start_conversation(title="Summary" * 30, project_id=project.id)
    user.change_conversation(conversation, pinned=True)
    user.delete_conversation(user.start_conversation(title="Scratch"))
    run = user.start_run(conversation, label="Work" * 30)
    (user.workspace / "reports" / ("long" * 50)).write_text("wide" * 100)
    user.take_step(run, label="Step" * 30)
    user.finish_run(run)
    (user.workspace / "reports" / ("long" * 50)).write_text("text")
    user.link("lost")
    (user.workspace / "lost").rmdir()
    page = new_console(user, color_scheme=theme, viewport=viewport).open()

    def check(ready):
        expect(ready).to_be_visible()
        assert page.get_by_role("main").evaluate("main => main.scrollWidth <= main.clientWidth")
        axe(page)

    if viewport is PHONE:
        button(page, "Open the sidebar").click()
    button(page, "By project").click()
    check(button(page, "Relink"))
    link(page, "Deleted").click()
    check(button(page, "Restore"))
    page.goto("/#/new")
    page.get_by_role("button", name="Project: ").click()
    check(page.locator(":popover-open").get_by_role("button", name="lost"))
    button(page, "New project").click()
    check(button(page, "reports"))
    page.goto(f"/#/projects/{project.id}")
    button(page, "Edit instructions").click()
    check(button(page, "long" * 50))
    page.goto(f"/#/conversations/{conversation.id}")
    expect(heading(page)).to_have_text(conversation.title)
    page.get_by_role("button", name="Added long").click()
    check(page.get_by_text("wide" * 100))
    button(page, "Undo").click()
    check(page.get_by_role("radiogroup"))
    page.keyboard.press("Escape")
    page.goto(f"/#/runs/{run.id}")
    expect(heading(page)).to_have_text("Run")
    check(page.get_by_role("button", name="Added long"))
    page.go_back()
    button(page, "long" * 50).click()
    button(page, "Versions").click()
    check(page.locator("pre"))
    page.keyboard.press("Escape")
    act_on(page, "long" * 50, "Delete")
    page.goto("/#/files?trash=1")
    check(button(page, "Empty trash"))

    base, owner = "b" * 64, new_user()
    document = ScopeClient.create(user, base).add("long" * 50 + ".md")
    ScopeClient.create(owner, base)
    for giver, uid in ((owner, user.uid), (user, "guest" * 20)):
        ok(giver.put(f"/v1/knowledge/{base}/grants/{uid}", json={"access": "read"}))
    page.goto("/#/documents")
    check(button(page, "Accept"))
    button(page, "Share").click()
    check(page.get_by_text("Not accepted"))
    page.goto(f"/#/documents/{document.id}?base={base}")
    button(page, "Versions").click()
    button(page, "Version 1").click()
    check(page.get_by_role("article"))


def test_the_first_load_is_small_and_does_not_grow_with_conversations(new_console, user):
    def first_load(more_conversations):
        for _ in range(more_conversations):
            user.start_conversation(title="Plan", project_id=project.id)
        page = new_console(user).open()
        expect(button(page, "Show more")).to_be_visible()
        expect(button(page, "Start")).to_be_visible()
        sizes = page.evaluate(
            """() => performance.getEntries()
                .filter((entry) => entry.transferSize && !entry.name.endsWith(".svg"))
                .map((entry) => [entry.name, entry.transferSize])"""
        )
        assert not [url for url, _ in sizes if re.search("/(documents|history)/", url)]
        # How often the feed was asked, and a list read again, depends on the moment.
        once_each = {url: size for url, size in sizes if "/v1/events" not in url}
        return len(once_each), sum(once_each.values())

    project = user.link("reports")
    (requests, size), (later_requests, later_size) = first_load(40), first_load(80)
    assert size < FIRST_LOAD_BYTES
    assert (later_requests, later_size) == (requests, pytest.approx(size, abs=100))


def sign_in_as(page, user):
    sign_in_with(page, user.token)


def sign_in_with(page, pasted):
    page.get_by_label("Token").fill(pasted)
    button(page, "Sign in").click()
    expect(button(page, "Settings and sign out")).to_be_visible()


def test_signing_out_ends_an_upload_and_those_behind_it(console, page, user, new_user):
    (user.workspace / "a.txt").write_text("Old.")
    uploads = Interception(page, "PUT", "**/file?*")
    console.open("files")
    for name in ("a.txt", "b.txt"):
        choose_file(button(page, "Upload"), name)
    held = uploads.next()
    sent = []
    page.on("request", lambda request: sent.append(request.method))

    with page.expect_event("requestfailed", lambda request: request.method == "PUT"):
        choose_setting(page, "Sign out")
    held.abort()
    sign_in_as(page, new_user())

    expect(page.get_by_text("No conversations yet")).to_be_visible()
    expect(page.get_by_text(re.compile(r"[ab]\.txt"))).to_have_count(0)
    assert page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    assert "PUT" not in sent


def test_signing_out_in_another_tab_takes_away_a_toast_and_a_question(console, page, user):
    for title in ("Plan", "Notes"):
        user.start_conversation(title=title)
    other = page.context.new_page()
    page.clock.install()
    console.open()
    other.goto("/")
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))  # So that the toast stays.
    act_on(page, "Plan", "Archive")
    expect(button(page, "Undo")).to_be_visible()
    act_on(page, "Notes", "Rename")

    choose_setting(other, "Sign out")

    expect(heading(page)).to_have_text("Sign in to Workstead")
    expect(page.locator("workstead-question, workstead-toast .card")).to_have_count(0)


def test_all_tabs_have_the_user_who_signed_in_last(console, user, new_user, console_workstead):
    console.expect_failure("/v1/", 401)
    user.start_conversation(title="Plan")
    page, other = console.open("archived"), console.page.context.new_page()
    question = page.locator("workstead-question dialog")
    act_on(page, "Plan", "Rename")
    with page.expect_response("**/v1/me"):
        other.goto(f"/#token={new_user(user.uid).token}")
    expect(link(other, "Plan")).to_be_visible()
    expect(question).to_be_visible()

    console_workstead.tokens.revoke(ok(user.get("/v1/me")).token_id)
    expect(question).to_have_count(0)
    expect(link(page, "Plan")).to_be_visible()

    act_on(page, "Plan", "Rename")
    newcomer = new_user()
    other.goto(f"/#token={newcomer.token}")
    for tab in (page, other):
        expect(tab.get_by_text(newcomer.uid)).to_be_visible()
    expect(question).to_have_count(0)
    assert page.url.endswith("/#/new")


def test_every_error_code_has_words_and_a_size_refusal_gives_its_limit(page, user):
    codes = user.get("/openapi.json").json()["x-error-codes"]
    words = "".join(path.read_text() for path in CONSOLE.rglob("problem*.js"))
    assert [code for code in codes if words.count(f"  {code}:") < 2] == []
    page.goto("/")
    refusal = user.post("/v1/conversations", json={"title": " " * 2**20}).json()
    explain = "(error) => import('/console/i18n/problems.js').then((m) => m.explain(error))"
    assert "limit of 1 MB" in page.evaluate(explain, refusal)


def test_an_unsaved_edit_waits_only_for_the_same_user(console, user, new_user, console_workstead):
    def has_unsaved_edit():
        return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def expire(user):
        console_workstead.tokens.revoke(ok(user.get("/v1/me")).token_id)
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(heading(page)).to_have_text("Sign in to Workstead")

    console.expect_failure("/v1/", 401)
    ScopeClient.create(user).add("plan.md")
    page = console.open("documents")
    page.get_by_role("link", name="plan.md").click()
    button(page, "Edit").click()
    page.get_by_label("Markdown text").fill("Unsaved.")
    expire(user)
    sign_in_as(page, again := new_user(user.uid))
    expect(page.get_by_label("Markdown text")).to_have_value("Unsaved.")
    assert has_unsaved_edit()
    expire(again)
    console.expect_failure("/v1/", 404)
    sign_in_as(page, new_user())
    assert not has_unsaved_edit()
