"""The tables that are not read models, and the migrations that make them."""

from itertools import chain

from ..domain.errors import Misconfigured
from .database import Database, Reader
from .ddl import Table

# A released migration never changes. Add another. A step that is a string suits both databases.
MIGRATIONS: list[list[Table | str]] = [
    [
        Table(
            "events",
            {
                "position": int,
                "time": str,
                "uid": str,
                "subject": str,
                "version": int,
                "type": str,
                "actor": str,
                "credential": str | None,
                "interface": str,
                "data": str,
                "previous_hash": str,
                "hash": str,
            },
            ["PRIMARY KEY (position)"],
        ),
        "CREATE UNIQUE INDEX events_by_subject ON events (subject, uid, version)",
        "CREATE INDEX events_by_user ON events (uid, position)",
        Table("log_head", {"position": int, "time": str}),
        "INSERT INTO log_head VALUES (0, '')",
        Table(
            "chains",
            {"id": str, "uid": str | None, "position": int, "hash": str},
            ["PRIMARY KEY (id)", "UNIQUE (uid)"],
        ),
        Table(
            "snapshots",
            {"uid": str, "subject": str, "version": int, "state": str},
            ["PRIMARY KEY (uid, subject)"],
        ),
        Table(
            "tokens",
            {
                "id": str,
                "digest": str,
                "role": str,
                "uid": str | None,
                "name": str | None,
                "issued_by": str | None,
                "created_at": str,
                "expires_at": str | None,
                "revoked_at": str | None,
            },
            ["PRIMARY KEY (id)", "UNIQUE (digest)"],
        ),
        Table(
            "fingerprints",
            {"uid": str, "project_id": str, "directory": str, "root": str},
            ["PRIMARY KEY (uid, project_id)"],
        ),
        Table(
            "moves",
            {
                "uid": str,
                "source": str,
                "target": str,
                "fingerprint": str,
                "position": int,
                "actor": str,
                "credential": str | None,
                "interface": str,
            },
            ["PRIMARY KEY (uid)"],
        ),
        Table("followers", {"name": str, "position": int}, ["PRIMARY KEY (name)"]),
        Table(
            "parked",
            {"follower": str, "uid": str, "position": int, "reason": str},
            ["PRIMARY KEY (follower, uid)"],
        ),
        Table(
            "search_blocks",
            {
                "uid": str,
                "id": int,
                "shelf": int,
                "document_id": str,
                "text_hash": str,
                "number": int,
                "is_last": int,
                "passages": int,
                "length": int,
                "model": str,
                "spans": bytes,
                "terms": bytes,
                "vectors": bytes | None,
            },
            ["PRIMARY KEY (uid, id)"],
        ),
        "CREATE INDEX search_blocks_by_document ON search_blocks (uid, document_id, number)",
        "CREATE INDEX search_blocks_by_model ON search_blocks (model, uid, id)",
        Table(
            "search_postings",
            {"uid": str, "shelf": int, "term": int, "block": int, "occurrences": bytes},
            ["PRIMARY KEY (uid, shelf, term, block)"],
            without_rowid=True,
        ),
        Table("projections", {"name": str, "version": int}, ["PRIMARY KEY (name)"]),
    ],
    [
        Table(
            "installation",
            {"one": int, "id": str, "generation": int, "stamp": str},
            ["PRIMARY KEY (one)", "CHECK (one = 1)"],
        ),
        Table("clock_setbacks", {"position": int}, ["PRIMARY KEY (position)"]),
    ],
    ["ALTER TABLE search_blocks ADD COLUMN index_version BIGINT NOT NULL DEFAULT 1"],
    [
        # Its rows do not say which version of a class they are of, so none is carried over.
        "DROP TABLE snapshots",
        Table(
            "aggregate_cache",
            {"uid": str, "subject": str, "version": int, "class_version": int, "state": str},
            ["PRIMARY KEY (uid, subject)"],
        ),
        "ALTER TABLE search_blocks RENAME COLUMN shelf TO scope_key",
        "ALTER TABLE search_postings RENAME COLUMN shelf TO scope_key",
    ],
    [
        Table(
            "file_intents",
            {
                "uid": str,
                "subject": str,
                "type": str,
                "data": str,
                "etag": str,
                "actor": str,
                "credential": str | None,
                "interface": str,
            },
            ["PRIMARY KEY (uid)"],
        ),
    ],
    [
        # For the feed's filters. `log_filters.py` says why they end in `position + 0`.
        "CREATE INDEX events_by_type ON events (type, (position + 0))",
        "CREATE INDEX events_by_actor ON events (actor, (position + 0))",
        "CREATE INDEX events_by_credential ON events (credential, (position + 0))"
        " WHERE credential IS NOT NULL",
        "CREATE INDEX events_by_run ON events (substr(credential, 5, 36), (position + 0))"
        " WHERE substr(credential, 1, 4) = 'run:'",
        "CREATE INDEX events_by_conversation ON events (substr(credential, 42), (position + 0))"
        " WHERE substr(credential, 1, 4) = 'run:'",
    ],
    [
        "ALTER TABLE search_blocks ADD COLUMN filename_hash BIGINT NOT NULL DEFAULT 0",
        # SQLite has no type BYTEA, but keeps bytes as they are in a column of any type.
        "ALTER TABLE search_blocks ADD COLUMN partial_model TEXT",
        "ALTER TABLE search_blocks ADD COLUMN partial_vectors BYTEA",
        "ALTER TABLE search_blocks ADD COLUMN missing BYTEA",
    ],
    [
        Table("search_revisions", {"uid": str, "revision": int}, ["PRIMARY KEY (uid)"]),
        "ALTER TABLE search_blocks ADD COLUMN revision BIGINT NOT NULL DEFAULT 0",
        # The condition keeps it from serving a look-up by id.
        "CREATE INDEX search_blocks_by_revision ON search_blocks (uid, revision)"
        " WHERE revision <> 0",
    ],
]
_APPLIED = Table("migrations", {"version": int}, ["PRIMARY KEY (version)"])


