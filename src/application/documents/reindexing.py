"""Makes a user's index, and any missing copies, again. Search goes on meanwhile."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ...domain.errors import Busy, PermissionDenied, StorageUnavailable
from ...projections import documents, index_coverage, knowledge_bases
from ...projections.documents import DOCUMENTS, DocumentRow
from ...projections.knowledge_bases import BASES
from ..commit.unit_of_work import system
from ..search import indexing
from ..workstead import Workstead
from .lookup import DocumentScope


def reindex(
    workstead: Workstead, uid: str, progress: Callable[[int], None] = lambda count: None
) -> tuple[int, list[tuple[DocumentRow, str]]]:
    """How many live documents were indexed, and those that failed, each with the reason."""
    live, failed = 0, []
    for base_id in knowledge_bases.ids(workstead.database, uid):
        accepted: set[str] = set()
        for row in documents.of_base(workstead.database, uid, base_id):
            try:
                live += _reindex_document(workstead, uid, row.id, accepted)
            except (StorageUnavailable, PermissionDenied) as error:
                failed.append((row, str(error)))
            progress(1)
    workstead.search.embedder.drop_vectors_if_model_changed(uid)
    return live, failed


def unindexed(workstead: Workstead, scope: DocumentScope) -> list[str]:
    """The ids of a base's documents that the index lacks, or holds as another release read them."""
    return index_coverage.unindexed(
        workstead.database, scope.uid, scope.base.id, indexing.INDEX_VERSION
    )


def catch_up(
    workstead: Workstead, uid: str, ids: list[str], progress: Callable[[int], None]
) -> None:
    """Index these, as a server's scanner would. A search reports any that could not be."""
    for id in ids:
        with suppress(Busy, StorageUnavailable, PermissionDenied):
            workstead.copies.finisher.index(uid, id, wait=False)
        progress(1)


def _reindex_document(workstead: Workstead, uid: str, id: str, accepted: set[str]) -> bool:
    """Returns whether it is live. `accepted` holds the scopes whose loss is already accepted."""
    with workstead.uow_factory.open(system(uid)) as uow:
        row, copies = uow.rows.get(DOCUMENTS, id), workstead.copies
        if row.status != "purged" and row.project_id not in accepted:
            copies.storage(uow.rows.get(BASES, row.base_id), row.project_id).accept_loss()
            accepted.add(row.project_id)
        copies.write_out(uow.rows, id, afresh=True)
        uow.defer(partial(copies.finisher.index, afresh=True), id)
        if row.status == "live":
            copies.files(row).open_version(row.text_hash).close()
        return row.status == "live"
