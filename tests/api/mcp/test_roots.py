"""A client's roots as its working directory, in both ways that the protocol asks for them."""

import anyio
import httpx2
import pytest
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ErrorData, ListRootsResult, Root

from tests.support.server import EXECUTABLE, Command
from workstead.api.mcp import roots

MODES = ["legacy", "auto"]


class Offered:
    """Answers with whichever URIs it holds at the time."""

    def __init__(self, *paths):
        self.uris, self.asked = [path.as_uri() for path in paths], 0

    async def __call__(self, context):
        self.asked += 1
        return ListRootsResult(roots=[Root(uri=uri) for uri in self.uris])


@pytest.fixture
def database_url():
    return None


@pytest.fixture
def app(repository, tmp_path):
    return repository(tmp_path / "我的 app #1 100%")


@pytest.fixture
def other(repository, tmp_path):
    return repository(tmp_path / "other")


@pytest.fixture(params=MODES)
def offering(agent_in, request, tmp_path):
    def offering(callback, started_in=tmp_path):
        return agent_in(started_in, list_roots_callback=callback, mode=request.param)

    return offering


def test_the_scope_follows_the_root_as_it_changes(offering, app, other):
    agent = offering(offered := Offered(app), started_in=other)
    scope = agent.get_context().project_id
    agent.add_document(filename="a.md", content="Text.", project_id=scope)
    assert (agent.get_context(cwd="src").path, agent.filenames()) == (str(app), ["a.md"])
    for uris in ([other.as_uri()], []):
        offered.uris = uris
        assert (agent.get_context().path, agent.filenames()) == (str(other), [])


def test_an_argument_wins_and_nothing_is_asked(offering, app, other):
    agent = offering(offered := Offered(app))
    assert agent.get_context(cwd=str(other)).path == str(other)
    assert agent.get_context(project_id="global").kind == "global"
    assert offered.asked == 0


def test_several_roots_must_come_to_one_scope(offering, app, other, tmp_path):
    assert offering(Offered(tmp_path, app, app / "src")).get_context().path == str(app)
    assert offering(Offered(app, other), other / "src").get_context().path == str(other)
    assert offering(Offered(tmp_path), app).get_context().path == str(app)
    refusal = offering(Offered(app, other)).refused("add_document", filename="a.md", content="A.")
    assert all(part in refusal for part in ("ambiguous_scope", str(app), str(other)))


@pytest.mark.parametrize("uri", ["file:///no/such/place", "file://elsewhere/tmp", "file:///a%00b"])
def test_a_root_that_is_not_here_is_no_reason_to_write_elsewhere(offering, other, uri):
    offered = Offered()
    offered.uris = [uri]
    assert "invalid_path" in offering(offered, other).refused("get_context")


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize("spelling", ["file://{}", "file://localhost{}/", "FILE:{}", "{}"])
def test_a_loosely_spelled_root_is_understood(agent_in, repository, tmp_path, spelling):
    app = repository(tmp_path / "C# app?")

    async def answer(context):
        uris = "https://example.com/", spelling.format(app)
        return ListRootsResult.model_construct(roots=[Root.model_construct(uri=it) for it in uris])

    agent = agent_in(tmp_path, list_roots_callback=answer, mode="legacy")
    assert agent.get_context().path == str(app)


async def failing(context):
    return ErrorData(code=-32603, message="Internal error")


async def silent(context):
    await anyio.sleep_forever()


@pytest.mark.parametrize("callback", [failing, silent])
def test_without_an_answer_only_a_directory_with_a_scope_will_do(
    agent_in, app, tmp_path, callback, monkeypatch
):
    monkeypatch.setattr(roots, "WAIT_SECONDS", 0.05)
    options = {"list_roots_callback": callback, "mode": "legacy"}
    assert agent_in(app, **options).get_context().path == str(app)
    assert "did not list" in agent_in(tmp_path, **options).refused("get_context")


@pytest.mark.parametrize("code", [-32600, -32601])
def test_a_client_that_turns_out_not_to_support_roots_has_none(agent_in, tmp_path, code):
    async def unsupported(context):
        return ErrorData(code=code, message="Not supported")

    agent = agent_in(tmp_path, list_roots_callback=unsupported, mode="legacy")
    assert agent.get_context().kind == "global"


def test_over_http_only_roots_in_the_workspace_count(http, alice, workstead, connect, app):
    project = alice.link("app")
    workspace = workstead.home.of("alice").workspace
    (workspace / "link").symlink_to(app)
    client = httpx2.AsyncClient(transport=httpx2.ASGITransport(http.app), headers=alice.headers)
    transport = streamable_http_client("http://testserver/mcp", http_client=client)
    agent = connect(transport, list_roots_callback=(offered := Offered(app, workspace / "link")))
    assert agent.get_context().project_id == "global"
    offered.uris.append((workspace / "app").as_uri())
    assert agent.get_context().project_id == project.id


def test_the_command_follows_roots_unless_it_is_given_a_directory(home, connect, app, other):
    for options, expected in (([], app), (["--cwd", "."], other)):
        server = StdioServerParameters(
            command=str(EXECUTABLE), args=["mcp", *options], env=Command(home).env, cwd=other
        )
        agent = connect(server, list_roots_callback=Offered(app))
        assert agent.get_context().path == str(expected)
