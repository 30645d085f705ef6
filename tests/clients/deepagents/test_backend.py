"""WorksteadBackend, case by case beside Deep Agents' own FilesystemBackend."""

import asyncio
from dataclasses import asdict
from pathlib import Path

import pytest

from tests.support import pdfs
from workstead_client import AsyncWorkstead

FILES = {
    "notes.md": b"one\ntwo a.c\n\nfour abc\nfive (x) abc",
    "crlf.txt": b"one\r\ntwo\r\n",
    "empty.txt": b"",
    "blank.txt": b" \n\n",
    "picture.PNG": b"\x89PNG\r\n\x1a\n\0\xff",
    "data.bin": b"\xff\0abc\0",
    "long.json": b"x" * 1_000_100 + b"\n",
    "top.py": b"abc\n",
    ".env": b"abc\n",
    ".github/ci.yml": b"abc\n",
    "src/app/main.py": b"import abc\n",
    "src/v1.txt": b"ABC\n",
    "src.txt": b"",
    "报告/一 100%.md": "季度 abc\n".encode(),
}
GLOBS = [
    *("*", "**", "*.py", "/*.py", "**/*.py", "src/**/*.py", "src/*", "src/", "src/**", "./*.py"),
    *("*.yml", "**/*.yml", ".env", "*.{py,md}", "{src/app/*,top}.py", "v{1..3}.txt", "{", ""),
    *("v[0-9].txt", "[!t]*.py", "???.py", "*.PY", "../*", "报告/*"),
]
CASES = [
    *(("ls", path) for path in ("/", "", ".", "/src", "src/", "//src/./app", "/no", "/top.py")),
    *(("read", path) for path in (*FILES, "/./notes.md", "/no", "/no.png", "/src", "/")),
    *(("read", "/notes.md", offset, limit) for offset in (-1, 2, 4, 5) for limit in (-1, 0, 1, 3)),
    ("read", "/notes.md", 0, 10**9),
    ("read", "/empty.txt", 3, 0),
    *(("glob", glob) for glob in GLOBS),
    *(("glob", "/*/*.py", path) for path in ("/src", "src/", "/no")),
    *(("grep", text) for text in ("abc", "a.c", "(x)", "two", "季度", "a|b", "^one")),
    *(("grep", "abc", path) for path in ("/src", "/no", "/src/app/main.py")),
    *(("grep", "abc", None, glob) for glob in GLOBS),
    ("grep", "", "/src"),
    ("download_files", ["/data.bin", "/no", "/src", "/", "/../x", "crlf.txt"]),
    ("upload_files", [("/new/a.bin", b"\0"), ("/src", b""), ("/top.py/a", b""), ("/../x", b"")]),
    *(("write", path, "a\r\n") for path in ("/new/deep/b", "top.py", "/src", "/top.py/a", "/")),
    ("write", "/new/empty", ""),
    *(("edit", "/notes.md", old, "2") for old in ("two", "abc", "absent", "", "\n\nfour")),
    ("edit", "/notes.md", "abc", "", True),
    *(("edit", path, "abc", "x") for path in ("/no", "/src", "/data.bin")),
    *(("delete", path) for path in ("/top.py", "/src", "/no")),
]


@pytest.fixture
def backend(backend_of, run):
    return backend_of(run)


@pytest.fixture
def reference(tmp_path, monkeypatch):
    from deepagents.backends import FilesystemBackend, filesystem

    # With ripgrep installed, it would skip hidden files and read globs another way.
    monkeypatch.setattr(filesystem, "_resolve_ripgrep_path", lambda: None)
    return FilesystemBackend(filled(tmp_path / "reference"))


