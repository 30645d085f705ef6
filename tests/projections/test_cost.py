"""A query's cost follows its answer, not the size of the account. Counted in rows, not timed."""

from itertools import count, product
from uuid import uuid4

import pytest

from workstead.application.commit.unit_of_work import system
from workstead.application.projects.requests import LinkProject, StartConversation
from workstead.domain.grant import Access, Grant
from workstead.domain.knowledge_base import KnowledgeBase
from workstead.domain.paging import Window
from workstead.domain.paths import RelativePath
from workstead.projections import conversations, grants, history, projects, visibility
from workstead.projections.conversations import Filter
from workstead.store import log, search_index
from workstead.store.log import Wanted
from workstead.store.records import Record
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
        request = LinkProject(name=path, external_id=path, workdir={"mode": "linked", "path": path})
        return workstead.projects.link(ann, request).resource.project.id

    def start(**fields):
        return workstead.conversations.start(ann, StartConversation(**fields)).resource[0].id

    def grow(times):
        for _ in range(times):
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
        "external project": lambda tx: projects.selectable(
            tx, "ann", projects.Filter(external_id="busy"), FIVE
        ),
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


def test_neither_grantees_nor_unaccepted_offers_cost_a_guest_anything(workstead, subtests):
    def commit(uid, *aggregates):
        with workstead.uow_factory.open(system(uid)) as uow:
            uow.commit(*aggregates)

    def new_base():
        return KnowledgeBase.create(str(uuid4()), uuid4().hex, None, None)

    def grow(times):
        commit("ann", *(Grant.create(base.id, uuid4().hex, Access.READ) for _ in range(times)))
        offered = [new_base() for _ in range(times)]
        commit("eve", *offered, *(Grant.create(it.id, "bob", Access.READ) for it in offered))

    base = new_base()
    accepted = Grant.create(base.id, "bob", Access.READ)
    accepted.accept()
    commit("ann", base, accepted)
    queries = {
        "one share": lambda tx: grants.share(tx, "ann", base.id, "bob"),
        "a search's": lambda tx: grants.accepted_by(tx, "bob"),
        "an agent's list": lambda tx: grants.shared_with(tx, "bob", FIVE, offers=False),
        "a user's list": lambda tx: grants.shared_with(tx, "bob", FIVE, offers=True),
        "the owner's list": lambda tx: grants.of_base(tx, "ann", base.id, FIVE),
    }
    grow(20)
    small = {name: work(workstead, query) for name, query in queries.items()}
    grow(400)
    for name, query in queries.items():
        with subtests.test(name):
            assert 0 < work(workstead, query) <= 1.5 * small[name] + 20


@pytest.mark.parametrize("has_statistics", [False, True])
def test_no_filter_of_the_feed_reads_more_as_the_log_grows(workstead, subtests, has_statistics):
    database, positions = workstead.database, count(1)
    run, conversation = str(uuid4()), str(uuid4())

    def add(times, uid, type, actor, credential):
        rows = [
            Record(at, "", uid, f"s{at}", 1, type, actor, credential, "", "", "", "")
            for _, at in zip(range(times), positions, strict=False)
        ]
        with database.transaction() as tx:
            tx.insert_many("events", Record._fields, rows)
            tx.execute("UPDATE log_head SET position = ?", [rows[-1].position])

    def grow(times):
        add(times, "ann", "Common", "service", "common")
        add(times, "bob", "Common", "other", f"run:{uuid4()}:{uuid4()}")
        if has_statistics:
            with database.transaction() as tx:
                tx.define("ANALYZE events")

    def measure(wanted, order):
        def query(tx):
            assert log.matching(tx, wanted, 0, None, 5, order)

        return work(workstead, query)

    grow(30)
    add(1, "ann", "Rare", "rare", f"run:{run}:{conversation}")
    add(1, "quiet", "Common", "service", "common")
    grow(30)
    rare = [
        Wanted(types=["Rare", "Absent"]),
        Wanted(actor="rare"),
        Wanted(credential=f"run:{run}:{conversation}"),
        Wanted(run=run),
        Wanted(conversation=conversation),
        Wanted(runs=[run], with_runs=[conversation]),
        Wanted(subject="s61"),
    ]
    common = [Wanted(types=["Common"]), Wanted(actor="service"), Wanted(credential="common")]
    filters = [it._replace(uid=uid) for it in rare + common for uid in (None, "ann")]
    filters += [it._replace(uid="quiet") for it in common]
    cases = list(product(filters, ("asc", "desc")))
    small = [measure(*case) for case in cases]
    grow(1000)
    for case, before in zip(cases, small, strict=True):
        with subtests.test(str(case)):
            assert measure(*case) <= 1.5 * before + 20


def test_reading_some_terms_postings_does_not_walk_their_scope(workstead):
    def add(terms):
        columns = ("uid", "scope_key", "term", "block", "occurrences")
        with workstead.database.transaction() as tx:
            tx.insert_many("search_postings", columns, [("ann", 1, it, 1, b"x") for it in terms])

    def query(tx):
        assert [row[0] for row in search_index.postings(tx, "ann", 1, [7, 3])] == [3, 7]

    add(range(10))
    small = work(workstead, query)
    add(range(10, 2000))
    assert 0 < work(workstead, query) <= 1.5 * small + 20
