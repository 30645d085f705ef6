"""Fixtures. A test that needs a database runs once on SQLite and once on PostgreSQL."""

import gc
import os
import signal
import subprocess
from itertools import count

import httpx2
import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from tests.support import postgres
from tests.support.ci import skip_unless_in_ci
from tests.support.client import User
from tests.support.clock import Clock
from tests.support.embeddings import SMALL_MODEL, SMALL_MODEL_FILE
from tests.support.scope_client import ScopeClient
from tests.support.server import Command, Server
from workstead.api.app import create_app
from workstead.bootstrap import bootstrap
from workstead.cli.main import main
from workstead.domain.identity import Role
from workstead.settings import Settings
from workstead.text.embed import hub

NO_POSTGRES = f"PostgreSQL is not tested: {postgres.HOW_TO_GET_POSTGRES}."


def pytest_configure():
    """A shell's background job ignores SIGINT, and so would each process that a test interrupts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter):
    if not postgres.postgres_available():
        terminalreporter.write_line(NO_POSTGRES, yellow=True, bold=True)


def pytest_xdist_auto_num_workers():
    """A worker often waits for a disk, a timeout or a download, so a spare one fills the cores."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """Each full garbage collection would otherwise go through every imported module."""
    gc.collect()
    gc.freeze()


def pytest_itemcollected(item):
    if "volume" in item.fixturenames:
        item.add_marker("root")
    if item.get_closest_marker("root") and os.geteuid() != 0:
        item.add_marker(pytest.mark.skip(reason="It needs root."))


@pytest.fixture(scope="session", autouse=True)
def _ignore_the_developers_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("WORKSTEAD_") and name != postgres.URL_VARIABLE:
                patch.delenv(name)
            if name.startswith(("LANGSMITH_", "LANGCHAIN_")):  # They can turn on remote tracing.
                patch.delenv(name)
        # Containers often set it. Each process that a test starts would compile all it imports.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setenv("WORKSTEAD_EMBEDDING_MODEL", "none")
        yield


@pytest.fixture(scope="session")
def postgres_url():
    """One server for the run, or for each xdist worker."""
    if not postgres.postgres_available():
        skip_unless_in_ci(NO_POSTGRES)
    with postgres.postgres_url(durable=False) as url:
        yield url


@pytest.fixture(scope="session")
def small_model():
    """Download a real embedding model, and return the environment that chooses it."""
    try:
        hub.download(SMALL_MODEL, SMALL_MODEL_FILE)
    except (OSError, httpx2.HTTPError) as error:
        skip_unless_in_ci(f"{SMALL_MODEL} could not be downloaded: {error}")
    return {"WORKSTEAD_EMBEDDING_MODEL": SMALL_MODEL, "WORKSTEAD_EMBEDDING_FILE": SMALL_MODEL_FILE}


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """An empty database. None stands for the SQLite file in the home."""
    if request.param == "sqlite":
        yield None
    else:
        with postgres.empty_schema(request.getfixturevalue("postgres_url")) as url:
            yield url


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def settings(home, database_url):
    return Settings(home=home, database_url=database_url)


@pytest.fixture
def workstead(settings, clock):
    with bootstrap(settings, clock=clock) as workstead:
        yield workstead


@pytest.fixture
def http(workstead):
    """The API in process. No follower runs until a test calls `workstead.directories.step()`."""
    client = TestClient(create_app(workstead))
    yield client
    client.close()


@pytest.fixture
def sign_in(workstead, http):
    """Make a client with a new token: `sign_in("carol")`, `sign_in(role="service")`."""

    def sign_in(uid=None, role="user", lifetime=None):
        token = workstead.tokens.issue(role=Role(role), uid=uid, lifetime=lifetime).secret
        return User(http, token, workstead.users.ensure(uid).workspace if uid else None)

    return sign_in


@pytest.fixture
def alice(sign_in):
    return sign_in("alice")


@pytest.fixture
def kb(alice):
    """The global scope of Alice's knowledge base `kb`."""
    return ScopeClient.create(alice)


@pytest.fixture
def bob(sign_in):
    return sign_in("bob")


@pytest.fixture
def service(sign_in):
    return sign_in(role="service")


@pytest.fixture
def auditor(sign_in):
    return sign_in(role="auditor")


@pytest.fixture
def event_types(workstead):
    """Read the type of every event in the log, in order."""
    sql = "SELECT type FROM events ORDER BY position"
    return lambda: [name for (name,) in workstead.database.query(sql, ())]


@pytest.fixture
def cli(home, database_url):
    """A command in this process, which must exit with `status`: `cli("user", "list").stdout`."""

    def cli(*words, status=0, home=home, url=database_url):
        env = {"WORKSTEAD_HOME": str(home), "WORKSTEAD_DATABASE_URL": url}
        result = CliRunner().invoke(main, list(map(str, words)), env=env, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return cli


@pytest.fixture
def command(home, database_url):
    """The real `workstead` command: `command("user", "list")`."""
    return Command(home, database_url)


@pytest.fixture
def server(home, database_url):
    """A real server process: `User(server.http, server.command.token("alice"))`."""
    with Server(home, database_url) as server:
        yield server


@pytest.fixture
def git(tmp_path):
    """Real git, with none of the developer's settings: `git(directory, "init")`."""

    def git(directory, *arguments):
        options = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"]
        return subprocess.run(
            ["git", *(part for option in options for part in ("-c", option)), *arguments],
            cwd=directory,
            env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)},
            check=True,
            capture_output=True,
        ).stdout

    return git


@pytest.fixture
def repository(git):
    """Make a repository at a path, with a first commit of its own."""
    numbers = count()

    def repository(path):
        (path / "src").mkdir(parents=True)
        git(path, "init")
        git(path, "commit", "--allow-empty", "-m", f"First of repository {next(numbers)}")
        return path

    return repository
