"""Runs over HTTP, against a shadow git repository of the same files."""

import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.rig import Result, memory_megabytes, ratio, wire_to
from benchmarks.source_trees import ShadowGit, append, copy_files, disk_megabytes

EDITS = 10


class Project:
    """A user's only project, with a conversation to start runs in."""

    def __init__(self, server, uid):
        self._wire = wire_to(server, uid)
        conversation = self._wire("POST", "/v1/conversations", {})["id"]
        path = self._wire("GET", f"/v1/conversations/{conversation}/workdir")["workdir_path"]
        workspace = server.command.workspace(uid)
        self.workdir, self.history = workspace / path, workspace.parent / "history"
        self.files = f"/v1/conversations/{conversation}/workspace"
        self._runs = f"/v1/conversations/{conversation}/runs"

    def start(self):
        return self._wire("POST", self._runs, {})["id"]

    def finish(self, id):
        self._wire("POST", f"/v1/runs/{id}/finish")

    def run(self, work):
        """How many files the work changed, and were kept."""
        id = self.start()
        work()
        self.finish(id)
        return sum(it["kept"] for it in self._wire("GET", f"/v1/runs/{id}/changes")["items"])


def runs(new_site, trees):
    with new_site().serve() as server:
        firsts = []
        for uid in ("ann", "bob", "cy"):
            project = Project(server, uid)
            files = copy_files(trees, project.workdir, 20_000)
            git = _git_beside(project)
            firsts.append((_first_snapshot(project), _seconds(git.snapshot)))
        ours, theirs = map(statistics.median, zip(*firsts, strict=True))
        yield ratio("First snapshot of 20,000 files / git", ours, theirs, 0.33)
        ours, theirs = disk_megabytes(project.history), disk_megabytes(git.directory)
        figures = f"{ours:.0f} / {theirs:.0f} MB, of {disk_megabytes(project.workdir):.0f} MB"
        yield Result("Its disk / git's", figures, ours / theirs, 0.75)
        yield ratio("A whole run there / git", *_whole_runs((project, files), (git, files)), 0.7)

        project = Project(server, "dee")
        files = copy_files(trees, project.workdir, 20)
        times = _whole_runs((project, files), (_git_beside(project), files))
        yield ratio("A whole run in 20 files / git", *times, 1)
        yield _writes_during_first_snapshot(server, trees)


def large_workdir(new_site, trees):
    with new_site().serve() as server:
        small, large = Project(server, "ann"), Project(server, "bob")
        few = copy_files(trees, small.workdir, 20_000)
        many = copy_files(trees, large.workdir, 200_000)
        for name, (ours, base) in {
            "First snapshot": (_first_snapshot(large), _first_snapshot(small)),
            "A whole run": _whole_runs((large, many), (small, few), rounds=7),
        }.items():
            yield ratio(f"{name}, per 20,000 files, at 200,000 / 20,000", ours / 10, base, 1.3)
        peak = memory_megabytes(server.pid, "VmHWM")
        yield Result("The worker's peak memory", f"{peak:.0f} MB", peak, 300, "MB")


def appends(new_site):
    """The bytes are random, so that compression hides nothing."""
    with new_site().serve() as server:
        project, random_bytes, sizes = Project(server, "ann"), random.Random(0).randbytes, []
        file = project.workdir / "large.bin"
        file.write_bytes(random_bytes(200 * 1024**2))
        for _ in range(100):
            _require(1, project.run(partial(append, file, random_bytes(1024))))
            sizes.append(disk_megabytes(project.history))
        measure = "History's growth over 100 runs that append 1 KB to 200 MB"
        figures = f"{sizes[0]:.0f} MB, then {sizes[-1]:.0f} MB"
        yield Result(measure, figures, sizes[-1] - sizes[0], 50, "MB")


def _writes_during_first_snapshot(server, trees):
    project, wire, waits = Project(server, "eve"), wire_to(server, "eve"), []
    copy_files(trees, project.workdir, 20_000)
    with ThreadPoolExecutor(1) as thread:
        starting = thread.submit(project.start)
        while not starting.done():
            # An upload stores its content in the history that the snapshot is filling.
            upload = partial(wire, "PUT", f"/v1/workspace/file?path={len(waits)}.txt", len(waits))
            waits += map(_seconds, (upload, partial(wire, "POST", "/v1/conversations", {})))
        starting.result()
    measure = "The user's longest write during a first snapshot"
    return Result(measure, f"{len(waits)} writes, none failed", max(waits), 1, "s")


def _whole_runs(*sides, rounds=21):
    """Each side's median. They take turns, and each start finds the files as it last saw them."""
    choose, samples = random.Random(0).sample, [[] for _ in sides]
    for _ in range(rounds):
        for (side, files), times in zip(sides, samples, strict=True):
            side.run(lambda: None)
            edit = partial(_edit, choose(files, EDITS))
            start = time.perf_counter()
            changed = side.run(edit)
            times.append(time.perf_counter() - start)
            _require(EDITS, changed)
    return [statistics.median(times) for times in samples]


def _edit(files):
    for file in files:
        append(file, b"\n# Edited at %d.\n" % time.time_ns())


def _first_snapshot(project):
    start = time.perf_counter()
    id = project.start()
    seconds = time.perf_counter() - start
    project.finish(id)
    return seconds


def _git_beside(project):
    return ShadowGit(Path(tempfile.mkdtemp(dir=project.history.parents[3])), project.workdir)


def _seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _require(expected, changed):
    if changed != expected:
        raise RuntimeError(f"{expected} files were changed, but {changed} were listed.")
