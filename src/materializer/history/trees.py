"""Reading, comparing and editing snapshots. A root is the hash of a snapshot's top directory."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import replace as with_fields
from functools import lru_cache, partial
from itertools import takewhile
from typing import Literal, NamedTuple

from ...domain.paths import ROOT, RelativePath
from ..recent import Recent
from .entries import EMPTY_TREE, Entry, Kind, Records, encode, read_records
from .store import ContentStore, Writer, storage_errors

_NEW_DIRECTORY = Entry(Kind.DIRECTORY, 0o755, hash=EMPTY_TREE)

# Each page of a run's changes needs the same large directories. A hash never goes stale.
_LARGE = 1000
_RECORDS = Recent[Records](128 * 1024**2, lambda it: 180 * len(it) + sum(map(len, it)))
_DIFFERING = Recent[list[str]](32 * 1024**2, lambda it: 64 * len(it) + sum(map(len, it)))


class Change(NamedTuple):
    path: RelativePath
    before: Entry | None
    after: Entry | None

    @property
    def change(self) -> Literal["added", "modified", "deleted"]:
        return "added" if not self.before else "modified" if self.after else "deleted"

    @property
    def entry(self) -> Entry:
        """As it was left, or as it was found if it was deleted."""
        entry = self.after or self.before
        assert entry
        return entry

    @property
    def kept(self) -> bool:
        """Whether both sides are known in full."""
        return all(side.kept for side in (self.before, self.after) if side)

    @property
    def listed(self) -> bool:
        """Whether people are shown it. A directory with entries is implied by those."""
        return any(side.tree in (None, EMPTY_TREE) for side in (self.before, self.after) if side)


class Trees:
    """Looks up many paths in snapshots, reading each directory once."""

    def __init__(self, store: ContentStore) -> None:
        self.store = store
        self._records = lru_cache(maxsize=256)(partial(_records, store))

    def lookup(self, root: str, path: RelativePath) -> Entry | None:
        return self.below(with_fields(_NEW_DIRECTORY, hash=root), path)

    def below(self, entry: Entry | None, path: tuple[str, ...]) -> Entry | None:
        """Inside a directory that was not kept, it gives that directory's entry."""
        for name in path:
            if entry is None or is_unknown(entry):
                break
            found = self._records(entry.tree).get(name)
            entry = Entry.unpack(found) if found else None
        return entry

    def children(self, tree: str) -> Iterator[tuple[str, Entry]]:
        return ((name, Entry.unpack(found)) for name, found in self._records(tree).items())


def is_unknown(entry: Entry | None) -> bool:
    """Whether it is a directory whose contents were not kept."""
    return entry is not None and entry.kind is Kind.DIRECTORY and not entry.kept


def lookup(store: ContentStore, root: str, path: RelativePath) -> Entry | None:
    """None if the snapshot knows that nothing was there.

    A path inside a directory that was not kept gives that directory's entry: check `kept`.
    """
    return Trees(store).lookup(root, path)


def compare(
    store: ContentStore,
    before: str,
    after: str,
    *,
    under: RelativePath = ROOT,
    past: RelativePath = ROOT,
) -> Iterator[Change]:
    """What differs, lazily: names in byte order, and a directory before what is in it.

    A directory is a change if it came, went, or has another mode. Filter by `listed` for people.
    Nothing is reported inside a directory that either side did not keep.
    `under` limits it to one path and all below. `past` resumes after that path, for paging.
    """
    names: list[str] = []

    def level(
        old: str | None, new: str | None, depth: int, resuming: bool
    ) -> tuple[Iterator[tuple[str, Entry | None, Entry | None]], bool]:
        """Its entries, and whether it lies on the way to `past`."""
        starts = under[depth : depth + 1] + (past[depth : depth + 1] if resuming else ())
        pairs = _differing(store, old, new, max(map(os.fsencode, starts), default=b""))
        if depth < len(under):
            pairs = takewhile(lambda pair: pair[0] == under[depth], pairs)
        return pairs, resuming

    levels = [level(before, after, 0, True)]
    while levels:
        pairs, resuming = levels[-1]
        depth = len(levels) - 1
        for name, old, new in pairs:
            seen = resuming and depth < len(past) and name == past[depth]
            names[depth:] = [name]
            if not seen and depth + 1 >= len(under) and differs(old, new):
                yield Change(RelativePath(names), old, new)
            trees = old.tree if old else None, new.tree if new else None
            if trees[0] != trees[1] and not (is_unknown(old) or is_unknown(new)):
                levels.append(level(*trees, depth + 1, seen))
                break
        else:
            levels.pop()


def differs(old: Entry | None, new: Entry | None) -> bool:
    """Whether the entry itself changed, leaving aside what a kept directory holds."""
    if not (old and new):
        return old is not new
    if (old.kind, old.mode, old.size) != (new.kind, new.mode, new.size):
        return True
    if not (old.kept and new.kept):
        return old.signature != new.signature
    return old.kind is not Kind.DIRECTORY and old.hash != new.hash


def replace(writer: Writer, root: str, entries: Mapping[RelativePath, Entry | None]) -> str:
    """A durable root like this one, with each path given that entry, or removed for None.

    Missing parents are made, with mode 755. A path inside a directory that was not kept is passed
    by, so that the rest of that directory stays unknown. Shorter paths are applied first.
    """
    top = _Edited(read_records(writer.store, root), _NEW_DIRECTORY)
    opened: list[tuple[_Edited, str, _Edited]] = []
    for path in sorted(entries, key=len):
        entry, here = entries[path], top
        for name in path.parent:
            if name not in here.below:
                found = Entry.unpack(here.records[name]) if name in here.records else None
                if is_unknown(found) or not (entry or (found and found.tree)):
                    break
                found = found if found and found.tree else _NEW_DIRECTORY
                here.below[name] = _Edited(read_records(writer.store, found.tree), found)
                opened.append((here, name, here.below[name]))
            here = here.below[name]
        else:
            if entry:
                here.records[path.name] = entry.pack()
            else:
                here.records.pop(path.name, None)
    with storage_errors():
        for parent, name, edited in reversed(opened):
            tree = writer.add(encode(edited.records))[0].hex()
            parent.records[name] = with_fields(edited.entry, hash=tree).pack()
    return writer.put(encode(top.records)).hash


class _Edited:
    def __init__(self, records: Records, entry: Entry) -> None:
        self.records, self.entry = records, entry
        self.below: dict[str, _Edited] = {}


def _records(store: ContentStore, tree: str | None) -> Records:
    """Shared between requests, so not to be changed. A tree that was swept is not given out."""
    key = store.directory, tree
    if tree and (records := _RECORDS.get(key)) and store.has(tree):
        return records
    if len(records := read_records(store, tree)) >= _LARGE:
        _RECORDS.put(key, records)
    return records


def _differing(
    store: ContentStore, before: str | None, after: str | None, first: bytes
) -> Iterator[tuple[str, Entry | None, Entry | None]]:
    if before == after:
        return
    old, new = _records(store, before), _records(store, after)
    if (names := _DIFFERING.get(key := (store.directory, before, after))) is None:
        names = [name for name, record in new.items() if old.get(name) != record]
        names += old.keys() - new.keys()
        names.sort(key=os.fsencode)
        if len(names) >= _LARGE:
            _DIFFERING.put(key, names)
    for at in range(bisect_left(names, first, key=os.fsencode), len(names)):
        name = names[at]
        yield (
            name,
            Entry.unpack(old[name]) if name in old else None,
            Entry.unpack(new[name]) if name in new else None,
        )
