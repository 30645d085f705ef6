"""Versions, names and saving, while others change the document too."""

import pytest
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import Interception, act_on, answer, button, heading, link
from tests.support.scope_client import ScopeClient

MARKED = "() => String([...CSS.highlights.get('passage')][0]).trim()"
IS_MARK_IN_VIEW = """() => {
    const { top, bottom } = [...CSS.highlights.get("passage")][0].getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight;
}"""


@pytest.fixture
def kb(user):
    return ScopeClient.create(user)


def test_a_document_is_made_and_renamed_and_any_version_is_read_and_gone_back_to(console, kb):
    page = console.open("documents")
    button(page, "New document").click()
    answer(page, "plan")
    expect(page.get_by_label("Markdown text")).to_have_value("# plan\n")
    button(page, "Cancel").click()
    [document] = kb.items("/documents", filename="plan.md")
    button(page, "Lock").dblclick(delay=50)
    expect(button(page, "Rename")).to_be_disabled()
    button(page, "Unlock").click()
    button(page, "Rename").click()
    answer(page, "roadmap.md")
    expect(heading(page)).to_have_text("roadmap.md")
    assert ok(kb.get(f"/documents/{document.id}")).version == 4
    kb.put(document, "Second.\n")
    expect(page.get_by_role("article")).to_have_text("Second.")

    button(page, "Versions").click()
    names = page.get_by_role("rowheader").get_by_role("button")
    expect(names).to_have_text(["Version 2", "Version 1"])
    with page.expect_download() as download:
        act_on(page, "Version 1", "Download")
    assert download.value.suggested_filename == "roadmap.v1.md"
    assert download.value.path().read_text() == "# plan\n"
    button(page, "Version 1").click()
    expect(page.get_by_role("article")).to_have_text("plan")
    button(page, "Go back to this version").click()
    expect(names).to_have_text(["Version 3", "Version 2", "Version 1"])
    expect(button(page, "Version 1")).to_be_focused()
    assert kb.versions(document)[-1] == ("reverted", "# plan\n")


def test_a_save_says_what_happened_and_loses_nothing(console, kb):
    document = kb.add("plan.md", "First.\n")
    for status in (404, 409, 412):
        console.expect_failure("/documents/", status)
    page = console.open(f"documents/{document.id}?base=kb")
    text, alert = page.get_by_label("Markdown text"), page.get_by_role("alert")
    button(page, "Edit").click()
    button(page, "Save").click()
    expect(page.get_by_text("Nothing was changed.")).to_be_visible()

    button(page, "Edit").click()
    text.fill("Second.")
    saves = Interception(page, "PUT", "**/content?*")
    button(page, "Save").click()
    text.press_sequentially(" More.")
    saves.deliver()
    expect(page.get_by_text("What you typed since is not saved yet.")).to_be_visible()
    page.unroute("**/content?*")
    assert kb.read(document) == "Second."

    kb.lock(document)
    button(page, "Save").click()
    expect(alert).to_contain_text("The document is locked")
    button(page, "Unlock").click()
    expect(button(page, "Lock")).to_be_visible()
    kb.trash(document)
    button(page, "Save").click()
    expect(alert).to_contain_text("moved to the trash")
    button(page, "Restore").click()
    expect(alert).to_have_count(0)
    expect(text).to_have_value("Second. More.")

    kb.put(document, "Theirs.")
    for _ in range(2):
        text.press_sequentially("!")
        with page.expect_response(lambda response: response.request.method == "PUT") as refused:
            text.press("Control+s")
        assert refused.value.status == 412
        expect(button(page, "Save mine anyway")).to_be_visible()
    assert kb.read(document) == "Theirs."


def test_a_doubled_shortcut_saves_once_and_line_ends_are_kept(console, kb):
    console.expect_failure("/content", 412)
    document = kb.add("plan.md", "First.\n")
    kb.put(document, "One.\r\nTwo.\r\n")
    page, saves = console.open(f"documents/{document.id}?base=kb"), []
    page.on("request", lambda request: request.method == "PUT" and saves.append(request))
    text = page.get_by_label("Markdown text")
    button(page, "Edit").click()
    text.fill("One.\nTwo.\nThree.\n")
    text.press("Control+s")
    expect(page.get_by_role("article")).to_contain_text("Three.")
    assert kb.read(document) == "One.\r\nTwo.\r\nThree.\r\n"

    button(page, "Edit").click()
    text.fill("Mine.")
    kb.put(document, "Theirs.")
    page.keyboard.down("Control")
    page.keyboard.down("s")
    expect(button(page, "Save mine anyway")).to_be_visible()
    page.keyboard.down("s")  # The key is held, and repeats.
    expect(button(page, "Save mine anyway")).to_be_visible()
    assert (len(saves), kb.read(document)) == (2, "Theirs.")


