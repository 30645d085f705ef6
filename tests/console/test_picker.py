"""The project picker: on the console's draft page, and embedded in another origin's."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import EMBEDDER
from tests.support.console_steps import HOSTILE, Interception, button, choose_file, heading, link


def trigger(page):
    return page.get_by_role("button", name="Project: ")


def pick(page, choice):
    trigger(page).click()
    page.locator(":popover-open").get_by_role("button", name=choice).click()


def start(page, title):
    page.get_by_label("Title").fill(title)
    button(page, "Start").click()


@pytest.fixture
def creations(page):
    return Interception(page, "POST", "**/v1/conversations")


@pytest.fixture
def embed(page, console_server):
    """Open a platform's page that loads only the picker, and keeps its events in `events`."""

    def embed(attributes):
        body = f"""<!doctype html><html lang="en"><link rel="icon" href="data:,">
            <script type="module" src="{console_server.url}/console/picker/picker.js"></script>
            <workstead-picker id="picker" base-url="{console_server.url}" {attributes}>
            </workstead-picker>
            <script>
              var events = [];
              for (const name of ["project-change", "state-change", "start"])
                addEventListener(`workstead-${{name}}`, (e) => events.push(e.detail.state ?? name));
            </script>"""
        page.route(f"{EMBEDDER}/", lambda route: route.fulfill(content_type="text/html", body=body))
        page.context.grant_permissions(["local-network-access"])
        page.goto(EMBEDDER)

    return embed


def test_the_default_makes_a_project_that_cannot_be_changed_later(console, user):
    page = console.open()
    expect(trigger(page)).to_have_text("Create automatically")
    start(page, "Plan")
    expect(heading(page)).to_have_text("Plan")
    (conversation,) = user.conversations()
    assert conversation.project.selection_status == "implicit"
    expect(page.get_by_role("group", name="Project")).to_contain_text(conversation.workdir_path)
    expect(page.locator("workstead-picker")).to_have_count(0)


def test_a_project_is_found_and_chosen_by_keyboard(console, user):
    wanted = user.link("reports", HOSTILE)
    user.link("site")
    page = console.open()
    trigger(page).press("Enter")
    expect(page.get_by_label("Search projects")).to_be_focused()
    page.keyboard.type("onerror")
    expect(page.locator(".results button .truncate.muted")).to_have_text(
        ["A new directory just for this conversation", "reports"]
    )
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(trigger(page)).to_have_text(HOSTILE)
    expect(trigger(page)).to_be_focused()
    page.get_by_label("Title").press("Enter")
    expect(heading(page)).to_have_text("Untitled conversation")
    assert [each.project_id for each in user.conversations()] == [wanted.id]


def test_a_new_project_needs_a_name_and_a_folder_and_is_made_once(console, page, user):
    console.expect_failure("/v1/projects")
    links = Interception(page, "POST", "**/v1/projects")
    pick(console.open(), "New project")
    page.get_by_label("Project name").fill("Launch")
    expect(button(page, "Create project")).to_be_disabled()
    button(page, "New folder").click()
    page.get_by_label("Folder name").press("Escape")
    button(page, "New folder").click()
    page.get_by_label("Folder name").fill("launch 发布")
    page.keyboard.press("Enter")
    button(page, "Create project").click()
    links.lose_answer()
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    button(page, "Create project").click()
    links.deliver()
    expect(trigger(page)).to_have_text("Launch")
    assert [(p.name, p.workdir_path) for p in user.projects()] == [("Launch", "launch 发布")]


def test_history_fills_in_the_directory_and_creates_nothing_until_confirmed(console, user, axe):
    earlier = user.start_conversation(title="Survey")
    page = console.open()
    pick(page, "Add from history")
    candidate = page.locator("workstead-history-dialog").get_by_role("button", name="Survey")
    expect(candidate).to_be_visible()
    axe()
    candidate.click()
    expect(page.get_by_text("Chosen:")).to_contain_text(earlier.workdir_path)
    expect(page.get_by_label("Project name")).to_be_empty()
    expect(button(page, "Create project")).to_be_disabled()
    page.get_by_label("Project name").fill("Surveys")
    assert user.projects() == []
    button(page, "Create project").click()
    expect(trigger(page)).to_have_text("Surveys")
    assert [project.workdir_path for project in user.projects()] == [earlier.workdir_path]


