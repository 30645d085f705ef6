"""The timeline, and looking back."""

import re
from urllib.parse import quote

from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import button
from tests.support.scope_client import ScopeClient
from workstead.domain.events import EVENT_TYPES


def sentences(page):
    return page.locator(".sentence")


def by(user, *deeds):
    return [f"{user.uid} {deed}" for deed in deeds]


def past(page, section):
    return page.get_by_role("region", name=section, exact=True).last.get_by_role("listitem")


def test_events_arrive_live_as_plain_sentences(console, user, axe):
    page = console.open("history")
    expect(page.get_by_text("Nothing has happened yet")).to_be_visible()
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    project = user.link("reports", "<i>Reports</i>")
    user.change_conversation(
        user.start_conversation(project_id=project.id, title="Plan"), pinned=True
    )
    expect(sentences(page)).to_have_text(
        by(
            user,
            "pinned Plan",
            "placed Plan in <i>Reports</i>",
            "started the conversation Plan",
            "created the project <i>Reports</i> in reports",
        )
    )
    axe()


def test_every_type_of_event_has_words_in_both_languages(new_console, user):
    page = new_console(user, locale="zh-CN").open("history")
    types = sorted(EVENT_TYPES)
    options = page.locator("workstead-history optgroup option")
    expect(options).to_have_text([re.compile(r"^\s*[\u4e00-\u9fff]+\s*$")] * len(types))
    assert sorted(options.evaluate_all("all => all.map(option => option.value)")) == types
    user.link("reports", "报告")
    expect(sentences(page)).to_have_text(by(user, "在 reports 创建了项目 报告"))


def test_a_dropped_feed_resumes_with_nothing_lost_or_repeated(console, user):
    console.expect_failure("/v1/events")
    page = console.open("history")
    user.link("first")
    expect(sentences(page)).to_have_count(1)
    page.route("**/v1/events?*", lambda route: route.abort())
    expect(page.get_by_text("Reconnecting…")).to_be_visible()
    user.link("second")
    page.unroute("**/v1/events?*")
    page.evaluate("dispatchEvent(new Event('online'))")
    expect(sentences(page)).to_have_text(
        by(user, "created the project second in second", "created the project first in first")
    )


def test_filters_narrow_the_timeline_and_still_name_what_is_gone(console, user):
    kb = ScopeClient.create(user)
    document = kb.add("plan.md")
    kb.trash(document)
    kb.purge(document)
    page = console.open("history")
    page.get_by_label("Kind of event").select_option(label="Document trashed")
    expect(sentences(page)).to_have_text(by(user, "moved plan.md to the trash"))
    page.get_by_role("button", name="Show only events of plan.md").click()
    expect(sentences(page)).to_have_text(
        by(
            user,
            "deleted plan.md forever",
            "moved plan.md to the trash",
            "added the document plan.md",
        )
    )
    page.get_by_label("Kind of event").select_option(label="Project created")
    page.get_by_role("button", name="Clear filters").click()
    expect(sentences(page)).to_have_count(4)


def test_older_events_load_a_page_at_a_time(console, user):
    conversation = user.start_conversation(title="Plan")
    for _ in range(50):
        user.resume(conversation)
    page = console.open("history")
    expect(sentences(page)).to_have_text(by(user, "resumed Plan") * 50)
    button(page, "Show older events").click()
    expect(sentences(page)).to_have_count(53)


def test_the_time_control_shows_the_past_and_says_so(console, user, axe):
    project = user.link("projects/q1", "Draft")
    user.start_conversation(project_id=project.id, title="Plan")
    user.change_project(project, name="Final")
    user.delete_project(project)
    page = console.open("history")
    banner = page.get_by_text("You are looking at the past")
    page.get_by_role("button", name="placed Plan in").click()
    expect(banner).to_be_visible()
    expect(past(page, "Projects")).to_have_text(["Draft projects/q1"])
    expect(past(page, "Conversations")).to_have_text(["Plan Draft · projects/q1"])
    expect(past(page, "Visible roots")).to_have_text(["projects/q1"])
    axe()
    page.get_by_role("slider").press("ArrowRight")
    expect(past(page, "Projects")).to_have_text(["Final projects/q1"])
    page.get_by_role("button", name="Later event").click()
    expect(page.get_by_text("None at that moment.")).to_have_count(3)
    page.get_by_role("button", name="Back to now").click()
    expect(banner).to_be_hidden()
    page.get_by_label("Go to a time").fill("2020-01-01T00:00")
    expect(page.get_by_text("Jan 1, 2020")).to_be_visible()
    expect(page.get_by_text("None at that moment.")).to_have_count(3)


