"""Every route: a request that is sound, and the status that each kind of caller gets for it."""

import json
import re
from functools import cached_property
from typing import NamedTuple
from uuid import uuid4

from tests.support.client import ok
from tests.support.scope_client import ScopeClient

CALLERS = ("nobody", "user", "agent", "service", "auditor", "bare service", "bare auditor")
"""Nobody sends no token. A bare service or auditor names no user."""

PUBLIC = (200, 200, 200, 200, 200, 200, 200)
ANY_TOKEN = (401, 200, 200, 200, 200, 200, 200)
READ = (401, 200, 200, 200, 200, 400, 400)
READ_CONTENT = (401, 200, 200, 200, 403, 400, 403)
CHANGE = (401, 200, 200, 200, 403, 400, 403)
CREATE = (401, 201, 201, 201, 403, 400, 403)
REMOVE = (401, 204, 204, 204, 403, 400, 403)
GUARD = (401, 200, 403, 200, 403, 400, 403)
DESTROY = (401, 204, 403, 204, 403, 400, 403)
AUDIT = (401, 403, 403, 403, 200, 403, 200)

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Row(NamedTuple):
    """`{name}` stands for one of the `Belongings`."""

    statuses: tuple[int, ...]
    params: dict | None = None
    json: dict | None = None
    content: str | None = None
    files: dict | None = None
    document: str = "document_id"
    """Which of them the URL's `document_id` is."""
    run: str = "run_id"
    project: str = "project_id"
    base: str = "kb"

    def status(self, caller):
        return self.statuses[CALLERS.index(caller)]

    def request(self, route, find):
        """The method, the URL and the client's options, with `find(name)` in each placeholder."""
        filled = _PLACEHOLDER.sub(lambda found: find(found[1]), self._template(route))
        method, url, options = json.loads(filled)
        return method, url, options | ({"files": self.files} if self.files else {})

    def placeholders(self, route):
        return sorted(set(_PLACEHOLDER.findall(self._template(route))))

    def _template(self, route):
        options = {name: getattr(self, name) for name in ("params", "json", "content")}
        given = {name: value for name, value in options.items() if value}
        route = route.replace("document_id", self.document).replace("run_id", self.run)
        route = route.replace("project_id", self.project).replace("kb", self.base)
        route = route.replace("{uid}", "carol")
        return json.dumps([*route.split(), given])


def _file_routes(prefix, folder):
    file = {"path": folder + "{file}"}
    return {
        f"GET {prefix}/tree": Row(READ, {"path": folder}),
        f"GET {prefix}/file": Row(READ_CONTENT, file),
        f"GET {prefix}/text": Row(READ_CONTENT, file),
        f"GET {prefix}/grep": Row(READ_CONTENT, {"path": folder, "pattern": "Text"}),
        f"POST {prefix}/edit": Row(CHANGE, json=file | {"old_text": "Text", "new_text": "Text!"}),
        f"PUT {prefix}/file": Row(CREATE, {"path": "new.txt"}, content="Text."),
        f"POST {prefix}/directory": Row(CREATE, json={"path": "new"}),
        f"POST {prefix}/move": Row(CHANGE, json={"from": file["path"], "to": "moved.txt"}),
        f"DELETE {prefix}/entry": Row(REMOVE, file),
        f"GET {prefix}/file/versions": Row(READ, {"path": "any.txt"}),
        f"DELETE {prefix}/file/versions": Row(DESTROY, {"path": "any.txt"}),
        f"GET {prefix}/trash": Row(READ),
        f"POST {prefix}/trash/{{entry_id}}/restore": Row(CHANGE),
        f"DELETE {prefix}/trash/{{entry_id}}": Row(DESTROY),
    }


_CONVERSATION = "/v1/conversations/{conversation_id}"
_PROJECT = "/v1/projects/{project_id}"
_RUN = "/v1/runs/{run_id}"
_BASE = "/v1/knowledge/{kb}"
_DOCUMENT = _BASE + "/documents/{document_id}"
_TRASHED = _BASE + "/trash/{document_id}"
_SCOPE = {"project_id": "{project_id}"}