def filled(root):
    for name, content in FILES.items():
        Path(root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(root, name).write_bytes(content)
    return Path(root)


def contents(root):
    return {it.relative_to(root): it.is_file() and it.read_bytes() for it in root.rglob("*")}


def comparable(result):
    """All but times, the order of a grep's files, and the words of an error for the model."""
    if isinstance(result, list):
        return result
    if result.error:
        return "error"
    fields = asdict(result)
    for item in fields.get("entries") or fields.get("matches") or []:
        item.pop("modified_at", None)
    fields.get("matches", []).sort(key=lambda item: item["path"])
    return fields


@pytest.mark.parametrize("prefix", ["", "a"], ids=["sync", "async"])
@pytest.mark.parametrize("is_async_run", [False, True], ids=["sync run", "async run"])
def test_it_answers_as_the_filesystem_backend_does(
    backend_of, reference, workstead_client, workstead_server, prefix, is_async_run
):
    async def compare(run):
        backend, workdir, differences = backend_of(run), filled(run.workdir_host_path), []
        for name, *arguments in CASES:
            answer = getattr(backend, prefix + name)(*arguments)
            ours = comparable(await answer if prefix else answer)
            if ours != (theirs := comparable(getattr(reference, name)(*arguments))):
                differences.append(f"{name}{arguments}: {ours!s:.300} != {theirs!s:.300}")
        assert not differences, "\n".join(differences)
        assert contents(workdir) == contents(reference.cwd)

    async def main():
        if not is_async_run:
            return await compare(
                workstead_client.runs.start(workstead_client.conversations.start().id)
            )
        url, token = workstead_server.url, workstead_server.token
        async with AsyncWorkstead(url, token, on_behalf_of="async") as client:
            return await compare(await client.runs.start((await client.conversations.start()).id))

    asyncio.run(main())


def test_a_search_goes_through_pages_and_says_when_it_stops_early(backend, run, monkeypatch):
    filled(run.workdir_host_path)
    monkeypatch.setattr("workstead_client._agent_files.PAGE_SIZE", 1)

    def outcome(result):
        return len(result.matches), result.truncated

    counted = [outcome(backend.grep("abc", max_count=most)) for most in (0, 6, 7, None)]
    assert counted == [(0, True), (6, True), (7, False), (7, False)]
    assert outcome(backend.glob("*.md")) == (2, False)
    monkeypatch.setattr("workstead_client._agent_files.GLOB_SECONDS", -1)
    assert outcome(late := backend.glob("*.md")) == (1, True)
    assert late.truncation_reason == "budget"


def test_a_search_that_cannot_match_says_why_where_the_filesystem_backend_is_silent(backend, run):
    run.files.write("a.txt", "one\ntwo\n")
    assert "line" in backend.grep("one\ntwo").error
    assert "directory" in backend.glob("*", "/a.txt").error


def test_an_edit_keeps_line_endings(backend, run):
    run.files.write("a.txt", "one\r\ntwo\r\n")
    assert backend.edit("/a.txt", "one\ntwo", "1\n2").occurrences == 1
    assert run.files.read("a.txt") == "1\r\n2\r\n"


def test_a_long_history_can_be_appended_to_as_deep_agents_does_it(backend, run):
    history = "".join(f"Message {number}\n" for number in range(100_000))
    backend.write("/conversation_history/a.md", history)
    assert backend.edit("/conversation_history/a.md", history, history + "More\n").error is None
    assert "1 MiB" in backend.edit("/conversation_history/a.md", history, history + "Stale").error
    assert run.files.read("conversation_history/a.md").endswith("99999\nMore\n")


def test_a_document_is_markdown_that_says_what_it_lacks(backend, run):
    whole = pdfs.document(pdfs.text(72, 72, "Revenue rose."))
    run.files.write("a.pdf", whole.replace(b"/Count 1", b"/Count 2"))  # Page 2 is missing.
    lines = backend.read("/a.pdf").file_data["content"].splitlines()
    assert "Revenue rose." in lines
    assert lines[-1].startswith("[Not read from this file: ")


def test_a_line_past_the_limit_is_marked_and_the_next_can_be_read(backend, run, monkeypatch):
    monkeypatch.setattr("workstead_client._agent_files.MAX_LINE_CHARACTERS", 10)
    run.files.write("a", FILES["long.json"] + b"end\n")
    first = backend.read("/a")
    assert first.file_data["content"].endswith("too long to show.]")
    assert backend.read("/a", first.next_offset).file_data["content"] == "end\n"


def errors_at(backend, path):
    calls = [backend.ls, backend.read, backend.delete]
    results = [call(path) for call in calls] + [backend.glob("*", path), backend.grep("a", path)]
    results += [backend.write(path, "a"), backend.edit(path, "a", "b")]
    results += backend.upload_files([(path, b"a")]) + backend.download_files([path])
    return [result.error for result in results]


@pytest.mark.parametrize("path", ["/../a", "/a\0", "/a\ud800", "C:\\a", "/" + "a" * 300], ids=ascii)
def test_a_bad_path_is_an_error_in_the_result(backend, path):
    errors = errors_at(backend, path)
    assert all(errors)
    assert errors[-2:] == ["invalid_path"] * 2


def test_a_finished_run_is_an_error_in_the_result(backend, run):
    run.finish()
    assert all(errors_at(backend, "/a"))


def test_a_reading_run_cannot_write(backend_of, workstead_client):
    with workstead_client.runs.start(
        workstead_client.conversations.start().id, access="read"
    ) as run:
        assert backend_of(run).upload_files([("/a", b"")])[0].error == "permission_denied"
        assert backend_of(run).ls("/").entries == []


def test_the_workdir_itself_cannot_be_deleted(backend, run):
    run.files.write("a", "a")
    assert backend.delete("/").error
    assert run.files.read("a") == "a"


def test_anything_but_a_started_run_is_refused(backend_of, workstead_client):
    with pytest.raises(TypeError, match=r"runs\.start"):
        backend_of(workstead_client)
