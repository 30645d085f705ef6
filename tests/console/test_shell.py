"""Signing in, languages, themes, narrow screens, accessibility and the first load."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import button, heading, link
from workstead.api.console.pages import CONSOLE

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
    page.get_by_label("Token").fill(user.token)
    button(page, "Sign in").click()
    expect(page.get_by_text("No conversations yet")).to_be_visible()
    console_workstead.access.revoke(ok(user.get("/v1/me")).token_id)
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
def test_every_screen_is_accessible_and_fits(new_console, user, axe, theme, viewport):
    project = user.link("reports", "Quarterly reports " * 10)
    conversation = user.start_conversation(title="Summary" * 30, project_id=project.id)
    user.change_conversation(conversation, pinned=True)
    user.delete_conversation(user.start_conversation(title="Scratch"))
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
    page.goto(f"/#/conversations/{conversation.id}")
    check(button(page, "long" * 50))
    button(page, "long" * 50).click()
    check(page.locator("pre"))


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
        return len(sizes), sum(size for _, size in sizes)

    project = user.link("reports")
    (requests, size), (later_requests, later_size) = first_load(40), first_load(80)
    assert size < FIRST_LOAD_BYTES
    assert (later_requests, later_size) == (requests, pytest.approx(size, abs=100))
