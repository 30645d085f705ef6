"""The knowledge bases that one search reads its hits from. One that fails is left out."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar, TypeVarTuple

from ...domain.errors import PermissionDenied, StorageUnavailable
from ...projections.knowledge_bases import BaseRow
from ..commit.unit_of_work import UnitOfWorkFactory
from .catalogs import Catalog
from .texts import Texts, texts_of

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Sources(ExitStack):
    """If all `count` of them fail, there is nothing to answer with, and the error is raised."""

    def __init__(self, uow_factory: UnitOfWorkFactory, count: int) -> None:
        super().__init__()
        self._uow_factory, self._count = uow_factory, count
        self._opened: dict[tuple[str, str], Texts] = {}
        self._unavailable: list[tuple[str, str]] = []

    def read(
        self, base: BaseRow, method: Callable[[Texts, *Arguments], T], *arguments: *Arguments
    ) -> T | None:
        """Call a method of the base's `Texts`, which are opened at their first use."""
        if (key := _key(base)) in self._unavailable:
            return None
        try:
            if key not in self._opened:
                self._opened[key] = self.enter_context(texts_of(self._uow_factory, *key))
            return method(self._opened[key], *arguments)
        except (StorageUnavailable, PermissionDenied):
            self._unavailable.append(key)
            if len(self._unavailable) == self._count:
                raise
            return None

    @property
    def failures(self) -> int:
        """How many bases and documents could not be read so far."""
        return len(self._unavailable) + sum(len(it.damaged) for it in self._opened.values())

    def readable(self, catalogs: list[Catalog]) -> list[Catalog]:
        """The catalogs, without the bases and documents that could not be read."""
        return [
            it.without(texts.damaged) if (texts := self._opened.get(_key(it.base))) else it
            for it in catalogs
            if _key(it.base) not in self._unavailable
        ]

    def omissions(self) -> str | None:
        """What to tell someone whose answer was made without them."""
        notes = [
            f"Left out, as its files cannot be read: the knowledge base '{name}' of '{owner}'."
            for owner, name in self._unavailable
        ]
        for (owner, name), texts in self._opened.items():
            if note := texts.omissions():
                notes.append(f"In '{name}' of '{owner}': {note}" if self._count > 1 else note)
        return " ".join(notes) or None


def _key(base: BaseRow) -> tuple[str, str]:
    return base.uid, base.name
