"""workstead serve, as a real process."""

import re
import socket
from unittest.mock import Mock

import pytest

from tests.support.client import User, ids, ok
from tests.support.server import Command, Server
from workstead.cli.serve import _greet


def test_a_first_run_prints_a_token_once_and_a_crash_loses_nothing(server, home):
    [token] = re.findall(r"TOKEN=(\S+)", server.stdout)
    assert f"Console    {server.url}/#token={token}\n" in server.stdout
    conversation = User(server.http, token).start_conversation()
    assert (conversation.uid, home.stat().st_mode & 0o777) == ("local", 0o700)
    assert server.url.startswith("http://127.0.0.1:")
    server.kill()
    server.start()
    assert "wst_" not in server.stdout + server.stderr
    assert f"Console    {server.url}/\n" in server.stdout
    assert ids(User(server.http, token).conversations()) == [conversation.id]


def test_two_workers_print_one_token_and_stop_cleanly(home):
    with Server(home, workers=2) as server:
        [token] = re.findall(r"TOKEN=(\S+)", server.stdout)
        assert ok(User(server.http, token).get("/v1/me")).uid == "local"
        assert (server.stop(), "Traceback" in server.stderr) == (0, False)


@pytest.mark.parametrize(("host", "linked"), [("0.0.0.0", "127.0.0.1"), ("::", "[::1]")])
def test_a_server_on_every_address_links_to_loopback(home, monkeypatch, capsys, host, linked):
    monkeypatch.setenv("WORKSTEAD_HOME", str(home))
    _greet(Mock(getsockname=lambda: (host, 8000)))
    assert f"Console    http://{linked}:8000/#token=" in capsys.readouterr().out


def test_a_port_in_use_is_one_sentence_and_does_not_spend_the_first_token(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = Command(home)("serve", "--port", str(port), check=False)
    assert (result.returncode, result.stdout, home.exists()) == (1, "", False)
    assert result.stderr == (
        f"Error: Cannot listen on 127.0.0.1:{port}: Address already in use. "
        "Choose another --host or --port.\n"
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("WORKSTEAD_TIMEZONE", "Mars/Olympus"),
        ("WORKSTEAD_MAX_UPLOAD_BYTES", "plenty"),
        ("WORKSTEAD_DATABASE_URL", "sqlite:///elsewhere.db"),
        ("WORKSTEAD_ALLOWED_ORIGINS", "*"),
        ("WORKSTEAD_HOME", "{file}"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(home, tmp_path, name, value):
    (file := tmp_path / "file").touch()
    result = Command(home, env={name: value.format(file=file)})("serve", "--port=0", check=False)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout, name in line) == (1, "", True)
