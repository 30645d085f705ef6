"""The search index. It holds hashes, offsets and vectors, and never a document's text.

A block is a run of passages from one version of a document, and is written or removed whole. A
posting says where in a block a term occurs.

A block that waits to be embedded may have some vectors already, from the version before. They are
in `partial_vectors`, and `missing` has a byte with the number of each other passage.

A block gets its user's next revision when its postings are written or its vectors dropped. That
tells every process what it must read again.
"""

import struct
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from .database import Database, Reader, Row, Transaction, Write, insert_sql

# Fewer would rewrite the same pages more often. More would keep other writers waiting.
POSTINGS_PER_TRANSACTION = 30_000
# Locks are not fair: one who takes SQLite's again at once gets it before those who were waiting.
_PAUSE_SECONDS = 0.03

_AMONG = {"sqlite": "IN (SELECT value FROM json_each(?))", "postgresql": "= ANY(?::bigint[])"}
_BRACKETS = {"sqlite": "[%s]", "postgresql": "{%s}"}
TERMS_PER_READ = 2000
# A row for each term, since a row for each posting would cost Python more than all the rest.
_LISTS = {
    "sqlite": "group_concat(block), group_concat(length(occurrences)),"
    " group_concat(hex(occurrences), '')",
    "postgresql": "string_agg(block::text, ','), string_agg(length(occurrences)::text, ','),"
    " encode(string_agg(occurrences, ''), 'hex')",
}
_NEXT_REVISION = (
    "INSERT INTO search_revisions (uid, revision) VALUES (?, 1)"
    " ON CONFLICT (uid) DO UPDATE SET revision = search_revisions.revision + 1 RETURNING revision"
)
_POSTING = ("uid", "scope_key", "term", "block", "occurrences")


class Block(NamedTuple):
    uid: str
    id: int
    scope_key: int
    document_id: str
    text_hash: str
    number: int
    is_last: int
    passages: int
    length: int
    spans: bytes
    index_version: int
    """Of the code that split and tokenized it."""
    filename_hash: int
    """Of the filename whose words its postings have."""


class KnownVectors(NamedTuple):
    model: str
    vectors: list[bytes | None]
    """One for each passage of a block, or None for one that is still to be embedded."""


_BLOCKS = f"SELECT {', '.join(Block._fields)} FROM search_blocks"
_PUT_BLOCK = insert_sql("search_blocks", (*Block._fields, "model", "terms")) + (
    " ON CONFLICT (uid, id) DO UPDATE SET is_last = excluded.is_last, length = excluded.length,"
    " spans = excluded.spans, index_version = excluded.index_version, terms = excluded.terms,"
    " text_hash = excluded.text_hash, filename_hash = excluded.filename_hash"
)
_KEEP_BLOCK = "UPDATE search_blocks SET text_hash = ?, is_last = ? WHERE uid = ? AND id = ?"
_NO_PARTIAL = "partial_model = NULL, partial_vectors = NULL, missing = NULL"


def put(
    database: Database,
    blocks: Sequence[tuple[Block, Mapping[int, bytes]]],
    replacing: Iterable[Block] = (),
    also: Sequence[Write] = (),
) -> None:
    """Blocks of one scope, each with its occurrences by term, in one transaction.

    The blocks in `replacing` go in the same one. One whose id is written again keeps its vectors.
    """
    ids = {block.id for block, _ in blocks}
    # A block lists its terms, which spares the postings a second index to be removed by.
    heads = [(*block, "", struct.pack(f"<{len(terms)}q", *terms)) for block, terms in blocks]
    rows = [
        (block.uid, block.scope_key, term, block.id, occurrences)
        for block, terms in blocks
        for term, occurrences in terms.items()
    ]
    rows.sort(key=itemgetter(2))
    with database.transaction() as tx:
        for old in replacing:
            (_remove_postings if old.id in ids else _remove_block)(tx, old.uid, old.id)
        tx.apply([(_PUT_BLOCK, head) for head in heads])
        tx.insert_many("search_postings", _POSTING, rows)
        tx.apply(also)
        if blocks:
            _revise(tx, blocks[0][0].uid, ids)


