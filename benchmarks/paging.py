"""Paging through one directory of 200,000 files, against one of 20,000, from two workers."""

import os
import random
import time
from copy import copy
from functools import partial
from itertools import cycle
from urllib.parse import urlencode

from benchmarks.rig import Result, wire_to
from benchmarks.runs import Project

SIZES = 20_000, 200_000


def _leave(project):
    pass


def _write(project):
    for number in (random.randrange(SIZES[1]) for _ in range(10)):
        (path := project.workdir / f"files/Report {number}.tmp").touch()
        path.rename(path.with_suffix(".new"))


LISTS = {
    "a directory": ("tree", {}, _leave),
    "it in natural order": ("tree", {"order": "natural"}, _leave),
    "it recursively, with a glob": ("tree", {"recursive": "true", "glob": "*7.txt"}, _leave),
    "grep's matches there": ("grep", {"pattern": "needle"}, _leave),
    "it with 10 new files before each page": ("tree", {}, _write),
}


def paging(new_site):
    """Each list starts with the directory unread, so its time includes each worker's sorting."""
    with new_site().serve(workers=2) as server:
        users = {size: _user(server, size) for size in SIZES}
        for name, (route, query, before_each) in LISTS.items():
            times = []
            for project, wires, _ in users.values():
                _make_unread(project)
                target = f"{project.files}/{route}"
                query = query | {"path": "files"}
                times.append(_per_item(wires, target, query, partial(before_each, project)))
            yield _result(name, *times)
        times = [_per_item(wires, f"/v1/runs/{id}/changes", {}) for _, wires, id in users.values()]
        yield _result("the changes of the run that made them", *times)


def _user(server, size):
    """A project, connections that take turns, and the run that made the files."""
    project = Project(server, uid := f"user{size}")
    run = project.start()
    (project.workdir / "files").mkdir()
    for number in range(size):
        # Hard links are quick to make. One file in ten has a match.
        original = project.workdir / f"{number % 10}.original"
        if number < 10:
            original.write_text("hay\n" if number else "needle\n")
        os.link(original, f"{project.workdir}/files/Report {number}.txt")
    project.finish(run)
    wire = wire_to(server, uid)
    return project, [copy(wire) for _ in range(6)], run


def _make_unread(project):
    """By more changes than a worker follows one by one."""
    one, other = (f"{project.workdir}/files/Report {name}.txt" for name in ("1", "one"))
    for _ in range(4200):
        os.rename(one, other)
        os.rename(other, one)


def _per_item(wires, route, query, before_each=lambda: None):
    seconds, items, turns = 0, 0, cycle(wires)
    while True:
        before_each()
        start = time.perf_counter()
        page = next(turns)("GET", f"{route}?{urlencode(query)}")
        seconds, items = seconds + time.perf_counter() - start, items + len(page["items"])
        if not page["next_cursor"]:
            return seconds / items
        query = query | {"cursor": page["next_cursor"]}


def _result(name, small, large):
    figures = f"{large * 1e6:.1f} / {small * 1e6:.1f} µs"
    return Result(f"Paging {name}, per item, at 200,000 / 20,000", figures, large / small, 1.5)
