"""A converter process. It imports a format's libraries once, and forks for each file.

So no file's content or memory outlives its conversion, or meets another user's.
"""

import fcntl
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

from ..domain.errors import (
    ConversionTooCostly,
    DamagedDocument,
    TooLarge,
    Unconvertible,
    WorksteadError,
)
from .limits import MARKDOWN_BYTES

Format = Callable[[bytes, str | None], str]


def serve(line: Connection, memory: int) -> None:
    _die_with_parent()
    warnings.simplefilter("ignore")
    while True:
        name, charset = json.loads(line.recv_bytes())
        format = import_module(f".formats.{name}", __package__).to_markdown
        if (child := os.fork()) == 0:
            try:
                line.send_bytes(b"ready")
                data = line.recv_bytes()
                confine(memory)
                line.send_bytes(_answer(format, data, charset))
                os._exit(0)
            finally:
                os._exit(1)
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


def _die_with_parent() -> None:
    """The parent's end closes standard input, and the kernel then kills this group with SIGIO.

    That works in the middle of C code too. PR_SET_PDEATHSIG would follow a thread, not a process.
    """
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(0, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([0], [], [], 0)[0]:
        sys.exit()


def _answer(format: Format, data: bytes, charset: str | None) -> bytes:
    refusal: WorksteadError
    try:
        markdown = format(data, charset).encode(errors="replace")
        if len(markdown) <= MARKDOWN_BYTES:
            return b"\n" + markdown
        refusal = TooLarge(f"The file gives over {MARKDOWN_BYTES >> 20} MiB of text. Split it.")
    except (Unconvertible, TooLarge) as error:
        refusal = error
    except MemoryError:
        refusal = ConversionTooCostly("Converting the file needs too much memory. Split it.")
    except RecursionError:
        refusal = ConversionTooCostly("The file is nested too deeply. Save it as PDF or text.")
    except Exception:  # Parsers raise all kinds of errors on a damaged file.
        refusal = DamagedDocument(
            "The file is damaged, or is not what its name says. Check its suffix, or export it "
            "again."
        )
    return f"{refusal.code}\n{refusal}".encode(errors="replace")


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