def test_attaching_and_starting_share_one_request_that_locks_the_project(console, user, creations):
    uploads = Interception(console.page, "PUT", "**/file?*")
    page = console.open()
    choose_file(button(page, "Attach files"), "brief.txt")
    expect(trigger(page)).to_be_disabled()
    start(page, "Typed later")
    creations.deliver()
    expect(link(page, "Typed later")).to_be_visible()
    page.get_by_label("Title").fill("Typed while uploading")
    uploads.deliver()
    expect(heading(page)).to_have_text("Typed while uploading")
    expect(button(page, "brief.txt")).to_be_visible()
    assert (len(creations.bodies), len(user.conversations())) == (1, 1)


def test_a_lost_answer_is_retried_unchanged(console, user, creations):
    console.expect_failure("/v1/conversations")
    page = console.open()
    start(page, "First")
    creations.lose_answer()
    expect(page.get_by_text("Not confirmed yet")).to_be_visible()
    expect(trigger(page)).to_be_disabled()
    start(page, "Second")
    creations.deliver()
    expect(heading(page)).to_have_text("Second")
    first, second = creations.bodies
    assert first == second
    assert [each.title for each in user.conversations()] == ["Second"]


def test_a_refusal_frees_the_choice_and_offers_the_fix(console, user):
    console.expect_failure("/v1/conversations", 409)
    user.link("reports")
    (user.workspace / "reports").rmdir()
    page = console.open()
    pick(page, "reports")
    start(page, "Plan")
    expect(button(page, "Relink")).to_be_visible()
    pick(page, "Create automatically")
    start(page, "Plan")
    expect(heading(page)).to_have_text("Plan")


def test_a_late_answer_leaves_a_newer_draft_alone(console, user, creations):
    user.link("reports")
    page = console.open()
    start(page, "Old")
    late = creations.next()
    link(page, "New conversation").click()
    pick(page, "reports")
    late.continue_()
    expect(link(page, "Old")).to_be_visible()
    expect(trigger(page)).to_have_text("reports")
    start(page, "New")
    creations.deliver()
    expect(heading(page)).to_have_text("New")
    assert [each.project.name for each in user.conversations()] == ["reports", None]


def test_another_origin_embeds_themes_and_hears_it(page, user, embed):
    project = user.link("reports")
    embed(f'token="{user.token}" style="--workstead-text: rgb(1, 2, 3)"')
    expect(trigger(page)).to_have_css("color", "rgb(1, 2, 3)")
    pick(page, "reports")
    conversation, _ = page.evaluate(
        "Promise.all([picker.start({external_id: 't'}), picker.attach(new File(['hi'], 'a.txt'))])"
    )
    assert (conversation["project_id"], conversation["external_id"]) == (project.id, "t")
    assert (user.workspace / "reports/a.txt").read_text() == "hi"
    assert page.evaluate("events") == ["project-change", "starting", "started", "start"]


def test_a_reset_picker_with_its_own_fetch_ignores_a_late_answer(page, user, embed, creations):
    embed("")
    page.evaluate(
        """token => {
            picker.fetch = (url, init) =>
                fetch(url, {...init, headers: {...init.headers, Authorization: `Bearer ${token}`}});
            window.outcome = picker.start().catch((error) => error.name);
            picker.reset();
        }""",
        user.token,
    )
    creations.deliver()
    assert page.evaluate("outcome") == "AbortError"
    assert page.evaluate("[picker.conversation, events]") == [None, ["starting", "draft"]]
    assert len(user.conversations()) == 1


