"""Stores a home that later releases must keep opening: `python -m tests.formats.write [NAME]`.

NAME is this release's version by default. When a release adds an event type or changes a format,
extend the story and write a new folder. Never change one that has been released.
"""

import os
import sys
import tempfile
from datetime import timedelta
from importlib.metadata import version
from itertools import count
from pathlib import Path
from unittest.mock import patch

from starlette.testclient import TestClient

from tests.formats import stored
from tests.support.client import User, ok
from tests.support.clock import Clock
from tests.support.scope_client import ScopeClient
from workstead.api.app import create_app
from workstead.application.commit.unit_of_work import system
from workstead.bootstrap import bootstrap
from workstead.domain.checkout import Checkout, Repository, checkout_ids
from workstead.domain.conversation import Conversation
from workstead.domain.identity import Role
from workstead.operations.backup import back_up
from workstead.operations.cleanup import Cleanup
from workstead.operations.erasure import erase
from workstead.settings import Settings


class Story:
    def __init__(self, workstead, clock):
        self.workstead, self.clock, self.requests = workstead, clock, []
        self.http = TestClient(create_app(workstead))
        self.http.event_hooks["request"].append(lambda _: clock.advance(seconds=1))
        self.alice = self.sign_in("alice")

    def sign_in(self, uid=None, role="user", lifetime=None):
        token = self.workstead.tokens.issue(Role(role), uid, lifetime).secret
        return User(self.http, token, uid and self.workstead.users.ensure(uid).workspace)

    def ask(self, *urls, user=None, method="GET", json=None):
        """Note requests to make of the finished home. None of them may change it."""
        token = (user or self.alice).token
        self.requests += [{"token": token, "method": method, "url": u, "json": json} for u in urls]

    def create(self, url, **body):
        self.ask(url, method="POST", json=body)
        return ok(self.alice.post(url, json=body), 201)

    def tell(self):
        project = self.projects()
        self.conversations(project)
        self.documents(project)
        self.runs()
        self.checkout()
        self.file_history()
        self.promotion()
        self.sharing()
        self.other_users()
        self.workstead.directories.step()

    def projects(self):
        alice = self.alice
        project = alice.link("drafts")
        alice.change_project(project, name="合同", instructions="Be brief.\n")
        ok(alice.put("/v1/workspace/file?path=projects/合同/a.txt", content="One\r\nTwo\n"), 201)
        alice.relink(project, "projects/合同")
        alice.delete_project(project)
        alice.restore_project(project)
        workdir = {"mode": "linked", "path": "drafts"}
        alice.delete_project(self.create("/v1/projects", request_id="p", name="B", workdir=workdir))
        self.ask(
            "/v1/projects",
            "/v1/projects?status=deleted",
            "/v1/projects?as_of=1",
            f"/v1/projects/{project.id}",
            "/v1/projects/history-candidates",
            "/v1/workspace/visibility",
            "/v1/workspace/tree?recursive=true&include_unbound=true",
            "/v1/workspace/file?path=projects/合同/a.txt",
        )
        return project

    def promotion(self):
        url = f"/v1/projects/{self.alice.start_conversation().project_id}"
        body = {"name": "Launch", "external_id": "team-1", "metadata": {"tier": 2}}
        ok(self.alice.post(f"{url}/promote", json=body))
        self.ask(url, "/v1/projects?external_id=team-1")

    def file_history(self):
        alice, files = self.alice, "/v1/workspace"
        ok(alice.post(f"{files}/directory", json={"path": "notes"}), 201)
        for name in ("a", "b", "c", "secret"):
            ok(alice.put(f"{files}/file?path=notes/{name}", content=f"First of {name}."), 201)
        ok(alice.put(f"{files}/file?path=notes/a&overwrite=true", content="Second."))
        ok(alice.post(f"{files}/move", json={"from": "notes/secret", "to": "notes/key"}))
        for name in ("a", "b", "c", "key"):
            ok(alice.delete(f"{files}/entry?path=notes/{name}"), 204)
        _, _, b, a = alice.list(f"{files}/trash")
        ok(alice.post(f"{files}/trash/{a.id}/restore"))
        ok(alice.delete(f"{files}/trash/{b.id}"), 204)
        ok(alice.delete(f"{files}/file/versions?path=notes/key"), 204)
        first = alice.list(f"{files}/file/versions", path="notes/a")[-1]
        self.ask(
            f"{files}/trash",
            f"{files}/file/versions?path=notes/a",
            f"{files}/file?path=notes/a&version={first.version}",
        )

    def conversations(self, project):
        alice = self.alice
        root = self.create(
            "/v1/conversations",
            request_id="c",
            external_id="thread-1",
            agent_id="writer",
            title="Plan",
            metadata={"tags": ["a", 1]},
            project_id=project.id,
        )
        child = alice.start_conversation(parent_id=root.id, internal=True)
        alice.change_conversation(root, title=None, pinned=True, status="archived")
        alice.change_conversation(root, metadata={"n": 1.5}, pinned=False, status="active")
        alice.delete_conversation(root)
        alice.restore_conversation(root)
        while not self.workstead.database.one("SELECT 1 FROM aggregate_cache"):
            alice.resume(root)

        managed, moved, lost, reclaimed = (alice.start_conversation() for _ in range(4))
        ok(alice.post("/v1/workspace/move", json={"from": moved.workdir_path, "to": "kept"}))
        (alice.workspace / lost.workdir_path).rmdir()
        alice.delete_conversation(reclaimed)
        os.utime(alice.workspace / reclaimed.workdir_path, (0, 0))  # The clock is in the past.
        self.clock.advance(days=1)
        cleanup = Cleanup(self.workstead, timedelta(0))
        assert [cleanup.reclaim(found) for found in cleanup.survey()] == [True]
        with self.workstead.uow_factory.open(system("alice")) as uow:
            imported = uow.load(Conversation, managed.id)
            imported.finish_import("yuxi", "2025-01-02T03:04:05.000000Z", None, {"metadata": "[1]"})
            uow.commit(imported)
        self.ask("/v1/conversations", "/v1/conversations?status=deleted")
        self.ask(f"/v1/conversations/{child.id}", f"/v1/conversations/{root.id}/context")
        self.ask(*(f"/v1/conversations/{it.id}/workdir" for it in (child, managed, moved, lost)))

    def documents(self, project):
        self.create("/v1/knowledge", request_id="k", name="handbook", title="手册")
        shared = ScopeClient(self.alice, "handbook")
        table = shared.add("报销.csv", "item,limit\r\ntaxi,40\r\n")
        ok(shared.upload("报销.csv", "item,limit\r\ntaxi,50\r\n", replace=True, charset="utf-8"))
        shared.trash(table)
        ok(shared.restore(table, filename="limits.csv"))
        shared.trash(shared.add("old.md", "Refunds were slow.\n"))
        shared.purge(shared.trash(shared.add("secret.md", "To be forgotten.\n")))

        own = shared.of(project)
        policy = own.add("policy.md", "# Refunds\n\nAsk anyone.\n")
        ok(own.put(policy, "# Refunds\n\nThe manager approves each refund. 退款需要经理批准。\n"))
        own.lock(policy)
        own.file(policy).write_text("An outside edit.\n")
        own.read(policy)
        ok(own.delete(f"/documents/{policy.id}/lock"))
        note = ok(own.append("notes/log.md", "Monday", "monday"), 201)
        ok(own.append(note, "Tuesday\n", "tuesday"))
        ok(own.revert(note, 1))
        ok(own.rename(note, "notes/week.md"))
        ScopeClient.create(self.alice, "scrap")
        ok(self.alice.delete("/v1/knowledge/scrap?confirm=scrap"), 204)

        self.ask("/v1/knowledge", "/v1/scopes")
        for path in (
            "documents?",
            "trash?",
            "stats?",
            "search?q=refunds&mode=keyword&",
            "search?q=经理&mode=keyword&",
            "search?q=taxi&mode=keyword&",
            "grep?pattern=taxi&",
            f"documents/{table.id}/raw?",
            f"documents/{table.id}/content?version=1&",
            f"documents/{policy.id}/content?",
            f"documents/{policy.id}/versions?",
        ):
            self.ask(f"/v1/knowledge/handbook/{path}project_id={project.id}&include_global=true")

    def runs(self):
        alice = self.alice
        conversation = alice.start_conversation()
        url, workdir = f"/v1/conversations/{conversation.id}/runs", conversation.workdir_path
        run = alice.start_run(conversation, request_id="r", label="Draft", metadata={"turn": 1})
        (alice.workspace / workdir / "draft.txt").write_text("One\n")
        alice.as_run(run).take_step(run, request_id="s", label="Wrote")
        ok(alice.post(f"/v1/runs/{run.id}/renew", json={"expires_in": 7200}))
        alice.finish_run(run)
        ok(alice.post(url, json={"expires_in": 1}), 201)
        self.clock.advance(seconds=1)
        self.workstead.run_expiry.step()
        self.notes()
        self.ask("/v1/runs", f"/v1/runs/{run.id}/steps")

    def notes(self):
        """A run's note is undone after someone has appended to it."""
        run = self.alice.start_run(self.alice.start_conversation(), global_notes=True)
        ok(ScopeClient(self.alice.as_run(run), "default").append("notes/index.md", "One\n"), 201)
        ok(ScopeClient(self.alice, "default").append("notes/index.md", "Two\n"))
        self.alice.finish_run(run)
        self.alice.undo(run)

    def checkout(self):
        """Recorded directly, since a real checkout would put this machine's path in the log."""
        checkout = Checkout.record(next(checkout_ids("/code/app")), "/code/app")
        checkout.identify(Repository(fingerprint="1:2:3", roots=("4" * 40,), remote="host/app"))
        checkout.relink("/code/web")
        with self.workstead.uow_factory.open(system("alice")) as uow:
            uow.commit(checkout)
        ScopeClient(self.alice, "handbook", checkout.id).add("build.md", "Run make.\n")

    def sharing(self):
        alice, bob, base = self.alice, self.sign_in("bob"), "/v1/knowledge/handbook"
        platform, acceptance = self.sign_in(role="service"), f"{base}/acceptance?owner=alice"
        for access in ("read", "write"):
            ok(alice.put(f"{base}/grants/bob", json={"access": access}))
        ok(bob.delete(acceptance), 204)
        ok(bob.put(acceptance))
        ok(ScopeClient(bob, "handbook").upload("guest.md", "From Bob.\n", owner="alice"), 201)
        ok(platform.acting_for("alice").put(f"{base}/grants", json={"access": "read"}))
        ok(platform.acting_for("carol").delete(acceptance), 204)
        ok(alice.delete(f"{base}/grants"), 204)
        self.ask(f"{base}/grants")
        self.ask("/v1/knowledge?shared=true", f"{base}/documents?owner=alice", user=bob)

    def other_users(self):
        self.sign_in("erased").start_conversation()
        erase(self.workstead, "erased")
        service, auditor = self.sign_in(role="service"), self.sign_in(role="auditor")
        platform = service.acting_for("张三@example.com")
        platform.start_conversation(title="Hello")
        agent, revoked = (
            ok(platform.post("/v1/tokens", json={"role": "agent"}), 201) for _ in "ab"
        )
        ok(platform.delete(f"/v1/tokens/{revoked.id}"), 204)
        agent, revoked = User(self.http, agent.token), User(self.http, revoked.token)
        expired = self.sign_in("alice", lifetime=timedelta(seconds=1))
        self.clock.advance(seconds=1)
        for user in (self.alice, service, auditor, agent, revoked, expired):
            self.ask("/v1/me", user=user)
        self.ask("/v1/conversations", user=agent)
        self.ask("/v1/events?limit=500", user=auditor)


def write(folder):
    folder.mkdir()
    clock, numbers = Clock(), count(1)
    with (
        tempfile.TemporaryDirectory() as scratch,
        # So that nobody, and no scanner, takes them for leaked ones.
        patch("secrets.token_urlsafe", lambda _: f"example-{next(numbers)}"),
    ):
        home = Path(scratch, "home")
        settings = Settings(home=home, database_url=None, embedding_model="none")
        with bootstrap(settings, clock) as workstead:
            story = Story(workstead, clock)
            story.tell()
            stored.fix_times(home)
            back_up(workstead, folder / "backup.tar.gz")
            stored.save(home, folder)
            now = clock().isoformat()
            answers = [it | stored.answer(story.http, it) for it in story.requests]
    stored.save_json(folder / "answers.json", {"now": now, "answers": answers})


if __name__ == "__main__":
    write(stored.FOLDER / (sys.argv[1] if sys.argv[1:] else version("workstead")))
