"""One document's files, under a user's knowledge directory.

<base>/versions/<id>/<hash>     each original and text, synced before an event names it
<base>/versions/<id>/written    the hashes of the copies, as Workstead last left them
<base>[/projects/<scope>]/docs/<id>.md and raw/<id>.<suffix>     the copies
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from io import FileIO
from typing import NamedTuple

from ..domain.document import GLOBAL, Content
from ..domain.errors import InvalidPath, PathNotFound, StorageUnavailable
from ..domain.paths import ROOT, RelativePath
from . import entries, files
from .directory import Directory, explained
from .home import UserHome

_COPY = re.compile(r"[0-9a-f-]{36}\.md")


class Written(NamedTuple):
    text: str = ""
    original: str = ""


def shelf_path(base: str, scope: str) -> RelativePath:
    return RelativePath([base] if scope == GLOBAL else [base, "projects", scope])


@contextmanager
def knowledge_of(home: UserHome) -> Iterator[Directory]:
    """Paths here are the server's own, so whatever is wrong with one is a fault of the storage."""
    try:
        with explained(ROOT):
            root = Directory.at(home.knowledge)
        with root:
            yield root
    except (PathNotFound, InvalidPath) as error:
        raise StorageUnavailable(
            f"The knowledge directory is not whole. {error} Is its disk mounted?"
        ) from error


def read(home: UserHome, path: RelativePath, limit: int) -> bytes | None:
    """A file that people may have changed, or None if there is none."""
    with knowledge_of(home) as root, suppress(PathNotFound):
        try:
            file = files.open_file(root, path)
        except InvalidPath as error:
            raise StorageUnavailable(
                f"'{path}' is, or lies behind, a link or another kind of entry. "
                "Put a regular file in its place, or remove it."
            ) from error
        with file, explained(path):
            if os.fstat(file.fileno()).st_size > limit:
                raise StorageUnavailable(f"'{path}' is over {limit:,} bytes. Shorten or move it.")
            return file.readall()
    return None


def remove(home: UserHome, path: RelativePath) -> None:
    with knowledge_of(home) as root, suppress(PathNotFound), entries.locate(root, path) as entry:
        entries.remove(entry, recursive=True)


def has_directory(home: UserHome, path: RelativePath) -> bool:
    with knowledge_of(home) as root, suppress(PathNotFound), root.open(path):
        return True
    return False


def holds_copies(home: UserHome, docs: RelativePath) -> bool:
    """Whatever else lies there, like `.DS_Store` or `lost+found`, does not count."""
    with (
        knowledge_of(home) as root,
        suppress(PathNotFound),
        root.open(docs) as directory,
        os.scandir(directory.fd) as found,
    ):
        return any(_COPY.fullmatch(entry.name) for entry in found)
    return False


class DocumentFiles:
    def __init__(self, home: UserHome, base: str, scope: str, id: str, suffix: str = "") -> None:
        self._home = home
        self.versions = RelativePath([base, "versions", id])
        self.copy = shelf_path(base, scope) / ("docs", f"{id}.md")
        self.raw = shelf_path(base, scope) / ("raw", f"{id}.{suffix}")

    def keep(self, *versions: bytes) -> None:
        for data in dict.fromkeys(versions):
            self.write(self.versions / Content.of(data).hash, data)

    def open_version(self, hash: str) -> FileIO:
        with knowledge_of(self._home) as root:
            return files.open_file(root, self.versions / hash)

    def version(self, hash: str) -> bytes:
        with self.open_version(hash) as file, explained(self.versions):
            data = file.readall()
        if Content.of(data).hash != hash:
            raise StorageUnavailable(
                f"'{self.versions / hash}' is damaged. Put it back from a backup."
            )
        return data

    def written(self) -> Written:
        note = read(self._home, self.versions / "written", 1024) or b""
        return Written(*note.decode(errors="replace").split(" ", 1))

    def note_written(self, written: Written) -> None:
        self.write(self.versions / "written", " ".join(written).encode())

    def write(
        self, path: RelativePath, data: bytes, only_if: Callable[[], bool] = lambda: True
    ) -> bool:
        """`only_if` is asked at the last moment, after the slow sync."""
        with (
            knowledge_of(self._home) as root,
            closing(files.Upload(root, path, self._home.staging, True, None)) as upload,
        ):
            upload.write(data)
            upload.sync()
            if wanted := only_if():
                upload.publish(root)
            return wanted
