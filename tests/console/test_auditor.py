"""An auditor's History across users, and the tokens that do not sign in."""

import json
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.support.console_steps import button, link
from workstead.domain.identity import Role


def holder(workstead, role):
    return SimpleNamespace(token=workstead.tokens.issue(Role(role)).secret)


def test_an_auditor_follows_users_looks_back_and_verifies(
    new_console, console_workstead, new_user, axe, tmp_path
):
    ann, bob = new_user(f"安 {tmp_path.name}"), new_user()
    ann.link("reports")
    console = new_console(
        holder(console_workstead, "auditor"),
        color_scheme="dark",
        viewport={"width": 375, "height": 700},
    )
    page = console.open()
    sentences = page.locator(".sentence")
    expect(sentences.first).to_have_text(f"{ann.uid} created the project reports in reports")
    bob.start_run(bob.start_conversation(title="Plan"))
    expect(sentences.first).to_have_text(f"{bob.uid} started a run in Plan")
    sentences.first.click()
    expect(page.get_by_role("heading", name=f"What {bob.uid} had")).to_be_visible()
    expect(page.get_by_role("region", name="Conversations")).to_contain_text("Plan")
    page.get_by_role("combobox", name="User").fill(ann.uid)
    page.keyboard.press("Enter")
    expect(sentences).to_have_count(1)
    page.reload()
    expect(page.get_by_role("region", name="Projects")).to_contain_text("reports")

    with page.expect_download() as download:
        button(page, "Download a checkpoint").click()
    checkpoint = json.loads(download.value.path().read_text())

    def verify_against(content):
        (file := tmp_path / "heads.json").write_text(json.dumps(content))
        page.locator("workstead-verification input").set_input_files(file)

    verify_against(None)
    expect(page.get_by_text("That file is not a checkpoint")).to_be_visible()
    checkpoint["chains"][0]["hash"] = "0" * 64
    verify_against(checkpoint)
    expect(page.get_by_text("the chain differs from the checkpoint")).to_be_visible()
    assert page.get_by_role("main").evaluate("main => main.scrollWidth <= main.clientWidth")
    axe(page)
    button(page, "Verify the log").click()
    expect(page.get_by_text("are intact")).to_be_visible()

    page.goto("/#/files")
    expect(page.get_by_role("heading", name="History")).to_be_visible()
    button(page, "Open the sidebar").click()
    expect(page.get_by_role("link")).to_have_text(["History"])


def test_an_agent_s_token_signs_in_and_other_programs_are_told_why_not(
    console, console_workstead, new_user, user
):
    tokens = {
        "a service’s": holder(console_workstead, "service").token,
        "a run’s": user.start_run(user.start_conversation(title="Plan")).token,
    }
    page = console.page
    page.goto("/")
    for whose, token in tokens.items():
        page.get_by_label("Token").fill(token)
        button(page, "Sign in").click()
        expect(page.get_by_role("alert")).to_contain_text(f"This is {whose} token")
    page.get_by_label("Token").fill(new_user(user.uid, "agent").token)
    button(page, "Sign in").click()
    expect(link(page, "Plan")).to_be_visible()
