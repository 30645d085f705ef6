"""Removes files that Workstead can show to be its own and unwanted, and reports the others."""

import logging
from uuid import uuid4

from ...domain.paths import RelativePath
from ...materializer.documents import knowledge_directory
from ...materializer.documents.docs_directory import NOTE
from ...materializer.documents.document_files import PENDING, WRITTEN
from ...materializer.documents.knowledge_directory import (
    knowledge_of,
    names,
    remove_if_empty,
    scope_path,
    scopes_on_disk,
    versions_path,
)
from ...materializer.fs import entries
from ...materializer.fs.directory import Directory
from ...materializer.home import UserHome
from ...projections import documents, versions
from ...projections.documents import DOCUMENTS, DocumentRow
from ...projections.knowledge_bases import BaseRow
from ...store.database import Reader
from .storage import files_of

SET_ASIDE = ".set-aside"

logger = logging.getLogger(__name__)


class Sweep:
    """Of one knowledge base. What removes anything needs the user's lock."""

    def __init__(self, reader: Reader, home: UserHome, base: BaseRow) -> None:
        self._reader, self._home, self._base = reader, home, base
        self._versions = versions_path(base.name)

    def ids(self) -> list[str]:
        return self._names(self._versions)

    def has_directory(self) -> bool:
        with knowledge_of(self._home) as root:
            return root.status(self._base.name) is not None

    def leftovers(self, id: str) -> list[str]:
        """The files in a document's versions directory that no event refers to."""
        row, named = self._row(id), {WRITTEN}
        if row and row.status != "purged":
            named |= versions.hashes(self._reader, self._base.uid, id)
        return [name for name in self._names(self._versions / id) if name not in named]

    def clean(self, id: str) -> list[RelativePath]:
        """Remove what was purged, or written for a commit that never came. The rest is returned."""
        if (row := self._row(id)) and row.status == "purged":
            files_of(self._home, row).remove_all()
        directory, leftovers = self._versions / id, self.leftovers(id)
        for marker in (name for name in leftovers if name.endswith(PENDING)):
            if (hash := marker.removesuffix(PENDING)) in leftovers:
                knowledge_directory.remove(self._home, directory / hash)
            knowledge_directory.remove(self._home, directory / marker)
        remove_if_empty(self._home, directory)
        return [directory / name for name in self.leftovers(id)]

    def remove_deleted_base(self) -> None:
        """Remove what is left of its documents, and move other files aside to free the name."""
        base, top = self._base, RelativePath([self._base.name])
        purged = documents.of_base(self._reader, base.uid, base.id)
        for id in self.ids():
            self.clean(id)
        ids = {row.id for row in purged}
        with knowledge_of(self._home) as root:
            for scope in scopes_on_disk(root, base.name):
                self._clear_scope(scope_path(base.name, scope), ids)
            remove_if_empty(self._home, self._versions, top / "projects", top)
            if root.status(base.name):
                self._set_aside(root, top)

    def _clear_scope(self, scope: RelativePath, ids: set[str]) -> None:
        if NOTE in self._names(scope):
            knowledge_directory.remove(self._home, scope / NOTE)
        for copies in (scope / "docs", scope / "raw"):
            for name in self._names(copies):
                # An editor's backup or swap file, like `.<id>.md.swp`, holds the purged text too.
                if name.lstrip(".~#").partition(".")[0] in ids:
                    knowledge_directory.remove(self._home, copies / name)
        remove_if_empty(self._home, scope / "docs", scope / "raw", scope)

    def _set_aside(self, root: Directory, top: RelativePath) -> None:
        target = RelativePath([SET_ASIDE, f"{self._base.name}-{uuid4()}"])
        with entries.locate(root, top) as entry:
            entries.move(root, entry, target)
        logger.warning(
            "The deleted knowledge base %r of %r held files that were none of its documents. "
            "They are in %s.",
            self._base.name,
            self._base.uid,
            self._home.knowledge.joinpath(*target),
        )

    def _row(self, id: str) -> DocumentRow | None:
        return DOCUMENTS.find(self._reader, self._base.uid, id)

    def _names(self, path: RelativePath) -> list[str]:
        with knowledge_of(self._home) as root:
            return names(root, path)
