"""The past, as the views keep it, against a replay of the log up to each position."""

from contextlib import closing, nullcontext
from itertools import islice, product

import pytest

from tests.formats.write import Story
from tests.projections.test_cost import work
from tests.support.accounts import Account, events_of, store
from tests.support.client import ids
from workstead.application.commit.appending import Change, append
from workstead.application.commit.unit_of_work import system
from workstead.application.past import views_at
from workstead.domain.document import GLOBAL
from workstead.domain.paging import Window
from workstead.operations import views
from workstead.projections import (
    conversations,
    documents,
    grants,
    history,
    knowledge_bases,
    projects,
    run_snapshots,
    runs,
    versions,
    visibility,
)
from workstead.projections.catalog import VIEWS
from workstead.projections.comparison import differences
from workstead.projections.replay import fold, replayed
from workstead.projections.timeline import block_of, blocks_around
from workstead.projections.trash import TRASH
from workstead.projections.view import Rows
from workstead.store import log
from workstead.store.records import timestamp

WITH_A_PAST = [view for view in VIEWS if view.timeline]


def lists(account):
    """By name, each as a function of a reader and a window."""
    uid, base, project = account.uid, account.bases[0].id, account.projects[0].id
    first = account.conversations[0].id

    def recent(**wanted):
        return lambda r, w: conversations.recent(r, uid, conversations.Filter(**wanted), w)

    def selectable(**wanted):
        return lambda r, w: projects.selectable(r, uid, projects.Filter(**wanted), w)

    def newest(**wanted):
        return lambda r, w: runs.newest(r, uid, runs.Filter(**wanted), w, "")

    def in_base(status, names=None):
        return lambda r, w: documents.listed(r, uid, [base], (GLOBAL,), status, w, 0, names)

    return {
        "conversations": recent(),
        "archived": recent(status="archived"),
        "of a project": recent(project_id=project),
        "subagents": recent(parent_id=first),
        "implicit": recent(selection_status="implicit"),
        "projects": selectable(),
        "deleted projects": selectable(status="deleted"),
        "external project": selectable(external_id="none"),
        "history": lambda r, w: history.candidates(r, uid, None, w),
        "runs": newest(),
        "running": newest(status="running"),
        "runs of a conversation": newest(conversation_id=first),
        "documents": in_base("live"),
        "trash": in_base("trashed"),
        "by name": in_base("live", documents.NameFilter(filename="word-1.md")),
        "bases": lambda r, w: knowledge_bases.active(r, uid, w),
        "grants": lambda r, w: grants.of_base(r, uid, base, w),
    }


def searches(uid):
    """These read all of a user's rows in the present too."""
    wanted = conversations.Filter(q="1")
    return {
        "titles": lambda r, w: conversations.recent(r, uid, wanted, w),
        "history by title": lambda r, w: history.candidates(r, uid, "1", w),
    }


def pages(query, reader):
    found = [query(reader, Window(4))]
    while found[-1].next_cursor:
        found.append(query(reader, Window(4, found[-1].next_cursor)))
    return found


def moments(database):
    """Each event, with the views that a replay up to it leaves, and those that were kept."""
    with closing(replayed([])) as replay:
        records = []
        for record in log.read(database):
            # A conversation's start waits in memory for its binding, so it is folded with that.
            records.append(record)
            if record.type != "ConversationStarted":
                fold(records, VIEWS, lambda: nullcontext(replay))
                records = []
            yield record, replay, views_at(database, record.position)


def rows_in(reader, view, table, uid):
    rows = reader.query(f"SELECT {view.column_list} FROM {table} WHERE uid = ?", [uid])
    is_blank = view.saving and view.saving.is_blank
    return sorted(row for row in rows if not (is_blank and is_blank(view.row(*row))))


def assert_same_rows(record, replay, past):
    for view in WITH_A_PAST:
        expected = rows_in(replay, view, view.table, record.uid)
        for table in view.table, past.keyed(view.table):
            assert rows_in(past, view, table, record.uid) == expected, (table, record)


def test_every_row_of_every_kind_of_event_is_kept_at_every_position(workstead, clock):
    Story(workstead, clock).tell()
    for moment in moments(workstead.database):
        assert_same_rows(*moment)


