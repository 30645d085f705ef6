"""The one place that builds Workstead's parts and connects them."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from .application.commit.materializing import Materializer
from .application.commit.recording import Recorder
from .application.commit.unit_of_work import UnitOfWorkFactory
from .application.context import Contexts
from .application.documents.appending import Appends
from .application.documents.bases import Bases
from .application.documents.commands import DocumentCommands
from .application.documents.copies import Copies
from .application.documents.finishing import Finisher
from .application.documents.locating import Locator
from .application.documents.queries import DocumentQueries
from .application.documents.scanning import Scanner
from .application.documents.sharing import Sharing
from .application.feed import Feed
from .application.files.arrivals import Arrivals
from .application.files.edits import FileEdits
from .application.files.grep import FileGrep
from .application.files.roots import Roots
from .application.files.texts import FileTexts
from .application.files.trash import FileTrash
from .application.files.uploads import Uploads
from .application.files.usage import UsageMeter
from .application.files.versions import FileVersions
from .application.files.workspace import Workspace
from .application.followers.directories import DirectoryFollower
from .application.history.follower import RetentionFollower
from .application.history.retention import Retention
from .application.identity.tokens import Tokens
from .application.identity.users import Users
from .application.log_watcher import LogWatcher
from .application.pairing.checks import require_sqlite_file
from .application.pairing.connection import connect
from .application.pairing.pair import Pairing
from .application.projects.conversations import Conversations
from .application.projects.managed_directories import make_managed_directory
from .application.projects.projects import Projects
from .application.projects.resolver import Resolver
from .application.runs.commands import RunCommands
from .application.runs.diffs import RunDiffs
from .application.runs.expiry import RunExpiry
from .application.runs.local import LocalRuns
from .application.runs.queries import RunQueries
from .application.runs.snapshots import Snapshots
from .application.runs.starting import RunStarter
from .application.runs.undo import Undo
from .application.runs.undo_recovery import UndoRecovery
from .application.search.embedding import Embedder
from .application.search.indexing import Indexer
from .application.search.search import Search
from .application.workstead import Workstead
from .domain.project import ProjectCreated
from .materializer import maintenance
from .materializer.home import Home
from .projections import rebuild
from .settings import Settings
from .store.database import Database
from .text.convert.limits import MARKDOWN_BYTES


def bootstrap(
    settings: Settings,
    clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    observe_commit: Callable[[float], None] = lambda seconds: None,
) -> Workstead:
    """Open the home and its database, and build every part. Use the result in a `with`."""
    home = Home(settings.home)
    database, pairing = _open_pair(settings, home)
    users = Users(database, home, pairing)
    tokens = Tokens(database, users, clock, settings)

    # Text in a legacy charset can triple in size as UTF-8.
    max_text_bytes = max(MARKDOWN_BYTES, 3 * settings.max_document_bytes)
    finisher = Finisher(database, users, Indexer(database))
    copies = Copies(database, home, finisher, max_text_bytes)
    jobs = copies.jobs | {ProjectCreated.__name__: partial(make_managed_directory, users)}
    materializer = Materializer(database, users, jobs, copies.slow_jobs)
    recorder = Recorder(database, pairing, observe_commit)
    uow_factory = UnitOfWorkFactory(database, users, clock, recorder, materializer)

    resolver = Resolver(uow_factory)
    roots, retention = Roots(uow_factory, resolver), Retention(settings, clock)
    bases = Bases(uow_factory, copies)
    commands = DocumentCommands(uow_factory, copies, bases, settings.max_document_bytes)
    directories = DirectoryFollower(uow_factory, resolver)
    scanner = Scanner(uow_factory, copies, commands)
    embedder = Embedder(uow_factory, settings)
    queries = DocumentQueries(uow_factory, copies)
    conversations = Conversations(uow_factory, resolver, settings.timezone)
    contexts = Contexts(database, conversations, queries)
    arrivals = Arrivals(uow_factory, retention, settings.snapshot_bytes)
    uploads = Uploads(uow_factory, roots, retention, settings.max_upload_bytes)
    snapshots = Snapshots(uow_factory, resolver, retention, settings.snapshot_bytes)
    run_commands = RunCommands(uow_factory, snapshots)
    run_expiry = RunExpiry(uow_factory, run_commands)
    run_queries = RunQueries(uow_factory, run_commands, retention)
    undo_recovery = UndoRecovery(uow_factory, resolver)
    undo_recovery.work()  # A command has no followers, and the last one may have been killed.
    run_starter = RunStarter(uow_factory, resolver, run_commands, contexts, undo_recovery)
    retention_follower = RetentionFollower(uow_factory, settings)
    return Workstead(
        settings=settings,
        home=home,
        database=database,
        pairing=pairing,
        users=users,
        tokens=tokens,
        uow_factory=uow_factory,
        projects=Projects(uow_factory, resolver),
        conversations=conversations,
        workspace=Workspace(uow_factory, roots, arrivals),
        uploads=uploads,
        file_edits=FileEdits(home, roots, uploads),
        file_texts=FileTexts(roots, settings.max_document_bytes),
        file_grep=FileGrep(roots),
        file_trash=FileTrash(uow_factory, roots, retention, arrivals),
        file_versions=FileVersions(uow_factory, roots, retention),
        usage=UsageMeter(uow_factory, roots),
        bases=bases,
        appends=Appends(uow_factory, copies, commands, bases),
        sharing=Sharing(uow_factory),
        document_commands=commands,
        document_queries=queries,
        copies=copies,
        locator=Locator(uow_factory, resolver),
        search=Search(uow_factory, settings, embedder),
        contexts=contexts,
        run_starter=run_starter,
        local_runs=LocalRuns(
            uow_factory, resolver, conversations, run_starter, run_commands, run_queries
        ),
        run_commands=run_commands,
        run_queries=run_queries,
        run_diffs=RunDiffs(database, run_queries, copies),
        undo=Undo(uow_factory, resolver, copies, run_commands, run_queries, undo_recovery),
        undo_recovery=undo_recovery,
        run_expiry=run_expiry,
        retention_follower=retention_follower,
        feed=Feed(database, pairing.id, clock),
        watch_log=partial(LogWatcher, database, home, pairing, tokens.recent, clock),
        directories=directories,
        scanner=scanner,
        followers=[directories, scanner, embedder, run_expiry, undo_recovery, retention_follower],
    )


def _open_pair(settings: Settings, home: Home) -> tuple[Database, Pairing]:
    """The database, once it is known to belong to this home and is up to date."""
    if settings.database_url is None:
        require_sqlite_file(home)
    database = connect(settings, home)
    pairing = Pairing(home, database)
    try:
        pairing.open()
        _rebuild_outdated_views(database, home)
    except BaseException:
        database.close()
        raise
    return database, pairing


def _rebuild_outdated_views(database: Database, home: Home) -> None:
    if rebuild.outdated(database):
        with maintenance.exclusive(home):
            if names := rebuild.outdated(database):  # Another process may just have done it.
                rebuild.rebuild(database, rebuild.with_their_groups(names))
