"""A scope's `docs` directory, and whether it is the one that Workstead wrote its copies to."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...domain.errors import InvalidPath, PathNotFound
from ...domain.paths import RelativePath
from ...domain.text import UNSTORABLE
from ..fs.directory import Directory
from ..home import UserHome
from . import knowledge_directory
from .knowledge_directory import knowledge_of, scope_path, scopes_on_disk

NOTE = ".docs-fingerprint"

Signature = tuple[int, int, int, int]
"""It changes whenever its file is written or replaced."""


def signatures(home: UserHome, base: str) -> Iterator[tuple[tuple[str, str], Signature]]:
    """Of each Markdown file in a knowledge base, by its scope and name."""
    with knowledge_of(home) as root:
        for scope in scopes_on_disk(root, base):
            with suppress(InvalidPath):
                for entry in _markdown_files(root, scope_path(base, scope) / "docs"):
                    if entry.name[0] not in ".~#":  # Editors name their working files so.
                        with suppress(FileNotFoundError):
                            it = entry.stat(follow_symlinks=False)
                            signature = it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns
                            yield (scope, entry.name), signature


def directories(home: UserHome, base: str) -> Iterator[Path]:
    """Each `docs` of a knowledge base, and where one may appear. Some may not exist."""
    yield home.knowledge / base / "projects"
    with knowledge_of(home) as root:
        for scope in scopes_on_disk(root, base):
            yield (directory := home.knowledge.joinpath(*scope_path(base, scope)))
            yield directory / "docs"


def _markdown_files(root: Directory, path: RelativePath) -> Iterator[os.DirEntry[str]]:
    with suppress(PathNotFound), root.open(path) as docs, os.scandir(docs.fd) as entries:
        yield from (e for e in entries if e.name.endswith(".md") and not UNSTORABLE.search(e.name))


class DocsDirectory:
    def __init__(self, home: UserHome, base: str, scope: str) -> None:
        self._home = home
        self.path = scope_path(base, scope) / "docs"
        self._note = scope_path(base, scope) / NOTE

    def ids(self) -> Iterator[str]:
        """The name of each Markdown file, without its suffix. They are read as they are needed."""
        with knowledge_of(self._home) as root:
            for entry in _markdown_files(root, self.path):
                yield entry.name.removesuffix(".md")

    def fingerprint(self) -> bytes | None:
        with (
            knowledge_of(self._home) as root,
            suppress(PathNotFound),
            root.open(self.path) as directory,
        ):
            return directory.fingerprint().encode()
        return None

    def trusted(self) -> bytes | None:
        """The fingerprint that was noted. It is empty after `distrust`, and None before any."""
        return knowledge_directory.read(self._home, self._note, 1024)

    def trust(self) -> None:
        with knowledge_of(self._home) as root, root.make(self.path) as directory:
            knowledge_directory.write(self._home, self._note, directory.fingerprint().encode())

    def distrust(self) -> None:
        if self.trusted():
            knowledge_directory.write(self._home, self._note, b"")
