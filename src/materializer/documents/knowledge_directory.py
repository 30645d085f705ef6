"""A user's knowledge directory: its paths, and reading and writing the files in it."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from ...domain.document import GLOBAL
from ...domain.errors import DirectoryNotEmpty, InvalidPath, PathNotFound, StorageUnavailable
from ...domain.paths import ROOT, RelativePath
from ...domain.text import UNSTORABLE
from ..fs import entries, files
from ..fs.directory import Directory, translate_errors
from ..home import UserHome


def scope_path(base: str, scope: str) -> RelativePath:
    return RelativePath([base] if scope == GLOBAL else [base, "projects", scope])


def versions_path(base: str) -> RelativePath:
    return RelativePath([base, "versions"])


@contextmanager
def knowledge_of(home: UserHome) -> Iterator[Directory]:
    """Open the knowledge directory. No caller chooses a path in it, so a bad one is an outage."""
    try:
        with translate_errors(ROOT):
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
        with file, translate_errors(path):
            if os.fstat(file.fileno()).st_size > limit:
                raise StorageUnavailable(f"'{path}' is over {limit:,} bytes. Shorten or move it.")
            return file.readall()
    return None


def remove(home: UserHome, path: RelativePath) -> None:
    with knowledge_of(home) as root, suppress(PathNotFound), entries.locate(root, path) as entry:
        entries.remove(entry, recursive=True)


def remove_if_empty(home: UserHome, *directories: RelativePath) -> None:
    with knowledge_of(home) as root:
        for path in directories:
            with (
                suppress(PathNotFound, InvalidPath, DirectoryNotEmpty),
                entries.locate(root, path) as entry,
            ):
                if entry.is_directory:
                    entries.remove(entry, recursive=False)


def has_directory(root: Directory, path: RelativePath) -> bool:
    with suppress(PathNotFound), root.open(path):
        return True
    return False


def names(root: Directory, path: RelativePath) -> list[str]:
    with suppress(PathNotFound, InvalidPath), root.open(path) as directory:
        return [name for name in os.listdir(directory.fd) if not UNSTORABLE.search(name)]
    return []


def scopes_on_disk(root: Directory, base: str) -> list[str]:
    return [GLOBAL, *names(root, RelativePath([base, "projects"]))]


def write(
    home: UserHome, path: RelativePath, data: bytes, only_if: Callable[[], bool] = lambda: True
) -> bool:
    """Returns whether it wrote. `only_if` is asked just before the rename, after the slow fsync."""
    with (
        knowledge_of(home) as root,
        closing(files.Upload(root, path, home.staging, True, None)) as upload,
    ):
        upload.write(data)
        upload.sync()
        if wanted := only_if():
            upload.publish(root)
        return wanted
