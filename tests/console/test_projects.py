"""A project's page."""

from playwright.sync_api import expect

from tests.support.console_steps import (
    HOSTILE,
    Interception,
    answer,
    button,
    choose_file,
    heading,
    link,
)
from tests.support.scope_client import ScopeClient


def test_an_automatic_project_is_promoted_and_shows_all_that_it_holds(console, user):
    conversation = user.start_conversation(title="Survey")
    user.finish_run(user.start_run(conversation))
    (user.workspace / conversation.workdir_path / "answers.csv").write_text("yes")
    ScopeClient.create(user)
    scope = {"project_id": conversation.project_id}
    files = {"file": ("brief.md", b"# Brief")}
    user.request("POST", "/v1/knowledge/kb/documents", params=scope, files=files)
    page = console.open(f"conversations/{conversation.id}")
    main = page.get_by_role("main")
    button(page, "Promote to a project").click()
    answer(page, HOSTILE)
    link(main, HOSTILE).click()
    expect(heading(page)).to_have_text(HOSTILE)
    expect(link(main, "brief.md")).to_be_visible()
    expect(button(main, "answers.csv")).to_be_visible()
    expect(main.locator("workstead-run")).to_have_count(1)
    user.start_conversation(title="Follow-up", project_id=conversation.project_id)
    expect(main.get_by_role("heading", name="Conversations")).to_have_text("Conversations 2")
    expect(link(main, "Follow-up")).to_be_visible()
    link(page, "New conversation here").click()
    button(page, "Start").click()
    expect(heading(page)).to_have_text("Untitled conversation")
    assert user.project(conversation.project_id).conversation_count == 3


def test_editing_instructions_loses_no_typing_and_no_change_of_another(console, page, user):
    project = user.link("reports", instructions="Be brief.")
    saves = Interception(page, "PATCH", "**/v1/projects/*")
    console.open(f"projects/{project.id}")
    editor = page.get_by_role("textbox", name="Instructions")
    button(page, "Edit instructions").click()
    editor.fill("Mine")
    user.change_project(project, name="Figures")
    editor.press("Control+S")  # As with Caps Lock on.
    slow = saves.next()
    editor.fill("Mine, and more")
    slow.continue_()
    expect(button(page, "Save")).to_have_attribute("aria-busy", "false")
    assert user.project(project.id).instructions == "Mine"
    link(page, "Archived").click()
    expect(heading(page)).to_have_text("Archived")
    page.go_back()
    expect(editor).to_have_value("Mine, and more")

    user.change_project(project, instructions="Theirs")
    for _ in range(2):
        button(page, "Save").click()
        expect(page.get_by_role("alert")).to_contain_text("Someone changed")
        expect(button(page, "Save")).to_have_attribute("aria-busy", "false")
    assert user.project(project.id).instructions == "Theirs"
    button(page, "Replace theirs with mine").click()
    saves.deliver()
    expect(button(page, "Edit instructions")).to_be_focused()
    assert user.project(project.id).instructions == "Mine, and more"


def test_a_failure_that_asks_for_a_relink_has_the_button(console, user):
    console.expect_failure("/promote", 409)
    console.expect_failure("/tree", 404)
    conversation = user.start_conversation()
    (user.workspace / "site").mkdir()
    page = console.open(f"projects/{conversation.project_id}")
    button(page, "Promote to a project").click()
    expect(page.get_by_text("No files yet")).to_be_visible()
    (user.workspace / conversation.workdir_path).rmdir()
    question, form = page.locator("workstead-question"), page.locator("workstead-relink-form")
    question.get_by_role("textbox").fill("Site")
    button(question, "Promote").click()
    button(question, "Relink").click()
    button(form, "site").click()
    button(form, "Relink").click()
    button(question, "Promote").click()
    expect(heading(page)).to_have_text("Site")
    assert user.project(conversation.project_id).workdir_path == "site"


def test_a_failed_attachment_has_one_relink_button(console, user):
    console.expect_failure("/v1/conversations", 409)
    project = user.link("gone")
    (user.workspace / "gone").rmdir()
    page = console.open(f"new?project={project.id}")
    choose_file(button(page, "Attach files"), "a.txt")
    expect(button(page.get_by_role("region", name="Transfers"), "Relink")).to_have_count(1)
