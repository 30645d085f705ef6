"""One document's files, under a user's knowledge directory.

<base>/versions/<id>/<hash>     each original and text, synced before an event names it
<base>/versions/<id>/<hash>.pending     shows that this file's event may never have been recorded
<base>/versions/<id>/written    the hashes of the copies, as Workstead last left them
<base>[/projects/<scope>]/docs/<id>.md and raw/<id>.<suffix>     the copies

A text that was appended to is the start of the next one. Its file then holds only a reference: a
line that says how many bytes of which version it is. That version may be a reference in turn.
"""

import errno
import os
import re
from collections.abc import Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from hashlib import file_digest
from io import FileIO
from tempfile import TemporaryFile
from typing import NamedTuple

from ...domain.document import Content
from ...domain.errors import StorageUnavailable
from ...domain.paths import RelativePath
from ..fs import files
from ..fs.directory import UNREACHABLE, Directory, translate_errors
from ..home import UserHome
from .knowledge_directory import knowledge_of, read, remove, scope_path, versions_path, write

PENDING = ".pending"
WRITTEN = "written"
_NOTE = re.compile(rb"[0-9a-f]* [0-9a-f]*")
_REFERENCE = re.compile(rb"The first ([0-9]{1,15}) bytes of ([0-9a-f]{64})\n")
_DISK_BLOCK = 4096  # No smaller file takes less space.


class Reference(NamedTuple):
    size: int
    source: str


class Written(NamedTuple):
    text: str = ""
    original: str = ""


def _hash_of(file: FileIO) -> str:
    hash = file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return hash


def open_intact(
    root: Directory, path: RelativePath, sources: dict[str, str] | None = None
) -> FileIO | None:
    """A version's content, or None if it is missing, unreadable, or not what its name says.

    `sources` remembers where references led, for a caller that reads many of a document's versions.
    """
    try:
        with ExitStack() as stack, translate_errors(path):
            file = stack.enter_context(files.open_file(root, path))
            if _hash_of(file) == path.name:
                stack.pop_all()
                return file
            if reference := _reference_in(file):
                with root.open(path.parent) as directory:
                    data = _follow(directory, reference, {} if sources is None else sources)
                if Content.of(data).hash == path.name:
                    return _nameless_file(data)
    except UNREACHABLE:
        pass
    except StorageUnavailable as error:
        # A bad sector is this file's fault. Having run out of descriptors, say, is not.
        if getattr(error.__cause__, "errno", None) != errno.EIO:
            raise
    return None


def _reference_in(file: FileIO) -> Reference | None:
    found = _REFERENCE.fullmatch(os.pread(file.fileno(), 128, 0))
    return Reference(int(found[1]), found[2].decode()) if found else None


def _follow(directory: Directory, reference: Reference, sources: dict[str, str]) -> bytes:
    """The bytes that it leads to. Damage may have made a circle, which gives none."""
    name, passed = reference.source, set()
    while name not in passed:
        passed.add(name)
        if sources.get(name, name) != name:
            name = sources[name]
            continue
        with files.open_file(directory, RelativePath([name])) as file:
            if (further := _reference_in(file)) is None:
                sources.update(dict.fromkeys(passed, name))
                return file.readall()[: reference.size]
        name = further.source
    return b""


def _nameless_file(data: bytes) -> FileIO:
    file = TemporaryFile(buffering=0)  # noqa: SIM115 - the caller closes it
    file.write(data)
    file.seek(0)
    return file


def damaged(path: RelativePath) -> StorageUnavailable:
    return StorageUnavailable(
        f"'{path}' is damaged or missing. Upload the document again with replace=true, "
        "or put that file back from a backup."
    )


class DocumentFiles:
    def __init__(
        self,
        home: UserHome,
        base: str,
        scope: str,
        id: str,
        suffix: str = "",
        *former_suffixes: str,
    ) -> None:
        self._home = home
        self._sources: dict[str, str] = {}
        self.versions = versions_path(base) / id
        self.copy = scope_path(base, scope) / ("docs", f"{id}.md")
        self.raw = scope_path(base, scope) / ("raw", f"{id}.{suffix}")
        self.former_raws = [
            scope_path(base, scope) / ("raw", f"{id}.{former}") for former in former_suffixes
        ]

    def store(self, *versions: bytes) -> None:
        for data in dict.fromkeys(versions):
            write(self._home, self.versions / Content.of(data).hash, data)

    @contextmanager
    def storing(self, *versions: bytes) -> Iterator[None]:
        """Store content for the commit that is made inside.

        If that fails or is killed, `.pending` files remain. The sweep removes no version that lacks
        one, since it may belong to a newer database.
        """
        hashes = {Content.of(data).hash for data in versions}
        with knowledge_of(self._home) as root, root.make(self.versions) as directory:
            markers = [hash + PENDING for hash in hashes if not directory.status(hash)]
            with translate_errors(self.versions):
                for marker in markers:
                    flags = os.O_CREAT | os.O_WRONLY | os.O_NOFOLLOW
                    os.close(os.open(marker, flags, 0o666, dir_fd=directory.fd))
            self.store(*versions)
            yield
            for hash in hashes:
                with suppress(OSError):  # The sweep removes one that is left.
                    os.unlink(hash + PENDING, dir_fd=directory.fd)

    def store_as_start(self, earlier: Content, later: Content) -> None:
        """Put a reference in place of a text that `later` starts with. An event must name both."""
        if earlier.size > _DISK_BLOCK:
            line = f"The first {earlier.size} bytes of {later.hash}\n"
            write(self._home, self.versions / earlier.hash, line.encode())

    def make_independent(self, hashes: Set[str]) -> None:
        """Store whole each of these versions that needs another one, so that the others can go."""
        for hash in hashes:
            with (
                knowledge_of(self._home) as root,
                suppress(*UNREACHABLE),
                files.open_file(root, self.versions / hash) as file,
            ):
                reference = _reference_in(file)
                if reference and reference.source not in hashes and (data := self.intact(hash)):
                    self.store(data)

    def remove_all(self) -> None:
        for path in (self.copy, self.raw, *self.former_raws, self.versions):
            remove(self._home, path)

    def open_version(self, hash: str) -> FileIO:
        if (file := self._open_intact(hash)) is None:
            raise damaged(self.versions / hash)
        return file

    def version(self, hash: str) -> bytes:
        if (data := self.intact(hash)) is None:
            raise damaged(self.versions / hash)
        return data

    def intact(self, hash: str) -> bytes | None:
        if (file := self._open_intact(hash)) is None:
            return None
        with file, translate_errors(self.versions):
            return file.readall()

    def holds(self, hash: str) -> bool:
        if file := self._open_intact(hash):
            file.close()
        return file is not None

    def written(self) -> Written:
        """What Workstead last wrote to the copies. A damaged note counts as an empty one."""
        note = read(self._home, self.versions / WRITTEN, 1024) or b""
        return Written(*note.decode().split(" ")) if _NOTE.fullmatch(note) else Written()

    def note_written(self, written: Written) -> None:
        write(self._home, self.versions / WRITTEN, " ".join(written).encode())

    def _open_intact(self, hash: str) -> FileIO | None:
        with knowledge_of(self._home) as root:
            return open_intact(root, self.versions / hash, sources=self._sources)
