"""What the search index holds of the live documents. Queries only: it has no table of its own."""

from typing import NamedTuple

from ..store.database import Reader

_WITH_BLOCKS = """
    FROM view_documents document LEFT JOIN search_blocks block
    ON block.uid = document.uid AND block.document_id = document.id
    AND block.text_hash = document.text_hash
    WHERE document.uid = ? AND base_id = ? AND project_id = ? AND status = 'live'
"""


class LiveBlock(NamedTuple):
    position: int
    number: int
    id: int
    is_last: int
    passages: int
    length: int
    spans: bytes
    document_id: str
    text_hash: str
    filename: str
    project_id: str
    index_version: int


def live_blocks(reader: Reader, uid: str, base_id: str, scope: str) -> tuple[list[LiveBlock], bool]:
    """The blocks of a scope's current texts, and whether they cover all its documents."""
    rows = reader.query(
        "SELECT position, number, block.id, is_last, passages, length, spans, document.id,"
        f" document.text_hash, filename, project_id, index_version {_WITH_BLOCKS}",
        (uid, base_id, scope),
    )
    blocks = [LiveBlock._make(row) for row in rows if row[1] is not None]
    ends = [block.number + 1 for block in blocks if block.is_last]
    return blocks, (len(ends), sum(ends)) == (len({row[0] for row in rows}), len(blocks))


def unindexed(reader: Reader, uid: str, base_id: str, index_version: int) -> list[str]:
    """The live documents whose current text is not wholly in this version of the index."""
    sql = """
        SELECT id FROM view_documents document
        WHERE uid = ? AND base_id = ? AND status = 'live' AND 0 = (
            SELECT count(*) FROM search_blocks block
            WHERE block.uid = document.uid AND block.document_id = document.id
            AND block.text_hash = document.text_hash AND is_last = 1 AND index_version = ?
        )
    """
    return [id for (id,) in reader.query(sql, (uid, base_id, index_version))]


def blocks_of_base(reader: Reader, uid: str, base_id: str) -> list[int]:
    """The ids of its documents' blocks, whatever their status, in each document's order."""
    sql = """
        SELECT number, block.id FROM view_documents document JOIN search_blocks block
        ON block.uid = document.uid AND block.document_id = document.id
        WHERE document.uid = ? AND base_id = ?
    """
    return [id for _, id in sorted(reader.query(sql, (uid, base_id)))]


def count_passages(reader: Reader, uid: str, base_id: str, scope: str, model: str) -> list[int]:
    """All of a scope's, and those that this model has not embedded."""
    pending = "CASE WHEN partial_model = ? THEN length(missing) ELSE passages END"
    sql = f"SELECT sum(passages), sum({pending}) FILTER (WHERE model <> ?) {_WITH_BLOCKS}"
    return [int(count or 0) for count in reader.query(sql, (model, model, uid, base_id, scope))[0]]