def test_scope_and_filter_outlive_a_visit_elsewhere_and_the_lists_are_live(console, user, kb):
    reports = kb.of(user.link("reports", "Reports"))
    reports.add("Q1 Plan.md")
    for name in ("a.md", "b.md", "c.md"):
        reports.trash(reports.add(name))
    page = console.open("documents")
    page.get_by_role("combobox", name="Scope").select_option(label="Reports")
    page.get_by_label("Filter by name").fill("plan")
    page.wait_for_url("**name=plan*")
    link(page, "Files").click()
    expect(heading(page)).to_have_text("Files")
    link(page, "Documents").click()
    expect(page.locator("option:checked")).to_have_text(["kb", "Reports"])
    reports.add("other.md")
    reports.add("plan B.md")
    names = page.locator("workstead-document-list").get_by_role("link")
    expect(names).to_have_text(["plan B.md", "Q1 Plan.md"])
    names.first.click()
    link(page, "kb · Reports").click()

    button(page, "Trash").click()
    button(page, "Restore").first.dblclick(delay=100)
    expect(button(page.get_by_role("group", name="b.md"), "Restore")).to_be_focused()
    assert reports.filenames("/trash") == ["b.md", "a.md"]


def test_a_hit_opens_at_its_passage_and_a_text_keeps_its_lines(console, kb):
    lines = [f"Entry {number} of the log, which says little." for number in range(300)]
    lines[200] = "A zebra crossed."
    kb.add("log.txt", "\n".join(lines))
    [hit] = ok(kb.get("/search", q="zebra"))["items"]
    page = console.open("documents?base=kb&q=zebra")
    link(page, "log.txt").click()
    assert page.get_by_role("article").inner_text().splitlines() == lines
    assert page.evaluate(MARKED) == lines[hit.line - 1]
    assert page.evaluate(IS_MARK_IN_VIEW)

    text = (
        "# T\n\n[a]: /a\n\n- one\n\n- two\n\n| A |\n| - |\n| x |\n| y |\n\n```\np\nq\n```\n\nEnd."
    )
    document = kb.add("mixed.md", text)
    for line, marked in {7: "two", 12: "y", 16: "q", 19: "End."}.items():
        page.goto(f"/#/documents/{document.id}?base=kb&line={line}")
        page.wait_for_function(f"(marked) => ({MARKED})() === marked", arg=marked)


def test_what_a_conversion_left_out_is_listed(console, kb):
    cell = '{"cell_type": "markdown", "source": "Sales ![chart](data:image/png;base64,AAAA)"}'
    document = kb.add("sales.ipynb", f'{{"nbformat": 4, "metadata": {{}}, "cells": [{cell}]}}')
    page = console.open(f"documents/{document.id}?base=kb")
    page.get_by_text("could not be read").click()
    expect(page.get_by_text("Image · cell 1")).to_be_visible()
    page.evaluate("document.documentElement.lang = 'zh-CN'")
    expect(page.get_by_text("图片 · 第 1 个单元格")).to_be_visible()
    expect(button(page, "重命名")).to_be_visible()


def test_a_comparison_numbers_its_lines_and_skips_those_far_from_a_change(console, kb):
    text = "".join(f"line {number}\n" for number in range(1, 21))
    document = kb.add("log.md", text)
    kb.put(document, text.replace("line 10\n", "new\nline ten\n"))
    page = console.open(f"documents/{document.id}?base=kb")
    button(page, "Versions").click()
    expect(lines := page.locator(".line")).to_have_count(9)
    assert [" ".join(line.split()) for line in lines.all_inner_texts()[2:7]] == [
        "9 9 line 9",
        "10 − line 10",
        "10 + new",
        "11 + line ten",
        "11 12 line 11",
    ]
