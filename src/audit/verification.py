"""The whole of `audit verify`: the hash chains, and then the content that their events name."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from ..application.workstead import Workstead
from ..store import log
from . import chain
from .checkpoint import Checkpoint

ContentCheck = Callable[[Workstead, str], tuple[int, list[str]]]
"""Reads one user's stored content. Returns the number of files, and the faults."""
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]


class Report(NamedTuple):
    intact: bool
    events: int
    chains: int
    erased: int
    faults: list[chain.Fault]
    files: int
    damaged: list[str]


def verify(
    workstead: Workstead,
    against: Checkpoint | None,
    check_content: ContentCheck,
    progress: Progress = lambda label, total: nullcontext(lambda count: None),
) -> Report:
    with (
        workstead.database.snapshot() as reader,
        progress("Verifying", log.head(reader)) as advance,
    ):
        verdict = chain.verify(reader, against, advance)
    uids, files, damaged = log.users(workstead.database), 0, []
    with progress("Reading content", len(uids)) as advance:
        for uid in uids:
            checked, faults = check_content(workstead, uid)
            files += checked
            damaged += faults
            advance(1)
    return Report(not (verdict.faults or damaged), *verdict, files, damaged)
