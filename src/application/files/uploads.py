"""Writing a file, and keeping both what it holds and what it replaces."""

import os
from contextlib import ExitStack, closing, suppress
from hashlib import file_digest
from io import FileIO
from typing import NamedTuple
from uuid import uuid4

from ...domain.errors import InvalidPath, PathNotFound, PermissionDenied, TooLarge
from ...domain.file_change import FileContent, FileWritten
from ...domain.paths import RelativePath
from ...domain.policy import Action
from ...domain.preconditions import Expected
from ...materializer.fs import entries, files, spelling
from ...materializer.fs.directory import Directory
from ...materializer.fs.files import Upload
from ...materializer.fs.tree import Entry
from ...materializer.history.store import ContentStore, Writer, storage_errors
from ..commit.unit_of_work import Outcome, UnitOfWork, UnitOfWorkFactory
from ..history.retention import Retention
from . import intents, moves
from .roots import Roots, RootSelector, keep_projects_free

ATTEMPTS_OUTSIDE_THE_LOCK = 3


class _Replaced(NamedTuple):
    """What is at the upload's path."""

    status: os.stat_result | None = None
    content: FileContent | None = None
    file: FileIO | None = None


class Uploads:
    def __init__(
        self, uow_factory: UnitOfWorkFactory, roots: Roots, retention: Retention, max_bytes: int
    ) -> None:
        self._uow_factory, self._roots, self._retention = uow_factory, roots, retention
        self._home, self._max_bytes = uow_factory.users.home, max_bytes

    def require_uploadable(self, size: int) -> None:
        if size > self._max_bytes:
            raise TooLarge(
                f"The file is larger than the limit of {self._max_bytes:,} bytes. "
                "An operator can raise WORKSTEAD_MAX_UPLOAD_BYTES.",
                limit=self._max_bytes,
            )

    def begin(
        self, selector: RootSelector, text: str, expected: Expected, *, overwrite: bool
    ) -> Upload:
        selector.authorize(Action.CHANGE)
        with self._roots.open(selector) as (root, base):
            path = RelativePath.parse(text)
            if path and text.endswith("/"):
                raise InvalidPath(f"'{text}' ends in '/'. Add the file's name.")
            keep_projects_free(root, (base / path).within_limits())
            staging = self._home.of(selector.caller.uid).staging
            return Upload(root, path, staging, overwrite, expected)

    def finish(self, selector: RootSelector, upload: Upload) -> Outcome[tuple[Entry, bool]]:
        """The file, and whether it is new."""
        upload.sync()
        store = ContentStore(self._home.of(selector.caller.uid).history)
        with store.writing() as writer, ExitStack() as opened:
            content, attempts = self._keep(writer, upload.fileno()), 0
            while True:
                with self._roots.open(selector) as (root, _):
                    old = self._keep_replaced(writer, root, upload, opened)
                attempts += 1
                with self._uow_factory.open(selector.caller) as uow:
                    moves.finish_intents(uow)
                    with self._roots.open(selector, uow) as (root, base):
                        if _stamp(_status(root, upload.path)) != _stamp(old.status):
                            if attempts < ATTEMPTS_OUTSIDE_THE_LOCK:
                                continue
                            # A file that never stands still must not starve the upload.
                            old = self._keep_replaced(writer, root, upload, opened)
                        return self._publish(uow, writer, root, base, upload, content, old)

    def write(
        self, selector: RootSelector, path: str, data: bytes, *, overwrite: bool
    ) -> Outcome[tuple[Entry, bool]]:
        """An upload whose bytes are all at hand."""
        with closing(self.begin(selector, path, None, overwrite=overwrite)) as upload:
            self.require_uploadable(len(data))
            upload.write(data)
            return self.finish(selector, upload)

    def finish_under_lock(
        self, uow: UnitOfWork, writer: Writer, root: Directory, base: RelativePath, upload: Upload
    ) -> Entry:
        """For content that depends on what it replaces."""
        upload.sync()
        with ExitStack() as opened:
            content = self._keep(writer, upload.fileno())
            old = self._keep_replaced(writer, root, upload, opened)
            return self._publish(uow, writer, root, base, upload, content, old).resource[0]

    def _publish(
        self,
        uow: UnitOfWork,
        writer: Writer,
        root: Directory,
        base: RelativePath,
        upload: Upload,
        content: FileContent,
        old: _Replaced,
    ) -> Outcome[tuple[Entry, bool]]:
        if old.content:
            content = content.model_copy(update={"mode": old.content.mode & 0o777})
        path = str(base / spelling.as_listed(root, upload.path))
        facts = {"path": path, "content": content, "previous": old.content}
        with intents.recording(uow, FileWritten, str(uuid4()), old.status, **facts) as facts:
            published = upload.publish(root)
            # A shell takes no lock. What it wrote just before the rename is in the open file.
            if old.file and old.status:
                latest = os.fstat(old.file.fileno())
                if files.etag(latest) != files.etag(old.status):
                    facts["previous"] = self._keep(writer, old.file.fileno())
                    writer.flush()
        return uow.outcome(published)

    def _keep_replaced(
        self, writer: Writer, root: Directory, upload: Upload, opened: ExitStack
    ) -> _Replaced:
        """All that the writer was given is durable after this."""
        upload.check(status := _status(root, upload.path))
        old = _Replaced()
        if status:
            try:
                file = opened.enter_context(files.open_file(root, upload.path))
                status = os.fstat(file.fileno())
                old = _Replaced(status, self._keep(writer, file.fileno()), file)
            except PermissionDenied:
                old = _Replaced(status, _content(None, status.st_size, status))
            except PathNotFound:
                pass
        writer.flush()
        return old

    def _keep(self, writer: Writer, fd: int) -> FileContent:
        with storage_errors(), open(fd, "rb", closefd=False) as file:
            status = os.fstat(fd)
            file.seek(0)
            if status.st_size <= self._retention.room(writer.store):
                digest, size = writer.add(file)
                return _content(digest.hex(), size, status)
            # Past the cap, only what the store has already is kept.
            hash = file_digest(file, "sha256").hexdigest()
            return _content(hash if writer.store.has(hash) else None, file.tell(), status)


def _content(hash: str | None, size: int, status: os.stat_result) -> FileContent:
    return FileContent(hash=hash, size=size, mode=status.st_mode & 0o7777)


def _status(root: Directory, path: RelativePath) -> os.stat_result | None:
    with suppress(PathNotFound), entries.locate(root, path) as entry:
        return entry.status
    return None


def _stamp(status: os.stat_result | None) -> tuple[int, ...] | None:
    return files.change_stamp(status) if status else None
