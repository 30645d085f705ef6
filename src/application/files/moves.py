"""A move changes the disk and the log. A stored intent keeps the two together across a crash."""

from ...domain import resources
from ...domain.errors import InvalidPath, WorksteadError
from ...domain.paths import MAX_PATH_BYTES, RelativePath, byte_length
from ...domain.policy import Action, authorize
from ...domain.project import Project
from ...materializer import workdirs
from ...materializer.fs import entries, spelling, whole_tree
from ...materializer.fs.directory import Directory
from ...projections import projects
from ...projections.projects import ProjectRow
from ...store import fingerprints, log, moves
from ..commit.materializing import Failures
from ..commit.unit_of_work import UnitOfWork
from ..projects import occupancy
from . import intents


def move(
    uow: UnitOfWork, workspace: Directory, source: entries.Located, target: RelativePath
) -> None:
    """Call `finish_interrupted` first. Both paths start from the workspace, spelled as on disk."""
    affected = occupancy.at_or_under(uow.database, uow.uid, workspace, source.path)
    fingerprint = workdirs.fingerprint_at(workspace, source.path) if affected else None
    if fingerprint is None:
        entries.move(workspace, source, target)
        return
    for project in affected:
        authorize(uow.caller, Action.CHANGE, resources.Project(project.uid, project.id))
        _carried(project.workdir_path, source.path, target).within_limits()
    _respell(uow, workspace, affected, source.path)
    caller = uow.caller
    intent = moves.Intent(
        uow.uid,
        str(source.path),
        str(target),
        fingerprint,
        log.head(uow.database),
        caller.actor,
        caller.credential,
        caller.interface.value,
    )
    uow.database.write(moves.store(intent))
    try:
        entries.move(workspace, source, target)
    except WorksteadError:
        _finish_move(uow)
        raise
    uow.commit(*_relinked(uow, intent), also=[moves.drop(uow.uid)])


def finish_interrupted(uow: UnitOfWork) -> Failures:
    """Finish all that a crash left half done, so that the disk and the views agree."""
    finish_intents(uow)
    return uow.catch_up()


def finish_intents(uow: UnitOfWork) -> None:
    _finish_move(uow)
    intents.finish(uow)


def _finish_move(uow: UnitOfWork) -> None:
    if intent := moves.unfinished(uow.database, uow.uid):
        with uow.users.workspace(uow.uid) as workspace:
            arrived = workdirs.fingerprint_at(workspace, RelativePath.stored(intent.target))
        relinked = _relinked(uow, intent) if arrived == intent.fingerprint else []
        uow.commit(*relinked, also=[moves.drop(uow.uid)], caller=intents.author_of(uow, intent))


def require_room(entry: entries.Located, source: RelativePath, target: RelativePath) -> None:
    """What the API can name before a move, it can name after."""
    size = byte_length(target)
    if entry.is_directory and size > byte_length(source):
        room = MAX_PATH_BYTES - size
        if whole_tree.has_path_longer_than(entry.parent, entry.name, room):
            raise InvalidPath(
                f"At '{target}', a path inside it would pass the limit of {MAX_PATH_BYTES:,} "
                "bytes. Choose a shorter target."
            )


def _respell(
    uow: UnitOfWork, workspace: Directory, affected: list[ProjectRow], source: RelativePath
) -> None:
    """Store paths as they are listed: after the rename, nothing shows that two spellings agreed."""
    respelled, writes = [], []
    for row in affected:
        if (stored := RelativePath.stored(row.workdir_path)).is_at_or_under(source):
            continue
        listed = spelling.as_listed(workspace, _carried(row.workdir_path, source, source))
        uow.rows.get(projects.PROJECTS, row.id)  # Read now, not under the log's lock.
        project = uow.load(Project, row.id)
        project.follow_move(listed)
        respelled.append(project)
        # On FUSE the same directory may have another fingerprint under its other spelling.
        known = fingerprints.of_project(uow.database, uow.uid, row.id)
        if known and known.directory == workdirs.fingerprint_at(workspace, stored):
            taken = workdirs.fingerprint_at(workspace, listed) or known.directory
            writes.append(fingerprints.save(uow.uid, row.id, known._replace(directory=taken)))
    uow.commit(*respelled, also=writes)


def _relinked(uow: UnitOfWork, intent: moves.Intent) -> list[Project]:
    source, target = RelativePath.stored(intent.source), RelativePath.stored(intent.target)
    relinked = []
    for row in projects.at_or_under(uow.database, uow.uid, source):
        if row.position <= intent.position:
            uow.rows.get(projects.PROJECTS, row.id)  # Read now, not under the log's lock.
            project = uow.load(Project, row.id)
            project.follow_move(_carried(project.workdir_path, source, target))
            relinked.append(project)
    return relinked


def _carried(workdir: str, source: RelativePath, target: RelativePath) -> RelativePath:
    return target / RelativePath.stored(workdir)[len(source) :]
