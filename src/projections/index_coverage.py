"""What the search index holds of the live documents. Queries only: it has no table of its own."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..store.database import Params, Reader

_JOINED = """
    FROM view_documents document LEFT JOIN search_blocks block
    ON block.uid = document.uid AND block.document_id = document.id
    AND block.text_hash = document.text_hash WHERE document.uid = ? AND status = 'live'
"""
_WITH_BLOCKS = f"{_JOINED} AND base_id = ? AND project_id = ?"
_LISTED = {
    "sqlite": "IN (SELECT value FROM json_each(?))",
    "postgresql": "= ANY(ARRAY(SELECT json_array_elements_text(?::json)))",
}


class Head(NamedTuple):
    """How far a user's events and index have got."""

    chain: str = ""
    """Its id, which tells a user from an erased one of the same uid."""
    position: int = 0
    revision: int = 0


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
    revision: int


class Coverage(NamedTuple):
    blocks: list[LiveBlock]
    """Those of live documents' current texts."""
    incomplete: set[str]
    """The live documents that lack some."""


def head(reader: Reader, uid: str) -> Head:
    sql = """
        SELECT id, position, coalesce((SELECT revision FROM search_revisions WHERE uid = ?), 0)
        FROM chains WHERE uid = ?
    """
    return Head(*reader.one(sql, (uid, uid)) or ())


def erased_chains(reader: Reader) -> set[str]:
    return {id for (id,) in reader.query("SELECT id FROM chains WHERE uid IS NULL")}


def changed_since(reader: Reader, uid: str, since: Head) -> set[str]:
    """The user's documents that have had an event, or a block revised."""
    # The order keeps PostgreSQL from walking all users' events.
    sql = """
        SELECT subject FROM (
            SELECT subject, type FROM events WHERE uid IN (?, ?) AND position > ?
            ORDER BY uid, position
        ) AS recent WHERE substr(type, 1, 8) = 'Document'
        UNION ALL
        SELECT document_id FROM search_blocks WHERE uid = ? AND revision <> 0 AND revision > ?
    """
    return {id for (id,) in reader.query(sql, (uid, uid, since.position, uid, since.revision))}


def of_scope(reader: Reader, uid: str, base_id: str, scope: str) -> Coverage:
    return _coverage(reader, _WITH_BLOCKS, (uid, base_id, scope))


def of_documents(
    reader: Reader, uid: str, base_id: str, scope: str, ids: Iterable[str]
) -> Coverage:
    """Of those among them that are in the scope."""
    # With `|| ''`, the planner cannot walk the whole scope instead.
    among = f"base_id || '' = ? AND project_id = ? AND document.id {_LISTED[reader.dialect]}"
    return _coverage(reader, f"{_JOINED} AND {among}", (uid, base_id, scope, json.dumps([*ids])))


def _coverage(reader: Reader, source: str, params: Params) -> Coverage:
    sql = (
        "SELECT position, number, block.id, is_last, passages, length, spans, document.id,"
        f" document.text_hash, filename, project_id, index_version, revision {source}"
    )
    rows = list(map(LiveBlock._make, reader.query(sql, params)))
    blocks = [row for row in rows if row.id is not None]
    counts = Counter(block.document_id for block in blocks)
    whole = {
        it.document_id for it in blocks if it.is_last and counts[it.document_id] == it.number + 1
    }
    return Coverage(blocks, {row.document_id for row in rows} - whole)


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
