"""The example in docs/notes.md, run as it is written."""

import re
import shutil

from tests.support.ci import skip_unless_in_ci
from tests.support.server import Server


def test_one_conversation_leaves_a_note_and_another_receives_it(pytestconfig, tmp_path):
    if not (shutil.which("jq") and shutil.which("curl")):
        skip_unless_in_ci("The example needs curl and jq.")
    page = (pytestconfig.rootpath / "docs/notes.md").read_text()
    script = re.search(r"^```sh\n(.*?)^```", page, re.M | re.S)[1]
    with Server(tmp_path / "home") as server:
        command = server.command
        command.env |= {"URL": server.url, "TOKEN": command.token("alice")}
        result = command.shell(script)
    printed = re.search(r"It prints `(.*?)`", page)[1]
    assert (result.stdout, result.stderr) == (f"{printed}\n", "")
