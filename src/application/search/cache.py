"""A cache of bounded size, for values that cost far more to load than to do without."""

import threading
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

IN_USE_SECONDS = 60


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
            now, others = monotonic(), [it for it in self._entries.items() if it[0] != key]
            excess = size + sum(entry.size for _, entry in others) - self._max_bytes
            idle = [it for it in others if now - it[1].used_at > IN_USE_SECONDS]
            if excess > sum(entry.size for _, entry in idle):
                self._entries.pop(key, None)
                return False
            for other, entry in sorted(idle, key=lambda it: it[1].used_at):
                if excess <= 0:
                    break
                del self._entries[other]
                excess -= entry.size
            self._entries[key] = Entry(value, size, now)
            return True

    def discard(self, is_unwanted: Callable[[V], bool]) -> None:
        with self._lock:
            for key in [key for key, it in self._entries.items() if is_unwanted(it.value)]:
                del self._entries[key]
