"""The workspace tree, transfers, previews, the trash and versions."""

from PIL import Image
from playwright.sync_api import expect

from tests.support.client import ok
from tests.support.console_steps import (
    HOSTILE,
    Interception,
    act_on,
    answer,
    button,
    choose_file,
    link,
)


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
    expect(transfers).to_have_count(0)
    expect(page.locator("workstead-transfers")).to_be_focused()


def test_a_stalled_upload_fails_and_lets_the_next_one_go(console, page, user):
    console.expect_failure("/file")
    uploads = Interception(page, "PUT", "**/file?*")
    page.clock.install()
    console.open("files")
    for name in ("stalled.txt", "next.txt"):
        choose_file(button(page, "Upload"), name)
    uploads.next()
    page.clock.fast_forward(21_000)
    uploads.deliver()
    transfers = page.get_by_role("region", name="Transfers")
    expect(transfers.locator(".badge")).to_have_text(["Failed", "Uploaded"])
    button(transfers, "Try again").click()
    uploads.deliver()
    expect(names(page)).to_have_text(["next.txt", "stalled.txt"])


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


def drop(target, *paths):
    """As from the desktop, which a script's own DataTransfer cannot do for a folder."""
    box, browser = target.bounding_box(), target.page.context.new_cdp_session(target.page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        at = {"x": box["x"] + 5, "y": box["y"] + 5}
        browser.send("Input.dispatchDragEvent", {"type": step, "data": data, **at})


def test_a_folder_is_dropped_or_chosen_whole(console, user, tmp_path):
    (tmp_path / "site/deep/empty").mkdir(parents=True)
    for number in range(101):
        (tmp_path / f"site/{number}.txt").touch()
    (tmp_path / "site/deep/page.md").write_text("Text.")
    page = console.open("files")
    expect(page.get_by_text("No files yet")).to_be_visible()
    drop(page.get_by_text("No files yet"), tmp_path / "site")
    expect(page.get_by_text("103 of 103 done")).to_be_visible(timeout=60_000)
    sent = [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")]
    assert sorted(user.tree(recursive=True)) == sorted(sent)
    button(page, "Clear").click()
    with page.expect_file_chooser() as chooser:
        button(page, "Upload folder").press("Enter")
    chooser.value.set_files(tmp_path / "site/deep")
    button(page, "deep").click()
    expect(button(page, "page.md")).to_be_visible()


def test_what_goes_into_projects_is_shown_and_the_folder_stays_in_the_address(console, user):
    user.link("projects/app")
    page = console.open("files?path=projects")
    act_on(page, "projects", "New folder")
    answer(page, "v10")
    expect(names(page)).to_have_text(["projects", "app", "v10"])
    page.get_by_label("Show unlinked directories").uncheck()
    button(page, "Actions for projects").click()
    choose_file(button(page, "Upload here"), "a.txt")
    expect(names(page)).to_have_text(["projects", "app", "v10", "a.txt"])
    page.reload()
    expect(names(page)).to_have_text(["projects", "app", "v10", "a.txt"])
    ok(user.post("/v1/workspace/directory", json={"path": "projects/v9"}), 201)
    expect(names(page)).to_have_text(["projects", "app", "v9", "v10", "a.txt"])


def test_an_entry_is_renamed_moved_deleted_and_restored(console, user, axe):
    console.expect_failure("/restore", 409)
    console.expect_failure("/tree", 404)  # A refresh can be under way as its folder goes.
    conversation = user.start_conversation()
    workdir = user.workspace / conversation.workdir_path
    (workdir / "old").mkdir()
    (workdir / "a.txt").write_text("First.")
    page = console.open(f"conversations/{conversation.id}")
    act_on(page, "a.txt", "Move")
    button(page.locator("workstead-move-dialog"), "old").click()
    axe()
    button(page, "Move here").click()
    expect(names(page)).to_have_text(["old", "a.txt"])
    act_on(page, "old", "Rename")
    answer(page, "new")
    expect(names(page)).to_have_text(["new", "a.txt"])
    act_on(page, "new", "Delete")
    expect(page.get_by_text("“new” is in the trash")).to_be_visible()
    button(page.locator("workstead-toast"), "Undo").click()
    button(page, "new").click()
    for content in ("Second.", "Third."):
        act_on(page, "a.txt", "Delete")
        expect(names(page)).to_have_text(["new"])
        (workdir / "new/a.txt").write_text(content)
        page.reload()
    button(page, "Trash").click()
    button(page, "Restore new/a.txt").last.dblclick()
    expect(page.get_by_label("Path", exact=True)).to_have_value("new/a (restored).txt")
    answer(page, "kept.txt")
    expect(button(page, "Restore new/a.txt")).to_have_count(1)
    assert [(workdir / it).read_text() for it in ("kept.txt", "new/a.txt")] == ["First.", "Third."]
    act_on(page, "new/a.txt", "Delete for good")
    button(page.locator("workstead-question"), "Delete for good").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()


def test_a_projects_files_and_trash_keep_to_its_directory(console, user):
    project = user.link("app")
    for path in ("app/in.txt", "apple.txt"):
        (user.workspace / path).touch()
        ok(user.delete(f"/v1/workspace/entry?path={path}"), 204)
    page = console.open(f"projects/{project.id}?trash=1")
    button(page, "Empty trash").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert [item.path for item in user.list("/v1/workspace/trash")] == ["apple.txt"]
    choose_file(button(page, "Upload"), "new.txt")
    expect(names(page)).to_have_text(["new.txt"])
    assert user.tree("app") == ["app/new.txt"]


def test_a_version_is_shown_downloaded_gone_back_to_and_forgotten(console, user):
    for content in (b"First.", b"The second."):
        user.put("/v1/workspace/file?path=plan.md&overwrite=true", content=content)
    page = console.open("files")
    act_on(page, "plan.md", "Versions")
    expect(page.locator("pre")).to_have_text("The second.")
    page.get_by_role("button", name=f"6 B · {user.uid}").click()
    expect(page.locator("pre")).to_have_text("First.")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_bytes() == b"First."
    button(page, "Go back to this version").click()
    expect(page.get_by_text("Replaced")).to_be_visible()
    assert (user.workspace / "plan.md").read_bytes() == b"First."
    expect(page.get_by_role("group", name="Storage used").locator("dd").first).to_have_text("6 B")
    act_on(page, "plan.md", "Versions")
    button(page, "Forget history").click()
    button(page.locator("workstead-question"), "Forget history").click()
    expect(page.locator("workstead-preview")).to_have_count(0)
    assert user.list("/v1/workspace/file/versions", path="plan.md") == []


def test_files_are_found_by_name_and_open_at_the_line_that_matches(console, user):
    (user.workspace / "logs").mkdir()
    (user.workspace / "logs/Run [1].log").write_text("line\n" * 500 + "Run [1] failed\nend\n")
    (user.workspace / "run 1.txt").touch()
    page = console.open("files")
    page.get_by_label("Find files").fill("rUN [1]")
    expect(page.locator("workstead-file-matches li")).to_have_text(["logs/Run [1].log"])
    button(page, "Contents").click()
    page.get_by_role("button", name="logs/Run [1].log:501").click()
    expect(page.locator("mark")).to_have_text("Run [1] failed")
    expect(page.locator("mark")).to_be_in_viewport()
