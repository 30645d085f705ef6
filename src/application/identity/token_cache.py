"""Tokens that were looked up within the last second, which saves most requests a query."""

import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...domain.paths import ROOT
from ...materializer.fs.directory import translate_errors
from ...store.tokens import Token

LIFETIME_SECONDS = 1


class TokenCache:
    """A revocation rewrites a file in the home, and that empties every process's cache at once."""

    def __init__(self, signal: Path) -> None:
        self._signal = signal
        self._valid_for: tuple[bytes, int] | None = None
        self._tokens: dict[str, Token] = {}

    def find(self, secret: str) -> Token | None:
        return self._current().get(secret)

    def fetch(self, secret: str, look_up: Callable[[], Token | None]) -> Token | None:
        # Taken first: a revocation during the look-up then discards what it finds.
        tokens = self._current()
        if token := look_up():
            tokens[secret] = token
        return token

    def clear_everywhere(self) -> None:
        with translate_errors(ROOT):
            fd = os.open(self._signal, os.O_CREAT | os.O_WRONLY, 0o600)
            try:
                os.write(fd, secrets.token_bytes(16))
            finally:
                os.close(fd)

    def last_revocation(self) -> bytes:
        """A value that changes with each revocation."""
        # Opened each time, since that is what makes NFS fetch it afresh.
        with suppress(OSError):
            fd = os.open(self._signal, os.O_RDONLY)
            try:
                return os.read(fd, 16)
            finally:
                os.close(fd)
        return b""

    def _current(self) -> dict[str, Token]:
        valid_for = self.last_revocation(), int(time.monotonic() / LIFETIME_SECONDS)
        if valid_for != self._valid_for:
            self._tokens, self._valid_for = {}, valid_for
        return self._tokens
