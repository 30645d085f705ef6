"""Declaring a view: its columns, its indexes, and the views that it depends on."""

import pkgutil
from dataclasses import dataclass, make_dataclass
from importlib import import_module

import pytest

from workstead import projections
from workstead.domain.events import EVENT_TYPES, Aggregate
from workstead.domain.file_change import FileChange
from workstead.domain.project import ProjectCreated, ProjectRenamed
from workstead.projections import rebuild
from workstead.projections.catalog import VIEWS, create_tables
from workstead.projections.comparison import differences
from workstead.projections.view import View, ViewRow
from workstead.store.ddl import Index

ODD = "view_x? TEXT; INDEX WHERE"


@dataclass(slots=True)
class PreviewRow(ViewRow):
    preview_text: str
    view_count: int
    review_note: str | None = None


PREVIEWS = View(
    "preview_texts",
    PreviewRow,
    version=1,
    indexes=[Index("uid", "preview_text", where=f"review_note <> '{ODD}'", unique=True)],
)


@PREVIEWS.on(ProjectCreated)
def created(rows, event, record):
    rows.add(PREVIEWS, PreviewRow(record.uid, record.subject, "same", 0, ODD))


@PREVIEWS.on(ProjectRenamed)
def renamed(rows, event, record):
    condition = f"review_note = '{ODD}' AND preview_text = ?"
    [(count,)] = rows.select(PREVIEWS, "count(*)", condition, "same")
    rows.get(PREVIEWS, record.subject).view_count = count


@pytest.fixture
def with_previews(workstead):
    VIEWS.append(PREVIEWS)
    yield
    VIEWS.remove(PREVIEWS)


def test_names_and_literals_that_look_like_sql_survive_a_rebuild(workstead, alice, with_previews):
    first, second = alice.link("first"), alice.link("second")
    alice.change_project(second, name="Renamed")
    database = workstead.database
    assert rebuild.outdated(database) == ["preview_texts"]

    for _ in range(2):  # The second rebuild replaces a live table.
        rebuild.rebuild(database, [PREVIEWS])
        # The unique index admits both rows only if the literal in its condition is intact.
        assert [PREVIEWS.find(database, "alice", it.id) for it in (first, second)] == [
            PreviewRow("alice", first.id, "same", 0, ODD),
            PreviewRow("alice", second.id, "same", 2, ODD),
        ]
    with database.snapshot() as moment:
        assert list(differences(moment)) == []


def test_a_question_mark_in_quotes_or_a_comment_is_no_placeholder(workstead):
    sql = """SELECT 'it''s?' AS "why?", -- Isn't it?\n ? || '--', /* Who's? */ ? || '"?'"""
    assert workstead.database.one(sql, ("a", "b")) == ("it's?", "a--", 'b"?')


@pytest.mark.parametrize("annotation", [bool, list[str], int | str])
def test_a_column_of_a_type_that_cannot_be_stored_is_named(workstead, annotation):
    view = View(
        "odd", make_dataclass("OddRow", [("extra", annotation)], bases=(ViewRow,)), version=1
    )
    with pytest.raises(TypeError, match="column extra"), workstead.database.transaction() as tx:
        create_tables(tx, [view])


def test_views_may_be_listed_in_any_order(workstead, alice):
    alice.delete_conversation(alice.start_conversation())
    rebuild.rebuild(workstead.database, VIEWS[::-1])
    with workstead.database.snapshot() as moment:
        assert list(differences(moment)) == []


@pytest.mark.parametrize(
    "group",
    [
        [
            "projects",
            "conversations",
            "history",
            "runs",
            "run_snapshots",
            "step_paths",
            "run_documents",
        ],
        ["knowledge_bases", "documents", "grants", "versions"],
        ["appends"],
    ],
)
def test_views_that_depend_on_each_other_are_rebuilt_together(group):
    for name in group:
        assert [view.name for view in rebuild.with_their_groups([name])] == group


def test_every_view_is_in_the_catalog_under_a_name_of_its_own():
    modules = pkgutil.iter_modules(projections.__path__, "workstead.projections.")
    values = [it for module in modules for it in vars(import_module(module.name)).values()]
    assert {it for it in values if isinstance(it, View)} == set(VIEWS)
    assert len({view.name for view in VIEWS}) == len(VIEWS)


def test_an_aggregates_own_view_takes_each_of_its_events():
    """Otherwise the row's version, which is the ETag, would fall behind the aggregate's."""
    views = {view.name: view for view in VIEWS}
    for aggregate in Aggregate.__subclasses__():
        module = aggregate.__module__
        # A file change has no ETag, and so no view of its own.
        if module.startswith("workstead.") and aggregate is not FileChange:
            events = {kind for kind in EVENT_TYPES.values() if kind.__module__ == module}
            own = views[module.removeprefix("workstead.domain.") + "s"]
            assert events - own.projectors.keys() == set(), own.name
