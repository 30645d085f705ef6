"""Deep Agents' file operations, in terms of a workdir's routes.

They are written once, as coroutines, for both clients. With the sync one they never suspend.
"""

import base64
import inspect
import re
import time
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from typing import Any, TypeVar

from deepagents.backends import protocol
from deepagents.backends.utils import (
    EMPTY_CONTENT_WARNING,
    EMPTY_OLD_STRING_ERROR,
    InvalidGlobPatternError,
    _get_backend_read_file_type,
    compile_grep_include_glob,
    normalize_read_bounds,
)

from . import errors
from ._async.pages import AsyncPages
from ._async.routes import AsyncFiles
from ._sync.pages import Pages
from ._sync.routes import Files
from .models import Entry, FileMatch, FileText

T = TypeVar("T")

PAGE_SIZE = 500
MAX_MATCHES = 10_000
GLOB_SECONDS = 5
"""Deep Agents abandons a glob after ten."""
MAX_LINE_CHARACTERS = 10_000_000

# A model can write a lone surrogate, which no request can carry.
_FAILURES = (errors.WorksteadError, UnicodeEncodeError)
_SHARED_GLOB_SYNTAX = re.compile(r"(?:[^{}\[\\]|\{[\w-]+(?:,[\w-]+)+\})+")


class AgentFiles:
    def __init__(self, files: Files | AsyncFiles) -> None:
        self._files = files

    async def ls(self, path: str) -> protocol.LsResult:
        try:
            entries = await _result(self._files.list(_relative(path), limit=PAGE_SIZE).all())
        except _FAILURES as error:
            return protocol.LsResult(error=f"Cannot list '{path}': {error}")
        return protocol.LsResult(entries=_infos(entries))

    async def read(self, path: str, offset: int, limit: int) -> protocol.ReadResult:
        try:
            if _get_backend_read_file_type(path) in ("image", "audio", "video"):
                return await self._read_bytes(path)
            return await self._read_text(path, *normalize_read_bounds(offset, limit))
        except errors.PathNotFound:
            return protocol.ReadResult(error=f"File '{path}' not found")
        except _FAILURES as error:
            return protocol.ReadResult(error=f"Cannot read '{path}': {error}")

    async def write(self, path: str, content: str) -> protocol.WriteResult:
        try:
            await _result(self._files.write(_relative(path), content))
        except _FAILURES as error:
            return protocol.WriteResult(error=f"Error writing file '{path}': {error}")
        return protocol.WriteResult(path=path)

    async def edit(self, path: str, old: str, new: str, replace_all: bool) -> protocol.EditResult:
        if not old:
            return protocol.EditResult(error=EMPTY_OLD_STRING_ERROR)
        try:
            count = await self._replace(_relative(path), old, new, replace_all)
            return protocol.EditResult(path=path, occurrences=count)
        except errors.PathNotFound:
            return protocol.EditResult(error=f"Error: File '{path}' not found")
        except _FAILURES as error:
            reason = str(error).replace("old_text", "old_string")  # As the model's tool names it.
            return protocol.EditResult(error=f"Error editing file '{path}': {reason}")

    async def delete(self, path: str) -> protocol.DeleteResult:
        try:
            await _result(self._files.delete(_relative(path), recursive=True))
        except errors.PathNotFound:
            return protocol.DeleteResult(error=f"Error: '{path}' not found")
        except _FAILURES as error:
            return protocol.DeleteResult(error=f"Error deleting '{path}': {error}")
        return protocol.DeleteResult(path=path)

    async def glob(self, pattern: str, path: str | None) -> protocol.GlobResult:
        top = _relative(path)
        try:
            pages = self._files.list(
                top, glob=_for_the_server(pattern), recursive=True, kind="file", limit=PAGE_SIZE
            )
            found, is_cut = await _search(pages, _matcher(pattern, top), MAX_MATCHES, GLOB_SECONDS)
        except errors.PathNotFound:
            return protocol.GlobResult(matches=[])
        except (*_FAILURES, InvalidGlobPatternError) as error:
            return protocol.GlobResult(error=str(error))
        return protocol.GlobResult(
            matches=_infos(found), truncated=is_cut, truncation_reason="budget" if is_cut else None
        )

    async def grep(
        self, text: str, path: str | None, glob: str | None, max_count: int | None
    ) -> protocol.GrepResult:
        top, most = _relative(path), MAX_MATCHES if max_count is None else max(max_count, 0)
        try:
            pages = self._files.grep(
                text or "^", top, glob=_for_the_server(glob), literal=bool(text), limit=PAGE_SIZE
            )
            is_wanted = _matcher(glob, top) if glob else lambda _: True
            found: list[FileMatch]
            found, is_cut = await _search(pages, is_wanted, most, protocol.DEFAULT_GREP_TIMEOUT)
        except errors.PathNotFound:
            return protocol.GrepResult(matches=[])
        except (*_FAILURES, InvalidGlobPatternError) as error:
            return protocol.GrepResult(error=str(error), matches=[])
        return protocol.GrepResult(
            matches=[{"path": f"/{it.path}", "line": it.line, "text": it.text} for it in found],
            truncated=is_cut,
        )

    async def upload(self, files: list[tuple[str, bytes]]) -> list[protocol.FileUploadResponse]:
        responses = []
        for path, content in files:
            responses.append(response := protocol.FileUploadResponse(path))
            try:
                await _result(self._files.write(_relative(path), content))
            except _FAILURES as error:
                response.error = await self._error_code(path, error)
        return responses

    async def download(self, paths: list[str]) -> list[protocol.FileDownloadResponse]:
        responses = []
        for path in paths:
            responses.append(response := protocol.FileDownloadResponse(path))
            try:
                response.content = await _result(self._files.read_bytes(_relative(path)))
            except _FAILURES as error:
                response.error = await self._error_code(path, error)
        return responses

    async def _replace(self, path: str, old: str, new: str, replace_all: bool) -> int:
        try:
            edited = await _result(self._files.edit(path, old, new, replace_all=replace_all))
            return edited.replacements
        except errors.TooLarge:
            # Deep Agents appends to its history by an edit of the whole text, which outgrows a
            # JSON body. That is a write, on condition that the file is still the same.
            whole = old.encode()
            download: Any = await _result(self._files.download(path, range=f"bytes=0-{len(whole)}"))
            if await _result(download.read()) != whole:
                raise
            await _result(self._files.write(path, new, if_match=download.etag))
            return 1

    async def _read_bytes(self, path: str) -> protocol.ReadResult:
        content = base64.b64encode(await _result(self._files.read_bytes(_relative(path))))
        return protocol.ReadResult(file_data={"content": content.decode(), "encoding": "base64"})

    async def _read_text(self, path: str, offset: int, limit: int) -> protocol.ReadResult:
        read_lines, relative = self._files.read_lines, _relative(path)
        try:
            text = await _result(read_lines(relative, offset=offset, limit=max(limit, 1)))
        except errors.NoText:  # It is a scan, which a model may be able to look at.
            return await self._read_bytes(path)
        content = text.content
        # The server gives a very long line in parts, and Deep Agents can only ask for lines.
        while (column := text.next_column) and column < MAX_LINE_CHARACTERS:
            text = await _result(read_lines(relative, offset=offset, limit=1, column=column))
            content += text.content
        if text.next_column:
            content += "… [The rest of this line is too long to show.]"
        return _window(re.sub(r"\r\n?", "\n", content), text, limit)

    async def _error_code(self, path: str, error: Exception) -> str:
        if isinstance(error, errors.PathNotFound):
            return protocol.FILE_NOT_FOUND
        if isinstance(error, errors.Forbidden | errors.Unauthenticated):
            return protocol.PERMISSION_DENIED
        if not isinstance(error, errors.InvalidPath | errors.PathExists | UnicodeEncodeError):
            return str(error)
        try:  # A directory has no error code of its own, but only a directory can be listed.
            await _result(self._files.list(_relative(path), limit=1).page())
        except _FAILURES:
            return protocol.INVALID_PATH
        return protocol.IS_DIRECTORY


