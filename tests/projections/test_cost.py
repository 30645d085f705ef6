"""A query's cost follows its answer, not the size of the account. Counted in rows, not timed."""

from workstead.application.commit.unit_of_work import system
from workstead.application.projects.requests import LinkProject, StartConversation
from workstead.domain.paging import Window
from workstead.domain.paths import RelativePath
from workstead.projections import conversations, history, projects, visibility
from workstead.projections.conversations import Filter
from workstead.store.sqlite import SqliteConnection

FIVE = Window(5)


def work(workstead, query):
    """Steps of SQLite's virtual machine, or index entries that PostgreSQL read."""
    with workstead.database.transaction() as tx:
        if isinstance(tx, SqliteConnection):
            steps = []
            tx._connection.set_progress_handler(lambda: steps.append(1), 1)
            query(tx)
            tx._connection.set_progress_handler(None, 1)
            return len(steps)
        read = """
            SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int FROM pg_class
            WHERE relnamespace = current_schema()::regnamespace
        """
        before = tx.value(read)
        query(tx)
        return tx.value(read) - before


def test_no_query_reads_more_as_the_account_grows(workstead, subtests):
    ann = system("ann")

    def link(path):
        (workstead.users.ensure("ann").workspace / path).mkdir(parents=True)
        request = LinkProject(name=path, workdir={"mode": "linked", "path": path})
        return workstead.projects.link(ann, request).resource.project.id

    def start(**fields):
        return workstead.conversations.start(ann, StartConversation(**fields)).resource[0].id

    def grow(count):
        for _ in range(count):
            start(parent_id=start())
            start(project_id=busy)
        workstead.directories.step()

    quiet, busy = link("projects/quiet"), link("busy")
    first = start(project_id=quiet, external_id="first")
    start(parent_id=first)
    queries = {
        "recent": lambda tx: conversations.recent(tx, "ann", Filter(), FIVE),
        "of a project": lambda tx: conversations.recent(tx, "ann", Filter(project_id=quiet), FIVE),
        "subagents": lambda tx: conversations.recent(tx, "ann", Filter(parent_id=first), FIVE),
        "external": lambda tx: conversations.recent(tx, "ann", Filter(external_id="first"), FIVE),
        "binding": lambda tx: conversations.binding(tx, "ann", first),
        "children": lambda tx: conversations.subagents(tx, "ann", first),
        "history": lambda tx: history.candidates(tx, "ann", None, FIVE),
        "projects": lambda tx: projects.selectable(tx, "ann", projects.Filter(), FIVE),
        "under": lambda tx: projects.at_or_under(tx, "ann", RelativePath.parse("busy")),
        "visible": lambda tx: visibility.roots(tx, "ann"),
    }
    grow(20)
    small = {name: work(workstead, query) for name, query in queries.items()}
    grow(180)
    assert sum(small.values()) > 0
    for name, query in queries.items():
        with subtests.test(name):
            assert work(workstead, query) <= 1.5 * small[name] + 20
