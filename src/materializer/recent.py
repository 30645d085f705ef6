"""Keeps in memory, for a short time, what the next page of a long list will need again."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")


class Recent(Generic[T]):
    """A cache for all threads. It empties by itself, so an erased user's names do not linger."""

    def __init__(self, max_bytes: int, size_of: Callable[[T], int], seconds: float = 60) -> None:
        self._values: TTLCache[Hashable, T] = TTLCache(max_bytes, seconds, getsizeof=size_of)
        self._lock = threading.Lock()
        self._is_timed = False

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            return self._values.get(key)

    def put(self, key: Hashable, value: T) -> None:
        with self._lock:
            if self._values.getsizeof(value) <= self._values.maxsize:
                self._values[key] = value
                if not self._is_timed:
                    self._expire_later()

    def _expire_later(self) -> None:
        self._is_timed = True
        timer = threading.Timer(self._values.ttl / 4, self._expire)
        timer.daemon = True
        timer.start()

    def _expire(self) -> None:
        with self._lock:
            self._values.expire()
            self._is_timed = False
            if self._values:
                self._expire_later()