async def _result(answer: Awaitable[T] | T) -> T:
    return await answer if inspect.isawaitable(answer) else answer


def _relative(path: str | None) -> str:
    return "/".join(name for name in (path or "").split("/") if name not in ("", "."))


def _infos(entries: list[Entry]) -> list[protocol.FileInfo]:
    infos = [
        protocol.FileInfo(
            path=f"/{entry.path}/" if entry.kind == "directory" else f"/{entry.path}",
            is_dir=entry.kind == "directory",
            size=entry.size or 0,
            modified_at=entry.modified_at.isoformat(),
        )
        for entry in entries
    ]
    return sorted(infos, key=lambda info: info["path"])


def _window(content: str, text: FileText, limit: int) -> protocol.ReadResult:
    offset, total = text.offset, text.total_lines
    if total == 0 or (offset == 0 and text.next_offset is None and content.isspace()):
        return protocol.ReadResult(file_data=_utf8(EMPTY_CONTENT_WARNING))
    if limit == 0:
        return protocol.ReadResult(file_data=_utf8(""), no_lines_requested=True)
    if not content:
        return protocol.ReadResult(
            error=f"Line offset {offset} exceeds file length ({total} lines)"
        )
    end = offset + content.removesuffix("\n").count("\n") + 1
    if text.converted and text.omissions:
        missing = "; ".join(f"{it.what} at {it.where}" for it in text.omissions)
        content += f"\n[Not read from this file: {missing}]"
    return protocol.ReadResult(
        file_data=_utf8(content),
        total_lines=total,
        start_line=offset + 1,
        end_line=end,
        next_offset=None if text.next_offset is None or end == total else end,
    )


def _utf8(content: str) -> protocol.FileData:
    return {"content": content, "encoding": "utf-8"}


def _for_the_server(glob: str | None) -> str | None:
    """The server narrows a search by a glob that it reads as Deep Agents does, but for dotfiles."""
    return glob if glob and _SHARED_GLOB_SYNTAX.fullmatch(glob) else None


def _matcher(glob: str, top: str) -> Callable[[str], bool]:
    """Deep Agents' own matcher has the last word. `top` may be the very file that is searched."""
    matches, depth = compile_grep_include_glob(glob), len(PurePosixPath(top).parts)
    return lambda path: matches("/".join(path.split("/")[depth:]) or PurePosixPath(path).name)


async def _search(
    pages: Pages[Any, Any] | AsyncPages[Any, Any],
    is_wanted: Callable[[str], bool],
    most: int,
    seconds: float,
) -> tuple[list[Any], bool]:
    """The items whose path is wanted, and whether the search stopped before its end."""
    deadline, found = time.monotonic() + seconds, []
    page: Any = await _result(pages.page())
    while True:
        found += [item for item in page.items if is_wanted(item.path)]
        if len(found) > most:
            return found[:most], True
        if page.next_cursor is None or time.monotonic() > deadline:
            return found, page.next_cursor is not None
        page = await _result(pages._after(page))
