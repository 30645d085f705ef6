"""A knowledge base, shared and received in the console."""

from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import act_on, answer, button, link
from tests.support.scope_client import ScopeClient


def test_an_owner_grants_changes_revokes_and_deletes(console, user):
    def grants():
        return [(grant.uid, grant.access) for grant in user.list("/v1/knowledge/kb/grants")]

    ScopeClient.create(user)
    page = console.open("documents")
    button(page, "Share").click()
    page.get_by_label("User id").fill("team/bob?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Not accepted")).to_be_visible()
    assert grants() == [("team/bob?", "read")]
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.get_by_label("Access of team/bob?").select_option(label="Can edit")
    assert grants() == [("team/bob?", "write")]
    button(page, "Revoke from team/bob?").click()
    expect(page.get_by_text("Not shared with anyone")).to_be_visible()
    page.keyboard.press("Escape")

    console.expect_failure("/knowledge/kb/", 404)
    act_on(page, "kb", "Delete knowledge base")
    answer(page, "kb")
    expect(page.get_by_text("No knowledge base yet")).to_be_visible()


def test_a_guest_accepts_searches_and_does_only_what_the_grant_allows(console, user, new_user):
    def grant(base, access):
        ok(owner.put(f"/v1/knowledge/{base}/grants/{user.uid}", json={"access": access}))

    def come_back_to_the_tab():
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    owner = new_user()
    ScopeClient.create(user).add("mine.md", "Refunds are quick.")
    ScopeClient.create(owner).add("theirs.md", "Refunds need a receipt.")
    ScopeClient.create(owner, "spam")
    grant("kb", "read")
    grant("spam", "read")
    shared = f"kb (from {owner.uid})"
    page = console.open("documents")
    button(page.get_by_role("group", name="“spam”"), "Decline").click()
    expect(button(page, "Accept")).to_have_count(1)
    link(page, "Look first").click()
    expect(link(page, "theirs.md")).to_be_visible()
    expect(page.get_by_text("Drop files here")).to_have_count(0)
    button(page, "Accept").click()
    button(page, "Leave").click()
    expect(link(page, "mine.md")).to_be_visible()
    assert user.list("/v1/knowledge", shared=True) == []
    button(page, "Undo").click()
    expect(page.get_by_role("option", name=shared)).to_be_attached()

    page.get_by_label("Search this scope").fill("refunds receipt")
    page.get_by_label("In all knowledge bases").check()
    expect(page.locator(".source")).to_have_text([shared, "kb · Global"])
    link(page, "theirs.md").click()
    actions = page.locator("workstead-document").get_by_role("button")
    expect(actions).to_have_text(["Read", "Versions", "Original"])
    grant("kb", "write")
    come_back_to_the_tab()
    expect(actions).to_have_text(
        ["Read", "Edit", "Versions", "Original", "Rename", "Move to trash"]
    )

    button(page, "Edit").click()
    page.get_by_label("Markdown text").fill("Mine.")
    console.expect_failure("/knowledge/kb/", 403)
    console.expect_failure("/knowledge/kb/", 404)
    grant("kb", "read")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("but not change it")
    ok(owner.delete(f"/v1/knowledge/kb/grants/{user.uid}"), 204)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text(f"{owner.uid} does not share")
    expect(page.get_by_label("Markdown text")).to_have_value("Mine.")
