"""Making a project together with its folder."""

import re
from contextlib import suppress
from typing import Any

from .._calls import or_new
from .._retries import is_transient
from ..errors import Conflict, OutcomeUnknown, PathNotFound, RequestIdReused, WorksteadError
from ..models import ProjectDetail
from .resource import AsyncResource

MOST_FOLDER_BYTES = 200
MANAGED = "projects"
"""The folder that holds conversations' own directories, which no project should take."""


class AsyncProjectCreation(AsyncResource):
    async def create(
        self,
        name: str,
        *,
        path: str | None = None,
        instructions: str | None = None,
        external_id: str | None = None,
        metadata: dict[str, Any] | None = None,
        request_id: str | None = None,
    ) -> ProjectDetail:
        """Make a new folder in the workspace, and link it.

        The folder is named after the project, with a suffix if that name is taken. With `path`,
        that folder is used instead, and made if it is missing. A repeat with the same
        `request_id` gives the same project.
        """
        request_id, workspace = or_new(request_id), self._client.workspace

        async def link(folder: str) -> ProjectDetail:
            return await self._client.projects.link(
                name,
                {"mode": "linked", "path": folder},
                instructions=instructions,
                external_id=external_id,
                metadata=metadata,
                request_id=request_id,
            )

        plain = _folder_name(name)
        # No other request has this name, so a folder that has it is from an earlier try of ours.
        own = f"{plain}-{_short_hash(request_id)}"
        try:
            # Before any folder is made, this finds a repeat, and has the server check the fields.
            return await link(own if path is None else path)
        except PathNotFound:
            pass
        except RequestIdReused:
            if path is not None:
                raise
            return await link(plain)
        if path is not None:
            await workspace.mkdir(path)
            return await link(path)
        await workspace.mkdir(own)
        folder = plain if plain.casefold() != MANAGED and await self._rename(own, plain) else own
        try:
            return await link(folder)
        except WorksteadError as error:
            if is_transient(error):
                raise
            with suppress(WorksteadError):  # The server keeps a folder that is in use or not empty.
                await workspace.delete(folder)
            if isinstance(error, RequestIdReused):  # The same request, made twice at once.
                return await link(own if folder == plain else plain)
            raise

    async def _rename(self, own: str, plain: str) -> bool:
        """Whether it got the plain name. If an answer is lost, the old name's absence tells."""
        for _ in range(self._transport.retries + 1):
            try:
                await self._client.workspace.move(own, plain)
            except OutcomeUnknown:
                continue
            except (Conflict, PathNotFound):
                break
            return True
        try:
            await self._client.workspace.list(own, limit=1).page()
        except PathNotFound:
            return True
        return False


def _folder_name(name: str) -> str:
    """One visible folder, whatever the name holds."""
    safe = re.sub(r"[/\\:\x00-\x1f\x7f]+", "-", name)
    return safe.encode()[:MOST_FOLDER_BYTES].decode(errors="ignore").strip(" .-") or "project"


def _short_hash(text: str) -> str:
    """FNV-1a, as in the TypeScript client, so that either client can repeat the other's request."""
    hash = 0x811C9DC5
    for byte in text.encode():
        hash = (hash ^ byte) * 0x01000193 % 2**32
    return f"{hash:08x}"
