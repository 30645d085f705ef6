"""The background scan of `docs/` directories, for what people change with an editor."""

import logging
import time
from collections import deque
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...domain.errors import Busy, DatabaseUnavailable, DocumentExists, Unavailable, WorksteadError
from ...materializer.documents import knowledge_directory
from ...materializer.documents.docs_directory import Signature, directories, signatures
from ...materializer.documents.knowledge_directory import (
    knowledge_of,
    names,
    scope_path,
    versions_path,
)
from ...materializer.documents.watching import Watcher
from ...projections import documents, index_coverage, knowledge_bases
from ...projections.documents import DOCUMENTS
from ...projections.knowledge_bases import BaseRow
from ..commit.unit_of_work import UnitOfWorkFactory
from ..followers.follower import Follower
from ..search import indexing
from .commands import DocumentCommands, Source
from .copies import Copies, outside_editor
from .lookup import ScopeSelector
from .sweeping import Sweep

# Looking for changes takes at most this share of the time, however many files there are.
SHARE_OF_TIME = 0.05
# And this share while nothing changes. The watcher ends the wait when something does.
IDLE_SHARE_OF_TIME = 0.004
SWEEP_SECONDS = 3600
INDEXING_SECONDS = 2

logger = logging.getLogger(__name__)

Key = tuple[str, str]
"""A scope, and a filename in its `docs`."""


class _Debouncer:
    """Holds back each change until two passes have seen it, since editors save in several steps."""

    def __init__(self) -> None:
        self.seen: dict[Key, Signature | None] = {}
        """From the last pass. None stands for a live document's file that is missing."""
        self.handled: dict[Key, Signature | None] = {}
        self.stable: set[Key] = set()
        """The changes that the last pass gave out."""
        self.is_settled = True
        """Whether the last pass saw what the one before it saw."""
        self.checked_scopes: set[str] = set()
        """Those whose directories this process has found in place."""

    def stable_changes(self, now: dict[Key, Signature | None]) -> list[Key]:
        before, self.seen = self.seen, now
        self.is_settled = before == now
        self.handled = {key: it for key, it in self.handled.items() if key in now}
        # While files are still vanishing, it cannot be told whether all of them will.
        shrinking = {key[0] for key, it in now.items() if it is None and before.get(key)}
        return [
            key
            for key, signature in now.items()
            if before.get(key, ()) == signature != self.handled.get(key, ())
            and (signature or key[0] not in shrinking)
        ]


