"""The floor: a bare FastAPI route with one statement, as durable as Workstead's own."""

import os
import socket
import sqlite3
import sys
import threading
from uuid import uuid4

import uvicorn
from fastapi import FastAPI
from psycopg_pool import ConnectionPool

TABLE = "CREATE TABLE IF NOT EXISTS floor (id TEXT PRIMARY KEY, title TEXT)"


def on_sqlite(path):
    local, writing = threading.local(), threading.Lock()

    def connect():
        connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        return connection

    writer = connect()
    writer.execute(TABLE)

    def insert(id):
        with writing:  # Faster than SQLite's own wait, which sleeps.
            writer.execute("INSERT INTO floor VALUES (?, 'A title')", [id])

    def select(id):
        if not hasattr(local, "reader"):
            local.reader = connect()
        return local.reader.execute("SELECT title FROM floor WHERE id = ?", [id]).fetchone()

    return insert, select


def on_postgres(url):
    pool = ConnectionPool(url, kwargs={"autocommit": True}, min_size=1, max_size=16, open=True)
    with pool.connection() as connection:
        connection.execute(TABLE)

    def insert(id):
        with pool.connection() as connection:
            connection.execute("INSERT INTO floor VALUES (%s, 'A title')", [id])

    def select(id):
        with pool.connection() as connection:
            return connection.execute("SELECT title FROM floor WHERE id = %s", [id]).fetchone()

    return insert, select


def create_app(location):
    insert, select = (on_postgres if location.startswith("postgres") else on_sqlite)(location)
    app = FastAPI()

    # With no response model, which would cost each route a second change of thread.
    @app.post("/rows", status_code=201)
    def create():
        insert(id := str(uuid4()))
        return {"id": id}

    @app.get("/rows/{id}")
    def read(id: str):
        return {"id": id, "title": select(id)[0]}

    return app


if __name__ == "__main__":
    app = create_app(os.environ["FLOOR_DATABASE"])
    # Not uvicorn's `fd`, which takes it for a Unix socket and so leaves Nagle's 40 ms delay on.
    listener = socket.socket(fileno=int(sys.argv[1]))
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
