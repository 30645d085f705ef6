"""A move changes the disk and the log. A stored intent keeps the two together across a crash."""

from dataclasses import replace

from ..domain.errors import WorksteadError
from ..domain.identity import Interface
from ..domain.paths import RelativePath
from ..domain.project import Project
from ..materializer import entries, workdirs
from ..materializer.directory import Directory
from ..projections import projects
from ..store import log, moves
from .materializing import Failures
from .session import Session


def move(
    session: Session, workspace: Directory, source: entries.Located, target: RelativePath
) -> None:
    """`source` and `target` are relative to the workspace, and the session is settled."""
    affected = projects.at_or_under(session.database, session.uid, source.path)
    fingerprint = workdirs.fingerprint_at(workspace, source.path) if affected else None
    if fingerprint is None:
        entries.move(workspace, source, target)
        return
    for project in affected:
        _carried(project.workdir_path, source.path, target).within_limits()
    caller = session.caller
    intent = moves.Intent(
        session.uid,
        str(source.path),
        str(target),
        fingerprint,
        log.head(session.database),
        caller.actor,
        caller.credential,
        caller.interface.value,
    )
    session.database.write(moves.store(intent))
    try:
        entries.move(workspace, source, target)
    except WorksteadError:
        settle(session)
        raise
    session.commit(*_relinked(session, intent), also=[moves.drop(session.uid)])


def settle(session: Session) -> Failures:
    """Finish all that a crash left half done, so that the disk and the views agree."""
    if intent := moves.unfinished(session.database, session.uid):
        with session.users.workspace(session.uid) as workspace:
            arrived = workdirs.fingerprint_at(workspace, RelativePath.stored(intent.target))
        mover = replace(
            session.caller,
            actor=intent.actor,
            credential=intent.credential,
            interface=Interface(intent.interface),
        )
        relinked = _relinked(session, intent) if arrived == intent.fingerprint else []
        session.commit(*relinked, also=[moves.drop(session.uid)], caller=mover)
    return session.catch_up()


def _relinked(session: Session, intent: moves.Intent) -> list[Project]:
    source, target = RelativePath.stored(intent.source), RelativePath.stored(intent.target)
    relinked = []
    for row in projects.at_or_under(session.database, session.uid, source):
        if row.position <= intent.position:
            session.rows.get(projects.PROJECTS, row.id)  # Read now, not under the log's lock.
            project = session.load(Project, row.id)
            project.follow_move(_carried(project.workdir_path, source, target))
            relinked.append(project)
    return relinked


def _carried(workdir: str, source: RelativePath, target: RelativePath) -> RelativePath:
    return target / RelativePath.stored(workdir)[len(source) :]
