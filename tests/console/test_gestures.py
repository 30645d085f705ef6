"""One gesture acts once, on what was under the pointer, and the focus stays where the work is."""

from playwright.sync_api import expect

from tests.support.console_steps import button, link


def test_a_doubled_click_or_key_restores_one_row_and_leaves_the_focus_in_the_list(console, user):
    for title in "ABCDE":
        user.delete_conversation(user.start_conversation(title=title))
    page = console.open("deleted")
    restore = button(page.get_by_role("main"), "Restore")
    expect(restore).to_have_count(5)

    restore.first.click()
    expect(restore).to_have_count(4)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(restore.first).to_be_focused()

    page.keyboard.down("Enter")
    expect(restore).to_have_count(3)
    expect(restore.first).to_be_focused()
    page.keyboard.down("Enter")  # Still held.
    page.keyboard.up("Enter")

    restore.last.click()
    expect(page.get_by_role("main").get_by_role("link")).to_have_text(["C", "B"])


def test_a_double_click_opens_a_menu_and_a_question_and_still_selects_text(console, user):
    user.start_conversation(title="Quarterly plan")
    page = console.open()
    button(page, "Actions for Quarterly plan").dblclick()
    button(page, "Rename").dblclick(delay=30)
    field = page.locator("workstead-question").get_by_role("textbox")
    expect(field).to_be_focused()
    field.dblclick(position={"x": 20, "y": 15})
    page.keyboard.type("Yearly")
    page.keyboard.press("Enter")
    expect(link(page, "Yearly plan")).to_be_visible()


def test_only_a_stepper_and_the_embedders_own_button_take_both_clicks(console):
    page = console.open()
    page.evaluate(
        """() => {
            document.body.innerHTML = `<workstead-any>
                <button>0</button><button data-repeats>0</button>
            </workstead-any><button>0</button>`;
            document.body.onclick = ({ target }) => target.textContent++;
        }"""
    )
    for counter in page.get_by_role("button").all():
        counter.dblclick()
    expect(page.get_by_role("button")).to_have_text(["1", "2", "2"])
