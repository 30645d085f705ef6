"""What an upload sends: read a piece at a time, and from the start again for a retry."""

import io
import os
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Self, TypeAlias, cast
from uuid import uuid4

CHUNK_BYTES = 256 * 1024

Content: TypeAlias = str | bytes | os.PathLike[str] | IO[bytes] | Iterable[bytes]
"""Text, bytes, a `Path` to a local file, a file opened in binary mode, or pieces."""
AsyncContent: TypeAlias = Content | AsyncIterable[bytes]


class Body:
    """Enter it before sending. `head` and `tail` go around the content, to make a form."""

    def __init__(
        self, content: AsyncContent, media_type: str, head: bytes = b"", tail: bytes = b""
    ) -> None:
        if isinstance(content, io.TextIOBase):
            raise TypeError("The file is open as text. Open it with 'rb'.")
        if isinstance(content, dict) or not isinstance(
            content, Iterable | AsyncIterable | os.PathLike
        ):
            raise TypeError(f"Expected text, bytes or a file, but got a {type(content).__name__}.")
        if isinstance(content, str):
            content = content.encode()
        elif isinstance(content, bytearray | memoryview):
            content = bytes(content)
        self.content, self.head, self.tail = content, head, tail
        self.headers = {"Content-Type": media_type}
        self.is_spent = False
        """Whether some of it has been read, and cannot be read again."""
        self._span: range | None = None
        self._opened = ExitStack()

    @classmethod
    def form(cls, content: AsyncContent, filename: str | None) -> Self:
        """Framed here, as the HTTP library takes no iterator and changes a quote in a name."""
        if filename is None:
            path = content if isinstance(content, os.PathLike) else getattr(content, "name", None)
            if not isinstance(path, str | os.PathLike):
                raise ValueError("Give a `filename`, or pass a local file as a `pathlib.Path`.")
            filename = Path(path).name
        if "\r" in filename or "\n" in filename:
            raise ValueError("A filename cannot contain a line break.")
        quoted, boundary = filename.replace("\\", "\\\\").replace('"', '\\"'), uuid4().hex
        disposition = f'Content-Disposition: form-data; name="file"; filename="{quoted}"'
        return cls(
            content,
            f"multipart/form-data; boundary={boundary}",
            head=f"--{boundary}\r\n{disposition}\r\n\r\n".encode(),
            tail=f"\r\n--{boundary}--\r\n".encode(),
        )

    def __enter__(self) -> Self:
        if isinstance(self.content, os.PathLike):
            self.content = self._opened.enter_context(Path(self.content).open("rb"))
        if self._is_file and (file := cast(IO[bytes], self.content)).seekable():
            start = file.tell()
            # Files such as those in /proc have content but claim no size, so 0 is not believed.
            if span := range(start, file.seek(0, os.SEEK_END)):
                self._span = span
                self.headers["Content-Length"] = str(len(self.head) + len(span) + len(self.tail))
            file.seek(start)
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def whole(self) -> bytes | None:
        """All of it, if it is in memory anyway."""
        return self.head + self.content + self.tail if isinstance(self.content, bytes) else None

    def pieces(self) -> Iterator[bytes]:
        """The content alone, without `head` and `tail`."""
        file = cast(IO[bytes], self.content)
        if self._span is not None:
            file.seek(self._span.start)
            left = len(self._span)
            while left:
                if not (piece := file.read(min(left, CHUNK_BYTES))):
                    raise OSError("The file shrank while it was being sent.")
                left -= len(piece)
                yield piece
            return
        self.is_spent = True
        if self._is_file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
        else:
            yield from cast(Iterable[bytes], self.content)

    @property
    def _is_file(self) -> bool:
        return isinstance(self.content, Iterable) and hasattr(self.content, "seekable")
