"""The server's error codes, for which each client has a class.

They come from the server's own classes, since the spec does not say which is a kind of which.
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass

from workstead.domain.errors import WorksteadError


@dataclass(frozen=True)
class ErrorKind:
    name: str
    base: str
    """An earlier kind's name, or `WorksteadError`."""
    code: str
    description: str


# Codes that have no class among the domain's errors.
_WITHOUT_A_CLASS = (
    ErrorKind(
        "MethodNotAllowed", "WorksteadError", "method_not_allowed", "The route has no such method."
    ),
    ErrorKind("InternalError", "WorksteadError", "internal_error", "A bug in the server."),
    ErrorKind(
        "UnreadableEvent", "WorksteadError", "unreadable_event", "A stored event is damaged."
    ),
    ErrorKind(
        "ProjectionFailed", "WorksteadError", "projection_failed", "An event contradicts the views."
    ),
)


def error_kinds() -> list[ErrorKind]:
    """Each comes after its base."""
    return [*_kinds_of(WorksteadError), *_WITHOUT_A_CLASS]


def _kinds_of(base: type[WorksteadError]) -> Iterator[ErrorKind]:
    for kind in base.__subclasses__():
        if kind.__module__ == base.__module__ and kind.__bases__[0] is base:
            description = " ".join((inspect.getdoc(kind) or "").split())
            yield ErrorKind(kind.__name__, base.__name__, kind.code, description)
            yield from _kinds_of(kind)
