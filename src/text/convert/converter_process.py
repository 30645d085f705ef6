"""A converter process. It imports a format's libraries once, and forks for each file.

So no file's content or memory outlives its conversion, or meets another user's.
"""

import json
import os
import resource
import select
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection

from ...domain.errors import (
    ConversionTooCostly,
    DamagedDocument,
    TooLarge,
    Unconvertible,
    WorksteadError,
)
from .converted import Converted
from .limits import MARKDOWN_BYTES, NESTED_TOO_DEEPLY

# A format that never leaves anything out returns the Markdown alone.
Format = Callable[[bytes, str | None], Converted | str]


def serve(pipe: Connection, memory: int) -> None:
    warnings.simplefilter("ignore")
    while True:
        name, charset = json.loads(pipe.recv_bytes())
        format = import_module(f".formats.{name}", __package__).to_markdown
        child_ended, held_by_child = os.pipe()
        if (child := os.fork()) == 0:
            try:
                pipe.send_bytes(b"ready")
                data = pipe.recv_bytes()
                confine(memory)
                pipe.send_bytes(_answer(format, data, charset))
                os._exit(0)
            finally:
                os._exit(1)
        os.close(held_by_child)
        _watch(child, child_ended)
        if os.waitpid(child, 0)[1]:
            return


def confine(memory: int) -> None:
    with suppress(ValueError):  # A lower limit is in force already.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.addaudithook(_refuse_the_network)


def _refuse_the_network(event: str, _: object) -> None:
    if event.startswith("socket."):
        raise PermissionError("A conversion may not use the network.")


def _watch(child: int, child_ended: int) -> None:
    """Wait for the conversion to end, and kill it if the server ends first.

    The server holds the other end of standard input, so that closes when the server dies. The
    child cannot watch for this itself, since it may be in the middle of C code.
    """
    if child_ended not in select.select([sys.stdin.fileno(), child_ended], [], [])[0]:
        os.kill(child, signal.SIGKILL)
    os.close(child_ended)


def _answer(format: Format, data: bytes, charset: str | None) -> bytes:
    refusal: WorksteadError
    try:
        result = format(data, charset)
        converted = Converted(result) if isinstance(result, str) else result
        markdown = converted.markdown.encode(errors="replace")
        if len(markdown) <= MARKDOWN_BYTES:
            omissions = json.dumps([[it.what, it.where] for it in converted.omissions])
            return f"\n{omissions}\n".encode() + markdown
        refusal = TooLarge(f"The file gives over {MARKDOWN_BYTES >> 20} MiB of text. Split it.")
    except (Unconvertible, TooLarge) as error:
        refusal = error
    except MemoryError:
        refusal = ConversionTooCostly("Converting the file needs too much memory. Split it.")
    except RecursionError:
        refusal = ConversionTooCostly(NESTED_TOO_DEEPLY)
    except Exception:  # Parsers raise all kinds of errors on a damaged file.
        refusal = DamagedDocument(
            "The file is damaged, or is not what its name says. Check its suffix, or export it "
            "again."
        )
    return f"{refusal.code}\n{refusal}".encode(errors="replace")


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
