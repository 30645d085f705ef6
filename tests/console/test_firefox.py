"""A journey through the main screens, in Firefox."""

import pytest
from playwright.sync_api import expect

from tests.support.console_steps import act_on, answer, button, heading, link, review_and_undo
from tests.support.scope_client import ScopeClient
from tests.support.server import wait_until


@pytest.fixture(scope="module")
def browser(firefox):
    return firefox


def test_a_days_work(console, user, axe, tmp_path, firefox_downloads):
    project = user.link("reports", "Reports")
    kb = ScopeClient.create(user)
    page = console.open()
    assert "Firefox" in page.evaluate("navigator.userAgent")

    page.get_by_role("button", name="Project: ").click()
    page.locator(":popover-open").get_by_role("button", name="Reports").click()
    page.get_by_label("Title").fill("Plan")
    button(page, "Start").click()
    expect(heading(page)).to_have_text("Plan")
    act_on(page.locator("workstead-sidebar"), "Plan", "Rename")
    answer(page, "Budget")
    expect(heading(page)).to_have_text("Budget")

    [conversation] = user.conversations()
    run = user.start_run(conversation)
    (user.workspace / "reports/costs.txt").write_text("Rent is due.\n")
    user.finish_run(run)
    review_and_undo(page, "costs.txt", "Rent is due.")
    assert user.tree("reports") == []
    axe()

    link(page.get_by_role("main"), "Reports").click()
    button(page, "Edit instructions").click()
    page.get_by_role("textbox", name="Instructions").fill("Be brief.")
    button(page, "Save").dblclick()
    expect(button(page, "Edit instructions")).to_be_visible()
    assert user.project(project.id).instructions == "Be brief."

    policy = tmp_path / "policy.md"
    policy.write_text("# Refunds\n\nThe manager approves each refund.\n")
    link(page, "Files").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Upload").click()
    chooser.value.set_files(policy)
    button(page, "Download policy.md").click()
    saved = firefox_downloads / "policy.md"
    wait_until(lambda: saved.exists() and saved.read_text() == policy.read_text(), 15)
    button(page, "policy.md").click()
    expect(page.locator("workstead-preview")).to_contain_text("The manager approves")
    page.keyboard.press("Escape")
    act_on(page, "policy.md", "Delete")
    button(page, "Trash").click()
    button(page, "Restore policy.md").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert user.tree() == ["policy.md", "reports"]

    link(page, "Documents").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Choose files").click()
    chooser.value.set_files(policy)
    expect(link(page.locator("workstead-document-list"), "policy.md")).to_be_visible()
    page.get_by_label("Search this scope").fill("manager")
    expect(page.locator("mark")).to_have_text(["manager"])
    link(page.locator("workstead-passages"), "policy.md").click()
    button(page, "Edit").click()
    page.get_by_label("Markdown text").fill("The owner approves each refund.\n")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("article")).to_have_text("The owner approves each refund.")
    button(page, "Versions").click()
    expect(page.locator("ins")).to_have_text(["The owner approves each refund."])
    assert kb.found("owner") == ["policy.md"]

    link(page, "History").click()
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    user.link("site", "Website")
    expect(page.locator(".sentence").first).to_contain_text("created the project Website")
    page.locator(".sentence").last.click()
    past = page.get_by_role("region", name="Projects", exact=True).last
    expect(past.get_by_role("listitem")).to_contain_text(["Reports"])
    expect(past).not_to_contain_text("Website")
    axe()
