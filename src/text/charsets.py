"""Reading a file as text, in whatever charset and with whatever line endings it was saved."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from .convert.decoding import detect

BLOCK_BYTES = 1024**2
START_BYTES = 32 * 1024
"""These tell whether a file is binary."""
_SAMPLED_BLOCKS = 32
_SAMPLED_BYTES = 64 * 1024
# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_ANY_MARK = tuple(_MARKS)
PDF_START = b"%PDF-"
# Without those that a terminal's output has: the bell, backspace, white space and escape.
_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]")


class Charset(NamedTuple):
    name: str
    mark: bytes = b""
    """The byte order mark that the file starts with."""
    is_certain: bool = True


def is_binary(start: bytes) -> bool:
    if start.startswith(PDF_START):
        return True
    if start.find(0, 0, START_BYTES) < 0 or start.startswith(_ANY_MARK):
        return False
    # A log may have a stray NUL. A binary file has many, or other control characters too.
    start = start[:START_BYTES]
    strays = max(len(start) // 100, 1) if b"\n" in start else 0
    return start.count(0) > strays or _CONTROL.search(start) is not None


def is_plain(data: bytes) -> bool:
    """Whether it is UTF-8 with no mark, which can be searched without decoding."""
    try:
        return data.isascii() or not data.decode().startswith("\ufeff")
    except UnicodeError:
        return False


def charset_of(file: BinaryIO) -> Charset | None:
    """None if the file is binary."""
    file.seek(0)
    if is_binary(block := file.read(BLOCK_BYTES)):
        return None
    for mark, name in _MARKS.items():
        if block.startswith(mark):
            return Charset(name, mark)
    for _ in range(_SAMPLED_BLOCKS):
        if not block.isascii():
            return _unmarked(block + file.readline(_SAMPLED_BYTES))
        if not (block := file.read(BLOCK_BYTES)):
            break
    return Charset("utf-8")


def _unmarked(sample: bytes) -> Charset:
    text = sample.decode(errors="ignore")
    stray_bytes = len(sample) - len(text.encode())
    # Other charsets seldom form UTF-8 by chance, so a few stray bytes are only damage.
    if 2 * stray_bytes <= len(text) - len(text.encode("ascii", "ignore")):
        return Charset("utf-8")
    telling = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    end = telling.find(b"\n", _SAMPLED_BYTES)
    try:
        best, rival = detect(telling if end < 0 else telling[:end])
    except UnicodeError:
        return Charset("utf-8", is_certain=False)
    return Charset(best, is_certain=rival is None)


def decoded_blocks(file: BinaryIO, charset: Charset) -> Iterator[str]:
    """The text, without its mark. No block ends between a CR and its LF."""
    decoder = codecs.getincrementaldecoder(charset.name)("replace")
    keeping_pairs = io.IncrementalNewlineDecoder(decoder, translate=False)
    file.seek(len(charset.mark))
    while block := file.read(BLOCK_BYTES):
        yield keeping_pairs.decode(block)
    yield keeping_pairs.decode(b"", final=True)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
