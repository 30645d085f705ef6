"""Decides what an undo does to each path, from snapshots alone. It changes nothing."""

import stat
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Literal, Protocol, TypeVar

from ...domain.paths import ROOT, RelativePath
from ...domain.undo import Reason
from ..history import trees
from ..history.entries import EMPTY_TREE, Entry, Kind
from ..history.store import ContentStore
from ..history.trees import Change, differs
from . import lines
from .item import Item

T = TypeVar("T")

_FORMATS = {Kind.FILE: stat.S_IFREG, Kind.DIRECTORY: stat.S_IFDIR, Kind.SYMLINK: stat.S_IFLNK}
_DIRECTORY = Entry(Kind.DIRECTORY, 0o755, hash=EMPTY_TREE)


def item_of(store: ContentStore, entry: Entry | None) -> Item | None:
    """Of an entry that was kept."""
    if entry is None:
        return None
    mode = _FORMATS[entry.kind] | entry.mode
    if entry.tree:
        return Item(mode)
    return Item(mode, entry.size, partial(store.stream, str(entry.hash)))


class RunWork(Protocol):
    """What a plan asks about the run."""

    def before(self, path: RelativePath) -> Entry | None: ...

    def doubt(self, change: Change) -> str | None: ...

    def is_forgotten(self, path: RelativePath, side: Literal["before", "after"]) -> bool: ...


