"""The orders in which a listing can give a directory's names."""

import os
import re
import unicodedata
from collections.abc import Callable
from typing import Literal

Order = Literal["bytes", "natural"]

SortKey = Callable[[str, bool], bytes]
"""Of a name, and whether it is a directory's. It is the name, or ends in a NUL and the name."""

_NUMBER = re.compile(rb"0*([0-9]+)")


def byte_key(name: str, is_directory: bool) -> bytes:
    return os.fsencode(name)


def natural_key(name: str, is_directory: bool) -> bytes:
    """Directories first, then without regard to case, and with `file2` before `file10`."""
    folded = os.fsencode(unicodedata.normalize("NFKD", name).casefold())
    # With its length in front, a longer number sorts later.
    text = _NUMBER.sub(lambda number: b"%04d%b" % (len(number[1]), number[1]), folded)
    return b"%d%b\0%b" % (not is_directory, text, os.fsencode(name))


SORT_KEYS: dict[Order, SortKey] = {"bytes": byte_key, "natural": natural_key}
