"""Users. One exists, with a workspace and a hash chain, from the first time that it is used."""

from pathlib import Path
from typing import NamedTuple

from ..domain.errors import PathNotFound, Unauthenticated
from ..domain.identity import checked_uid
from ..domain.paths import ROOT
from ..materializer.directory import Directory, explain, explained
from ..materializer.home import Home
from ..materializer.lock import Lock
from ..store import log
from ..store.database import Database


class User(NamedTuple):
    uid: str
    workspace: Path
    knowledge: Path


class Users:
    def __init__(self, database: Database, home: Home) -> None:
        self._database = database
        self.home = home

    def show(self, uid: str) -> User:
        self._admit(checked_uid(uid))
        return self._describe(uid)

    def all(self) -> list[User]:
        return [self._describe(uid) for uid in log.users(self._database)]

    def workspace(self, uid: str, *, create: bool = True) -> Directory:
        location = self.home.of(uid).workspace
        try:
            return Directory.at(location)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                raise explain(error, ROOT) from error
        if not create:
            raise PathNotFound("This user has no workspace yet. Check X-On-Behalf-Of.")
        self._admit(uid)
        with explained(ROOT):
            return Directory.at(location)

    def lock(self, uid: str, *, wait: bool = True, admit: bool = True) -> Lock:
        """One holder at a time: a user's hash chain puts their writes in a line anyway.

        Work that began before an erasure must not bring the user back, and passes `admit=False`.
        """
        while True:
            try:
                return Lock(self.home.of(uid).lock, wait=wait)
            except FileNotFoundError:
                if not (admit or log.has_user(self._database, uid)):
                    raise Unauthenticated("This user was erased. Ask for a new token.") from None
                self._admit(uid)

    def _admit(self, uid: str) -> None:
        self._database.write(log.open_chain(uid))
        self.home.of(uid).create()

    def _describe(self, uid: str) -> User:
        places = self.home.of(uid)
        return User(uid, places.workspace, places.knowledge)
