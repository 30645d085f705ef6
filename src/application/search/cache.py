"""A cache of bounded size, for values that cost far more to load than to do without."""

import threading
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

IN_USE_SECONDS = 60
SPARE_SHARE = 0.05


@dataclass(slots=True)
class Entry(Generic[V]):
    value: V
    size: int
    used_at: float


class Cache(Generic[K, V]):
    """The least recently used values make room, but never one that is in use.

    Otherwise searches that need more than fits would each push out what the next one needs.
    With a `WeakKeyDictionary` as its `entries`, a value goes when its key does.
    """

    def __init__(self, max_bytes: int, entries: MutableMapping[K, Entry[V]]) -> None:
        self._max_bytes, self._entries, self._lock = max_bytes, entries, threading.Lock()
        self._bytes = 0
        """Values that went with their keys still count, until room has to be made."""

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, key: K) -> V | None:
        if (entry := self._entries.get(key)) is None:
            return None
        entry.used_at = monotonic()
        return entry.value

    def offer(self, key: K, value: V, size: int) -> bool:
        """Whether it is kept. If not, neither is the key's earlier value."""
        with self._lock:
            earlier = self._entries.get(key)
            growth = size - (earlier.size if earlier else 0)
            if self._bytes + growth > self._max_bytes and not self._make_room(key, growth):
                self._remove(key)
                return False
            self._entries[key] = Entry(value, size, monotonic())
            self._bytes += growth
            return True

    def discard(self, is_unwanted: Callable[[V], bool]) -> None:
        with self._lock:
            for key in [key for key, it in self._entries.items() if is_unwanted(it.value)]:
                self._remove(key)

    def _make_room(self, key: K, growth: int) -> bool:
        """This visits every entry while all users wait, so it frees enough for many offers."""
        entries, in_use_since = list(self._entries.items()), monotonic() - IN_USE_SECONDS
        self._bytes = sum(entry.size for _, entry in entries)
        idle = [it for it in entries if it[1].used_at < in_use_since and it[0] != key]
        if self._bytes + growth - sum(entry.size for _, entry in idle) > self._max_bytes:
            return False
        for other, _ in sorted(idle, key=lambda it: it[1].used_at):
            if self._bytes + growth <= (1 - SPARE_SHARE) * self._max_bytes:
                break
            self._remove(other)
        return True

    def _remove(self, key: K) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= entry.size
