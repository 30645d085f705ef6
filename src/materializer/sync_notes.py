"""What the last sync of a folder saw. Without these notes, a sync reads more and trashes less."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ..domain.paths import ROOT
from .directory import explained
from .home import UserHome


class Note(NamedTuple):
    signature: str | None
    hash: str
    document_id: str | None
    skipped: str | None = None
    """Why the file cannot become a document."""


class SyncNotes:
    def __init__(self, home: UserHome, base_id: str, scope: str, folder: Path) -> None:
        key = sha256(os.fsencode(f"{scope}/{folder}")).hexdigest()[:32]
        self._file = home.root / "syncs" / f"{base_id}-{key}.json"
        self.fingerprint = ""
        self.files: dict[str, Note] = {}
        with suppress(OSError, ValueError, TypeError):
            self.fingerprint, files = json.loads(self._file.read_bytes())
            self.files = {path: Note(*note) for path, note in files.items()}

    def save(self) -> None:
        draft = self._file.with_suffix(f".{os.getpid()}")
        with explained(ROOT):
            self._file.parent.mkdir(exist_ok=True)
            draft.write_text(json.dumps([self.fingerprint, self.files]))
            draft.replace(self._file)
