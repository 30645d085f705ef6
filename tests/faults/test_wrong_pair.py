"""A home with a wrong, older or missing database, and the other way round."""

import shutil
from contextlib import closing, contextmanager

import pytest
from starlette.testclient import TestClient

from tests.support import postgres
from tests.support.client import User, ok, problem
from tests.support.halves import Halves
from tests.support.scope_client import ScopeClient
from tests.support.server import Command, wait_until
from workstead.api.app import create_app
from workstead.api.http.workers import create_worker_app
from workstead.application.pairing.checks import NotAPair
from workstead.application.pairing.connection import connect
from workstead.bootstrap import bootstrap
from workstead.domain.identity import Role
from workstead.materializer import marker
from workstead.materializer.home import Home
from workstead.operations import erasure
from workstead.operations.backup import back_up
from workstead.operations.restore import restore

only_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
only_sqlite = pytest.mark.parametrize("database_url", [None])


class Crash(BaseException):
    pass


@contextmanager
def serving(settings, *, killed=False):
    """Ann's client. With `killed`, Workstead does none of what it does at an orderly end."""
    workstead = bootstrap(settings)
    with closing(workstead.database) if killed else workstead:
        token = workstead.tokens.issue(Role.USER, "ann").secret
        http = TestClient(create_app(workstead))
        yield workstead, ScopeClient(User(http, token, workstead.users.ensure("ann").workspace))


@pytest.fixture
def halves(settings, tmp_path):
    return Halves(settings, tmp_path)


@pytest.fixture
def plan(settings, halves):
    """A document, in halves that are saved as `yesterday`."""
    with serving(settings) as (workstead, kb):
        plan = ScopeClient.create(kb.user).add("plan.md", "Monday.")
        workstead.directories.step()
    halves.save("yesterday")
    return plan


@pytest.fixture
def today(settings, halves, plan):
    with serving(settings) as (workstead, kb):
        ok(kb.put(plan, "Tuesday."))
        kb.add("notes.md", "New.")
        (workstead.users.ensure("bob").workspace / "tax.pdf").write_text("Bob's.")
        workstead.directories.step()
    halves.save("today")


def assert_refused(settings, halves, reason):
    before = halves.everything()
    with pytest.raises(NotAPair, match=f"{reason}.*WORKSTEAD_DATABASE_URL.*workstead pair"):
        bootstrap(settings)
    assert halves.everything() == before


def unpair(settings):
    """Take away all that release 0.1.0 did not have."""
    home = Home(settings.home)
    with closing(connect(settings, home)) as database:
        database.write(("DELETE FROM installation", ()))
    home.marker.unlink(missing_ok=True)
    home.last_commit.unlink(missing_ok=True)


def texts_set_aside(home):
    return {path.read_text() for path in home.glob("users/**/.set-aside/**/*") if path.is_file()}


