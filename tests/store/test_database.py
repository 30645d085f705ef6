"""What the database itself guarantees."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256

import psycopg
import pytest

from workstead.application.commit.appending import HeadMoved
from workstead.bootstrap import bootstrap
from workstead.domain.errors import Misconfigured
from workstead.store.database import delete_sql, insert_sql, update_sql
from workstead.store.ddl import Table
from workstead.store.postgres import PostgresDatabase
from workstead.store.schema import MIGRATIONS
from workstead.store.sqlite import SqliteDatabase


def test_a_missing_or_cross_user_binding_is_refused(workstead, alice, bob):
    conversation, others = alice.start_conversation(), bob.link("app")
    for project_id in (None, "unknown", others.id):
        with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError)):
            workstead.database.write(("UPDATE view_conversations SET project_id = ?", [project_id]))
    assert alice.conversation(conversation.id) == conversation


@pytest.mark.parametrize("deferred", [False, True])
@pytest.mark.parametrize("plain_write", ["none", "before", "among"])
@pytest.mark.parametrize("holds", [True, False])
def test_a_guard_governs_every_write(workstead, deferred, plain_write, holds):
    database, text, data = workstead.database, '\\x00 "é" \\u0000 $1 ?\n🙂', b"\0\\\xff"
    old = [(1, "old", None), (2, "old", None), (3, "old", None)]
    with database.transaction() as tx:
        tx.define(Table("notes", {"id": int, "text": str, "data": bytes | None}).create(tx.dialect))
        tx.insert_many("notes", ("id", "text", "data"), old)
    guard = "UPDATE log_head SET time = '' WHERE position = ?", [0 if holds else 7]
    plain = "UPDATE notes SET text = 'plain' WHERE id = 3", ()
    writes = [
        (update_sql("notes", ("text", "data"), "id"), (text, data, 1)),
        (delete_sql("notes", "id"), [2]),
        (insert_sql("notes", ("id", "text", "data")), (2**62, "null", b"")),
        (insert_sql("notes", ("id", "text", "data")), (4, "", None)),
    ]

    with suppress(HeadMoved), database.transaction(exclusive=True, deferred=deferred) as tx:
        if plain_write == "before":
            tx.execute(*plain)
        if not tx.apply_if(guard, writes + [plain] * (plain_write == "among"), is_last=True):
            raise HeadMoved

    third = 3, "old" if plain_write == "none" else "plain", None
    new = [(1, text, data), third, (4, "", None), (2**62, "null", b"")]
    assert database.query("SELECT * FROM notes ORDER BY id") == (new if holds else old)


def test_processes_may_start_at_once_on_an_empty_database(command, settings):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(command.token, "abcd"))
    with bootstrap(settings) as workstead:
        assert sorted(token.uid for token in workstead.tokens.all()) == list("abcd")
        assert workstead.database.value("SELECT count(*) FROM migrations") == len(MIGRATIONS)
        assert workstead.database.query("SELECT position FROM log_head") == [(0,)]


@pytest.mark.parametrize(
    "upgrade",
    [
        "INSERT INTO migrations VALUES (999)",
        "UPDATE projections SET version = version + 1 WHERE name = 'projects'",
        "INSERT INTO projections VALUES ('unheard_of', 1)",
    ],
)
def test_a_newer_schema_or_view_is_refused(workstead, settings, upgrade):
    workstead.database.write((upgrade, ()))
    with pytest.raises(Misconfigured, match=r"newer than this Workstead.*Upgrade"):
        bootstrap(settings)


def test_a_token_is_stored_only_as_its_hash(workstead, alice, home):
    [row] = workstead.database.query("SELECT * FROM tokens")
    assert sha256(alice.token.encode()).hexdigest() in row
    assert alice.token not in str(row)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert [path for path in files if alice.token.encode() in path.read_bytes()] == []


def test_sqlite_syncs_every_commit(tmp_path):
    database = SqliteDatabase(tmp_path / "db")
    with database.transaction() as tx:
        assert (tx.value("PRAGMA journal_mode"), tx.value("PRAGMA synchronous")) == ("wal", 2)
    database.close()


@pytest.mark.parametrize(("given", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_postgres_commits_at_least_synchronously(postgres_url, given, used):
    url = psycopg.conninfo.make_conninfo(postgres_url, options=f"-csynchronous_commit={given}")
    database = PostgresDatabase(url)
    assert database.value("SELECT current_setting('synchronous_commit')") == used
    database.close()
