"""An HTTP client that costs next to nothing, so that it does not flatten the ratios."""

import json
import re
import socket
import time

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
# The server closes a connection that has been idle for five seconds.
_IDLE_SECONDS = 2


class Wire:
    def __init__(self, port, token=None):
        self.port = port
        self._authorization = f"Authorization: Bearer {token}\r\n" if token else ""
        self._socket, self._used_at = None, 0.0

    def encode(self, method, target, document=None, headers=None):
        body = b"" if document is None else json.dumps(document).encode()
        more = "".join(f"{name}: {value}\r\n" for name, value in (headers or {}).items())
        return (
            f"{method} {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n{self._authorization}{more}"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
        ).encode() + body

    def send(self, request):
        """The body of a successful answer."""
        if time.monotonic() - self._used_at > _IDLE_SECONDS:
            self._connect()
        self._socket.sendall(request)
        answer = self._receive()
        while not (body := complete_body(answer)):
            answer += self._receive()
        self._used_at = time.monotonic()
        return body

    def __call__(self, method, target, document=None):
        return json.loads(self.send(self.encode(method, target, document)))

    def _receive(self):
        if not (data := self._socket.recv(1 << 20)):
            raise ConnectionError("The server closed the connection.")
        return data

    def _connect(self):
        if self._socket:
            self._socket.close()
        self._socket = socket.create_connection(("127.0.0.1", self.port), timeout=120)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def complete_body(answer):
    """The body once all of it has arrived. A failure raises, so that it is never timed."""
    head, found, body = answer.partition(b"\r\n\r\n")
    if not found or len(body) < int(_LENGTH.search(head)[1]):
        return None
    if head[9:10] != b"2":
        raise RuntimeError(answer.decode())
    return body
