"""A loopback proxy that fails as networks do, on the requests that a test picks."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2

PREFIX = "/behind/a/proxy"
_OF_ONE_HOP = {"connection", "host", "transfer-encoding"}


@dataclass
class Fault:
    forward: bool = True
    """Whether the server gets the request."""
    status: int | None = None
    """Answer with this. With neither this nor `after_bytes`, hang up."""
    headers: dict = field(default_factory=dict)
    body: bytes = b"<html>Bad gateway</html>"
    after_bytes: int | None = None
    """Pass on this much of the server's body, and then hang up."""
    stall: bool = False
    """Go silent instead of hanging up."""


class FlakyProxy(ThreadingHTTPServer):
    """`requests` has each one's line, like `POST /v1/projects`, and its body."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = upstream, f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.requests, self.faults, self.closing = [], [], threading.Event()
        self.http = httpx2.Client(trust_env=False, timeout=60)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self.http.close()

    def fail(self, matching, times=1, **how):
        """Fail the next requests whose line contains `matching`."""
        self.faults += [(matching, Fault(**how))] * times

    def bodies(self, matching):
        return [body for line, body in self.requests if matching in line]


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        proxy, body = self.server, self.read_body()
        if not self.path.startswith(PREFIX + "/"):
            return self.send_error(404)
        target = self.path.removeprefix(PREFIX)
        proxy.requests.append((line := f"{self.command} {target}", body))
        found = next((it for it in proxy.faults if it[0] in line), None)
        if fault := found and found[1]:
            proxy.faults.remove(found)
        with suppress(OSError, httpx2.TransportError):
            if not fault or fault.forward:
                self.forward(target, body, fault)
            if fault and fault.status:
                self.begin(fault.status, fault.headers | {"Content-Length": len(fault.body)})
                self.wfile.write(fault.body)
            elif fault and fault.stall:
                proxy.closing.wait()
        return None

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def forward(self, target, body, fault):
        proxy = self.server
        with proxy.http.stream(
            self.command, proxy.upstream + target, content=body, headers=_passed_on(self.headers)
        ) as answer:
            if fault and fault.after_bytes is None:
                return
            self.begin(answer.status_code, _passed_on(answer.headers))
            left = fault.after_bytes if fault else 2**63
            for piece in answer.iter_raw():
                self.wfile.write(piece[:left])
                if (left := left - len(piece)) <= 0:
                    return

    def begin(self, status, headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def log_message(self, *_):
        pass


def _passed_on(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _OF_ONE_HOP}
