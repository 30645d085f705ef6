"""The workspace tree, uploads, downloads and previews."""

from PIL import Image
from playwright.sync_api import expect

from tests.support.console_steps import HOSTILE, Interception, answer, button, choose_file, link


def names(page):
    return page.locator("workstead-folder .truncate")


def asks_before_closing(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_the_tree_is_what_the_server_gives(console, user, axe):
    hidden = user.start_conversation().workdir_path.removeprefix("projects/")
    user.link("projects/2026-01-01_00-00-00_0a1b2c3d")
    (user.workspace / "projects/folder.txt").mkdir()
    (user.workspace / "projects/2026-01-01_00-00-00_0a1b2c3d" / HOSTILE).touch()
    page = console.open("files")
    button(page, "projects").click()
    button(page, "2026-01-01_00-00-00_0a1b2c3d").click()
    expect(names(page)).to_have_text(["projects", "2026-01-01_00-00-00_0a1b2c3d", HOSTILE])
    page.get_by_label("Show unlinked directories").check()
    expect(button(page, hidden)).to_be_visible()
    expect(button(page, "folder.txt")).to_have_attribute("aria-expanded", "false")
    axe()
    (user.workspace / "report.txt").touch()
    user.start_conversation(title="By an agent")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(button(page, "report.txt")).to_be_visible()
    expect(link(page, "By an agent")).to_be_visible()


def test_a_file_goes_into_a_new_folder_with_progress_and_comes_out_again(console, page, user):
    uploads = Interception(page, "PUT", "**/file?*")
    button(console.open("files"), "New folder").click()
    answer(page, "资料")
    button(page, "Actions for 资料").click()
    choose_file(button(page, "Upload here"), "a+b #1.txt", b"content")
    expect(page.get_by_role("progressbar", name="a+b #1.txt")).to_be_visible()
    assert asks_before_closing(page)
    uploads.deliver()
    with page.expect_download() as download:
        button(page, "Download a+b #1.txt").click()
    assert not asks_before_closing(page)
    assert download.value.suggested_filename == "a+b #1.txt"
    assert download.value.path().read_bytes() == b"content"
    assert user.tree("资料") == ["资料/a+b #1.txt"]


def test_transfers_outlast_a_view_and_replace_only_when_told(console, page, user, axe):
    console.expect_failure("/file")
    console.expect_failure("/file", 409)
    notes, large = user.workspace / "notes.txt", b"new" * 100_000
    notes.write_bytes(b"old")
    uploads = Interception(page, "PUT", "**/file?*")
    console.open("files")
    for name in ("notes.txt", "unwanted.txt", "lost.txt"):
        choose_file(button(page, "Upload"), name, large)
    link(page, "Documents").click()
    transfers = page.get_by_role("region", name="Transfers")
    button(transfers, "Cancel unwanted.txt").click()
    expect(button(transfers, "Cancel lost.txt")).to_be_focused()
    uploads.deliver()
    uploads.next().abort()
    link(page, "Files").click()
    expect(transfers.locator(".badge")).to_have_text(["Name taken", "Failed"])
    axe()
    assert notes.read_bytes() == b"old"
    button(transfers, "Replace").click()
    uploads.deliver()
    expect(transfers.locator(".badge")).to_have_text(["Uploaded", "Failed"])
    assert (notes.read_bytes(), user.tree()) == (large, ["notes.txt"])
    button(transfers, "Clear").press("Enter")
    expect(page.get_by_role("main")).to_be_focused()


def test_a_dropped_file_that_failed_is_sent_again(console, page):
    console.expect_failure("/file")
    page.route("**/file?*", lambda route: route.abort(), times=1)
    console.open("files")
    dropped = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['x'], 'a.txt')); return d; }"
    )
    page.get_by_text("No files yet").dispatch_event("drop", {"dataTransfer": dropped})
    button(page, "Try again").click()
    expect(names(page)).to_have_text(["a.txt"])


def test_previews_show_text_and_images_and_run_nothing(console, user):
    markup = '<svg xmlns="http://www.w3.org/2000/svg"><script>throw 1</script></svg>'
    cases = {
        "page.html": (markup.encode(), markup),
        "drawing.svg": (markup.encode(), markup),
        "long.txt": ("字".encode() * 100_000, "Showing the first 256 KB"),
        "data.bin": (b"\xff\x00", "No preview"),
        "fake.png": (b"text", "No preview"),
        "empty": (b"", "This file is empty"),
    }
    for name, (content, _) in cases.items():
        (user.workspace / name).write_bytes(content)
    Image.new("RGB", (3, 2)).save(user.workspace / "chart.png")
    page = console.open("files")
    for name, (_, shown) in cases.items():
        button(page, name).click()
        expect(page.locator("workstead-preview")).to_contain_text(shown)
        page.keyboard.press("Escape")
        expect(button(page, name)).to_be_focused()
    button(page, "chart.png").click()
    expect(page.get_by_alt_text("chart.png")).to_have_js_property("naturalWidth", 3)