class Scanner(Follower):
    """It records outside changes. Once an hour it also sweeps, and fills gaps in the index."""

    name, has_position = "scanner", False

    def __init__(
        self, uow_factory: UnitOfWorkFactory, copies: Copies, commands: DocumentCommands
    ) -> None:
        super().__init__(uow_factory)
        self._copies, self._commands = copies, commands
        self._debouncers: dict[tuple[str, str], _Debouncer] = {}
        self._warnings: set[str] = set()
        self._unindexed: deque[tuple[BaseRow, str]] = deque()
        self._sweep_at = 0.0
        self._watcher = Watcher()
        self._look_at = 0.0
        self._met_busy = False

    def is_due(self) -> bool:
        return super().is_due() and self._is_time_to_look()

    def _is_time_to_look(self) -> bool:
        if self._watcher.has_heard():
            self._look_at = 0.0
        return time.monotonic() >= self._look_at

    def work(self) -> None:
        began = time.monotonic()
        if not self._is_time_to_look():
            return
        self._look_at, self._met_busy = 0.0, False
        acting = self.scan(sweep=began >= self._sweep_at)
        self._watcher.watch(self._directories())
        looking = time.monotonic() - began - acting
        self._back_off(looking / SHARE_OF_TIME - looking - acting)
        is_settled = all(debouncer.is_settled for debouncer in self._debouncers.values())
        if is_settled and not (self._unindexed or self._met_busy):
            self._look_at = time.monotonic() + looking / IDLE_SHARE_OF_TIME

    def scan(self, *, sweep: bool = False) -> float:
        """One pass. It returns the seconds that went on acting rather than looking."""
        debouncers, acting = {}, 0.0
        if sweep:
            self._unindexed.clear()
        for base in knowledge_bases.of_all_users(self._database):
            key = base.uid, base.id
            debouncers[key] = debouncer = self._debouncers.get(key) or _Debouncer()
            try:
                changes = debouncer.stable_changes(self._look(base))
                # Trying the same again, as while `docs` is away, is paced like looking.
                is_retry, debouncer.stable = debouncer.stable.issuperset(changes), set(changes)
                began = time.monotonic()
                unavailable = self._check_storage(base, changes, debouncer)
                for scope, name in changes:
                    is_handled = scope not in unavailable and self._handle(base, scope, name)
                    if is_handled and (signature := debouncer.seen[scope, name]):
                        debouncer.handled[scope, name] = signature
                if sweep:
                    self._find_unindexed(base)
                    self._sweep(base)
                if sweep or not is_retry:
                    acting += time.monotonic() - began
            except (WorksteadError, OSError) as error:
                self._warn_once(base, error)
        self._debouncers = debouncers
        if sweep:
            self._sweep_at = time.monotonic() + SWEEP_SECONDS
        began = time.monotonic()
        self._repair_index(until=began + INDEXING_SECONDS)
        return acting + time.monotonic() - began

    def _directories(self) -> list[Path]:
        found: list[Path] = []
        for base in knowledge_bases.of_all_users(self._database):
            with suppress(WorksteadError, OSError):  # The scan has reported it.
                found += directories(self._home.of(base.uid), base.name)
        return found

    def _look(self, base: BaseRow) -> dict[Key, Signature | None]:
        live = documents.live_scopes_and_ids(self._database, base.uid, base.id)
        expected = {(scope, f"{id}.md"): None for scope, id in live}
        return expected | dict(signatures(self._home.of(base.uid), base.name))

    def _handle(self, base: BaseRow, scope: str, name: str) -> bool:
        """Act on a changed file. False means that it is to be tried again in the next pass."""
        id = name.removesuffix(".md")
        try:
            row = DOCUMENTS.find(self._database, base.uid, id)
            if row and (row.base_id, row.project_id) == (base.id, scope):
                self._copies.refreshed(self._uow_factory, row)
            elif not row and self._has_versions(base, id):
                self._warn_once(base, f"'{name}' is a document that the database does not know.")
            elif not row or row.status != "purged":
                self._adopt(base, scope, name)
        except Unavailable as error:
            self._met_busy |= isinstance(error, Busy | DatabaseUnavailable)
            self._warn_once(base, error)
            return False
        except WorksteadError as error:
            self._warn_once(base, f"'{name}' stays as it is. {error}")
        return True

    def _check_storage(self, base: BaseRow, changes: list[Key], debouncer: _Debouncer) -> set[str]:
        """The scopes to leave alone in this pass.

        Each is also checked at first sight, so that the directories of a home that was copied are
        known before anyone deletes a file in them.
        """
        debouncer.checked_scopes -= {key[0] for key in changes if not debouncer.seen[key]}
        unavailable = set()
        for scope in {scope for scope, _ in changes} - debouncer.checked_scopes:
            try:
                with self._uow_factory.open(outside_editor(base.uid), wait=False):
                    if documents.any_in(self._database, base.uid, base.id, scope, "live"):
                        self._copies.storage(base, scope).require()
                debouncer.checked_scopes.add(scope)
            except Busy:
                # Recording an edit checks the directory too. With files missing, that is costly.
                if any(key[0] == scope and not debouncer.seen[key] for key in changes):
                    self._met_busy = True
                    unavailable.add(scope)
            except WorksteadError as error:
                self._warn_once(base, error)
                unavailable.add(scope)
        return unavailable

    def _has_versions(self, base: BaseRow, id: str) -> bool:
        with knowledge_of(self._home.of(base.uid)) as root:
            return bool(names(root, versions_path(base.name) / id))

    def _adopt(self, base: BaseRow, scope: str, name: str) -> None:
        """Make a document of a file that someone put there. It then lives under the new id."""
        home, path = self._home.of(base.uid), scope_path(base.name, scope) / ("docs", name)
        if (data := knowledge_directory.read(home, path, self._commands.max_bytes)) is None:
            return
        selector = ScopeSelector(outside_editor(base.uid), base.name, scope)
        for number in count(1):
            filename = name if number == 1 else f"{name[:-3]} ({number}).md"
            with suppress(DocumentExists):
                self._commands.add(selector, Source(filename, data), replace=False)
                break
        if knowledge_directory.read(home, path, self._commands.max_bytes) == data:
            knowledge_directory.remove(home, path)

    def _find_unindexed(self, base: BaseRow) -> None:
        """Queue documents to index, as after an interrupted restore or an upgrade."""
        ids = index_coverage.unindexed(self._database, base.uid, base.id, indexing.INDEX_VERSION)
        self._unindexed.extend((base, id) for id in ids)

    def _repair_index(self, until: float) -> None:
        """A little in each pass, so that outside edits are still noticed during a rebuild."""
        for _ in range(len(self._unindexed)):
            if time.monotonic() > until:
                return
            base, id = self._unindexed.popleft()
            try:
                with self._uow_factory.open(outside_editor(base.uid), wait=False) as uow:
                    if uow.rows.find(DOCUMENTS, id):
                        self._copies.reconcile(uow, id)
            except (Busy, DatabaseUnavailable):
                self._unindexed.append((base, id))
            except (WorksteadError, OSError) as error:
                self._warn_once(base, error)

    def _sweep(self, base: BaseRow) -> None:
        sweep = Sweep(self._database, self._home.of(base.uid), base)
        for id in filter(sweep.leftovers, sweep.ids()):
            with self._uow_factory.open(outside_editor(base.uid), wait=False):
                for path in sweep.clean(id):
                    self._warn_once(base, f"No event names '{path}'. It is kept, and never read.")

    def _warn_once(self, base: BaseRow, reason: object) -> None:
        message = f"Knowledge base {base.name!r} of {base.uid!r}: {reason}"
        if message not in self._warnings and not isinstance(reason, Busy):
            self._warnings.add(message)
            logger.warning("%s", message)