@pytest.mark.parametrize("seed", [1])
def test_every_query_gives_the_replays_answer_at_every_position(workstead, clock, seed):
    database, account = workstead.database, Account("ann", seed)

    def commit(aggregates):
        chance = account.chance
        clock.advance(seconds=chance.choice([0, 1, 1, 1, 1, 1, 1, 1, 86_400, -7200]))
        if events := events_of([aggregates]):
            with database.transaction(exclusive=True) as tx:
                # As if other users had written, so that rows live across blocks of every size.
                gap = chance.choice([0, 0, 0, 3, 2 ** chance.randrange(30)])
                tx.execute("UPDATE log_head SET position = position + ?", [gap])
                change = Change(Rows(tx, "ann"), system("ann"), events, timestamp(clock()))
                append(tx, [change], log.head_of(tx))

    for aggregates in islice(account.beginning(2), 8):
        commit(aggregates)
    for aggregates in islice(account.anything(), 70):
        commit(aggregates)

    queries = lists(account) | searches("ann")
    for record, replay, past in moments(database):
        assert_same_rows(record, replay, past)
        for name, query in queries.items():
            assert pages(query, past) == pages(query, replay), (name, record)
        for query in visibility.roots, documents.counts_by_scope:
            assert query(past, "ann") == query(replay, "ann")
    with database.snapshot() as snapshot:
        assert list(differences(snapshot)) == []


@pytest.mark.parametrize(("start", "end"), [(1, 2), (15, 17), (16, 32), (1000, 5000), (7, 2**40)])
def test_a_saved_row_is_in_a_block_around_each_position_of_its_life(workstead, start, end):
    for position in start, (start + end - 1) // 2, end - 1:
        blocks = ", ".join(blocks_around(f"CAST({position} AS BIGINT)"))
        assert block_of(start, end) in workstead.database.one(f"SELECT {blocks}")


@pytest.mark.parametrize("position", [2**15 - 1, 2**31 - 1, 2**40])
def test_a_position_of_any_size_can_be_read(workstead, alice, position):
    project = alice.link("app")
    workstead.database.write(("UPDATE log_head SET position = ?", [position]))
    assert ids(alice.list("/v1/projects", as_of=position)) == [project.id]


def test_a_view_with_no_timeline_refuses_to_pass_for_the_past(workstead):
    with pytest.raises(TypeError, match="trash has no timeline"):
        TRASH.find(views_at(workstead.database, 0), "ann", "id")


def test_a_large_column_is_saved_only_when_it_changes(workstead, alice):
    project = alice.link("app")
    alice.change_project(project, instructions="First")
    for _ in range(3):
        alice.start_conversation(project_id=project.id)
    alice.change_project(project, instructions="Second")
    sql = "SELECT instructions FROM view_projects_saved ORDER BY valid_until"
    assert workstead.database.query(sql) == [("",), (None,), (None,), (None,), ("First",)]


def test_verify_notices_a_damaged_past_and_a_rebuild_mends_it(workstead, alice):
    project = alice.link("app")
    alice.change_project(project, name="Renamed")
    workstead.database.write(("UPDATE view_projects_saved SET name = 'wrong'", ()))
    with workstead.database.snapshot() as snapshot:
        assert [it.view for it in differences(snapshot)] == ["projects_saved"]
    views.rebuild_views(workstead, ["projects"])
    assert [it.name for it in alice.list("/v1/projects", as_of=1)] == ["app"]


@pytest.mark.parametrize("shape", ["many_rows", "few_rows", "swept"])
def test_no_read_of_the_past_follows_the_size_of_the_account(workstead, subtests, shape):
    database, costs = workstead.database, {}
    accounts = {}
    for uid, size in ("small", 600), ("large", 6000):
        account = Account(uid)
        early = store(database, uid, events_of(account.beginning(12)))
        life = account.swept(size // 20) if shape == "swept" else getattr(account, shape)()
        late = store(database, uid, events_of(life, size))
        accounts[uid] = account, {"early": early, "middle": late - size // 2, "late": late - 5}
    views.rebuild_views(workstead)
    database.refresh_statistics()

    for uid, (account, positions) in accounts.items():
        for (name, query), when in product((lists(account) | lookups(account)).items(), positions):
            costs[uid, name, when] = work(
                workstead, lambda tx, q=query, at=positions[when]: q(views_at(tx, at), Window(5))
            )
    slack = 1500 if database.dialect == "sqlite" else 60
    for (uid, name, when), cost in costs.items():
        if uid == "large":
            with subtests.test(f"{name}, {when}"):
                assert cost <= 2 * costs["small", name, when] + slack


def lookups(account):
    uid, base, run = account.uid, account.bases[0].id, account.runs[0].id
    conversation, document = account.conversations[0].id, account.documents[0].id
    guest = account.grants[0].grantee
    return {
        "project": lambda r, w: projects.PROJECTS.find(r, uid, account.projects[0].id),
        "last project": lambda r, w: projects.PROJECTS.find(r, uid, account.projects[-1].id),
        "conversation": lambda r, w: conversations.find(r, uid, conversation),
        "steps": lambda r, w: run_snapshots.steps(r, runs.get(r, uid, run).run, w),
        "base": lambda r, w: knowledge_bases.named(r, uid, "handbook"),
        "share": lambda r, w: grants.share(r, uid, base, guest),
        "versions": lambda r, w: versions.listed(r, documents.DOCUMENTS.find(r, uid, document), w),
    }
