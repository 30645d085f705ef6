"""The hooks in docs/local-runs.md and the sandbox in docs/runs.md, run as they are written."""

import json
import re
import shutil
import subprocess

import pytest

from tests.support.ci import skip_unless_in_ci
from tests.support.server import Command

pytestmark = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


@pytest.fixture
def block(pytestconfig):
    docs = pytestconfig.rootpath / "docs"
    page = (docs / "local-runs.md").read_text() + (docs / "runs.md").read_text()
    return lambda heading: re.search(rf"# {heading}\n.*?^```\w+\n(.*?)^```", page, re.M | re.S)[1]


def test_the_hooks_make_a_run_of_a_prompt_and_never_block(block, home, cli, repository, tmp_path):
    if not shutil.which("jq"):
        skip_unless_in_ci("The hooks need jq.")
    hooks = json.loads(block("Hooks for Claude Code"))["hooks"]
    checkout = repository(tmp_path / "my app")
    command = Command(home, env={"CLAUDE_PROJECT_DIR": str(checkout)})

    def fire(event, session="one"):
        sent = json.dumps({"session_id": session, "hook_event_name": event})
        result = command.shell(hooks[event][0]["hooks"][0]["command"], sent)
        return result.returncode, result.stdout

    assert fire("UserPromptSubmit") == (0, "")
    (checkout / "new").touch()
    assert fire("PostToolUse") == fire("Stop") == (0, "")
    assert fire("UserPromptSubmit", session="x" * 256) == (1, "")
    [run] = json.loads(cli("runs", "list", "--all", "--json").stdout)
    shown = json.loads(cli("runs", "show", run["id"], "--json").stdout)
    assert (shown["status"], len(shown["steps"]), shown["counts"]["added"]) == ("finished", 1, 1)


def test_the_sandbox_writes_only_what_undo_covers(block, alice, service, home):
    if not shutil.which("bwrap"):
        skip_unless_in_ci("The sandbox needs bubblewrap.")
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    if refusal := subprocess.run(probe, capture_output=True, text=True).stderr:
        pytest.skip(f"Namespaces are refused here: {refusal}")
    conversation = alice.start_conversation(project_id=alice.link("app").id)
    mine, other = alice.workspace / "app/mine", alice.workspace / "other"
    mine.write_text("mine\n")
    other.write_text("other\n")
    run = service.acting_for("alice").start_run(conversation)
    paths = {"WORKSPACE": run.workspace_host_path, "WORKDIR": run.workdir_host_path}
    agent = "cat ../other > copy; rm mine; echo lost > ../other; ls ../.."

    result = Command(home, env=paths).shell(f"{block('A sandbox')}\nsandbox sh -c '{agent}'")

    assert "Read-only file system" in result.stderr
    assert result.stdout == "workspace\n"
    assert (mine.with_name("copy").read_text(), other.read_text()) == ("other\n", "other\n")
    alice.finish_run(run)
    alice.undo(run)
    assert [(it.name, it.read_text()) for it in mine.parent.iterdir()] == [("mine", "mine\n")]