class Plan:
    def __init__(
        self,
        store: ContentStore,
        now: str,
        run: RunWork,
        *,
        overwrite: bool,
        workdirs: Set[RelativePath] = frozenset(),
        busy: Set[RelativePath] = frozenset(),
    ) -> None:
        """`now` is the root of a snapshot of what is there.

        `workdirs` are those of other projects, and `busy` paths would not hold still.
        """
        self._store, self._now, self._run = store, now, run
        self._overwrite, self._workdirs, self._busy = overwrite, workdirs, busy
        self._trees = trees.Trees(store)
        self.targets: dict[RelativePath, Entry | None] = {}
        """What each path that changes is to hold. A directory's entries have their own."""
        self.merged: dict[str, bytes] = {}
        """Content that is not in the store yet, by its hash."""
        self.conflicts: dict[RelativePath, Reason] = {}
        self.not_kept: list[RelativePath] = []
        """Changes that cannot be undone, and are no reason to refuse the others."""

    def reverse(self, changes: Iterable[Change]) -> None:
        """`changes` has each directory before what is in it."""
        directories = []
        for change in changes:
            now = self.at(change.path)
            if not differs(change.before, now):
                continue
            if not change.kept:
                self.not_kept.append(change.path)
            elif self._decide(change, now):
                directories.append(change)
        for change in reversed(directories):
            self._remove_directory(change)

    def at(self, path: RelativePath) -> Entry | None:
        return self._trees.lookup(self._now, path)

    def items(self) -> dict[RelativePath, tuple[Item | None, Item | None]]:
        """What each path that changes holds, and is to hold."""
        return {
            path: (item_of(self._store, self.at(path)), self._item(target))
            for path, target in self.targets.items()
        }

    def _item(self, entry: Entry | None) -> Item | None:
        if entry and entry.hash in self.merged:
            return Item.of(stat.S_IFREG | entry.mode, self.merged[entry.hash])
        return item_of(self._store, entry)

    def _decide(self, change: Change, now: Entry | None) -> bool:
        """Returns whether a directory is to go, which depends on what stays in it."""
        path, found, left = change
        if now and not now.kept:
            return self._conflict(path, Reason.NOT_KEPT)
        if any(path.is_at_or_under(busy) for busy in self._busy):
            return self._conflict(path, Reason.CHANGING)
        if not self._overwrite and (doubt := self._run.doubt(change)):
            if change.listed or (found and left):
                return self._conflict(path, Reason(doubt))
            # Such a directory comes and goes with what is in it.
            return bool(left and now and now.tree)
        if found and not found.tree and not self._has(found, path, "before"):
            return self._conflict(path, Reason.FORGOTTEN)
        target = found
        if _is_tree(now) and _is_tree(found) and not _is_tree(left) and not self._overwrite:
            return False  # Someone has made the directory again.
        if differs(left, now) and not (_is_tree(left) and _is_tree(now) and not _is_tree(found)):
            if merged := self._merge(change, now):
                target = merged
            elif not self._overwrite:
                return self._conflict(path, Reason.CHANGED if now else Reason.DELETED)
        if _is_tree(now) and not _is_tree(target):
            return True
        if differs(now, target):
            self._put(path, target)
        return False

    def _has(self, entry: Entry, path: RelativePath, side: Literal["before", "after"]) -> bool:
        return self._store.has(str(entry.hash)) and not self._run.is_forgotten(path, side)

    def _merge(self, change: Change, now: Entry | None) -> Entry | None:
        """The file as it is, without the run's change. Its mode and its bytes merge apart."""
        path, found, left = change
        if not (found and left and now and found.kind is left.kind is now.kind is Kind.FILE):
            return None
        if (mode := _one_sided(left.mode, found.mode, now.mode)) is None:
            return None
        if hash := _one_sided(left.hash, found.hash, now.hash):
            return replace(found if hash == found.hash else now, mode=mode)
        if not self._has(left, path, "after"):
            return None
        items = (item_of(self._store, it) for it in (left, found, now))
        texts = [text for item in items if item and (text := item.lines()) is not None]
        if len(texts) < 3 or (data := lines.merge(*texts)) is None:
            return None
        self.merged[hash := sha256(data).hexdigest()] = data
        return Entry(Kind.FILE, mode, len(data), hash)

    def _put(self, path: RelativePath, target: Entry | None) -> None:
        parent, missing = path.parent, []
        while target and parent and not (holder := self._planned(parent)):
            missing.append(parent)
            parent = parent.parent
        if target and parent and not _is_tree(holder):
            self._conflict(path, Reason.NO_DIRECTORY)
            return
        for parent in missing:
            found = self._run.before(parent)
            mode = found.mode if found and found.tree else _DIRECTORY.mode
            self.targets[parent] = replace(_DIRECTORY, mode=mode)
        if target and target.tree:
            now = self.at(path)
            target = replace(target, hash=now.tree if now and now.tree else EMPTY_TREE)
        self.targets[path] = target

    def _planned(self, path: RelativePath) -> Entry | None:
        return self.targets[path] if path in self.targets else self.at(path)

    def _remove_directory(self, change: Change) -> None:
        path, found, left = change
        staying = dict(self._staying_under(path))
        if not found and _is_tree(left):
            if not staying and path not in self._workdirs:
                self.targets[path] = None
        elif not self._workdirs.isdisjoint([path, *staying]):
            self._conflict(path, Reason.WORKDIR)
        elif not all(entry.kept for entry in staying.values()):
            self._conflict(path, Reason.NOT_KEPT)
        elif staying and not self._overwrite:
            self._conflict(path, Reason.CHANGED)
        else:
            self.targets |= dict.fromkeys(staying)
            self._put(path, found)

    def _staying_under(self, top: RelativePath) -> Iterator[tuple[RelativePath, Entry]]:
        pending = [(top, self.at(top))]
        while pending:
            parent, directory = pending.pop()
            if directory and directory.tree:
                for name, entry in self._trees.children(directory.tree):
                    if self.targets.get(path := parent / name, entry):
                        yield path, entry
                        pending.append((path, entry))

    def _conflict(self, path: RelativePath, reason: Reason) -> bool:
        self.conflicts[path] = reason
        return False


def selected(changes: Iterable[Change], paths: list[RelativePath] | None) -> Iterator[Change]:
    """Those at or under the paths, and the directories above them that came or went with them."""
    wanted = {ROOT} if paths is None else set(paths)
    above = {path[:depth] for path in wanted for depth in range(len(path))}
    for change in changes:
        path = change.path
        is_implied = path in above and not change.listed and change.change != "modified"
        if is_implied or any(path[:depth] in wanted for depth in range(len(path) + 1)):
            yield change


def _is_tree(entry: Entry | None) -> bool:
    return bool(entry and entry.tree)


def _one_sided(base: T, ours: T, theirs: T) -> T | None:
    """The value after both changes, unless both changed it differently."""
    if base == ours:
        return theirs
    return ours if theirs in (base, ours) else None
