"""workstead serve"""

import os
import socket
import tempfile
from contextlib import suppress

import click

from ..application.identity.tokens import FIRST_USER
from ..bootstrap import bootstrap
from ..materializer.fs.lock import allow_many_open_files
from ..settings import Settings

BACKLOG = 2048
# For links: "every address" is not one that a browser can be relied on to open.
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True)
@click.option("--root-path", help="The path prefix that a proxy serves it under, like /workstead.")
def serve(host: str, port: int, workers: int, root_path: str | None) -> None:
    """Serve the API and the console. A first run prints a token."""
    # Imported here, so that the other commands start without them.
    import uvicorn

    from ..api.http import logs
    from ..api.http.protocol import Protocol
    from ..api.http.workers import DRAIN_SECONDS, Workers

    if root_path is not None:
        os.environ["WORKSTEAD_ROOT_PATH"] = root_path  # Each worker reads its own settings.
    with _listen(host, port) as listener:
        _greet(listener)
        allow_many_open_files()
        config = uvicorn.Config(
            "workstead.api.http.workers:create_worker_app",
            factory=True,
            http=Protocol,
            ws="none",
            workers=workers,
            backlog=BACKLOG,
            lifespan="on",
            log_config=logs.configuration(Settings.from_environment().log_level),
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=DRAIN_SECONDS,
            timeout_worker_healthcheck=120,  # How long a new worker has to start, after a SIGHUP.
        )
        with suppress(KeyboardInterrupt):
            if workers > 1:
                with tempfile.TemporaryDirectory(prefix="workstead-metrics-") as directory:
                    os.environ["PROMETHEUS_MULTIPROC_DIR"] = directory
                    Workers(config, sockets=[listener]).run()
            else:
                uvicorn.Server(config).run(sockets=[listener])


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # To the system, an empty host means every address.
        raise click.UsageError("--host is empty. Name an address, or 0.0.0.0 for all of them.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]  # The rest repeats the address.
        raise click.ClickException(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port."
        ) from error


def _greet(listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    settings = Settings.from_environment()
    url = _url(_LOOPBACK.get(host, host), port) + settings.root_path
    with bootstrap(settings) as workstead:
        first = workstead.tokens.issue_first()
        # A browser never sends the fragment, so the token reaches no log.
        console = f"{url}/#token={first.secret}" if first else f"{url}/"
        lines = [
            f"  Console    {console}",
            f"  API docs   {url}/docs",
            f"  Home       {workstead.home.root}",
        ]
        if first:
            lines += [
                f"  Workspace  {workstead.users.ensure(FIRST_USER).workspace}",
                f"\nThe token of the user '{FIRST_USER}', shown only this once:\n",
                f"  export TOKEN={first.secret}\n",
            ]
    click.echo("\n".join([f"Workstead is serving on {_url(host, port)}", *lines]))


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
