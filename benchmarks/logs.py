"""Large logs. One user's 1,000 events are decided by the real aggregates, and copied for others."""

import random
import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from workstead.application.commit.materialized_position import PROGRESS
from workstead.domain.conversation import Conversation
from workstead.domain.paths import RelativePath
from workstead.domain.project import Project
from workstead.operations import views
from workstead.store.records import Record, payload, timestamp

EVENTS_PER_USER = 1000


def _transactions():
    """Mostly default conversations and resumes, with some of every other change."""
    chance, live = random.Random(7), []
    paths = [RelativePath(("projects", f"app-{number}")) for number in range(5)]
    projects = [Project.link(str(uuid4()), path.name, path, None) for path in paths]
    yield from ([project] for project in projects)
    while True:
        roll, id, title = chance.random(), str(uuid4()), f"A talk about item {len(live)}"
        if roll < 0.3 or not live:
            project = Project.implicit(str(uuid4()), RelativePath(("projects", str(uuid4()))))
            live.append(Conversation.start(id, project.id, title=title))
            yield [project, live[-1]]
        elif roll < 0.4:
            live.append(Conversation.start(id, chance.choice(projects).id, title=title))
            yield [live[-1]]
        else:
            it = chance.choice(live[-20:])
            if roll < 0.45:
                it = it.start_subagent(id, None)
            elif roll < 0.85:
                it.resume()
            elif roll < 0.95:
                it.retitle(f"{title}, take {it.version}")
            elif roll < 0.98:
                it.set_archived(not it.archived)
            else:
                it.delete()
                live.remove(it)
            yield [it]


def _script():
    script, left = [], EVENTS_PER_USER
    for aggregates in _transactions():
        events = [event for aggregate in aggregates for event in aggregate.collect_events()]
        if len(events) > left:
            break
        left -= len(events)
        script.append(
            [(e.originator_id, e.originator_version, type(e).__name__, payload(e)) for e in events]
        )
    # Pad with resumes, so that every user has exactly as many events.
    subject, version, *_ = script[-1][-1]
    return [*script, [(subject, version + n + 1, "ConversationResumed", "{}") for n in range(left)]]


def fill(site, events):
    """Users take turns, so that no user's events lie together. They are `user-0` and so on."""
    uids = [f"user-{number}" for number in range(events // EVENTS_PER_USER)]
    with site.open() as workstead:
        database, position = workstead.database, 0
        for uid in uids:
            workstead.users.ensure(uid)
        heads = {uid: (0, link) for uid, link in database.query("SELECT uid, hash FROM chains")}
        for number, step in enumerate(_script()):
            time = timestamp(datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=number))
            records = []
            for index, uid in enumerate(uids):
                own = f"{index:012x}"
                for subject, version, kind, data in step:
                    position += 1
                    about = (uid, _copy_of(subject, own), version, kind, uid, "0" * 16, "rest")
                    data = re.sub(r"[0-9a-f-]{36}", lambda id, own=own: _copy_of(id[0], own), data)
                    record = Record(position, time, *about, data, heads[uid][1], "")
                    heads[uid] = position, record.true_hash()
                    records.append((*record[:-1], heads[uid][1]))
            with database.transaction() as tx:
                tx.insert_many("events", Record._fields, records)
        chain = "UPDATE chains SET position = ?, hash = ? WHERE uid = ?"
        database.write(
            *((chain, (*head, uid)) for uid, head in heads.items()),
            ("UPDATE log_head SET position = ?, time = ?", (position, time)),
            PROGRESS.advance(position),
        )
        database.refresh_statistics()
        views.rebuild_views(workstead)
    return site


def _copy_of(id, own):
    """Each user's copy of an id ends in their own number."""
    return id[:24] + own
