"""Long, seeded lives of one account. The real aggregates decide them, and no disk is touched."""

import random
from contextlib import suppress
from itertools import count, islice
from uuid import UUID

from workstead.application.commit.materialized_position import PROGRESS
from workstead.application.commit.unit_of_work import system
from workstead.domain.conversation import Conversation
from workstead.domain.document import GLOBAL, Content, Conversion, Document
from workstead.domain.errors import WorksteadError
from workstead.domain.grant import Access, Grant
from workstead.domain.knowledge_base import KnowledgeBase
from workstead.domain.paths import RelativePath
from workstead.domain.project import Project
from workstead.domain.run import Counts, Run, Snapshot
from workstead.store import log
from workstead.store.records import Record

NOW, NEVER = "2026-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"


class Account:
    """Each method that ends in a `yield` gives the aggregates of one commit."""

    def __init__(self, uid, seed=0):
        self.uid, self.chance, self._numbers = uid, random.Random(f"{uid}{seed}"), count()
        self.projects, self.conversations, self.documents, self.grants = [], [], [], []
        self.runs, self.bases = [], []

    def beginning(self, rows):
        """So many of each kind, one run that goes on, and ten rows that are put away for good."""
        self.bases.append(KnowledgeBase.create(self._id(), "handbook", None, None))
        yield self.bases
        for _ in range(rows):
            yield from self.one_of_each()
        self.runs.insert(0, self._run(self.conversations[0]))
        yield [self.runs[0]]
        for _ in range(10):
            conversation = Conversation.start(self._id(), self.projects[0].id)
            document = self._document()
            conversation.set_archived(True)
            document.trash()
            yield [conversation, document]

    def one_of_each(self):
        name = self._word()
        self.projects.append(Project.link(self._id(), name, RelativePath((name,)), None))
        implicit = Project.implicit(self._id(), RelativePath(("projects", self._id())))
        self.conversations.append(Conversation.start(self._id(), implicit.id, title=name))
        self.documents.append(self._document())
        self.grants.append(Grant.create(self.bases[0].id, name, Access.READ))
        self.runs.append(self._run(self.conversations[-1]))
        self.runs[-1].finish(self._snapshot(), now=NOW)
        yield [self.projects[-1], implicit, self.conversations[-1]]
        yield [self.documents[-1], self.grants[-1], self.runs[-1]]

    def change(self, at):
        """One change to each kind's row of that number, and a step of the run that goes on."""
        project, conversation = self.projects[at], self.conversations[at]
        document, grant = self.documents[at], self.grants[at]
        project.rename(self._word())
        conversation.resume() if self.chance.random() < 0.5 else conversation.retitle(self._word())
        document.edit(self._word())
        grant.give(Access.WRITE if grant.access == Access.READ else Access.READ)
        self.runs[0].take_step(self._snapshot(), Counts(), now=NOW)
        yield [project, conversation, document, grant, self.runs[0]]

    def many_rows(self):
        while True:
            yield from self.one_of_each()
            yield from self.change(self.chance.randrange(len(self.projects)))

    def few_rows(self):
        while True:
            yield from self.change(self.chance.randrange(len(self.projects)))

    def swept(self, rows):
        """Many rows, and then a change to each in turn."""
        while len(self.projects) < rows:
            yield from self.one_of_each()
        for number in count():
            yield from self.change(number % rows)

    def anything(self):
        """Every kind of change, several to a commit. What the aggregates refuse is left out."""
        while True:
            changed = []
            for _ in range(self.chance.randint(1, 4)):
                with suppress(WorksteadError):
                    changed += self._any_change()
            yield changed

    def _any_change(self):
        pick, word = self.chance.choice, self._word()
        project, conversation = pick(self.projects), pick(self.conversations)
        document, grant, run = pick(self.documents), pick(self.grants), pick(self.runs)
        flag, path = pick([True, False]), RelativePath(("projects", pick("ab")))
        new = {
            "started": (self.conversations, lambda: Conversation.start(self._id(), project.id)),
            "subagent": (self.conversations, lambda: conversation.start_subagent(self._id(), None)),
            "run": (self.runs, lambda: self._run(conversation)),
            "document": (self.documents, lambda: self._document(pick([GLOBAL, project.id]))),
            "base": (self.bases, lambda: KnowledgeBase.create(self._id(), word, None, None)),
        }
        if self.chance.random() < 0.15:
            rows, make = pick(list(new.values()))
            rows.append(make())
            return rows[-1:]
        aggregate, method, *arguments = pick(
            [
                (project, "rename", word),
                (project, "instruct", pick(["", word])),
                (project, "replace_metadata", {"word": word}),
                (project, "relink", path),
                (project, pick(["delete", "restore", "restore"])),
                (conversation, "resume"),
                (conversation, "retitle", word),
                (conversation, "replace_metadata", {"word": word}),
                (conversation, "set_pinned", flag),
                (conversation, "set_archived", flag),
                (conversation, pick(["delete", "restore", "restore"])),
                (conversation, "finish_import", "yuxi", None, pick([NOW, NEVER]), {}),
                (document, "edit", word),
                (document, "rename", f"{word}.md", None),
                (document, "set_locked", flag),
                (document, "trash") if flag else (document, "restore", f"{word}.md", None),
                (grant, "give", pick(list(Access))),
                (grant, pick(["accept", "leave", "revoke"])),
                (run, "expire", self._snapshot()),
                (self.bases[-1], "delete", self.bases[-1].name)
                if self.bases[1:]
                else (grant, "accept"),
            ]
        )
        getattr(aggregate, method)(*arguments)
        return [aggregate]

    def _document(self, scope=GLOBAL):
        name = self._word()
        text, conversion = (
            Content.of(name.encode()),
            Conversion(converter=1, ocr=False, omissions=()),
        )
        base = self.bases[0].id
        return Document.add(self._id(), base, scope, f"{name}.md", text, None, text, conversion)

    def _run(self, conversation):
        return Run.start(self._id(), self._snapshot(), NEVER, conversation_id=conversation.id)

    def _snapshot(self):
        return Snapshot(root=None, position=2**40)

    def _id(self):
        return str(UUID(int=self.chance.getrandbits(128), version=4))

    def _word(self):
        return f"word-{next(self._numbers)}"


def events_of(commits, most=None):
    return list(islice((e for it in commits for each in it for e in each.collect_events()), most))


def store(database, uid, events):
    """Adds them to the log alone, so the views need a rebuild. Returns the last position."""
    with database.transaction(exclusive=True) as tx:
        head = log.head_of(tx)
        records = log.place(head, log.link_of(tx, uid), system(uid), events, NOW)
        tx.insert_many("events", Record._fields, records[:-1])
        tx.apply([*log.store(head, records[-1:]), PROGRESS.advance(records[-1].position)])
        tx.execute("UPDATE log_head SET position = ?, time = ?", records[-1][:2])
    return records[-1].position