def _revise(tx: Transaction, uid: str, ids: Iterable[int]) -> None:
    """A transaction's last step. It locks the user's counter, so revisions commit in order."""
    revision, (among, listed) = tx.value(_NEXT_REVISION, [uid]), _among(tx, ids)
    sql = f"UPDATE search_blocks SET revision = ? WHERE uid = ? AND id {among}"
    tx.execute(sql, (revision, uid, listed))


def keep(block: Block) -> Write:
    """Move a block, with its postings and vectors, to a text that has the same passages there."""
    return _KEEP_BLOCK, (block.text_hash, block.is_last, block.uid, block.id)


def remove(database: Database, uid: str, ids: Iterable[int]) -> None:
    waiting = deque(ids)
    while waiting:
        with database.transaction() as tx:
            removed = 0
            while waiting and removed < POSTINGS_PER_TRANSACTION:
                removed += _remove_block(tx, uid, waiting.popleft())
        if waiting:
            time.sleep(_PAUSE_SECONDS)


def _remove_block(tx: Transaction, uid: str, id: int) -> int:
    removed = _remove_postings(tx, uid, id)
    tx.execute("DELETE FROM search_blocks WHERE uid = ? AND id = ?", (uid, id))
    return removed


def _remove_postings(tx: Transaction, uid: str, id: int) -> int:
    sql = "SELECT scope_key, terms FROM search_blocks WHERE uid = ? AND id = ?"
    scope_key, packed = tx.one(sql, (uid, id)) or (0, b"")
    terms = _unpacked(packed)
    among, listed = _among(tx, terms)
    sql = "DELETE FROM search_postings WHERE uid = ? AND scope_key = ? AND block = ?"
    tx.execute(f"{sql} AND term {among}", (uid, scope_key, id, listed))
    return len(terms)


def _unpacked(terms: bytes) -> list[int]:
    return sorted(term for (term,) in struct.iter_unpack("<q", terms))


def of_document(reader: Reader, uid: str, document_id: str) -> list[Block]:
    rows = reader.query(f"{_BLOCKS} WHERE uid = ? AND document_id = ?", (uid, document_id))
    return sorted(map(Block._make, rows), key=lambda block: block.number)


def postings(reader: Reader, uid: str, scope_key: int, terms: Iterable[int]) -> list[Row]:
    """For each term: it, its count of postings, and their blocks, sizes and occurrences.

    Blocks and sizes have commas between, and the occurrences are end to end in hexadecimal.
    """
    return _postings_of_terms(reader, "", (uid, scope_key), terms)


def postings_of_scope(reader: Reader, uid: str, scope_key: int) -> Iterator[list[Row]]:
    """All its `postings`, a page at a time."""
    sql = f"{_postings_sql(reader, 'term >= ?')} LIMIT {TERMS_PER_READ + 1}"
    rows = reader.query(sql, (uid, scope_key, -(2**63)))
    while len(rows) > TERMS_PER_READ:
        yield rows[:-1]
        rows = reader.query(sql, (uid, scope_key, rows[-1][0]))
    yield rows


def postings_of_blocks(
    reader: Reader, uid: str, scope_key: int, ids: Iterable[int]
) -> Iterator[list[Row]]:
    """All the `postings` of each."""
    among, listed = _among(reader, ids)
    sql = f"SELECT id, terms FROM search_blocks WHERE uid = ? AND id {among}"
    for id, packed in reader.query(sql, (uid, listed)):
        yield _postings_of_terms(reader, "block = ? AND", (uid, scope_key, id), _unpacked(packed))


def _postings_of_terms(
    reader: Reader, condition: str, params: tuple[str | int, ...], terms: Iterable[int]
) -> list[Row]:
    among, listed = _among(reader, set(terms))
    if reader.dialect == "sqlite":
        return reader.query(_postings_sql(reader, f"{condition} term {among}"), (*params, listed))
    # Given the list as a condition, PostgreSQL may walk the whole scope. So it gets one at a time.
    one = _postings_sql(reader, f"{condition} term = wanted.value")
    sql = f"SELECT found.* FROM unnest(?::bigint[]) AS wanted(value), LATERAL ({one}) AS found"
    return sorted(reader.query(sql, (listed, *params)))


