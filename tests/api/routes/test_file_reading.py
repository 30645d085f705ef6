"""Windows of a file's text, globs and grep."""

import os

import pytest

from tests.support import samples
from tests.support.client import ok, problem
from workstead.application.files import grep as grepping
from workstead.application.files import texts
from workstead.materializer.fs import tree
from workstead.text import charsets

FRENCH = "Le dîner était prêt.\nNous préférons le café à côté de l'hôtel.\nVoilà déjà l'été."
CHINESE = "这是第一季度的报告。\n我们的收入增长了很多，客户也很满意。\n下个季度继续努力。"


@pytest.fixture
def write(alice):

    def write(files):
        for path, content in files.items():
            (file := alice.workspace / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)

    return write


def text(user, path, **params):
    return user.get("/v1/workspace/text", params={"path": path, **params})


def grep(user, pattern, **params):
    found = user.list("/v1/workspace/grep", pattern=pattern, **params)
    return [(it.path, it.line, it.text) for it in found]


def test_a_window_says_where_it_is_and_how_to_go_on(alice, write):
    write({"a.csv": b"a,b\r\n1,2\r\n3,4", "empty": b""})
    assert ok(text(alice, "a.csv", offset=1, limit=1)) == {
        "path": "a.csv",
        "content": "1,2\r\n",
        "offset": 1,
        "total_lines": 3,
        "next_offset": 2,
        "next_column": 0,
        "converted": False,
        "charset": "utf-8",
        "omissions": [],
    }
    past = ok(text(alice, "a.csv", offset=9))
    assert (past.content, past.next_offset, past.total_lines) == ("", None, 3)
    assert ok(text(alice, "empty")).total_lines == 0


def test_a_spreadsheet_is_converted_once_for_each_content(alice, write, monkeypatch):
    converted, convert = [], texts.convert_file
    monkeypatch.setattr(texts, "convert_file", lambda *it: converted.append(it) or convert(*it))
    for item in ("Bolts", "Nuts"):
        write({"a.xlsx": samples.xlsx([["Item", "Count"], [item, 12]])})
        assert ok(text(alice, "a.xlsx", limit=1)).converted
        assert f"| {item} | 12 |" in ok(text(alice, "a.xlsx", offset=1)).content
    assert len(converted) == 2


def test_a_binary_file_has_no_text(alice, write):
    write({"a.out": b"\x7fELF\0\0"})
    problem(text(alice, "a.out"), 422, "not_text")


@pytest.mark.parametrize(
    ("content", "charset", "ending"),
    [
        (FRENCH, "utf-8-sig", "\r\n"),
        (FRENCH, "utf-16", "\r\n"),
        (FRENCH, "cp1252", "\r"),
        (CHINESE, "gbk", "\n"),
    ],
    ids=["bom", "utf-16", "cp1252", "gbk"],
)
def test_text_is_read_and_found_however_it_was_saved(alice, write, content, charset, ending):
    write({"a.txt": content.replace("\n", ending).encode(charset)})
    assert ok(text(alice, "a.txt")).content == content.replace("\n", ending)
    for number, line in enumerate(content.split("\n"), 1):
        assert grep(alice, f"^{line}$") == [("a.txt", number, line)]


@pytest.mark.parametrize(
    ("glob", "paths"),
    [
        ("*.py", ["a.py", "src/b.py", "src/x/c.py"]),
        ("/*.py", ["a.py"]),
        ("src/*", ["src/b.py", "src/d.md", "src/x"]),
        ("src/**/*.{py,md}", ["src/b.py", "src/d.md", "src/x/c.py"]),
        ("[!a-b].??", ["src/d.md", "src/x/c.py"]),
        ("*/", ["src", "src/x"]),
        ("é*", ["e\u0301 (1).txt"]),
    ],
)
def test_a_glob_finds_paths(alice, write, glob, paths):
    write(dict.fromkeys(["a.py", "src/b.py", "src/x/c.py", "src/d.md", "e\u0301 (1).txt"], b""))
    assert alice.tree(glob=glob, limit=2) == paths


