"""What a benchmark runs on: an empty home and database, real servers, and a way to compare."""

import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.wire import Wire
from tests.support import postgres
from tests.support.server import Server
from workstead.bootstrap import bootstrap
from workstead.domain.identity import Caller, Interface, Role
from workstead.settings import Settings


@dataclass
class Result:
    measure: str
    figures: str
    value: float
    target: float | None = None
    unit: str = "×"
    at_least: bool = False

    def row(self, database):
        target = verdict = ""
        if self.target is not None:
            met = self.value >= self.target if self.at_least else self.value <= self.target
            target = f"{'≥' if self.at_least else '≤'} {self.target} {self.unit}".strip()
            verdict = "met" if met else "**missed**"
        value = f"{self.value:.2f} {self.unit}".strip()
        return f"| {self.measure} | {database} | {self.figures} | {value} | {target} | {verdict} |"


def ratio(measure, ours, floor, target=None):
    """Of two times in seconds."""
    scale, unit = (1, "s") if floor >= 0.5 else (1000, "ms")
    figures = f"{ours * scale:.2f} / {floor * scale:.2f} {unit}"
    return Result(measure, figures, ours / floor, target)


def medians(*actions, rounds=40, burst=25, warm_up=2):
    """Each action's median time. They take turns, so that drift in the machine hits all alike."""
    samples = [[] for _ in actions]
    for number in range(-warm_up, rounds):
        for action, times in zip(actions, samples, strict=True):
            for _ in range(burst):
                start = time.perf_counter()
                action()
                if number >= 0:
                    times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in samples]


def repeated(wire, method, target, document=None):
    request = wire.encode(method, target, document)
    return lambda: wire.send(request)


def memory_megabytes(pid, field="VmRSS"):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def caller(uid):
    return Caller(Role.USER, uid, uid, None, Interface.CLI)


@dataclass
class Site:
    """One empty installation."""

    home: Path
    database_url: str | None

    def open(self, **settings):
        return bootstrap(Settings(home=self.home, database_url=self.database_url, **settings))

    def serve(self, **options):
        return Server(self.home, self.database_url, **options)

    @contextmanager
    def floor(self):
        location = self.database_url or str(self.home.parent / "floor.db")
        with socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
            process = subprocess.Popen(
                [sys.executable, "-m", "benchmarks.floor", str(listener.fileno())],
                env={**os.environ, "FLOOR_DATABASE": location},
                pass_fds=[listener.fileno()],
            )
            try:
                yield Wire(listener.getsockname()[1])
            finally:
                process.terminate()
                process.wait()


def wire_to(server, uid):
    return Wire(int(server.url.rpartition(":")[2]), server.command.token(uid))


@contextmanager
def sites(database, scratch):
    """A function that makes empty installations on this kind of database, with fsync on."""
    with ExitStack() as stack:
        url = stack.enter_context(postgres.postgres_url()) if database == "postgresql" else None

        def new_site():
            directory = tempfile.mkdtemp(dir=scratch)
            schema = url and stack.enter_context(postgres.empty_schema(url))
            return Site(Path(directory, "home"), schema)

        yield new_site
