"""A clock that moves only when a test moves it."""

from datetime import UTC, datetime, timedelta


class Clock:
    def __init__(self, now=datetime(2026, 3, 14, 9, 26, 53, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        return self.now

    def set(self, now):
        self.now = now

    def advance(self, **duration):
        self.now += timedelta(**duration)