def test_given_a_conversation_it_only_shows_the_project(page, user, embed):
    conversation = user.start_conversation(project_id=user.link("reports", "Reports").id)
    embed(f'token="{user.token}" conversation-id="{conversation.id}"')
    expect(page.get_by_role("group", name="Project")).to_contain_text("Reports")
    expect(page.get_by_role("button")).to_have_count(0)
    assert page.evaluate("picker.start()")["id"] == conversation.id


def test_the_example_page_starts_a_conversation(page, user):
    page.goto("/console/example/index.html")
    page.get_by_label("Token").fill(user.token)
    choose_file(page.get_by_label("Attachment"), "brief.txt")
    expect(page.locator("output")).to_contain_text("Started in projects/")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        page.get_by_label("Message").fill("Typed later")
    assert [each.title for each in user.conversations()] == ["Typed later"]
    expect(page.get_by_text("No runs yet")).to_be_visible()


def test_a_folder_that_is_only_named_is_made_and_linked(console, user):
    (user.workspace / "clients/acme/deep").mkdir(parents=True)
    page = console.open()
    pick(page, "New project")
    page.get_by_label("Project name").fill("Gamma")
    button(page, "clients").dblclick(delay=60)
    expect(button(page, "acme")).to_be_visible()
    button(page, "New folder").click()
    for blank in ("", "  "):
        page.get_by_label("Folder name").fill(blank)
        expect(button(page, "Create project")).to_be_disabled()
    page.get_by_label("Folder name").fill("gamma")
    expect(page.get_by_text("Chosen:")).to_have_text("Chosen: clients/gamma")
    button(page, "Create project").dblclick()
    expect(trigger(page)).to_have_text("Gamma")
    assert [project.workdir_path for project in user.projects()] == ["clients/gamma"]


def test_the_list_is_live_marks_lost_folders_and_takes_enter_for_one_match(console, user):
    user.link("north", "Reports")
    user.link("south", "Reports")
    user.link("lost")
    (user.workspace / "lost").rename(user.workspace / "found")
    page = console.open()
    trigger(page).click()
    choices, search = page.locator(":popover-open"), page.get_by_label("Search projects")
    expect(choices.get_by_role("button", name="lost")).to_contain_text("Unavailable")
    user.link("site")
    expect(choices.get_by_role("button", name="site")).to_be_visible()
    search.fill("site")
    expect(choices.get_by_role("button", name="lost")).to_have_count(0)
    search.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    search.fill("Reports")
    search.press("Enter")
    choices.get_by_role("button", name="south").click()
    expect(trigger(page)).to_have_text("Reports (south)")
    trigger(page).click()
    search.fill("lost")
    search.press("Enter")
    expect(trigger(page)).to_have_text("lost")
    button(page, "Relink").click()
    button(page.locator("workstead-relink-form"), "Relink").click()
    expect(page.get_by_text("Directory unavailable")).to_have_count(0)
    assert user.conversations() == []


