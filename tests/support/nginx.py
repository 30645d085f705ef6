"""A real reverse proxy on loopback."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

from tests.support.ci import skip_unless_in_ci
from tests.support.server import wait_until

TEMPORARY_PATHS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def find_nginx():
    if not (executable := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        skip_unless_in_ci("Tests behind a proxy need nginx.")
    return executable


def documented_location(checkout, upstream):
    """The block in docs/operations.md, which puts Workstead under `/workstead`."""
    page = (checkout / "docs/operations.md").read_text()
    [block] = re.findall(r"^```nginx\n(.*?)^```", page, re.M | re.S)
    return block.replace("http://127.0.0.1:8000", upstream)


@contextmanager
def nginx(folder, sites):
    """`sites` maps each port to its directives. All else, buffering included, is the default."""
    lines = [
        # One process, of this user: root's workers would become `nobody`, who cannot use `folder`.
        "daemon off; master_process off; pid nginx.pid; events {}",
        "http { access_log off;",
        *(f"{name}_temp_path {name};" for name in TEMPORARY_PATHS),
        *(f"server {{ listen 127.0.0.1:{port}; {site} }}" for port, site in sites.items()),
        "}",
    ]
    (folder / "nginx.conf").write_text("\n".join(lines))
    command = [find_nginx(), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: process.poll() is not None or all(map(_is_listening, sites)))
            assert process.poll() is None, "nginx did not start."
            yield
        finally:
            process.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
