"""A real server for tests, which leaves nothing behind."""

import os
import re
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import httpx2

START_SECONDS = 120
STOP_SECONDS = 20
_SERVING = re.compile(r"Workstead is serving on (http://\S+:\d+)\s")


class TemporaryServer:
    """Runs `workstead serve` on a free port, with a new home, for the length of a `with` block.

    It ignores the environment's `WORKSTEAD_*` settings, which may name real data, and takes
    `settings` instead. It has no embedding model, so it downloads nothing and searches by keyword.
    """

    url: str
    token: str
    """A service's."""
    home: Path

    def __init__(self, settings: Mapping[str, str] | None = None) -> None:
        self._settings = {"WORKSTEAD_EMBEDDING_MODEL": "none", **(settings or {})}

    def __enter__(self) -> Self:
        self._executable = _executable()
        with ExitStack() as stack:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="workstead-"))
            self.home, self._log = Path(scratch, "home"), Path(scratch, "log")
            self.token = self.command("token", "create", "--role", "service").strip()
            process = subprocess.Popen(
                [self._executable, "serve", "--host", "127.0.0.1", "--port", "0"],
                env=self._environment(),
                cwd=scratch,
                stdin=subprocess.DEVNULL,
                stdout=stack.enter_context(self._log.open("w")),
                stderr=subprocess.STDOUT,
            )
            stack.callback(_stop, process)
            self.url = self._url_when_ready(process)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def command(self, *arguments: str) -> str:
        """Run `workstead` on this server's home, and return what it prints."""
        result = subprocess.run(
            [self._executable, *arguments],
            env=self._environment(),
            cwd=self.home.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise RuntimeError(f"`workstead {' '.join(arguments)}` failed:\n{result.stderr}")
        return result.stdout

    def _environment(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.upper().startswith("WORKSTEAD_")}
        return kept | self._settings | {"WORKSTEAD_HOME": str(self.home)}

    def _url_when_ready(self, process: subprocess.Popen[bytes]) -> str:
        deadline = time.monotonic() + START_SECONDS
        with httpx2.Client(trust_env=False) as http:
            while process.poll() is None and time.monotonic() < deadline:
                if serving := _SERVING.search(self._log.read_text(errors="replace")):
                    with suppress(httpx2.TransportError):
                        if http.get(f"{serving[1]}/readyz").is_success:
                            return serving[1]
                time.sleep(0.05)
        raise RuntimeError(f"The server did not start:\n{self._log.read_text(errors='replace')}")


def _executable() -> str:
    """The one beside this Python, whose environment need not be activated, or one on the PATH."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    if (found := shutil.which("workstead", path=path)) is None:
        raise RuntimeError(
            "A test server needs the `workstead` command, which workstead-client does not bring. "
            "Install the `workstead` package in this environment, or put the command on the PATH."
        )
    return os.path.abspath(found)


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