def _postings_sql(reader: Reader, condition: str) -> str:
    return (
        f"SELECT term, count(*), {_LISTS[reader.dialect]} FROM search_postings"
        f" WHERE uid = ? AND scope_key = ? AND {condition} GROUP BY term ORDER BY term"
    )


def vectors(reader: Reader, uid: str, ids: Iterable[int], model: str) -> list[Row]:
    """The id, count of passages and vectors of each of these blocks that the model has embedded."""
    among, listed = _among(reader, ids)
    sql = f"SELECT id, passages, vectors FROM search_blocks WHERE uid = ? AND id {among}"
    return reader.query(f"{sql} AND model = ?", (uid, listed, model))


def any_model(reader: Reader, uid: str, ids: Iterable[int]) -> str:
    """One that some of these blocks have vectors of, or else the empty string."""
    among, listed = _among(reader, ids)
    sql = f"SELECT coalesce(partial_model, model) FROM search_blocks WHERE uid = ? AND id {among}"
    return max((model for (model,) in reader.query(sql, (uid, listed))), default="")


def known_vectors(
    reader: Reader, uid: str, ids: Iterable[int], model: str
) -> dict[int, list[bytes | None]]:
    """By block, each passage's vector from this model. A block that has none is left out."""
    among, listed = _among(reader, ids)
    sql = (
        "SELECT id, passages, coalesce(partial_vectors, vectors), missing FROM search_blocks"
        f" WHERE uid = ? AND id {among} AND coalesce(partial_model, model) = ?"
    )
    found: dict[int, list[bytes | None]] = {}
    for id, passages, packed, missing in reader.query(sql, (uid, listed, model)):
        present = [number for number in range(passages) if number not in (missing or b"")]
        found[id] = [None] * passages
        for index, number in enumerate(present):
            size = len(packed) // len(present)
            found[id][number] = packed[index * size : (index + 1) * size]
    return found


def backlogs(reader: Reader, model: str) -> list[Row]:
    """The (other model, uid) pairs that have blocks which `model` has yet to embed."""
    sql = "SELECT DISTINCT model, uid FROM search_blocks WHERE model"
    return reader.query(f"{sql} < ?", [model]) + reader.query(f"{sql} > ?", [model])


def embedded_by(reader: Reader, model: str, uid: str, after: int, limit: int) -> list[Block]:
    """In the order of their ids. The model of a block without vectors is the empty string."""
    sql = f"{_BLOCKS} WHERE model = ? AND uid = ? AND id > ? ORDER BY id LIMIT {limit}"
    return [Block._make(row) for row in reader.query(sql, (model, uid, after))]


def drop_vectors(database: Database, uid: str, model: str) -> None:
    sql = f"UPDATE search_blocks SET model = '', vectors = NULL, {_NO_PARTIAL}"
    with database.transaction() as tx:
        rows = tx.query(f"{sql} WHERE model IN (?, '') AND uid = ? RETURNING id", (model, uid))
        if rows:
            _revise(tx, uid, [id for (id,) in rows])


def set_vectors(uid: str, id: int, model: str, packed: bytes) -> Write:
    """An update and never an insert, so a block that was removed meanwhile stays removed."""
    sql = f"UPDATE search_blocks SET model = ?, vectors = ?, {_NO_PARTIAL} WHERE uid = ? AND id = ?"
    return sql, (model, packed, uid, id)


def set_known_vectors(uid: str, id: int, known: KnownVectors) -> Write:
    packed = b"".join(filter(None, known.vectors))
    if not (missing := bytes(number for number, it in enumerate(known.vectors) if it is None)):
        return set_vectors(uid, id, known.model, packed)
    sql = "UPDATE search_blocks SET partial_model = ?, partial_vectors = ?, missing = ?"
    return f"{sql} WHERE uid = ? AND id = ?", (known.model, packed, missing, uid, id)


def _among(reader: Reader, numbers: Iterable[int]) -> tuple[str, str]:
    """A condition and its one parameter, so that lists of any length share a statement."""
    return _AMONG[reader.dialect], _BRACKETS[reader.dialect] % ",".join(map(str, numbers))
