"""The guide, followed from an empty directory. Its TypeScript is run with that client's tests."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from tests.support import guide
from tests.support.wheel import copied_source, run

# The guide leaves the model to its reader.
WITH_A_MODEL = """
import asyncio
from scripted_model import scripted, tool_results

search = ("search_documents", {"query": "refund"})
write = ("write_file", {"file_path": "/reply.md", "content": "Paid."})
run_id, messages = answer(scripted(search, write), conversation.id, "Refund it.")
assert policy in tool_results(messages)[0].text
assert [it.path for it in alice.runs.changes(run_id)] == ["reply.md"]

with alice.runs.start(conversation.id) as run:
    model = scripted(search, ("read_file", {"path": "reply.md"}))
    found, read = tool_results(asyncio.run(answer_over_mcp(model, run.token, "Check it.")))
assert policy in found.text, found
assert "Paid." in read.text, read
"""


def repository_url(checkout, copy):
    copied_source(checkout, copy)
    shutil.copytree(checkout / "clients/python", copy / "clients/python")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Test", cwd=copy)
    return copy.as_uri()


@contextmanager
def serving(script, **options):
    """It takes a free port, since the guide's may be in use."""
    script = script.replace("workstead serve", "exec workstead serve --port 0")
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(["bash", "-ec", script], **output, **options) as process:
        try:
            urls = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stdout)
            yield next(filter(None, urls))[0]
        finally:
            process.terminate()
            process.communicate()


def test_the_core_is_at_most_twenty_lines(pytestconfig):
    core = guide.blocks(pytestconfig.rootpath, "python")[0]
    assert "runs.undo(" in core
    assert len(core.splitlines()) <= 20


def test_each_step_works_as_written(pytestconfig, tmp_path):
    checkout, empty = pytestconfig.rootpath, tmp_path / "platform"
    install, serve, second_terminal, *extras = guide.blocks(checkout, "bash")
    core, *sections, _ = guide.blocks(checkout, "python")
    empty.mkdir()
    env = os.environ | {
        "REPO": repository_url(checkout, tmp_path / "clone"),
        "UV_CONSTRAINT": str(tmp_path / "clone/constraints.txt"),
        "UV_PYTHON": ".venv",
        "no_proxy": "127.0.0.1",
    }

    def shell(script, stdin="", **more):
        command, options = ["bash", "-ec", script], {"capture_output": True, "text": True}
        result = subprocess.run(command, cwd=empty, env=env | more, input=stdin, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    shell(install.replace("uv venv", f"uv venv --python {sys.executable}"))
    with serving(f". .venv/bin/activate\n{serve}", cwd=empty, env=env) as url:
        terminal = second_terminal.replace("http://127.0.0.1:8000", url)
        assert shell(f"{terminal}python -", core) == guide.shown(core) != ""

        shutil.copy(checkout / "tests/support/scripted_model.py", empty)
        program = "".join([core, *sections, WITH_A_MODEL])
        assert shell("".join([terminal, *extras, "python -"]), program) == guide.shown(program)


def test_its_test_passes(pytestconfig, workstead_client):
    exec(guide.blocks(pytestconfig.rootpath, "python")[-1], names := {})
    names["test_a_turn_can_be_undone"](workstead_client)