ROUTES = {
    "POST /v1/conversations": Row(CREATE, json=_SCOPE),
    "GET /v1/conversations": Row(READ),
    f"GET {_CONVERSATION}": Row(READ),
    f"PATCH {_CONVERSATION}": Row(CHANGE, json={"title": "New"}),
    f"DELETE {_CONVERSATION}": Row(CHANGE),
    f"POST {_CONVERSATION}/restore": Row(CHANGE),
    f"GET {_CONVERSATION}/workdir": Row(READ),
    f"POST {_CONVERSATION}/resume": Row(CHANGE),
    f"GET {_CONVERSATION}/context": Row(READ),
    **_file_routes(f"{_CONVERSATION}/workspace", ""),
    "POST /v1/projects": Row(
        CREATE, json={"name": "New", "workdir": {"mode": "linked", "path": "{folder}"}}
    ),
    "GET /v1/projects": Row(READ),
    "GET /v1/projects/history-candidates": Row(READ),
    f"GET {_PROJECT}": Row(READ),
    f"PATCH {_PROJECT}": Row(GUARD, json={"name": "New"}),
    f"POST {_PROJECT}/promote": Row(GUARD, json={"name": "New"}, project="implicit_project_id"),
    f"POST {_PROJECT}/relink": Row(GUARD, json={"path": "{folder}"}),
    f"DELETE {_PROJECT}": Row(GUARD),
    f"POST {_PROJECT}/restore": Row(GUARD),
    "GET /v1/workspace/visibility": Row(READ),
    **_file_routes("/v1/workspace", "{folder}/"),
    "GET /v1/usage": Row(READ),
    f"POST {_CONVERSATION}/runs": Row(CREATE),
    "GET /v1/runs": Row(READ),
    f"GET {_RUN}": Row(READ),
    f"POST {_RUN}/steps": Row(CREATE),
    f"GET {_RUN}/steps": Row(READ),
    f"POST {_RUN}/renew": Row(CHANGE),
    f"POST {_RUN}/finish": Row(CHANGE),
    f"GET {_RUN}/changes": Row(READ),
    f"GET {_RUN}/diff": Row(READ_CONTENT),
    f"POST {_RUN}/undo": Row(CREATE, run="finished_run_id"),
    f"GET {_RUN}/file": Row(READ_CONTENT, {"path": "in-run.txt", "side": "before"}),
    "POST /v1/knowledge": Row(CREATE, json={"name": "new"}),
    "GET /v1/knowledge": Row(READ),
    "GET /v1/search": Row(READ_CONTENT, _SCOPE | {"q": "draft"}),
    "GET /v1/scopes": Row(READ),
    f"GET {_BASE}": Row(READ),
    f"DELETE {_BASE}": Row(DESTROY, {"confirm": "{kb}"}),
    f"GET {_BASE}/grants": Row(READ),
    f"PUT {_BASE}/grants": Row((401, 403, 403, 200, 403, 400, 403), json={"access": "read"}),
    f"DELETE {_BASE}/grants": Row(DESTROY),
    f"PUT {_BASE}/grants/{{uid}}": Row(GUARD, json={"access": "read"}),
    f"DELETE {_BASE}/grants/{{uid}}": Row(DESTROY),
    f"PUT {_BASE}/acceptance": Row(GUARD, {"owner": "{lender}"}, base="lent_kb"),
    f"DELETE {_BASE}/acceptance": Row(DESTROY, {"owner": "{lender}"}, base="lent_kb"),
    f"POST {_BASE}/documents": Row(CREATE, _SCOPE, files={"file": ("new.md", "Text.")}),
    f"GET {_BASE}/documents": Row(READ, _SCOPE),
    f"GET {_BASE}/trash": Row(READ, _SCOPE),
    f"GET {_BASE}/stats": Row(READ, _SCOPE),
    f"GET {_BASE}/search": Row(READ_CONTENT, _SCOPE | {"q": "draft"}),
    f"GET {_BASE}/grep": Row(READ_CONTENT, _SCOPE | {"pattern": "draft"}),
    f"GET {_DOCUMENT}": Row(READ, _SCOPE),
    f"GET {_DOCUMENT}/versions": Row(READ, _SCOPE),
    f"GET {_DOCUMENT}/content": Row(READ_CONTENT, _SCOPE),
    f"GET {_DOCUMENT}/raw": Row(READ_CONTENT, _SCOPE),
    f"PUT {_DOCUMENT}/content": Row(CHANGE, _SCOPE, content="Text."),
    f"POST {_BASE}/documents/append": Row(CREATE, _SCOPE, {"filename": "log.md", "text": "More."}),
    f"POST {_DOCUMENT}/append": Row(CHANGE, _SCOPE, {"text": "More."}),
    f"POST {_DOCUMENT}/revert": Row(CHANGE, _SCOPE, {"version": 1}),
    f"PATCH {_DOCUMENT}": Row(CHANGE, _SCOPE, {"filename": "renamed.md"}),
    f"PUT {_DOCUMENT}/lock": Row(GUARD, _SCOPE),
    f"DELETE {_DOCUMENT}/lock": Row(GUARD, _SCOPE),
    f"DELETE {_DOCUMENT}": Row(CHANGE, _SCOPE),
    f"POST {_TRASHED}/restore": Row(CHANGE, _SCOPE, document="trashed_id"),
    f"DELETE {_TRASHED}": Row(DESTROY, _SCOPE, document="trashed_id"),
    "GET /v1/events": Row(ANY_TOKEN),
    "GET /v1/events/stream": Row(ANY_TOKEN),
    "POST /v1/audit/verify": Row(AUDIT),
    "GET /v1/audit/checkpoint": Row(AUDIT),
    "GET /v1/me": Row(ANY_TOKEN),
    "POST /v1/tokens": Row((401, 403, 403, 201, 403, 400, 403), json={"role": "agent"}),
    "DELETE /v1/tokens/{token_id}": Row((401, 403, 403, 204, 403, 204, 403)),
    "GET /metrics": Row(AUDIT),
    "GET /healthz": Row(PUBLIC),
    "GET /readyz": Row(PUBLIC),
    "POST /mcp": Row(ANY_TOKEN, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
}


class Belongings:
    """A new user, with one of each kind of resource. Each is made when it is first asked for."""

    def __init__(self, service):
        self.uid = uuid4().hex
        self._user = service.acting_for(self.uid)

    def find(self, name):
        return getattr(self, name)

    @cached_property
    def folder(self):
        path = f"projects/{uuid4().hex}"
        ok(self._user.post("/v1/workspace/directory", json={"path": path}), 201)
        return path

    @cached_property
    def file(self):
        name = f"{uuid4().hex}.txt"
        ok(self._user.put(f"/v1/workspace/file?path={self.folder}/{name}", content="Text."), 201)
        return name

    @cached_property
    def entry_id(self):
        path = f"{self.folder}/{uuid4().hex}"
        ok(self._user.post("/v1/workspace/directory", json={"path": path}), 201)
        ok(self._user.delete("/v1/workspace/entry", params={"path": path}), 204)
        return self._user.list("/v1/workspace/trash")[0].id

    @cached_property
    def project_id(self):
        return self._user.link(self.folder).id

    @cached_property
    def implicit_project_id(self):
        return self._user.start_conversation().project_id

    @cached_property
    def conversation_id(self):
        return self._user.start_conversation(project_id=self.project_id).id

    @cached_property
    def run_id(self):
        conversation = self._user.start_conversation()
        url = f"/v1/conversations/{conversation.id}/workspace/file?path=in-run.txt"
        ok(self._user.put(url, content="Text."), 201)
        return self._user.start_run(conversation).id

    @cached_property
    def finished_run_id(self):
        return self._user.finish_run(self._user.start_run(self._user.start_conversation())).id

    @cached_property
    def kb(self):
        return ScopeClient.create(self._user, uuid4().hex).base

    @cached_property
    def lender(self):
        return f"lender-{uuid4().hex}"

    @cached_property
    def lent_kb(self):
        """The lender shares it with this user, who has not accepted it."""
        lender = self._user.acting_for(self.lender)
        name = ScopeClient.create(lender, uuid4().hex).base
        ok(lender.put(f"/v1/knowledge/{name}/grants/{self.uid}", json={"access": "read"}))
        return name

    @cached_property
    def document_id(self):
        return self._scope.add("live.md").id

    @cached_property
    def trashed_id(self):
        return self._scope.trash(self._scope.add("trashed.md")).id

    @cached_property
    def token_id(self):
        return ok(self._user.post("/v1/tokens"), 201).id

    @property
    def _scope(self):
        return ScopeClient(self._user, self.kb, self.project_id)