def test_grep_keeps_to_the_text_files_that_the_tree_shows(alice, write, tmp_path):
    alice.link("projects/app")
    names = ["a.txt", "d/b.md", "projects/app/c", "projects/gone/d", "projects/e", "d/.git/f"]
    write(dict.fromkeys(names, b"x\nA.b\n") | {"g.bin": b"A.b\0"})
    (tmp_path / "outside").write_text("A.b")
    (alice.workspace / "link").symlink_to(tmp_path / "outside")
    (alice.workspace / "links").symlink_to(tmp_path)
    os.mkfifo(alice.workspace / "pipe")
    assert grep(alice, "A.b") == [(path, 2, "A.b") for path in names[:3]]
    assert ok(alice.get("/v1/workspace/grep?pattern=A")).skipped_files == 1
    one = [("d/b.md", 2, "A.b")]
    assert grep(alice, "a.B", ignore_case=True, literal=True, glob="*.md") == one
    assert grep(alice, "A", path="d") == grep(alice, "A", path="d/b.md") == one
    assert grep(alice, "A..", literal=True) == grep(alice, "A", path="projects/gone/d") == []
    problem(alice.get("/v1/workspace/grep?pattern=A&path=links"), 400, "invalid_path")
    problem(alice.get("/v1/workspace/grep?pattern=("), 422, "invalid_request")
    problem(alice.get("/v1/workspace/tree?glob={a"), 422, "invalid_request")


@pytest.mark.parametrize("bound", ["limit", "time", "bytes"])
def test_a_grep_that_stops_says_why_and_goes_on_from_there(alice, write, monkeypatch, bound):
    paths = ["a", "d/e/b", "d/e/c", "d.txt"]
    write(dict.fromkeys(paths, b"hit\nmiss\nhit hit\r\nmiss\nhit"))
    monkeypatch.setattr(charsets, "START_BYTES", 7)
    monkeypatch.setattr(charsets, "BLOCK_BYTES", 7)
    monkeypatch.setattr(grepping, "_BATCH_BYTES", 7)
    monkeypatch.setattr(tree, "MAX_SECONDS", -1 if bound == "time" else 60)
    monkeypatch.setattr(grepping, "MAX_BYTES", 1 if bound == "bytes" else 1000)
    params = {"pattern": "hit", "limit": 2 if bound == "limit" else 100}
    assert ok(alice.get("/v1/workspace/grep", params=params)).stopped == bound
    found = [it[:2] for it in grep(alice, **params)]
    assert found == [(path, line) for path in paths for line in (1, 3, 5)]


def test_a_glob_that_runs_out_of_time_goes_on_from_there(alice, write, monkeypatch):
    write(dict.fromkeys(["a.md", "b/c.py", "b/d.md", "e.py"], b""))
    monkeypatch.setattr(tree, "MAX_SECONDS", -1)
    first = ok(alice.get("/v1/workspace/tree?glob=*.py"))
    assert (first["items"], bool(first.next_cursor)) == ([], True)
    assert alice.tree(glob="*.py") == ["b/c.py", "e.py"]


def test_a_huge_line_matches_once_and_is_cut(alice, write, monkeypatch):
    monkeypatch.setattr(charsets, "START_BYTES", 5000)
    monkeypatch.setattr(charsets, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(grepping, "_BATCH_BYTES", 5000)
    monkeypatch.setattr(grepping, "MAX_LINE_BYTES", 9000)
    write({"a": b"x" * 9997 + b"needle" + b"x" * 30_000 + b"needle\nneedle"})
    [(_, first, excerpt), second] = grep(alice, "needle")
    assert (first, "xneedlex" in excerpt, len(excerpt), second) == (
        1,
        True,
        1002,
        ("a", 2, "needle"),
    )


def test_grep_pages_through_batches_of_small_files(alice, write, monkeypatch):
    monkeypatch.setattr(grepping, "_BATCH_BYTES", 30)
    write({f"{n:02}": b"miss\n" if n % 3 else "cafe\u0301\r\n".encode() for n in range(30)})
    for pattern in ("^café$", r"\Acafé"):
        found = [path for path, _, _ in grep(alice, pattern, limit=3)]
        assert found == [f"{n:02}" for n in range(0, 30, 3)]


def test_a_log_with_a_stray_nul_is_text(alice, write):
    log = b"started\n\0failed\n"
    write({"a.log": log, "b.bin": log + b"\x01", "c.bin": log + bytes(8)})
    assert ok(text(alice, "a.log")).content == log.decode()
    assert grep(alice, "failed") == [("a.log", 2, "\0failed")]


def test_a_costly_pattern_stops_on_time_within_a_small_file(alice, write, monkeypatch):
    write({"a.txt": b"some words\r\n" * 20_000 + b"end"})
    monkeypatch.setattr(tree, "MAX_SECONDS", -1)
    pattern = "[ab]*a[ab]{900}c|end"
    first = ok(alice.get("/v1/workspace/grep", params={"pattern": pattern}))
    assert (first["items"], first.stopped) == ([], "time")
    assert grep(alice, pattern) == [("a.txt", 20_001, "end")]
