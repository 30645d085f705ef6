"""An edit changes what it names, and loses nobody's write."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import samples
from tests.support.client import ok, problem
from tests.support.files import Files
from tests.support.server import wait_until
from workstead.application.files.uploads import Uploads
from workstead.materializer.fs import files, leases


@pytest.fixture
def file(alice):
    Files(alice).write("a.txt", b"title\n")
    return alice.workspace / "a.txt"


def edit(user, old, new, path="a.txt", headers=None, **more):
    body = {"path": path, "old_text": old, "new_text": new, **more}
    return user.post("/v1/workspace/edit", headers, json=body)


def test_an_edit_keeps_the_mode_and_the_earlier_version(alice, file):
    file.write_bytes(b"one\r\ntwo")
    file.chmod(0o751)
    edited = ok(edit(alice, "one\ntwo", "one\nand\ntwo"))
    assert (edited.path, edited.size, edited.replacements) == ("a.txt", 13, 1)
    assert file.stat().st_mode & 0o777 == 0o751
    assert Files(alice).contents("a.txt") == [b"one\r\nand\r\ntwo", b"one\r\ntwo", b"title\n"]


def test_a_refused_edit_changes_nothing(alice, file, state):
    Files(alice).write("a.pdf", samples.pdf((12, "title")))
    Files(alice).write("a.bin", b"title\0")
    (alice.workspace / "link").symlink_to(file)
    before = state("alice")
    problem(edit(alice, "absent", "x"), 409, "no_match")
    assert problem(edit(alice, "t", "x"), 409, "ambiguous_match").matches == 2
    problem(edit(alice, "", "x"), 422, "invalid_request")
    problem(edit(alice, "title", "x", "a.pdf"), 422, "not_text")
    problem(edit(alice, "title", "x", "a.bin"), 422, "not_text")
    problem(edit(alice, "title", "x", "link"), 400, "invalid_path")
    problem(edit(alice, "title", "x", "absent"), 404, "path_not_found")
    problem(edit(alice, "title", "x", headers={"If-Match": '"old"'}), 412, "stale_version")
    assert state("alice") == before


def test_edits_at_the_same_time_all_hold(alice, file):
    file.write_text("".join(f"<{n}>\n" for n in range(12)))
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda n: ok(edit(alice, f"<{n}>", f"[{n}]")), range(12)))
    assert file.read_text() == "".join(f"[{n}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("script", "result"),
    [
        ("echo more >> a.txt", "TITLE\nmore\n"),
        ("echo new title > a.txt", "new TITLE\n"),
        ("echo new title > b && mv b a.txt", "new TITLE\n"),
    ],
)
def test_what_a_shell_writes_during_an_edit_holds(alice, file, monkeypatch, script, result):
    shells, finish = [], Uploads.finish_under_lock

    def after_a_shell_starts(*arguments):
        if not shells:
            with file.open() as old:
                shells.append(subprocess.Popen(["sh", "-c", script], cwd=file.parent))
                wait_until(lambda: shells[0].poll() is not None or leases.has_writer(old.fileno()))
        return finish(*arguments)

    monkeypatch.setattr(Uploads, "finish_under_lock", after_a_shell_starts)
    ok(edit(alice, "title", "TITLE"))
    assert (shells[0].wait(), file.read_text()) == (0, result)


def test_a_file_that_a_program_keeps_open_is_not_taken_from_it(alice, file, monkeypatch):
    monkeypatch.setattr(leases, "WAIT_SECONDS", 0)
    with file.open("a") as log:
        problem(edit(alice, "title", "TITLE"), 409, "file_busy")
        assert os.path.samestat(os.fstat(log.fileno()), file.stat())


@pytest.mark.parametrize("times", [1, 2])
def test_a_file_renamed_into_place_after_the_last_check_holds(alice, file, monkeypatch, times):
    saves, exchange = [f"title {n}\n" for n in range(times, 0, -1)], files.exchange

    def after_a_save(*arguments):
        if saves:
            (saved := file.with_name("saved")).write_text(saves.pop())
            saved.rename(file)
        return exchange(*arguments)

    monkeypatch.setattr(files, "exchange", after_a_save)
    ok(edit(alice, "title", "TITLE"))
    assert file.read_text() == f"TITLE {times}\n"


def test_a_program_that_opens_the_file_during_an_edit_keeps_it(alice, file, monkeypatch):
    shells, finish = [], Uploads.finish_under_lock
    script = ["sh", "-c", "exec cat >> a.txt"]

    def after_a_shell_starts(*arguments):
        with file.open() as old:
            shells.append(subprocess.Popen(script, cwd=file.parent, stdin=subprocess.PIPE))
            wait_until(lambda: leases.has_writer(old.fileno()))
        return finish(*arguments)

    monkeypatch.setattr(Uploads, "finish_under_lock", after_a_shell_starts)
    monkeypatch.setattr(leases, "WAIT_SECONDS", 0)
    answer = edit(alice, "title", "TITLE")
    shells[0].communicate(b"late\n")
    problem(answer, 409, "file_busy")
    assert file.read_text() == "title\nlate\n"
