"""Uvicorn's HTTP protocol. It refuses bad HTTP with a problem, and ends streams at shutdown."""

from dataclasses import dataclass
from typing import Self

from starlette.types import Scope
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ..domain.errors import Malformed
from .problems import refusal

_REFUSAL = refusal(
    Malformed(
        "The request is not valid HTTP. Most often its URL holds a space or a character outside "
        "ASCII: percent-encode it, as `curl --url-query` does."
    )
)


@dataclass
class Endless:
    """An answer that a server which is stopping would wait for in vain."""

    must_end: bool = False

    @classmethod
    def declared_in(cls, scope: Scope) -> Self:
        answer: Self = scope.setdefault("state", {}).setdefault("endless", cls())
        return answer


class Protocol(HttpToolsProtocol):
    def shutdown(self) -> None:
        if self.cycle:
            state = self.cycle.scope["state"]
            if "endless" in state and self.transport.get_write_buffer_size():
                self.transport.abort()  # The client is not reading, so it would never see the end.
            # Also for a request that has yet to start its stream.
            state.setdefault("endless", Endless()).must_end = True
        super().shutdown()

    def send_400_response(self, msg: str) -> None:
        headers = b"".join(b"%s: %s\r\n" % header for header in _REFUSAL.raw_headers)
        head = b"HTTP/1.1 400 Bad Request\r\n%sconnection: close\r\n\r\n" % headers
        self.transport.write(head + _REFUSAL.body)
        self.transport.close()
