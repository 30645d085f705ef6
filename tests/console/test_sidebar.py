"""Conversations and projects in the sidebar, and the pages of archived and deleted ones."""

from playwright.sync_api import expect

from tests.support.console_steps import HOSTILE, act_on, answer, button, heading, link


def titles(scope):
    return scope.locator("workstead-conversation-list a .truncate")


def test_a_conversation_is_renamed_and_pinned(console, user, axe):
    for title in ("Older", "Newer"):
        user.start_conversation(title=title)
    page = console.open()
    act_on(page, "Older", "Rename")
    axe()
    answer(page, HOSTILE)
    expect(titles(page)).to_have_text(["Newer", HOSTILE])
    act_on(page, HOSTILE, "Pin")
    expect(titles(page)).to_have_text([HOSTILE, "Newer"])
    titles(page).first.click()
    expect(heading(page)).to_have_text(HOSTILE)


def test_an_archived_or_deleted_conversation_comes_back(console, user, axe):
    user.start_conversation(title="Plan")
    page = console.open()
    for action, place, comeback in [
        ("Archive", "Archived", "Unarchive"),
        ("Delete", "Deleted", "Restore"),
        ("Delete", "Files", "Undo"),
    ]:
        act_on(page, "Plan", action)
        expect(titles(page)).to_have_count(0)
        link(page, place).click()
        if place == "Archived":
            expect(button(page, comeback)).to_be_visible()
            axe()
        button(page, comeback).click()
        expect(titles(page)).to_have_text(["Plan"])


def test_conversations_are_grouped_under_projects_that_can_be_changed(console, user):
    user.start_conversation(title="Summary", project_id=user.link("reports").id)
    user.start_conversation(title="Loose")
    page = console.open("deleted")
    button(page, "By project").click()
    groups = page.locator("workstead-project-group")
    expect(titles(groups.first)).to_have_text(["Summary"])
    expect(titles(groups.last)).to_have_text(["Loose"])
    act_on(page, "reports", "Rename")
    answer(page, "Figures")
    act_on(page, "Figures", "Delete")
    button(page.locator("workstead-question"), "Delete").click()
    expect(titles(page)).to_have_text(["Loose"])
    button(page, "Restore").click()
    expect(titles(page)).to_have_text(["Summary", "Loose"])
    assert [project.name for project in user.projects()] == ["Figures"]


def test_a_renamed_directory_is_reported_and_relinked_to_the_suggestion(console, user, axe):
    project = user.link("reports")
    conversation = user.start_conversation(project_id=project.id)
    (user.workspace / "reports").rename(user.workspace / "figures")
    page = console.open(f"conversations/{conversation.id}")
    expect(page.get_by_role("main")).to_contain_text("renamed to “figures”")
    button(page, "By project").click()
    button(page.locator("workstead-sidebar"), "Relink").click()
    expect(page.get_by_text("No folders in here")).to_be_visible()
    axe()
    button(page.locator("workstead-relink-form"), "Relink").click()
    expect(page.get_by_text("No files yet")).to_be_visible()
    expect(page.get_by_text("Directory unavailable")).to_have_count(0)
    assert user.project(project.id).workdir_path == "figures"
    expect(page.locator("workstead-project-group").last).to_contain_text("No conversations yet")


def test_a_list_that_failed_is_retried_and_then_paged(console, page, user):
    project = user.link("reports")
    for _ in range(31):
        user.start_conversation(project_id=project.id)
    console.expect_failure("/v1/conversations")
    page.route("**/v1/conversations?*", lambda route: route.abort())
    page.route("**/v1/events?*", lambda route: None)  # The feed would mend the list by itself.
    expect(button(console.open(), "Try again")).to_be_visible()
    page.unroute("**/v1/conversations?*")
    button(page, "Try again").click()
    expect(titles(page)).to_have_count(30)
    button(page, "Show more").click()
    expect(titles(page)).to_have_count(31)


def test_projects_of_one_name_show_their_directories_and_link_to_their_pages(console, user):
    user.link("acme", "Reports")
    user.link("notes")
    namesake = user.link("globex", "reports")
    page = console.open()
    button(page, "By project").click()
    expect(link(page, "notes")).to_be_visible()
    expect(link(page, "Reports acme")).to_be_visible()
    link(page, "reports globex").click()
    assert page.url.endswith(f"/#/projects/{namesake.id}")
