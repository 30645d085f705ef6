"""The background scan of `docs/` directories, for what people change with an editor."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from ...domain.document import GLOBAL
from ...domain.errors import (
    Busy,
    DocumentExists,
    InvalidPath,
    PathNotFound,
    Unavailable,
    WorksteadError,
)
from ...domain.paths import RelativePath
from ...domain.text import UNSTORABLE
from ...materializer import document_files
from ...materializer.directory import Directory
from ...materializer.document_files import knowledge_of, shelf_path
from ...materializer.lock import Lock
from ...projections import documents, knowledge_bases, versions
from ...projections.documents import DOCUMENTS
from ...projections.knowledge_bases import BaseRow
from ...store import search_index
from ..session import Sessions
from .copies import Copies, outsider
from .documents import Documents, Source
from .shelves import Address

SHARE_OF_TIME = 0.05
SWEEP_SECONDS = 3600

logger = logging.getLogger(__name__)

Place = tuple[str, str]
"""A scope, and a name in its `docs`."""
Signature = tuple[int, int, int, int] | None


class _Memory(NamedTuple):
    seen: dict[Place, Signature]
    settled: dict[Place, Signature]


class Scanner:
    """It acts only on a state that two passes have seen, since editors save in several steps."""

    def __init__(self, sessions: Sessions, copies: Copies, library: Documents) -> None:
        self._sessions, self._copies, self._library = sessions, copies, library
        self._database, self._home = sessions.database, sessions.users.home
        self._memories: dict[tuple[str, str], _Memory] = {}
        self._complaints: set[str] = set()
        self._rest_until = self._sweep_at = 0.0

    def step(self) -> None:
        """A pass, unless the last was so long that it is too soon, or another process makes one."""
        if (began := time.monotonic()) >= self._rest_until:
            with suppress(Busy), Lock(self._home.locks / "scanner", wait=False):
                acting = self.scan(sweep=began >= self._sweep_at)
                self._rest_until = began + (time.monotonic() - began - acting) / SHARE_OF_TIME

    def scan(self, *, sweep: bool = False) -> float:
        """One pass. It returns the seconds that went on acting rather than looking."""
        memories, acting = {}, 0.0
        for base in knowledge_bases.of_all_users(self._database):
            key = base.uid, base.id
            memories[key] = memory = self._memories.get(key) or _Memory({}, {})
            try:
                steady = self._look(base, memory)
                began = time.monotonic()
                for place in steady:
                    self._settle(base, place, memory)
                if sweep:
                    self._sweep(base)
                    self._mend_index(base)
                acting += time.monotonic() - began
            except (WorksteadError, OSError) as error:
                self._complain(base, error)
        self._memories = memories
        if sweep:
            self._sweep_at = time.monotonic() + SWEEP_SECONDS
        return acting

    def _look(self, base: BaseRow, memory: _Memory) -> list[Place]:
        expected = documents.live_places(self._database, base.uid, base.id)
        now: dict[Place, Signature] = {(scope, f"{id}.md"): None for scope, id in expected}
        with knowledge_of(self._home.of(base.uid)) as root:
            for scope in (GLOBAL, *_names(root, RelativePath([base.name, "projects"]))):
                now.update(_signatures(root, base.name, scope))
        steady = [
            place
            for place, signature in now.items()
            if memory.seen.get(place, ()) == signature != memory.settled.get(place, ())
        ]
        for place in memory.settled.keys() - now.keys():
            del memory.settled[place]
        memory.seen.clear()
        memory.seen.update(now)
        return steady

    def _settle(self, base: BaseRow, place: Place, memory: _Memory) -> None:
        scope, name = place
        try:
            row = DOCUMENTS.find(self._database, base.uid, name.removesuffix(".md"))
            if row and (row.base_id, row.project_id) == (base.id, scope):
                self._copies.fresh(row)
            elif not row or row.status != "purged":
                self._adopt(base, scope, name)
        except Unavailable as error:
            self._complain(base, error)
            return
        except WorksteadError as error:
            self._complain(base, f"'{name}' stays as it is. {error}")
        if memory.seen[place]:
            memory.settled[place] = memory.seen[place]

    def _adopt(self, base: BaseRow, scope: str, name: str) -> None:
        """Make a document of a file that someone put there. It then lives under the new id."""
        home, path = self._home.of(base.uid), shelf_path(base.name, scope) / ("docs", name)
        if (data := document_files.read(home, path, self._library.max_bytes)) is None:
            return
        address = Address(outsider(base.uid), base.name, scope)
        for number in count(1):
            filename = name if number == 1 else f"{name[:-3]} ({number}).md"
            with suppress(DocumentExists):
                self._library.add(address, Source(filename, data), replace=False)
                break
        if document_files.read(home, path, self._library.max_bytes) == data:
            document_files.remove(home, path)

    def _mend_index(self, base: BaseRow) -> None:
        """Finish a reindex, or a restore's, that was cut short."""
        for id in search_index.unindexed(self._database, base.uid, base.id):
            with self._sessions.open(outsider(base.uid), wait=False) as session:
                self._copies.take_in(session, id)

    def _sweep(self, base: BaseRow) -> None:
        """Remove content that was written for a commit which never came."""
        home, kept = self._home.of(base.uid), RelativePath([base.name, "versions"])
        with knowledge_of(home) as root:
            for id in _names(root, kept):
                if self._unnamed(root, base.uid, kept / id):
                    with self._sessions.open(outsider(base.uid), wait=False):
                        for path in self._unnamed(root, base.uid, kept / id):
                            document_files.remove(home, path)

    def _unnamed(self, root: Directory, uid: str, kept: RelativePath) -> list[RelativePath]:
        present, named = _names(root, kept), versions.hashes(self._database, uid, kept.name)
        if not named:
            # Copies are written only after a commit, so these belong to some other log.
            return [] if "written" in present else [kept]
        return [kept / name for name in present if name not in {*named, "written"}]

    def _complain(self, base: BaseRow, reason: object) -> None:
        message = f"Knowledge base {base.name!r} of {base.uid!r}: {reason}"
        if message not in self._complaints and not isinstance(reason, Busy):
            self._complaints.add(message)
            logger.warning("%s", message)


def _names(root: Directory, path: RelativePath) -> list[str]:
    with suppress(PathNotFound, InvalidPath), root.open(path) as directory:
        return [name for name in os.listdir(directory.fd) if not UNSTORABLE.search(name)]
    return []


def _signatures(root: Directory, base: str, scope: str) -> Iterator[tuple[Place, Signature]]:
    with (
        suppress(PathNotFound, InvalidPath),
        root.open(shelf_path(base, scope) / "docs") as docs,
        os.scandir(docs.fd) as entries,
    ):
        for entry in entries:
            # Editors keep their own working files under names like these.
            name = entry.name
            if name.endswith(".md") and name[0] not in ".~#" and not UNSTORABLE.search(name):
                with suppress(FileNotFoundError):
                    it = entry.stat(follow_symlinks=False)
                    yield (scope, name), (it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns)