def version(reader: Reader) -> int:
    """0 for a database without Workstead's tables. One that cannot take them is refused."""
    tables = reader.tables()
    if not {"migrations", "log_head", "chains"} <= tables:
        ours = {step.name for step in chain([_APPLIED], *MIGRATIONS) if isinstance(step, Table)}
        if taken := sorted(tables & ours):
            raise Misconfigured(
                f"The database has a table named {taken[0]!r} that is not Workstead's. Point "
                "WORKSTEAD_DATABASE_URL at an empty database or schema, or on SQLite set "
                "WORKSTEAD_HOME to a new directory."
            )
        return 0
    found: int = reader.value("SELECT max(version) FROM migrations")
    if found > len(MIGRATIONS):
        raise Misconfigured(
            f"The database has schema {found}, which is newer than this Workstead's "
            f"{len(MIGRATIONS)}. Upgrade Workstead."
        )
    return found


def migrate(database: Database) -> None:
    if version(database) == len(MIGRATIONS):
        return
    with database.transaction(exclusive=True) as tx:
        if not (done := version(tx)):
            tx.define(_APPLIED.create(tx.dialect))
        for number, migration in enumerate(MIGRATIONS[done:], done + 1):
            for step in migration:
                tx.define(step if isinstance(step, str) else step.create(tx.dialect))
            tx.execute("INSERT INTO migrations VALUES (?)", [number])


def columns(reader: Reader, table: str) -> list[str]:
    sql = "SELECT name FROM pragma_table_info(?) ORDER BY cid"
    if reader.dialect == "postgresql":
        sql = (
            "SELECT attname::text FROM pg_attribute WHERE attrelid = to_regclass(quote_ident(?))"
            " AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
        )
    return [name for (name,) in reader.query(sql, [table])]
