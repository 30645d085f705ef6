"""One document's files, under a user's knowledge directory.

<base>/versions/<id>/<hash>     each original and text, synced before an event names it
<base>/versions/<id>/written    the hashes of the copies, as Workstead last left them
<base>[/projects/<scope>]/docs/<id>.md and raw/<id>.<suffix>     the copies
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from io import FileIO
from typing import NamedTuple

from ..domain.document import GLOBAL, Content
from ..domain.errors import InvalidPath, PathNotFound, StorageUnavailable
from ..domain.paths import ROOT, RelativePath
from . import entries, files
from .directory import Directory, explained
from .home import UserHome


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
    with knowledge_of(home) as root, suppress(PathNotFound), files.open_file(root, path) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise StorageUnavailable(f"'{path}' is over {limit:,} bytes. Shorten or move it.")
        with explained(path):
            return file.readall()
    return None


def remove(home: UserHome, path: RelativePath) -> None:
    with knowledge_of(home) as root, suppress(PathNotFound), entries.locate(root, path) as entry:
        entries.remove(entry, recursive=True)


def is_empty(home: UserHome, path: RelativePath) -> bool | None:
    """None if there is no such directory."""
    with (
        knowledge_of(home) as root,
        suppress(PathNotFound),
        root.open(path) as directory,
        os.scandir(directory.fd) as found,
    ):
        return next(found, None) is None
    return None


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

    def write(self, path: RelativePath, data: bytes) -> None:
        with (
            knowledge_of(self._home) as root,
            closing(files.Upload(root, path, self._home.staging, True, None)) as upload,
        ):
            upload.write(data)
            upload.sync()
            upload.publish(root)
