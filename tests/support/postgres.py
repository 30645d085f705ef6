"""A PostgreSQL to test against: a throwaway server, or the one the environment names."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import psycopg

URL_VARIABLE = "WORKSTEAD_TEST_DATABASE_URL"
HOW_TO_GET_POSTGRES = f"install PostgreSQL's server binaries, or set {URL_VARIABLE}"


def find_binaries() -> Path | None:
    """The directory that holds initdb and pg_ctl."""
    candidates = []
    if initdb := shutil.which("initdb"):
        candidates.append(Path(initdb).resolve().parent)
    if pg_config := shutil.which("pg_config"):
        answer = subprocess.run([pg_config, "--bindir"], capture_output=True, text=True)
        candidates.append(Path(answer.stdout.strip()))
    debian = Path("/usr/lib/postgresql").glob("[0-9]*/bin")
    candidates += sorted(debian, key=lambda path: float(path.parent.name), reverse=True)
    for directory in candidates:
        if (directory / "initdb").exists() and (directory / "pg_ctl").exists():
            return directory
    return None


def postgres_available() -> bool:
    return bool(os.environ.get(URL_VARIABLE) or find_binaries())


@contextmanager
def postgres_url(*, durable: bool = True) -> Iterator[str]:
    """The URL in WORKSTEAD_TEST_DATABASE_URL, or else that of a throwaway server."""
    if url := os.environ.get(URL_VARIABLE):
        yield url
    else:
        with ThrowawayPostgres(durable=durable) as server:
            yield server.url


@contextmanager
def empty_schema(url: str) -> Iterator[str]:
    """A URL whose search path is a new schema, which is far cheaper than a new database."""
    name = f"test_{secrets.token_hex(8)}"
    _execute(url, f"CREATE SCHEMA {name}")
    try:
        query = dict(parse_qsl(urlsplit(url).query))
        query["options"] = f"{query.get('options', '')} -csearch_path={name}".strip()
        yield f"{url.partition('?')[0]}?{urlencode(query, quote_via=quote)}"
    finally:
        _execute(url, f"SET lock_timeout = '30s'; DROP SCHEMA IF EXISTS {name} CASCADE")


def _execute(url: str, sql: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(sql.encode())


class ThrowawayPostgres:
    """A server on loopback, with its data in a temporary directory that leaves with it."""

    def __init__(self, *, durable: bool = True) -> None:
        binaries = find_binaries()
        if binaries is None:
            raise RuntimeError("Found no initdb: install PostgreSQL's server binaries.")
        self._binaries = binaries
        self._durable = durable
        self._password = secrets.token_hex(16)
        # PostgreSQL refuses to run as root.
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    @property
    def url(self) -> str:
        return f"postgresql://workstead:{self._password}@127.0.0.1:{self.port}/postgres"

    def __enter__(self) -> Self:
        self._directory = Path(tempfile.mkdtemp(prefix="workstead-postgres-"))
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.stop("immediate")
        finally:
            shutil.rmtree(self._directory)

    def start(self) -> None:
        """Start, or start again on the same port with the same data."""
        self._run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log")

    def stop(self, mode: str = "fast") -> None:
        """Stop. The mode `immediate` is a crash: the next start replays the write-ahead log."""
        if (self._directory / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--pgdata=data", f"--mode={mode}")

    def _create(self) -> None:
        (self._directory / "password").write_text(self._password)
        if self._owner:
            for path in (self._directory, self._directory / "password"):
                os.chown(path, self._owner.pw_uid, self._owner.pw_gid)
        self._run(
            "initdb",
            "--pgdata=data",
            "--username=workstead",
            "--pwfile=password",
            "--auth=password",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        )
        self.port = free_port()
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "fsync": "on" if self._durable else "off",
        }
        with (self._directory / "data/postgresql.conf").open("a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def _run(self, program: str, *arguments: str) -> None:
        account: dict[str, Any] = {}
        if self._owner:
            account = {"user": self._owner.pw_uid, "group": self._owner.pw_gid, "extra_groups": []}
        result = subprocess.run(
            [self._binaries / program, *arguments],
            cwd=self._directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            **account,
        )
        if result.returncode:
            log = self._directory / "log"
            tail = log.read_text()[-2000:] if log.exists() else ""
            raise RuntimeError(f"{program} failed:\n{result.stdout}{result.stderr}{tail}")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
