"""A client that makes seeded writes, and remembers what each acknowledgement promised."""

from dataclasses import dataclass
from random import Random

from tests.support.client import ok

DOCUMENTS = "/v1/knowledge/kb/documents"


@dataclass
class Promise:
    value: str
    """A project's path, or a document's text."""
    version: int = 1
    status: str = "live"


class Client:
    """`send` repeats a request until it is answered. It returns that, and whether it repeated."""

    def __init__(self, uid, name, seed, send):
        self.uid, self._name, self._send = uid, name, send
        self._random = Random(f"{seed} {uid} {name}")
        self.conversations, self.projects, self.files, self.documents = {}, {}, {}, {}
        self.writes = 0

    def act(self):
        actions = [self.start, self.start, self.link, self.upload, self.add]
        if self.projects:
            actions.append(self.move)
        if self._live_documents():
            actions += [self.edit, self.trash]
        self._random.choice(actions)()

    def create_base(self):
        self._write("POST", "/v1/knowledge", json={"request_id": "kb", "name": "kb"})

    def start(self):
        name = self._new_name()
        body = {"request_id": name, "title": name}
        self.conversations[self._write("POST", "/v1/conversations", json=body).id] = name

    def link(self):
        name = self._new_name()
        self._write("POST", "/v1/workspace/directory", json={"path": name})
        body = {"request_id": name, "name": name, "workdir": {"mode": "linked", "path": name}}
        self.projects[self._write("POST", "/v1/projects", json=body).id] = Promise(name)

    def move(self):
        project, target = self._random.choice(list(self.projects.values())), self._new_name()
        body = {"from": project.value, "to": target}
        self._write("POST", "/v1/workspace/move", json=body, if_done="path_not_found")
        project.value, project.version = target, project.version + 1

    def upload(self):
        path = f"uploads/{self._name}-{self._random.randrange(20)}"
        content = self._random.randbytes(self._random.randrange(100_000))
        self._write("PUT", f"/v1/workspace/file?path={path}&overwrite=true", content=content)
        self.files[path] = content

    def add(self):
        name = self._new_name()
        text = f"Added as {name}.\n"
        added = self._write("POST", DOCUMENTS, files={"file": (f"{name}.md", text)})
        self.documents[added.id] = Promise(text)

    def edit(self):
        id, document = self._random.choice(self._live_documents())
        text = f"Edited as {self._new_name()}.\n"
        self._write("PUT", f"{DOCUMENTS}/{id}/content", content=text)
        document.value, document.version = text, document.version + 1

    def trash(self):
        id, document = self._random.choice(self._live_documents())
        self._write("DELETE", f"{DOCUMENTS}/{id}")
        document.status, document.version = "trashed", document.version + 1

    def _live_documents(self):
        return [(id, it) for id, it in self.documents.items() if it.status == "live"]

    def _new_name(self):
        return f"{self._name}-{self.writes}"

    def _write(self, method, url, if_done=None, **options):
        """`if_done` is the refusal that tells a repeat that an earlier attempt worked."""
        response, repeated = self._send(method, url, **options)
        self.writes += 1
        if repeated and response.is_error and response.json()["code"] == if_done:
            return None
        return ok(response, 201 if response.status_code == 201 else 200)