def test_a_run_is_named_in_place_of_its_user(console, user):
    conversation = user.start_conversation(project_id=user.link("app").id, title="Plan")
    run = user.start_run(conversation)
    url = f"/v1/conversations/{conversation.id}/workspace/file?path=plan.md"
    ok(user.as_run(run).put(url, content="Plan."), 201)
    page = console.open("history")
    expect(sentences(page).first).to_have_text(f"Run {run.id[:8]} wrote the file app/plan.md")
    expect(page.get_by_role("link", name="Open the run")).to_have_count(2)
    user.finish_run(run)
    page.get_by_role("combobox", name="Run", exact=True).fill(run.id[:8])
    page.keyboard.press("Enter")
    expect(sentences(page)).to_have_text(
        [
            f"{user.uid} finished a run in Plan",
            f"Run {run.id[:8]} wrote the file app/plan.md",
            f"{user.uid} started a run in Plan",
        ]
    )
    page.get_by_role("combobox", name="Actor").fill(f"run:{run.id}")
    page.keyboard.press("Enter")
    expect(sentences(page)).to_have_count(1)
    page.get_by_role("link", name="Open the run").click()
    expect(page.locator("workstead-run")).to_contain_text("plan.md")
    page.get_by_role("link", name="Open its conversation").click()
    expect(page.get_by_role("heading", name="Plan", level=1)).to_be_visible()


def test_rows_and_the_past_use_the_names_of_their_time(console, user):
    project = user.link("app", "Draft")
    conversation = user.start_conversation(project_id=project.id, title="Plan")
    kb = ScopeClient.create(user)
    document = kb.add("a.md")
    user.change_conversation(conversation, status="archived")
    user.change_project(project, name="Final")
    user.change_conversation(conversation, title="Summary")
    ok(kb.rename(document, "b.md"))
    ok(user.put("/v1/workspace/file?path=x.txt", content="Text."), 201)
    ok(user.post("/v1/workspace/move", json={"from": "x.txt", "to": "y.txt"}))
    lookups = []
    console.page.on("request", lambda it: "subject=" in it.url and lookups.append(it.url))
    page = console.open("history")
    expect(sentences(page)).to_have_text(
        by(
            user,
            "renamed x.txt to y.txt",
            "wrote the file x.txt",
            "renamed the document a.md to b.md",
            "renamed the conversation Plan to Summary",
            "renamed the project Draft to Final",
            "archived Plan",
            "added the document a.md",
            "created the knowledge base kb",
            "placed Plan in Draft",
            "started the conversation Plan",
            "created the project Draft in app",
        )
    )
    assert len(lookups) == 1
    page.get_by_role("button", name="archived Plan").click()
    expect(past(page, "Archived conversations")).to_have_text(["Plan Draft · app"])
    past(page, "Documents").get_by_text("Global").click()
    expect(past(page, "Documents").last).to_have_text("a.md kb")
    page.get_by_label("Kind of event").select_option(label="Project renamed")
    expect(sentences(page)).to_have_text(by(user, "renamed the project Draft to Final"))

    def is_as_it_was_left():
        expect(sentences(page)).to_have_count(1)
        expect(past(page, "Archived conversations")).to_have_text(["Plan Draft · app"])

    page.reload()
    is_as_it_was_left()
    page.get_by_role("link", name="Files").click()
    expect(sentences(page)).to_have_count(0)
    page.get_by_role("link", name="History").click()
    is_as_it_was_left()
    button(page, "Clear filters").click()
    expect(sentences(page)).to_have_count(11)
    page.go_back()
    is_as_it_was_left()


def test_steps_from_a_time_far_back_go_to_the_events_beside_it(console, user):
    conversation = user.start_conversation(title="Plan")
    for _ in range(55):
        user.change_conversation(conversation, pinned=True)
        user.change_conversation(conversation, pinned=False)
    pins = user.list("/v1/events", type="ConversationPinned")
    page = console.page

    def step(direction, to):
        button(page, f"{direction} event").click()
        is_at(to)

    def is_at(event):
        chosen = page.locator("workstead-event-list [aria-current=true]")
        expect(chosen).to_contain_text(re.compile(rf"#{event.position}\b"))
        expect(chosen).to_be_in_viewport()
        expect(page).to_have_url(re.compile(rf"at={event.position}$"))

    console.open(f"history?type=ConversationPinned&at={quote(pins[2].time)}")
    step("Earlier", pins[2])
    button(page, "Earlier event").dblclick()
    is_at(pins[0])
    expect(button(page, "Earlier event")).to_be_disabled()
    for _ in range(14):  # Past the newest that came with the moment.
        button(page, "Later event").press("Enter")
    is_at(pins[14])
    page.get_by_label("Go to a time").fill("2020-01-01T00:00")
    expect(button(page, "Earlier event")).to_be_disabled()
    step("Later", pins[0])
    page.get_by_label("Go to a time").fill("2999-01-01T00:00")
    step("Earlier", pins[-1])
    button(page, "Later event").click()
    expect(page.get_by_text("You are looking at the past")).to_be_hidden()

    console.expect_failure("/v1/events", 422)
    page.goto("/#/history?at=yesterday")
    button(page, "Show all events").click()
    expect(sentences(page)).to_have_count(50)


def test_a_word_that_is_missing_shows_as_its_key(console):
    page = console.open("history")
    translate = "() => import('/console/history/strings.js').then(({ t }) => t('Invented'))"
    assert page.evaluate(translate) == "Invented"
