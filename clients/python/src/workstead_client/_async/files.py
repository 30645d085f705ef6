"""Reading and writing whole files, in a workdir or in the workspace."""

from abc import ABC, abstractmethod

from .._bodies import AsyncContent
from ..models import Entry
from .concurrency import enterable
from .downloads import AsyncDownload
from .resource import AsyncResource


class AsyncWholeFiles(AsyncResource, ABC):
    async def write(
        self, path: str, content: AsyncContent, *, if_match: str | None = None
    ) -> Entry:
        """Create the file or replace it, making its parents. Text is stored as UTF-8."""
        return await self.upload(path, content, overwrite=True, if_match=if_match)

    async def read(self, path: str, *, encoding: str = "utf-8") -> str:
        """The whole of a text file, with its line endings as they are."""
        content = await self.read_bytes(path)
        try:
            return content.decode(encoding)
        except UnicodeDecodeError as error:
            error.add_note("Use read_bytes(), or read_lines() for a PDF or an Office file.")
            raise

    async def read_bytes(self, path: str) -> bytes:
        return await (await self.download(path)).read()

    @abstractmethod
    async def upload(
        self, path: str, content: AsyncContent, *, overwrite: bool, if_match: str | None
    ) -> Entry: ...

    @enterable
    @abstractmethod
    async def download(self, path: str) -> AsyncDownload: ...
