"""A whole command, from starting its process to its exit, against a Python that does nothing."""

import subprocess
import sys
from functools import partial

from benchmarks.rig import medians, ratio
from tests.support.server import EXECUTABLE, Command


def command_line(new_site):
    site = new_site()
    checkout = site.home.with_name("checkout")
    checkout.mkdir()
    (checkout / "notes.md").write_text("Reports go out on Fridays.\n")
    # Bytecode is cached, as it is for a package that pip has installed.
    env = Command(site.home, site.database_url).env | {
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(site.home.with_name("bytecode")),
    }

    def run(*command):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "check": True}
        return subprocess.run(command, env=env, cwd=checkout, text=True, **options).stdout.strip()

    def compared(name, *arguments):
        sides = partial(run, EXECUTABLE, *arguments), partial(run, sys.executable, "-c", "pass")
        times = medians(*sides, rounds=9, burst=1, warm_up=1)
        return ratio(f"`workstead {name}` / `python -c pass`", *times)

    run("git", "init")
    run(EXECUTABLE, "knowledge", "add", "notes.md")
    yield compared("--help", "--help")
    yield compared("run -- true", "run", "--", "true")
    yield compared("knowledge search", "knowledge", "search", "reports")
    yield compared("runs step", "runs", "step", run(EXECUTABLE, "runs", "start"))
