"""A file's earlier contents, from writes through the API and from runs' snapshots.

A version's number is twice its event's position, or one less for what a write replaced. So it
never changes, whatever expires around it.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from heapq import merge
from itertools import groupby, islice
from typing import NamedTuple
from uuid import uuid4

from ...domain.errors import HistoryExpired, InvalidPath, PathNotFound
from ...domain.file_change import FileChange, FileHistoryForgotten, PathSpan, relative_to
from ...domain.identity import run_actor, run_of
from ...domain.paging import Page, Window
from ...domain.paths import RelativePath
from ...domain.policy import Action
from ...domain.preconditions import Expected
from ...materializer import maintenance
from ...materializer.history.entries import Kind
from ...materializer.history.store import ContentStore
from ...materializer.history.trees import Trees
from ...materializer.trash import Trash
from ...projections import file_events, forgotten, run_snapshots
from ...store import log
from ..commit.unit_of_work import Outcome, UnitOfWorkFactory
from ..history import marking
from ..history.destroying import destroy_due
from ..history.retention import Retention
from . import moves
from .roots import Roots, RootSelector

Numbering = Callable[[str, str, int], int | None]
"""Gives the latest version of a path that had a hash by a position in the log."""


class Version(NamedTuple):
    version: int
    size: int
    time: str
    actor: str | None
    run_id: str | None
    hash: str | None
    """None if its content was not kept, has expired or was forgotten."""


class _Absent(NamedTuple):
    """A snapshot without the file. It lets a merge move on without reading all the older ones."""

    version: int


class FileVersions:
    def __init__(self, uow_factory: UnitOfWorkFactory, roots: Roots, retention: Retention) -> None:
        self._uow_factory, self._roots, self._retention = uow_factory, roots, retention
        self._database, self._home = uow_factory.database, uow_factory.users.home

    def listed(self, selector: RootSelector, path: str, window: Window) -> Page[Version]:
        selector.authorize(Action.READ)
        [before] = window.after(int) or [None]
        found = _without_repeats(self._versions(selector, path, before), selector.since)
        return window.page(list(islice(found, window.limit + 1)), lambda it: [it.version])

    def open(self, selector: RootSelector, path: str, number: int) -> tuple[ContentStore, str, str]:
        """Where its content is, that content's hash, and its time."""
        selector.authorize(Action.READ_CONTENT)
        versions = self._versions(selector, path, before=number + 1)
        found = next(
            _without_repeats(versions, selector.since) if selector.since else versions, None
        )
        if found is None or found.version != number:
            raise PathNotFound(f"'{path}' has no version {number}. List its versions.")
        if found.hash is None:
            raise HistoryExpired(
                f"Version {number} of '{path}' has passed its retention, was forgotten, or was "
                "never kept."
            )
        return self._store(selector.caller.uid), found.hash, found.time

    def numbering(self, selector: RootSelector) -> Numbering:
        """For asking about many paths, with each directory of a snapshot read once."""
        selector.authorize(Action.READ)
        trees = Trees(self._store(selector.caller.uid))

        def number_of(path: str, hash: str, position: int) -> int | None:
            versions = self._versions(selector, path, 2 * position + 1, trees)
            found = _without_repeats(versions, selector.since)
            return next((it.version for it in found if it.hash == hash), None)

        return number_of

    def forget(self, selector: RootSelector, text: str, expected: Expected = None) -> Outcome[None]:
        selector.authorize(Action.FORGET)
        if not text:
            raise InvalidPath("Give the path to forget. For all of the history, give '/'.")
        path, uid = self._roots.in_workspace(selector, text).escaped, selector.caller.uid
        places = self._home.of(uid)
        with maintenance.allow_removal(self._home), Trash(places) as trash:
            with self._uow_factory.open(selector.caller) as uow:
                moves.finish_interrupted(uow)
                if expected:  # It has no ETag, and may have changed at any moment.
                    expected.require("The history", "history", uow.now.timestamp())
                span = PathSpan(path=path, through=log.head(self._database))
                names = file_events.earlier_names(self._database, uid, span, inside=True)
                names = [it for it in names if relative_to(path, it.path) is None]
                trash.leave_reminder(id := str(uuid4()))
                uow.commit(FileChange.record(FileHistoryForgotten, id, path, earlier_names=names))
            destroy_due(self._uow_factory, uid, trash)
        return uow.outcome(None)

    def _versions(
        self, selector: RootSelector, text: str, before: int | None, trees: Trees | None = None
    ) -> Iterator[Version]:
        """All that each event saw of the file, under any of its names, the newest first."""
        if not RelativePath.parse_escaped(text):
            raise InvalidPath(
                "The root is a directory. Give a file's path in the parameter 'path'."
            )
        uid, head = selector.caller.uid, log.head(self._database)
        own = PathSpan(path=self._roots.in_workspace(selector, text).escaped, through=head)
        names = [own, *file_events.earlier_names(self._database, uid, own, inside=False)]
        if selector.caller.run:
            workdir = str(self._roots.in_workspace(selector))
            names = [it for it in names if relative_to(workdir, it.path)]
        # A run's first snapshot is read too, to tell which content is older than the run.
        first = selector.since - 1
        last = head if before is None else min(before // 2, head)
        spans = [
            PathSpan(path=it.path, after=max(it.after, first), through=min(it.through, last))
            for it in names
        ]
        gone = forgotten.of_user(self._database, uid)
        seen = partial(self._seen, trees or Trees(self._store(uid)))
        sources = [read(uid, it, gone) for it in spans for read in (self._written, seen)]
        versions = merge(*sources, key=lambda it: it.version, reverse=True)
        present = (it for it in versions if isinstance(it, Version))
        return (it for it in present if before is None or it.version < before)

    def _written(self, uid: str, span: PathSpan, gone: list[PathSpan]) -> Iterable[Version]:
        store, kept_from = self._store(uid), self._retention.kept_from()
        for row in file_events.writes_to(self._database, uid, span):
            is_kept = row.time >= kept_from and not any(
                it.covers(row.path, row.position) for it in gone
            )
            sides = (
                (2 * row.position, row.content, row.actor, run_of(row.credential)),
                (2 * row.position - 1, row.previous, None, None),
            )
            for number, content, actor, run_id in sides:
                if content:
                    # It may have been given up for space.
                    hash = (
                        content.hash
                        if is_kept and content.hash and store.has(content.hash)
                        else None
                    )
                    yield Version(number, content.size, row.time, actor, run_id, hash)

    def _seen(
        self, trees: Trees, uid: str, span: PathSpan, gone: list[PathSpan]
    ) -> Iterable[Version | _Absent]:
        kept_from = self._retention.kept_from()
        for row, is_kept in run_snapshots.covering(self._database, uid, span, kept_from):
            path = RelativePath.from_escaped(relative_to(row.workdir_path, span.path) or "")
            # What a run found at its start is nobody's that Workstead knows of.
            actor, run_id = (
                (None, None) if row.kind == "first" else (run_actor(row.run_id), row.run_id)
            )
            size, hash = 0, None
            if is_kept and not any(map(path.is_at_or_under, marking.forgotten_in(row, gone))):
                try:
                    entry = trees.lookup(row.root, path) if row.root else None
                    if entry is None or entry.kind is not Kind.FILE:
                        yield _Absent(2 * row.position)
                        continue
                    size, hash = entry.size, entry.hash
                except HistoryExpired:
                    pass  # A step that was given up for space.
            yield Version(2 * row.position, size, row.created_at, actor, run_id, hash)

    def _store(self, uid: str) -> ContentStore:
        return ContentStore(self._home.of(uid).history)


def _without_repeats(versions: Iterable[Version], since: int) -> Iterator[Version]:
    """Those that can be read. Content that several events saw in a row is the first one's."""
    for _, same in groupby((it for it in versions if it.hash), lambda it: it.hash):
        if (first := min(same, key=lambda it: it.version)).version > 2 * since:
            yield first
