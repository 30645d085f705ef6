"""A folder that documents are synced from. It is only read, and no link in it is followed."""

import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from .directory import Directory

_SETTLED_NANOSECONDS = 2 * 10**9

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]
"""Each `.gitignore` on the way down, with the prefix of the paths that it governs."""


class Found(NamedTuple):
    path: str
    is_file: bool = False
    size: int = 0
    signature: str | None = None
    """It changes with the content. None if the file is so new that a change might not show."""
    error: OSError | None = None


class SourceFolder:
    def __init__(self, location: Path, leaving_out: Path) -> None:
        self.root, self._left_out = location.resolve(), leaving_out.resolve()

    def fingerprint(self) -> str:
        with Directory.at(self.root) as root:
            return root.fingerprint()

    def walk(self) -> Iterator[Found]:
        """All that is not ignored, directories apart."""
        pending: list[tuple[str, _Rules]] = [("", ())]
        while pending:
            prefix, rules = pending.pop()
            try:
                with os.scandir(self.root / prefix) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
                rules = self._with_own_rules(rules, prefix, entries)
            except OSError as error:
                yield Found(prefix or "./", error=error)
                continue
            for entry in entries:
                path = prefix + entry.name + "/" * entry.is_dir(follow_symlinks=False)
                if entry.name in (".git", ".gitignore") or _is_ignored(path, rules):
                    continue
                if not path.endswith("/"):
                    yield _found(path, entry)
                elif self.root / path != self._left_out:
                    pending.append((path, rules))

    def read(self, path: str, limit: int) -> bytes:
        """Up to one byte past the limit."""
        *parents, name = path.split("/")
        with Directory.at(self.root) as root, root.open(tuple(parents), exact=True) as parent:
            fd = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent.fd)
        with open(fd, "rb") as file:
            return file.read(limit + 1) or b""

    def lacks(self, path: str) -> bool:
        """True only if the file is certainly gone, and not just out of reach."""
        try:
            return stat.S_ISDIR(os.lstat(self.root / path).st_mode)
        except OSError as error:
            gone = isinstance(error, FileNotFoundError | NotADirectoryError)
            return gone and not any(os.path.islink(self.root / up) for up in Path(path).parents)

    def _with_own_rules(
        self, rules: _Rules, prefix: str, entries: list[os.DirEntry[str]]
    ) -> _Rules:
        if not any(e.name == ".gitignore" and e.is_file(follow_symlinks=False) for e in entries):
            return rules
        text = (self.root / prefix / ".gitignore").read_text("utf-8-sig", "surrogateescape")
        return *rules, (prefix, GitIgnoreSpec.from_lines(filter(_is_pattern, text.split("\n"))))


def _is_pattern(line: str) -> bool:
    """git passes over a malformed line, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, rules: _Rules) -> bool:
    for prefix, spec in reversed(rules):
        if (verdict := spec.check_file(path.removeprefix(prefix)).include) is not None:
            return verdict
    return False


def _found(path: str, entry: os.DirEntry[str]) -> Found:
    try:
        it = entry.stat(follow_symlinks=False)
    except OSError as error:
        return Found(path, error=error)
    settled = time.time_ns() - it.st_ctime_ns > _SETTLED_NANOSECONDS
    signature = f"{it.st_ino}:{it.st_size}:{it.st_mtime_ns}:{it.st_ctime_ns}"
    return Found(path, stat.S_ISREG(it.st_mode), it.st_size, signature if settled else None)