@only_postgres
@pytest.mark.parametrize("arguments", [("user", "erase", "ann", "--yes"), ("mcp",)])
def test_a_forgotten_database_url_makes_nothing(plan, home, halves, arguments):
    before = halves.everything()
    result = Command(home)(*arguments, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "WORKSTEAD_DATABASE_URL is unset" in result.stderr
    assert halves.everything() == before


@pytest.mark.parametrize("is_old", [False, True])
def test_an_empty_database_gets_no_tables(plan, settings, postgres_url, tmp_path, is_old):
    if is_old:
        unpair(settings)
    with postgres.empty_schema(postgres_url) as url:
        wrong = settings.model_copy(update={"database_url": url})
        assert_refused(wrong, Halves(wrong, tmp_path), "database is empty")


@only_postgres
@pytest.mark.parametrize("is_old", [False, True])
def test_a_mistyped_home_is_not_made(plan, settings, tmp_path, is_old):
    if is_old:
        unpair(settings)
    with pytest.raises(NotAPair, match="WORKSTEAD_HOME"):
        bootstrap(settings.model_copy(update={"home": tmp_path / "typo"}))
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("half", ["home", "database"])
def test_yesterdays_half_is_refused(today, settings, halves, plan, half, is_old):
    put_back = getattr(halves, f"put_back_{half}")
    put_back("yesterday")
    if is_old:
        unpair(settings)
    assert_refused(settings, halves, "differ" if is_old else f"The {half} is an older copy")
    put_back("today")
    if is_old:
        unpair(settings)
    with serving(settings) as (_, kb):
        assert kb.versions(plan) == [("added", "Monday."), ("edited", "Tuesday.")]


@pytest.mark.parametrize("half", ["home", "database"])
def test_an_older_half_is_refused_though_no_stamp_was_drawn(plan, settings, halves, half):
    with serving(settings, killed=True) as (_, kb):
        ok(kb.put(plan, "Tuesday."))
    getattr(halves, f"put_back_{half}")("yesterday")
    with pytest.raises(NotAPair, match=f"The {half} is an older copy"):
        bootstrap(settings)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_database_that_went_on_from_an_older_copy_is_refused(
    today, settings, halves, plan, is_old
):
    halves.put_back_home("yesterday")
    halves.put_back_database("yesterday")
    for text in "abcde":
        with serving(settings) as (_, kb):
            ok(kb.put(plan, text))
    halves.put_back_home("today")
    if is_old:
        unpair(settings)
    assert_refused(settings, halves, "")


@pytest.mark.parametrize("change", ["erase", "revoke"])
def test_an_older_database_does_not_undo_what_left_no_event(plan, settings, halves, change):
    with bootstrap(settings) as workstead:
        if change == "erase":
            erasure.erase(workstead, "ann")
        else:
            workstead.tokens.revoke(workstead.tokens.all()[0].id)
    bootstrap(settings).database.close()
    halves.put_back_database("yesterday")
    assert_refused(settings, halves, "database is an older copy")


def test_yesterdays_users_directory_alone_is_refused(today, settings, halves, home, tmp_path, cli):
    shutil.rmtree(home / "users")
    shutil.copytree(tmp_path / "yesterday/users", home / "users")
    assert_refused(settings, halves, "`users` directory is an older copy")
    cli("pair", "--yes")
    with serving(settings) as (_, kb):
        kb.add("more.md")


def test_an_emptied_users_directory_is_refused_though_there_is_no_event(settings, halves, home):
    with serving(settings) as (_, kb):
        ok(kb.user.put("/v1/workspace/file?path=a", content="a"), 201)
    shutil.rmtree(home / "users")
    assert_refused(settings, halves, "emptied")


def test_an_emptied_home_is_refused(plan, settings, halves, home):
    shutil.rmtree(home / "users")
    assert_refused(settings, halves, "emptied")
    halves.put_back_home(None)
    assert_refused(settings, halves, "emptied")


def test_a_user_whose_directory_is_gone_gets_no_empty_one(today, settings, cli):
    with serving(settings) as (_, kb):
        shutil.rmtree(root := kb.user.workspace.parent)
        response = kb.user.put("/v1/workspace/file?path=a", content="a")
        problem(response, 503, "storage_unavailable")
    assert not root.exists()
    assert "no files of ann" in cli("pair", "--yes").output
    with serving(settings) as (_, kb):
        ok(kb.user.put("/v1/workspace/file?path=a", content="a"), 201)


@pytest.mark.parametrize("is_old", [False, True])
def test_a_moved_pair_opens_after_a_power_cut_and_with_a_file_lost(
    plan, settings, home, tmp_path, is_old
):
    with serving(settings, killed=True) as (workstead, kb):
        ok(kb.put(plan, "Tuesday."))
        kb.purge(kb.trash(kb.add("gone.md")))
        kb.user.start_conversation()
        places = workstead.home.of("ann")
    # None of these had been synced.
    shutil.rmtree(places.workspace / "projects")
    shutil.copy(tmp_path / "yesterday" / places.lock.relative_to(home), places.lock)
    workstead.home.last_commit.write_bytes(bytes(107))
    [first] = (p for p in places.knowledge.glob("kb/versions/*/*") if p.read_text() == "Monday.")
    first.unlink()
    if is_old:
        unpair(settings)
    moved = settings.model_copy(update={"home": home.rename(tmp_path / "moved")})
    with serving(moved) as (_, kb):
        assert kb.read(plan) == "Tuesday."


@pytest.mark.parametrize("writes_done", range(4))
def test_a_crash_at_any_step_of_a_stamp_leaves_a_pair(settings, monkeypatch, writes_done):
    """The first two writes pair the halves, and the next two draw a new stamp."""
    write, done = marker.write, []

    def crash(home, new):
        if len(done) == writes_done:
            if new.previous_stamp is not None:
                write(home, new)  # The database's commit would have come next.
            raise Crash
        done.append(write(home, new))

    with monkeypatch.context() as patch:
        patch.setattr(marker, "write", crash)
        with pytest.raises(Crash), serving(settings):
            pass
    for name in ("a", "b"):
        with serving(settings) as (_, kb):
            assert kb.user.link(name).workdir_path == name


@only_postgres
def test_a_pair_that_never_held_anything_binds_neither_half(settings, home):
    with bootstrap(settings.model_copy(update={"database_url": None})) as tried:
        pass
    with serving(settings) as (workstead, _):
        assert workstead.pairing.id != tried.pairing.id


@pytest.mark.parametrize("fault", ["gone", "emptied", "swapped"])
def test_a_running_server_stops_while_its_home_is_away(today, settings, home, tmp_path, fault):
    with serving(settings) as (_, kb):
        ann = kb.user
        home.rename(tmp_path / "away")
        if fault == "emptied":
            home.mkdir()
        elif fault == "swapped":
            shutil.copytree(tmp_path / "yesterday", home)
        before = sorted(home.rglob("*"))
        for response in (
            ann.http.get("/readyz"),
            ann.put("/v1/workspace/file?path=a", content="a"),
            ann.post("/v1/conversations", json={}),
            kb.upload("more.md", "More."),
        ):
            problem(response, 503, "storage_unavailable")
        assert sorted(home.rglob("*")) == before
        shutil.rmtree(home, ignore_errors=True)
        (tmp_path / "away").rename(home)

        ok(ann.http.get("/readyz"))
        kb.add("more.md")
        assert kb.filenames() == ["more.md", "notes.md", "plan.md"]


def test_a_new_worker_does_not_start_afresh_on_a_bare_mount_point(home, monkeypatch):
    home.mkdir()
    monkeypatch.setenv("WORKSTEAD_HOME", str(home))
    with pytest.raises(NotAPair, match="missing"), TestClient(create_worker_app()):
        pass
    assert list(home.iterdir()) == []


@only_sqlite
def test_a_running_server_does_not_write_to_a_replaced_sqlite_file(settings, home, tmp_path):
    with serving(settings) as (_, kb):
        shutil.copytree(home.rename(tmp_path / "old"), home)
        problem(kb.user.post("/v1/conversations", json={}), 503, "database_unavailable")


@only_postgres
def test_a_running_server_stops_while_its_database_is_older(today, settings, halves, caplog):
    with serving(settings) as (workstead, kb):
        halves.put_back_database("yesterday")
        before = halves.everything()
        problem(kb.user.http.get("/readyz"), 503, "storage_unavailable")
        with workstead.following():
            wait_until(lambda: caplog.text.count("database is an older copy") >= 4)
        upload = kb.user.put("/v1/workspace/file?path=a", content="a")
        problem(upload, 503, "storage_unavailable")
        assert halves.everything() == before
        halves.put_back_database("today")
        ok(kb.user.http.get("/readyz"))


@only_postgres
def test_a_commit_notices_an_older_database_before_any_follower(plan, settings, halves):
    with serving(settings) as (_, kb):
        halves.save("morning")
        kb.user.start_conversation()
        halves.put_back_database("morning")
        problem(kb.user.post("/v1/conversations", json={}), 503, "storage_unavailable")


def test_going_back_to_an_older_database_sets_the_newer_files_aside(
    today, settings, halves, home, plan, cli
):
    halves.put_back_database("yesterday")
    before = halves.everything()
    preview = cli("pair", status=1)
    assert halves.everything() == before
    assert f"kb/docs/{plan.id}.md" in preview.output
    assert "/users/bob-" in preview.output

    cli("pair", "--yes")
    assert texts_set_aside(home) >= {"Tuesday.", "New.", "Bob's."}
    assert ".set-aside is left out" in cli("backup", str(home.parent / "all")).output
    with serving(settings) as (workstead, kb):
        for _ in range(3):
            workstead.scanner.scan(sweep=True)
        assert (kb.filenames(), kb.versions(plan)) == (["plan.md"], [("added", "Monday.")])
        assert kb.file(plan).read_text() == "Monday."
        assert list(workstead.users.ensure("bob").workspace.iterdir()) == []
        for uid in ("ann", "bob"):
            erasure.erase(workstead, uid)
    assert texts_set_aside(home) == set()
    assert "nothing to do" in cli("pair", "--yes").output


def test_an_older_database_keeps_the_texts_that_later_ones_began_with(plan, settings, halves, cli):
    with serving(settings) as (_, kb):
        for line in ("long " * 1000, "saved"):
            ok(kb.append(plan, line))
        before = kb.versions(plan)
    halves.save("noon")
    with serving(settings) as (_, kb):
        for line in ("later", "last"):
            ok(kb.append(plan, line))
    halves.put_back_database("noon")
    cli("pair", "--yes")
    with serving(settings) as (_, kb):
        assert kb.versions(plan) == before


@pytest.mark.parametrize("copy", ["yesterday", None])
def test_going_on_with_an_older_or_lost_home_invents_no_edit(
    today, settings, halves, plan, cli, event_types_of, copy
):
    events = event_types_of(settings)
    halves.put_back_home(copy)
    result = cli("pair", "--yes")
    assert "lacks the text of ann's document 'plan.md'" in result.output
    with serving(settings) as (workstead, kb):
        for _ in range(3):
            workstead.scanner.scan(sweep=True)
        assert event_types_of(settings) == events
        ok(kb.upload("plan.md", "Again.", replace=True))
        assert (kb.read(plan), kb.read(kb.add("more.md", "More."))) == ("Again.", "More.")


@pytest.fixture
def event_types_of():
    def read(settings):
        with closing(connect(settings, Home(settings.home))) as database:
            return database.query("SELECT type FROM events ORDER BY position")

    return read


@only_sqlite
def test_going_on_without_the_database_keeps_every_file(today, settings, home, cli):
    for path in home.glob("workstead.db*"):
        path.unlink()
    cli("pair", status=1)
    assert list(home.glob("workstead.db*")) == []
    cli("pair", "--yes")
    assert texts_set_aside(home) >= {"Monday.", "Tuesday.", "New.", "Bob's."}
    with serving(settings) as (_, kb):
        assert ScopeClient.create(kb.user).filenames() == []


def test_no_source_and_id_come_twice_and_a_cursor_from_before_is_refused(
    plan, settings, tmp_path, cli
):
    def write_and_read(settings):
        with serving(settings) as (_, kb):
            kb.add(f"{len(seen)}.md")
            events = kb.user.list("/v1/events")
            seen.append((events[-1].source, events[-1].id))
            for route in ("/v1/events", "/v1/events/stream"):
                refusal = problem(kb.user.get(f"{route}?after=9"), 422, "invalid_request")
                assert "past the log's end" in refusal.detail

    seen = []
    with bootstrap(settings) as workstead:
        back_up(workstead, tmp_path / "backup")
    write_and_read(settings)
    for name in ("first", "second"):
        target = settings.model_copy(update={"home": tmp_path / name, "database_url": None})
        restore(target, tmp_path / "backup", bootstrap)
        write_and_read(target)
    assert ({id for _, id in seen}, len(set(seen))) == ({"3"}, 3)

    cli("pair", "--new-id", "--yes")
    write_and_read(settings)
    assert len({source for source, _ in seen}) == 4