def test_a_start_with_no_answer_times_out_and_outlasts_a_reload(console, page, user, creations):
    console.expect_failure("/v1/conversations")
    user.link("reports")
    page.clock.install()
    pick(console.open(), "reports")
    start(page, "Plan")
    creations.next().fetch()
    page.clock.fast_forward(60_000)
    expect(page.get_by_text("Not confirmed yet")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Title")).to_have_value("Plan")
    expect(trigger(page)).to_have_text("reports")
    expect(trigger(page)).to_be_disabled()
    start(page, "Better plan")
    creations.deliver()
    expect(heading(page)).to_have_text("Better plan")
    assert [each.title for each in user.conversations()] == ["Better plan"]
    assert "workstead.draft" not in page.evaluate("Object.keys(sessionStorage).join()")


def test_a_start_with_no_answer_outlasts_a_visit_elsewhere(console, page, user, creations):
    def visit(view, shown):
        link(page, view).click()
        expect(heading(page)).to_have_text(shown)

    console.expect_failure("/v1/conversations")
    console.open()
    start(page, "Lost")
    creations.lose_answer()
    expect(page.get_by_text("Not confirmed yet")).to_be_visible()
    for _ in range(2):
        visit("Archived", "Archived")
        visit("New conversation", "Start a conversation")
        expect(page.get_by_label("Title")).to_have_value("Lost")
    button(page, "Start").click()
    creations.deliver()
    expect(heading(page)).to_have_text("Lost")

    # An answer that comes while the user is elsewhere settles that draft.
    for title in ("Late", "Next"):
        visit("New conversation", "Start a conversation")
        start(page, title)
        visit("Archived", "Archived")
        with page.expect_response("**/v1/conversations"):
            creations.deliver()
        expect(link(page, title)).to_be_visible()
    assert [each.title for each in user.conversations()] == ["Next", "Late", "Lost"]

    visit("New conversation", "Start a conversation")
    start(page, "Secret")
    creations.lose_answer()
    button(page, "Settings and sign out").click()
    button(page, "Sign out").click()
    expect(button(page, "Sign in")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_after_a_reload_only_the_same_user_and_thread_take_up_a_start(page, user, new_user, embed):
    def reload_and_start(who, fields, answered):
        embed("")
        return page.evaluate(
            """async ([token, fields, answered]) => {
                picker.fetch = async (url, init) => {
                    const headers = {...init.headers, Authorization: `Bearer ${token}`};
                    const response = await fetch(url, {...init, headers});
                    if (answered || init.method === "GET") return response;
                    while (!Object.values(sessionStorage).join().includes('"uid"'))
                        await new Promise(requestAnimationFrame);
                    throw new TypeError("lost");
                };
                return picker.start(fields).then(({title}) => title, () => picker.state);
            }""",
            [who.token, fields, answered],
        )

    assert reload_and_start(user, {"title": "First"}, False) == "unconfirmed"
    assert reload_and_start(new_user(user.uid), {"title": "Again"}, True) == "First"
    assert reload_and_start(user, {"title": "A", "external_id": "a"}, False) == "unconfirmed"
    assert reload_and_start(user, {"title": "B", "external_id": "b"}, True) == "B"
    assert reload_and_start(user, {"title": "Secret"}, False) == "unconfirmed"
    assert reload_and_start(new_user(), {"title": "Theirs"}, True) == "Theirs"
    assert [each.title for each in user.conversations()] == ["Secret", "B", "A", "First"]


def test_a_project_or_parent_that_the_page_names_comes_before_the_choice(page, user, embed):
    wanted = user.link("reports")
    user.link("site")
    embed(f'token="{user.token}"')
    pick(page, "site")
    parent = page.evaluate("project_id => picker.start({project_id})", wanted.id)
    page.evaluate("picker.reset()")
    pick(page, "site")
    child = page.evaluate("parent_id => picker.start({parent_id})", parent["id"])
    assert (parent["project_id"], child["project_id"]) == (wanted.id, wanted.id)
    assert child["parent_id"] == parent["id"]


def test_attachments_can_be_taken_back_and_leaving_keeps_the_title(console, user):
    console.expect_failure("/file", 409)
    user.link("reports")
    folder = user.workspace / "reports"
    (folder / "old.txt").write_text("original")
    page = console.open()
    pick(page, "reports")
    for name in ("kept.txt", "new.txt", "old.txt"):
        choose_file(button(page, "Attach files"), name)
    button(page, "Replace").click()
    expect(page.get_by_text("3 of 3 done")).to_be_visible()
    for name in ("new.txt", "old.txt"):
        button(page, f"Remove {name}").click()
        expect(page.get_by_text(name)).to_have_count(0)
    page.get_by_label("Title", exact=True).fill("Typed later")
    link(page, "Archived").click()
    expect(link(page, "Typed later")).to_be_visible()
    expect(button(page, "Remove kept.txt")).to_have_count(0)
    files = {file.name: file.read_text() for file in folder.iterdir()}
    assert files == {"kept.txt": "text", "old.txt": "original"}
