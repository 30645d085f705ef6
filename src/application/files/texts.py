"""Reading a file as text, a window of lines at a time."""

import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from io import BufferedReader
from typing import BinaryIO

from cachetools import TTLCache, cached

from ...domain.errors import NotText, TooLarge
from ...domain.omission import Omission
from ...domain.paths import RelativePath
from ...domain.policy import Action
from ...materializer.fs import files, tree
from ...materializer.fs.directory import translate_errors
from ...text.charsets import BLOCK_BYTES, PDF_START, charset_of, decoded_blocks, with_lf
from ...text.convert.conversion import convert_file, has_converter, needs_conversion
from ...text.convert.converted import Converted
from ...text.convert.limits import MARKDOWN_BYTES
from ...text.line_windows import Place, line_window, shortened
from .roots import Roots, RootSelector

DEFAULT_LINES = 2000
MAX_CHARACTERS = 1_000_000
COUNTED_BYTES = 64 * 1024**2
CONVERSION_KEPT_SECONDS = 600


@dataclass(frozen=True)
class TextWindow:
    path: str
    content: str
    offset: int
    total_lines: int | None
    next_offset: int | None
    next_column: int
    converted: bool
    charset: str | None
    omissions: tuple[Omission, ...]

    def cut(self, column: int, characters: int) -> "TextWindow":
        """`column` is where the window starts in its first line."""
        if len(self.content) <= characters:
            return self
        content, rest = shortened(self.content, Place(self.offset, column), characters)
        return replace(self, content=content, next_offset=rest.offset, next_column=rest.column)


class FileTexts:
    def __init__(self, roots: Roots, max_converted_bytes: int) -> None:
        self._roots, self._max_converted_bytes = roots, max_converted_bytes
        # In memory and by content: nothing is left on disk to erase, and no entry can be stale.
        self._convert = cached(
            TTLCache(MARKDOWN_BYTES, CONVERSION_KEPT_SECONDS, getsizeof=_weight),
            key=lambda uid, name, data: (uid, name, sha256(data).digest()),
            condition=threading.Condition(),
        )(lambda uid, name, data: convert_file(name, data, None))

    def read(self, selector: RootSelector, text: str, start: Place, limit: int) -> TextWindow:
        selector.authorize(Action.READ_CONTENT)
        with self._roots.open(selector) as (root, _):
            opened = files.open_file(root, path := RelativePath.parse(text))
        with BufferedReader(opened) as file, translate_errors(path):
            size = os.fstat(file.fileno()).st_size
            charset = None if needs_conversion(path.name) else charset_of(file)
            omissions: tuple[Omission, ...]
            if charset:
                blocks = _in_time(decoded_blocks(file, charset))
                omissions = () if charset.is_certain else (_UNCERTAIN_CHARSET,)
            else:
                converted = self._converted(selector.caller.uid, path, file, size)
                blocks, omissions = _blocks(converted.markdown), converted.omissions
            count_all = size <= COUNTED_BYTES or not charset
            window = line_window(blocks, start, limit, MAX_CHARACTERS, count_all=count_all)
        return TextWindow(
            path=str(path),
            content=window.content,
            offset=start.offset,
            total_lines=window.total_lines,
            next_offset=window.next.offset if window.next else None,
            next_column=window.next.column if window.next else 0,
            converted=charset is None,
            charset=charset.name if charset else None,
            omissions=omissions,
        )

    def _converted(self, uid: str, path: RelativePath, file: BinaryIO, size: int) -> Converted:
        file.seek(0)
        name = "file.pdf" if file.read(len(PDF_START)) == PDF_START else path.name
        if not has_converter(name):
            raise NotText(f"'{path}' is binary, and has no text to read. Download it instead.")
        if size > self._max_converted_bytes:
            raise TooLarge(
                f"'{path}' is over {self._max_converted_bytes:,} bytes, the limit for converting. "
                "An operator can raise WORKSTEAD_MAX_DOCUMENT_BYTES.",
                limit=self._max_converted_bytes,
            )
        file.seek(0)
        converted: Converted = self._convert(uid, name, file.read(size))
        return converted


_UNCERTAIN_CHARSET = Omission("uncertain_charset", "letters outside ASCII")


def _weight(converted: Converted) -> int:
    return len(converted.markdown)


def _blocks(markdown: str) -> Iterator[str]:
    text = with_lf(markdown)
    return (text[at : at + BLOCK_BYTES] for at in range(0, len(text), BLOCK_BYTES))


def _in_time(blocks: Iterator[str]) -> Iterator[str]:
    deadline = time.monotonic() + tree.MAX_SECONDS
    for block in blocks:
        yield block
        if time.monotonic() > deadline:
            raise TooLarge("The offset is too far into the file. Download a Range of it instead.")
