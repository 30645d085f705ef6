"""What must hold after any faults. Each invariant yields its violations."""

from workstead.audit import chain
from workstead.domain.document import Content
from workstead.projections.comparison import differences


def acknowledged_writes_are_there_once(workstead, clients):
    promised = set()
    for client in clients:
        promised |= {(client.uid, id, title) for id, title in client.conversations.items()}
        promised |= {(client.uid, id, p.value, p.version) for id, p in client.projects.items()}
        promised |= {
            (client.uid, id, Content.of(it.value.encode()).hash, it.version, it.status)
            for id, it in client.documents.items()
        }
        workspace = workstead.home.of(client.uid).workspace
        for path, content in client.files.items():
            if _bytes(workspace / path) != content:
                yield f"{client.uid}'s upload {path} is lost or differs"
        for project in client.projects.values():
            if not (workspace / project.value).is_dir():
                yield f"{client.uid}'s directory {project.value} is lost"
    query = workstead.database.query
    found = {
        *query("SELECT uid, id, title FROM view_conversations"),
        *query(
            "SELECT uid, id, workdir_path, version FROM view_projects"
            " WHERE directory_mode = 'linked'"
        ),
        *query("SELECT uid, id, text_hash, version, status FROM view_documents"),
    }
    yield from (f"lost: {row}" for row in promised - found)
    yield from (f"never acknowledged: {row}" for row in found - promised)


def managed_projects_have_directories(workstead, clients):
    return (str(path) for path in _managed(workstead) if not path.is_dir())


def directories_have_projects(workstead, clients):
    return map(str, set(workstead.home.users.glob("*/workspace/projects/*")) - _managed(workstead))


def documents_have_their_files(workstead, clients):
    sql = (
        "SELECT uid, knowledge_base, id, suffix, status, original_hash, text_hash"
        " FROM view_documents WHERE status != 'purged'"
    )
    for uid, name, id, suffix, status, original, text in workstead.database.query(sql):
        base = workstead.home.of(uid).knowledge / name
        wanted = {
            f"versions/{id}/{original}": original,
            f"versions/{id}/{text}": text,
            f"raw/{id}.{suffix}": original,
            f"docs/{id}.md": text if status == "live" else None,
        }
        for path, hash in wanted.items():
            data = _bytes(base / path)
            if (None if data is None else Content.of(data).hash) != hash:
                yield str(base / path)


def views_equal_a_rebuild(workstead, clients):
    with workstead.database.snapshot() as moment:
        return [str(difference) for difference in differences(moment, lambda count: None)]


def chains_verify(workstead, clients):
    with workstead.database.snapshot() as moment:
        return [str(fault) for fault in chain.verify(moment).faults]


INVARIANTS = (
    acknowledged_writes_are_there_once,
    managed_projects_have_directories,
    directories_have_projects,
    documents_have_their_files,
    views_equal_a_rebuild,
    chains_verify,
)


def violations(workstead, clients):
    """By the name of each invariant that has any."""
    found = {check.__name__: list(check(workstead, clients)) for check in INVARIANTS}
    return {name: faults for name, faults in found.items() if faults}


def _managed(workstead):
    sql = "SELECT uid, workdir_path FROM view_projects WHERE directory_mode = 'managed'"
    rows = workstead.database.query(sql)
    return {workstead.home.of(uid).workspace / path for uid, path in rows}


def _bytes(path):
    return path.read_bytes() if path.is_file() else None
