"""Uvicorn's HTTP protocol, with a problem for a request that never reaches the application."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ..domain.errors import Malformed
from .problems import refusal

_REFUSAL = refusal(
    Malformed(
        "The request is not valid HTTP. Most often its URL holds a space or a character outside "
        "ASCII: percent-encode it, as `curl --url-query` does."
    )
)


class Protocol(HttpToolsProtocol):
    def send_400_response(self, msg: str) -> None:
        headers = b"".join(b"%s: %s\r\n" % header for header in _REFUSAL.raw_headers)
        head = b"HTTP/1.1 400 Bad Request\r\n%sconnection: close\r\n\r\n" % headers
        self.transport.write(head + _REFUSAL.body)
        self.transport.close()
