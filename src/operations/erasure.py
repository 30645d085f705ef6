"""Erases a user. Every step can be repeated, so a second run finishes one that was cut short."""

import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..application.commit.materialized_position import PROGRESS
from ..application.commit.unit_of_work import system
from ..application.workstead import Workstead
from ..domain.errors import Unavailable, WorksteadError
from ..domain.grant import Grant
from ..domain.paths import ROOT
from ..materializer import maintenance
from ..materializer.fs.directory import Directory, translate_errors
from ..materializer.fs.lock import Lock
from ..materializer.fs.whole_tree import require_no_mount, wipe
from ..materializer.home import Home, UserHome, holds_files
from ..projections import grants, rebuild
from ..projections.catalog import VIEWS
from ..projections.view import dependencies_first
from ..store import log, tables, tokens
from ..store.database import Database
from . import inventory


class NotErased(WorksteadError):
    """The erasure would leave files, or remove some that it cannot account for."""


def erase(
    workstead: Workstead,
    uid: str,
    *,
    follow_links: bool = False,
    on_left: Callable[[str], None] | None = None,
) -> str | None:
    """The id of the user's chain, or None if there was no such user.

    Files out of reach refuse the erasure, unless there is an `on_left` to be told of them.
    """
    home, database, places = workstead.home, workstead.database, workstead.home.of(uid)
    # While it exists, an erasure of this user is under way, and accounts for what is missing.
    aside = home.erasing / places.root.name
    with maintenance.exclusive(home):
        with translate_errors(ROOT):
            _require_known(workstead, uid, resumed=aside.exists())
            left = _out_of_reach(workstead, uid, follow_links, resumed=aside.exists())
            if left and not on_left:
                raise NotErased("\n".join(["Nothing was erased.", *left, _ADVICE]))
            emptied = _linked(places) if follow_links else []
            _require_removable(home, places, emptied)
            aside.mkdir(parents=True, exist_ok=True)
        rebuild.drop_leftovers(database)
        database.write(tokens.delete_all(uid))
        workstead.tokens.recent.clear_everywhere()
        # The bulk goes outside the locks, which the follower needs for other users.
        _empty(emptied, places)
        # Before the user goes, so that after a crash no new user of this uid inherits a grant.
        _end_grants(workstead, uid)
        chain = _remove_user(workstead, uid, aside, emptied)
        workstead.undo_recovery.work()  # It drops the journal of a killed undo, which names paths.
        database.scrub()
        with Directory.at(home.users) as users:
            wipe(users, home.erasing.name)
    if on_left:
        for sentence in left:
            on_left(sentence)
    return chain


_ADVICE = (
    "Mount what is missing. Pass --follow-links to remove all that lies behind a link, or "
    "--leave-files to go on without the files above."
)


def _require_known(workstead: Workstead, uid: str, *, resumed: bool) -> None:
    root = workstead.home.of(uid).root
    if not (resumed or log.has_user(workstead.database, uid)) and holds_files(root):
        raise NotErased(
            f"Nothing was erased. The database has no user {uid!r}, yet {root} holds files. Check "
            "WORKSTEAD_DATABASE_URL. If it is right, `workstead user show` makes the user known."
        )


def _out_of_reach(
    workstead: Workstead, uid: str, follow_links: bool, *, resumed: bool
) -> list[str]:
    places = workstead.home.of(uid)
    if not resumed and log.has_user(workstead.database, uid):
        left = inventory.absences(workstead, uid)
    else:
        left = [
            f"{place} is a link to {os.readlink(place)}, which is missing."
            for place in _linkable(places)
            if place.is_symlink() and not place.exists()
        ]
    if not follow_links:
        left += [
            f"{link} is a link to {link.resolve()}, which holds files."
            for link in _linked(places)
            if os.listdir(link)
        ]
    return left


def _contents(places: UserHome) -> tuple[Path, ...]:
    return places.workspace, places.knowledge, places.history, places.trash, places.staging


def _linkable(places: UserHome) -> tuple[Path, ...]:
    """The directories that an operator may have linked to another disk, the innermost first."""
    return *_contents(places), places.root


def _linked(places: UserHome) -> list[Path]:
    return [place for place in _linkable(places) if place.is_symlink() and place.is_dir()]


def _require_removable(home: Home, places: UserHome, links: list[Path]) -> None:
    with Directory.at(home.users) as users:
        require_no_mount(users, places.root.name)
    if not links:
        return
    others = [root for root in home.users.iterdir() if root != places.root]
    in_use = [(root / place.name).resolve() for root in others for place in _contents(places)]
    for link in links:
        target = link.resolve()
        if home.users.resolve().is_relative_to(target) or any(
            target.is_relative_to(other) or other.is_relative_to(target) for other in in_use
        ):
            raise NotErased(
                f"Nothing was erased. {link} leads to {target}, where others have files too. "
                "Pass --leave-files instead of --follow-links."
            )


def _empty(links: list[Path], places: UserHome) -> None:
    """What a link leads to is the operator's directory, or a mount point, so it stays."""
    for link in filter(Path.exists, links):
        with translate_errors(ROOT), Directory.at(link) as target:
            for name in os.listdir(target.fd):
                if link / name != places.lock:
                    wipe(target, name)


def _end_grants(workstead: Workstead, guest: str) -> None:
    """They are in their owners' chains, which can only grow, so each ends with an event."""
    for row in grants.naming(workstead.database, guest):
        if not (row.access or row.has_left):
            continue
        try:
            with workstead.uow_factory.open(system(row.uid), create=False) as uow:
                grant = uow.load(Grant, row.id)
                grant.revoke()
                grant.accept()  # Takes back a leaving: a new user has what everyone has.
                uow.commit(grant)
        except Unavailable as error:
            raise NotErased(
                f"The erasure is not finished. It must end a grant of the user {row.uid!r}, and "
                f"cannot: {error} Then run it again."
            ) from error


def _remove_user(workstead: Workstead, uid: str, aside: Path, emptied: list[Path]) -> str | None:
    """Deletes the rows, and moves the user's directory aside."""
    home, database, places = workstead.home, workstead.database, workstead.home.of(uid)
    with translate_errors(ROOT):
        if places.root.is_symlink() and not places.root.exists():
            places.root.unlink()
        places.root.mkdir(exist_ok=True)
    # Lock the follower out: a pass that has already listed this user could create them again.
    with (
        Lock(home.locks / PROGRESS.follower),
        maintenance.pause_indexing(home),
        Lock(places.lock),
        Directory.at(places.root) as root,
    ):
        # A service may have written, or issued a token, since the first pass.
        database.write(tokens.delete_all(uid))
        _empty(emptied, places)
        if not places.root.is_symlink():
            # Before the rows go, so that after a crash no new user of this uid inherits the files.
            _set_aside(aside, *_contents(places))
        chain = _delete_rows(database, uid)
        workstead.pairing.touch()
        workstead.tokens.recent.clear_everywhere()
        _set_aside(aside, places.root)
        # Whoever waits on the lock then finds that its file has gone.
        os.unlink(places.lock.name, dir_fd=root.fd)
    return chain


def _set_aside(aside: Path, *places: Path) -> None:
    batch = aside / secrets.token_hex(8)
    with translate_errors(ROOT), Directory.at(places[0].parent) as parent:
        batch.mkdir()
        for place in places:
            with suppress(FileNotFoundError):
                os.rename(place, batch / place.name)
        parent.sync()


def _delete_rows(database: Database, uid: str) -> str | None:
    with database.transaction(exclusive=True) as tx:
        return tables.delete_user(tx, uid, [view.table for view in dependencies_first(VIEWS)[::-1]])
