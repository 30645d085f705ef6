"""A backend for Deep Agents. It needs the extra: `workstead-client[deepagents]`."""

import asyncio
import weakref
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from functools import cached_property
from typing import Any, TypeVar, cast

from deepagents.backends import protocol
from deepagents.backends.utils import FileType
from deepagents.middleware import filesystem

from . import ActiveRun, AsyncActiveRun, Workstead
from ._agent_files import AgentFiles

__all__ = ["WorksteadBackend"]

T = TypeVar("T")
_Operation = Callable[[AgentFiles], Coroutine[Any, Any, T]]


class WorksteadBackend(protocol.BackendProtocol):
    """The run's workdir as an agent's `/`, reached with the run's token.

    The sync and the async methods both work, with either kind of run. A failure comes back in the
    result's `error`, for the model to read.
    """

    def __init__(self, run: ActiveRun | AsyncActiveRun) -> None:
        if not isinstance(run, ActiveRun | AsyncActiveRun):
            raise TypeError("Pass the run that `runs.start` gives. If that is async, await it.")
        self._run = run

    def ls(self, path: str) -> protocol.LsResult:
        return self._call(lambda files: files.ls(path))

    async def als(self, path: str) -> protocol.LsResult:
        return await self._acall(lambda files: files.ls(path))

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> protocol.ReadResult:
        return _noted(self._call(lambda files: files.read(file_path, offset, limit)))

    async def aread(
        self, file_path: str, offset: int = 0, limit: int = 2000
    ) -> protocol.ReadResult:
        return _noted(await self._acall(lambda files: files.read(file_path, offset, limit)))

    def write(self, file_path: str, content: str) -> protocol.WriteResult:
        return self._call(lambda files: files.write(file_path, content))

    async def awrite(self, file_path: str, content: str) -> protocol.WriteResult:
        return await self._acall(lambda files: files.write(file_path, content))

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> protocol.EditResult:
        return self._call(lambda files: files.edit(file_path, old_string, new_string, replace_all))

    async def aedit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> protocol.EditResult:
        return await self._acall(
            lambda files: files.edit(file_path, old_string, new_string, replace_all)
        )

    def delete(self, file_path: str) -> protocol.DeleteResult:
        return self._call(lambda files: files.delete(file_path))

    async def adelete(self, file_path: str) -> protocol.DeleteResult:
        return await self._acall(lambda files: files.delete(file_path))

    def glob(self, pattern: str, path: str | None = None) -> protocol.GlobResult:
        return self._call(lambda files: files.glob(pattern, path))

    async def aglob(self, pattern: str, path: str | None = None) -> protocol.GlobResult:
        return await self._acall(lambda files: files.glob(pattern, path))

    def grep(
        self,
        pattern: str,
        path: str | None = None,
        glob: str | None = None,
        *,
        max_count: int | None = None,
    ) -> protocol.GrepResult:
        return self._call(lambda files: files.grep(pattern, path, glob, max_count))

    async def agrep(
        self,
        pattern: str,
        path: str | None = None,
        glob: str | None = None,
        *,
        max_count: int | None = None,
    ) -> protocol.GrepResult:
        return await self._acall(lambda files: files.grep(pattern, path, glob, max_count))

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[protocol.FileUploadResponse]:
        return self._call(lambda workdir: workdir.upload(files))

    async def aupload_files(
        self, files: list[tuple[str, bytes]]
    ) -> list[protocol.FileUploadResponse]:
        return await self._acall(lambda workdir: workdir.upload(files))

    def download_files(self, paths: list[str]) -> list[protocol.FileDownloadResponse]:
        return self._call(lambda files: files.download(paths))

    async def adownload_files(self, paths: list[str]) -> list[protocol.FileDownloadResponse]:
        return await self._acall(lambda files: files.download(paths))

    def _call(self, operation: _Operation[T]) -> T:
        try:
            operation(self._sync_files).send(None)
        except StopIteration as finished:
            return cast(T, finished.value)
        raise AssertionError("An operation on the sync client has nothing to wait for.")

    async def _acall(self, operation: _Operation[T]) -> T:
        if isinstance(self._run, AsyncActiveRun):
            return await operation(AgentFiles(self._run.files))
        return await asyncio.to_thread(self._call, operation)

    @cached_property
    def _sync_files(self) -> AgentFiles:
        if isinstance(self._run, ActiveRun):
            return AgentFiles(self._run.files)
        # The async client's connections need its event loop, which the caller may be blocking.
        client = Workstead(self._run.client.url, self._run.token)
        weakref.finalize(self, client.close)
        return AgentFiles(client.files(str(self._run.conversation_id)))


# Deep Agents' `read_file` takes a PDF or a presentation for base64 by its name alone, whatever the
# result's `encoding` says, and has no hook for that. So its check is wrapped, to let this backend's
# Markdown through. Each tool call has a context of its own, so other backends are not affected.
_has_read_text = ContextVar("has_read_text", default=False)
_type_by_name = filesystem._get_read_file_type


def _noted(result: protocol.ReadResult) -> protocol.ReadResult:
    _has_read_text.set(result.file_data is not None and result.file_data["encoding"] == "utf-8")
    return result


def _type_as_read(path: str, *, video_enabled: bool) -> FileType:
    by_name = _type_by_name(path, video_enabled=video_enabled)
    return "text" if by_name == "file" and _has_read_text.get() else by_name


filesystem._get_read_file_type = _type_as_read
