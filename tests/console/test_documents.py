"""Documents in the console."""

import pytest
from playwright.sync_api import expect

from tests.support.console_steps import Interception, button
from tests.support.scope_client import ScopeClient

POLICY = "# Refunds\n\nThe manager approves each refund.\n\nKeep the receipt.\n"
HOSTILE = """\
# Title <img src=x onerror="window.ran = true">

<script>window.ran = true</script>

<iframe src="/healthz"></iframe>

[script](javascript:window.ran=true) [spelled](java&#115;cript:window.ran=true)
[data](data:text/html,x) [relative](/healthz) [safe](https://example.com/)

![tracker](https://example.com/pixel.png) &lt;b&gt;text&lt;/b&gt; &copy;

| Name | Note |
| --- | --- |
| <b onclick="window.ran = true">cell</b> | one<br>two |
"""
DROP = """(zone, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def kb(user):
    return ScopeClient.create(user)


def open_document(console, document):
    page = console.open(f"documents/{document.id}?base=kb")
    expect(page.get_by_role("article")).to_be_visible()
    return page


def test_a_first_knowledge_base_is_made_from_the_empty_state(console, user, axe):
    page = console.open("documents")
    expect(page.get_by_text("No knowledge base yet")).to_be_visible()
    button(page, "New knowledge base").click()
    name = page.locator("workstead-question").get_by_label("Name")
    name.fill("Staff handbook")
    name.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("a–z")
    name.fill("handbook")
    name.press("Enter")
    expect(page.get_by_text("No documents in this scope")).to_be_visible()
    assert [base.name for base in user.list("/v1/knowledge")] == ["handbook"]
    axe()


def test_a_dropped_file_goes_to_the_chosen_scope_which_survives_a_reload(console, user, kb):
    project = user.link("reports", "Reports")
    kb.add("global.md")
    page = console.open("documents")
    names = page.locator("workstead-document-list").get_by_role("link")
    expect(names).to_have_text(["global.md"])
    page.get_by_role("combobox", name="Scope").select_option(label="Reports")
    expect(page.get_by_text("No documents in this scope")).to_be_visible()
    page.get_by_text("Drop files here").evaluate(DROP, ["dropped.md", POLICY])
    expect(names).to_have_text(["dropped.md"])
    page.reload()
    expect(names).to_have_text(["dropped.md"])
    assert (kb.filenames(), kb.of(project).filenames()) == (["global.md"], ["dropped.md"])
    page.goto(f"/#/documents?base=kb&scope={user.start_conversation().project_id}")
    expect(page.locator("option:checked")).to_have_text(["kb", "Unlisted scope"])


def test_each_file_has_its_own_outcome_and_a_conflict_can_be_replaced(console, kb, axe):
    kb.add("same.md", "Same.")
    taken = kb.add("taken.md", "Old.")
    console.expect_failure("/documents$", 409)
    console.expect_failure("/documents$", 422)
    page = console.open("documents")
    files = {"new.md": b"New.", "same.md": b"Same.", "empty.md": b"", "taken.md": b"Newer."}
    with page.expect_file_chooser() as chooser:
        button(page, "Choose files").press("Enter")
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    outcomes = page.get_by_role("region", name="Transfers").locator(".badge")
    expect(outcomes).to_have_text(["Added", "Already here", "Failed", "Name taken"])
    expect(page.get_by_text("A document cannot be empty.")).to_be_visible()
    axe()
    assert kb.read(taken).strip() == "Old."
    button(page, "Replace").click()
    expect(outcomes.last).to_have_text("Replaced")
    assert kb.read(taken).strip() == "Newer."


def test_search_highlights_english_and_chinese_and_is_kept_for_the_way_back(console, kb, axe):
    kb.add("policy.md", POLICY.replace("manager", "**manager**"))
    kb.add("报销.md", "所有退款申请须由经理审批。")
    page = console.open("documents")
    search, marks = page.get_by_label("Search this scope"), page.locator("mark")
    search.fill("how are the refunds approved")
    expect(marks).to_have_text(["Refunds", "approves", "refund"])
    expect(page.get_by_text("The manager approves each refund. Keep the receipt.")).to_be_visible()
    axe()
    kb.add("user-api.md", "Call getUserProfile.")
    search.fill("user profile")
    expect(marks).to_have_text(["user", "UserProfile"])
    search.fill("zebra")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    search.clear()
    page.clock.install()
    ime, searches = page.context.new_cdp_session(page), []
    page.on("request", lambda request: searches.append(request.url))
    ime.send("Input.imeSetComposition", {"text": "tui", "selectionStart": 3, "selectionEnd": 3})
    page.clock.run_for(1000)
    ime.send("Input.insertText", {"text": "退款申请怎么审批"})
    expect(marks).to_have_text(["退款申请", "审批"])
    assert not [url for url in searches if "q=tui" in url]
    page.get_by_role("link", name="报销.md").click()
    page.get_by_role("link", name="All documents").click()
    expect(search).to_have_value("退款申请怎么审批")
    expect(marks).to_have_text(["退款申请", "审批"])


def test_hostile_markdown_and_names_stay_text(console, kb, console_server, axe):
    name, requested = "<img src=x onerror=alert(1)>.md", []
    console.page.on("request", lambda request: requested.append(request.url))
    page = open_document(console, kb.add(name, HOSTILE))
    article = page.get_by_role("article")
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    for text in ("<script>window.ran = true</script>", "<b>text</b> ©", "Image: tracker"):
        expect(article).to_contain_text(text)
    expect(article.locator("img, script, iframe, b")).to_have_count(0)
    expect(article.locator("a")).to_have_text(["safe"])
    assert page.evaluate("window.ran") is None
    assert [url for url in requested if not url.startswith(console_server.url)] == []
    axe()


def test_an_edit_is_saved_and_any_two_versions_compare(console, kb, axe):
    document = kb.add("policy.md", POLICY)
    kb.put(document, POLICY.replace("receipt", "invoice"))
    page = open_document(console, document)
    button(page, "Edit").press("Enter")
    expect(page.get_by_label("Markdown text")).to_be_focused()
    page.get_by_label("Markdown text").fill(POLICY.replace("manager", "**owner**"))
    page.keyboard.press("Control+s")
    expect(page.get_by_role("article").locator("strong")).to_have_text("owner")
    button(page, "Versions").click()
    expect(page.locator("del")).to_have_text(
        ["The manager approves each refund.", "Keep the invoice."]
    )
    page.get_by_label("Compare from version 1").check()
    expect(page.locator("ins")).to_have_text(["The **owner** approves each refund."])
    expect(page.locator("ins mark")).to_have_text(["**owner**"])
    axe()


def test_an_edit_never_overwrites_a_change_unseen(console, kb, axe):
    document = kb.add("policy.md", POLICY)
    console.expect_failure("/content$", 412)
    page = open_document(console, document)
    button(page, "Edit").click()
    page.get_by_label("Markdown text").fill("Mine.\n")
    kb.put(document, "Theirs.\n")
    button(page, "Save").click()
    expect(page.locator("del")).to_have_text(["Theirs."])
    assert kb.read(document) == "Theirs.\n"
    axe()
    page.get_by_label("Markdown text").fill("Ours.\n")
    expect(page.locator("ins")).to_have_text(["Ours."])
    console.expect_failure("/content$")
    saves = Interception(page, "PUT", "**/content?*")
    button(page, "Save mine anyway").click()
    saves.lose_answer()
    expect(page.get_by_text("did not answer")).to_be_visible()
    button(page, "Save mine anyway").click()
    saves.deliver()
    expect(page.get_by_role("article")).to_have_text("Ours.")


def test_an_unsaved_edit_outlives_leaving_and_is_discarded_only_when_confirmed(console, kb):
    page = open_document(console, kb.add("policy.md", POLICY))
    button(page, "Edit").click()
    page.get_by_label("Markdown text").fill("Unsaved.")
    button(page, "Read").click()
    expect(page.get_by_text("Unsaved edit")).to_be_visible()
    expect(button(page, "Move to trash")).to_be_disabled()
    page.get_by_role("link", name="All documents").click()
    page.get_by_role("link", name="policy.md").click()
    expect(page.get_by_label("Markdown text")).to_have_value("Unsaved.")
    button(page, "Cancel").click()
    button(page, "Discard").click()
    expect(page.get_by_role("article")).to_contain_text("Keep the receipt.")


def test_a_lock_holds_off_editing_and_trashing_but_not_the_original(console, kb):
    page = open_document(console, kb.add("policy.md", POLICY))
    button(page, "Lock").click()
    expect(button(page, "Edit")).to_be_disabled()
    expect(button(page, "Move to trash")).to_be_disabled()
    with page.expect_download() as download:
        button(page, "Original").click()
    assert download.value.path().read_text() == POLICY
    button(page, "Unlock").click()
    expect(button(page, "Edit")).to_be_enabled()


def test_a_trashed_document_is_restored_beside_one_that_took_its_name(console, kb):
    console.expect_failure("/restore$", 409)
    console.expect_failure("/documents/", 404)  # The page may be reading it again as it goes.
    page = open_document(console, kb.add("policy.md", POLICY))
    button(page, "Move to trash").click()
    expect(page.get_by_text("No documents in this scope")).to_be_visible()
    kb.add("policy.md", "Another.")
    button(page, "Trash").click()
    button(page, "Restore").click()
    page.get_by_label("File name").press("Enter")
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert sorted(kb.filenames()) == ["policy (2).md", "policy.md"]


def test_a_purge_asks_first(console, kb, axe):
    kb.trash(kb.add("policy.md"))
    page = console.open("documents?base=kb&tab=trash")
    question = page.locator("workstead-question")
    button(page, "Delete forever").click()
    expect(button(question, "Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(question).to_have_count(0)
    assert kb.filenames("/trash") == ["policy.md"]
    axe()
    button(page, "Delete forever").click()
    button(question, "Delete forever").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert kb.filenames("/trash") == []


def test_a_list_that_failed_to_load_can_be_tried_again(console, kb):
    kb.add("policy.md")
    console.expect_failure("/documents$")
    console.page.route("**/kb/documents?*", lambda route: route.abort(), times=1)
    page = console.open("documents")
    button(page, "Try again").click()
    expect(page.get_by_role("link", name="policy.md")).to_be_visible()
