"""The parts of an open Workstead, which `bootstrap.py` builds."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Self

from ..materializer.home import Home
from ..settings import Settings
from ..store.database import Database
from .commit.unit_of_work import UnitOfWorkFactory
from .context import Contexts
from .documents.appending import Appends
from .documents.bases import Bases
from .documents.commands import DocumentCommands
from .documents.copies import Copies
from .documents.locating import Locator
from .documents.queries import DocumentQueries
from .documents.scanning import Scanner
from .documents.sharing import Sharing
from .feed import Feed
from .files.edits import FileEdits
from .files.grep import FileGrep
from .files.texts import FileTexts
from .files.trash import FileTrash
from .files.uploads import Uploads
from .files.usage import UsageMeter
from .files.versions import FileVersions
from .files.workspace import Workspace
from .followers.background import in_background
from .followers.directories import DirectoryFollower
from .followers.follower import Follower
from .history.follower import RetentionFollower
from .identity.tokens import Tokens
from .identity.users import Users
from .log_watcher import LogWatcher
from .pairing.pair import Pairing
from .projects.conversations import Conversations
from .projects.projects import Projects
from .runs.commands import RunCommands
from .runs.diffs import RunDiffs
from .runs.expiry import RunExpiry
from .runs.local import LocalRuns
from .runs.queries import RunQueries
from .runs.starting import RunStarter
from .runs.undo import Undo
from .runs.undo_recovery import UndoRecovery
from .search.catalogs import FORGET_SECONDS
from .search.search import Search


@dataclass
class Workstead:
    settings: Settings
    home: Home
    database: Database
    pairing: Pairing
    users: Users
    tokens: Tokens
    uow_factory: UnitOfWorkFactory
    projects: Projects
    conversations: Conversations
    workspace: Workspace
    uploads: Uploads
    file_edits: FileEdits
    file_texts: FileTexts
    file_grep: FileGrep
    file_trash: FileTrash
    file_versions: FileVersions
    usage: UsageMeter
    bases: Bases
    sharing: Sharing
    appends: Appends
    document_commands: DocumentCommands
    document_queries: DocumentQueries
    copies: Copies
    locator: Locator
    search: Search
    contexts: Contexts
    run_starter: RunStarter
    run_commands: RunCommands
    run_queries: RunQueries
    local_runs: LocalRuns
    run_expiry: RunExpiry
    run_diffs: RunDiffs
    undo: Undo
    undo_recovery: UndoRecovery
    retention_follower: RetentionFollower
    feed: Feed
    watch_log: Callable[[], LogWatcher]
    directories: DirectoryFollower
    scanner: Scanner
    followers: list[Follower]

    @contextmanager
    def following(self) -> Iterator[None]:
        """Run the followers. Each works in one process at a time, however many run it."""
        check = self.pairing.require_pair
        with ExitStack() as threads:
            threads.enter_context(in_background(check, self.pairing.step))
            forget = self.search.catalogs.forget_erased
            threads.enter_context(in_background(check, forget, seconds=FORGET_SECONDS))
            for follower in self.followers:
                thread = in_background(check, follower.step, follower.start, follower.is_due)
                threads.enter_context(thread)
            yield

    def require_ready(self) -> None:
        self.pairing.require_pair()
        self.home.require_writable()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.pairing.close()
        finally:
            self.database.close()


Bootstrap = Callable[[Settings], Workstead]
"""Passed to an operation that must prepare a home before a Workstead can open it."""
