"""Grep over HTTP, against `grep -rE` in the same files."""

import subprocess
from functools import partial
from urllib.parse import urlencode

from benchmarks.rig import medians, ratio, wire_to
from benchmarks.source_trees import copy_files

PATTERNS = {
    "a rare literal": "frobnicate_widget",
    "a regex with a literal": r"def [a-z_]+_widget\(",
    "a regex with none": r"[A-Z]{3}-[0-9]{4}-[a-z]+[0-9]",
}
NEEDLES = "def frobnicate_widget(ticket='ABC-1234-fix2'):\n"


def grep_files(new_site, trees):
    with new_site().serve() as server:
        wire = wire_to(server, "ann")
        wire("POST", "/v1/workspace/directory", {"path": "code"})
        code = server.command.workspace("ann") / "code"
        copy_files(trees, code, 19_999)
        (code / "needles.py").write_text(NEEDLES)
        for name, pattern in PATTERNS.items():
            ours = partial(wire, "GET", f"/v1/workspace/grep?{urlencode({'pattern': pattern})}")
            # The C locale is grep's fastest. Sent to /dev/null, it would stop at the first match.
            command = ["env", "LC_ALL=C", "grep", "-rEI", pattern, code]
            theirs = partial(subprocess.run, command, capture_output=True, check=True)
            page = ours()
            if page["stopped"] or len(page["items"]) != theirs().stdout.count(b"\n"):
                raise RuntimeError(f"The two searches for {name} differ.")
            times = medians(ours, theirs, rounds=5, burst=1, warm_up=0)
            yield ratio(f"Grep in 20,000 files for {name} / grep -rE", *times, 2)
