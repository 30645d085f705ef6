"""Every everyday operation: in a large account against a small one, and through each interface."""

import json
import statistics
import time
from collections import defaultdict
from functools import partial
from http.client import HTTPConnection
from string import Template

from benchmarks.rig import medians, ratio
from workstead_client import Workstead

SMALL, LARGE, ROUNDS = 10, 250, 7
BOUNDARY = "form"

# An operation is a request line, a body, and a name for the answer's id. `$n` counts the rounds.
FILES, DOCUMENTS = "/conversations/$chat/workspace", "/knowledge/default/documents"
START = "POST /conversations/$chat/runs", {}, "run"
FINISH = ("POST /runs/$run/finish",)
UPLOAD = f"PUT {FILES}/file?path=many/$n.txt", "Text $n.\n"
REPLACE = f"PUT {FILES}/file?path=plan.txt&overwrite=true", "Plan $n.\n"
MKDIR = f"POST {FILES}/directory", {"path": "empty$n"}
TRASH = (f"DELETE {FILES}/entry?path=empty$n",)
FOLDER = "POST /workspace/directory", {"path": "linked/$n"}
LINK = (
    "POST /projects",
    {"name": "Project $n", "workdir": {"mode": "linked", "path": "linked/$n"}},
    "project",
)
ADD = (
    f"POST {DOCUMENTS}",
    f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="$n.md"\r\n\r\n'
    f"Report $n on wombats.\r\n--{BOUNDARY}--\r\n",
    "document",
)
NOTE = f"POST {DOCUMENTS}/append", {"filename": "notes/log.md", "text": "Entry $n."}, "note"
GRANT = "PUT /knowledge/default/grants/guest$n", {"access": "read"}

OPERATIONS = {
    "Start a run": START,
    "Upload a file": UPLOAD,
    "Replace one": REPLACE,
    "Download it": (f"GET {FILES}/file?path=plan.txt",),
    "Edit it": (f"POST {FILES}/edit", {"path": "plan.txt", "old_text": "Plan", "new_text": "Aim"}),
    "List its versions": (f"GET {FILES}/file/versions?path=plan.txt&limit=10",),
    "Move a file": (f"POST {FILES}/move", {"from": "many/$n.txt", "to": "many/$n.md"}),
    "Make a directory": MKDIR,
    "Move it to the trash": TRASH,
    "List the trash": (f"GET {FILES}/trash?limit=10", None, "entry"),
    "Restore from it": (f"POST {FILES}/trash/$entry/restore",),
    "List files": (f"GET {FILES}/tree?path=many&limit=10",),
    "Measure usage": ("GET /usage",),
    "Take a step": ("POST /runs/$run/steps",),
    "Finish the run": FINISH,
    "List runs": ("GET /runs?limit=10",),
    "List a conversation's runs": ("GET /runs?limit=10&conversation_id=$chat",),
    "List a run's changes": ("GET /runs/$run/changes",),
    "Read its diff": ("GET /runs/$run/diff",),
    "Undo it": ("POST /runs/$run/undo",),
    "A page of the largest run's changes": ("GET /runs/$largest/changes?limit=10",),
    "One file's diff there": ("GET /runs/$largest/diff?path=many/1.txt",),
    "Make a folder to link": FOLDER,
    "Link a project": LINK,
    "Rename it": ("PATCH /projects/$project", {"name": "Renamed $n"}),
    "List projects": ("GET /projects?limit=10",),
    "Find one by name": ("GET /projects?limit=10&q=Renamed",),
    "List the workspace": ("GET /workspace/tree?limit=10&recursive=true",),
    "Delete a project": ("DELETE /projects/$project",),
    "Read a context": ("GET /conversations/$chat/context?limit=10",),
    "Add a document": ADD,
    "Read it": (f"GET {DOCUMENTS}/$document/content",),
    "Rewrite it": (f"PUT {DOCUMENTS}/$document/content", "Report $n on quokkas."),
    "Trash it": (f"DELETE {DOCUMENTS}/$document",),
    "Append to a note": NOTE,
    "List the note's versions": (f"GET {DOCUMENTS}/$note/versions?limit=10",),
    "List documents": (f"GET {DOCUMENTS}?limit=10",),
    "List notes": (f"GET {DOCUMENTS}?limit=10&prefix=notes/",),
    "List bases": ("GET /knowledge",),
    "Count a base": ("GET /knowledge/default/stats",),
    "Search": ("GET /search?q=wombats&mode=keyword",),
    "Grep documents": ("GET /knowledge/default/grep?pattern=wombats&limit=10",),
    "Grant access": GRANT,
    "List grants": ("GET /knowledge/default/grants?limit=10",),
    "Revoke one": ("DELETE /knowledge/default/grants/guest$n",),
    "The latest events": ("GET /events?limit=10&order=desc",),
    "Events of a type": ("GET /events?limit=10&type=workstead.RunFinished",),
    "Events of a subject": ("GET /events?limit=10&subject=$note",),
    "Events of a run": ("GET /events?limit=10&run=$largest",),
    "Events of a conversation": ("GET /events?limit=10&conversation=$chat",),
    "Events that no filter matches": ("GET /events?subject=$note&type=workstead.RunFinished",),
}


class Account:
    """A user with `size` of each thing, and four times as many runs."""

    def __init__(self, server, uid, size):
        self.uid, self.token = uid, server.command.token(uid)
        self._http = HTTPConnection(server.url.removeprefix("http://"))
        self.values = {"n": 0}
        self.do("POST /knowledge", {"name": "default"})
        self.do("POST /conversations", {}, "chat")
        self._repeat(4 * size, START, FINISH)
        self.values["n"], run = 0, self.do(*START)
        self.values["largest"], own, self.token = run["id"], self.token, run["token"]
        self._repeat(size, UPLOAD, REPLACE, MKDIR, TRASH)
        self.token = own
        self.do(*FINISH)
        self._repeat(size, FOLDER, LINK, ADD, NOTE, GRANT)

    def _repeat(self, times, *operations):
        for _ in range(times):
            self.values["n"] += 1
            for operation in operations:
                self.do(*operation)

    def reconnect(self):
        """The server closes a connection that has been idle."""
        self._http.close()
        self._http.connect()

    def do(self, line, body=None, keep=None):
        method, target = Template(line).substitute(self.values).split()
        kind = "application/json"
        if isinstance(body, str):
            kind = f"multipart/form-data; boundary={BOUNDARY}" if method == "POST" else "text/plain"
        text = json.dumps(body) if isinstance(body, dict) else body or ""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind, "Accept": "*/*"}
        target = target if target == "/mcp" else f"/v1{target}"
        self._http.request(method, target, Template(text).substitute(self.values).encode(), headers)
        answer = (response := self._http.getresponse()).read()
        if response.status >= 300 or b'"isError":true' in answer:
            raise RuntimeError(f"{line}: {answer.decode()}")
        if keep:
            answer = json.loads(answer)
            self.values[keep] = answer.get("items", [answer])[0]["id"]
        return answer

    def tool(self, name, **arguments):
        call = {"name": name, "arguments": arguments}
        return self.do(
            "POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        )


def survey(new_site):
    with new_site().serve() as server:
        accounts = Account(server, "ann", SMALL), Account(server, "bob", LARGE)
        times = defaultdict(list)
        for _ in range(ROUNDS):
            for account in accounts:
                account.reconnect()
                account.values["n"] += 1
                for name, operation in OPERATIONS.items():
                    start = time.perf_counter()
                    account.do(*operation)
                    times[name, account].append(time.perf_counter() - start)
        for name in OPERATIONS:
            small, large = (statistics.median(times[name, it]) for it in accounts)
            yield ratio(f"{name}, among {LARGE:,} / {SMALL}", large, small)


def survey_inputs(new_site):
    """Times are for each megabyte or file, so a ratio over 1 is growth beyond the input's."""
    with new_site().serve() as server:
        times = defaultdict(list)
        for scale in (1, 1, 10):  # The first warms the server up.
            account = Account(server, f"user{len(times['Upload a file, per MB'])}", 0)
            workspace = server.command.workspace(account.uid)
            [workdir] = workspace.glob("projects/*")
            for name, operation in _on_large_inputs(account, workdir, scale):
                account.reconnect()
                start = time.perf_counter()
                account.do(*operation)
                times[name].append((time.perf_counter() - start) / scale)
        for name, (_, small, large) in times.items():
            yield ratio(f"{name}, at ten times the size", large, small)


def _on_large_inputs(account, workdir, scale):
    text = "".join(f"Line {n:013}.\n" for n in range(50_000 * scale))
    edit = {"path": "a.txt", "old_text": "Line 0000000000007", "new_text": "Seven"}
    yield "Upload a file, per MB", (f"PUT {FILES}/file?path=a.txt", text)
    yield "Download it", (f"GET {FILES}/file?path=a.txt",)
    yield "Read its last lines", (f"GET {FILES}/text?path=a.txt&offset={50_000 * scale - 9}",)
    account.do(*START)
    yield "Edit it", (f"POST {FILES}/edit", edit)
    account.do(*FINISH)
    yield "Read that diff", ("GET /runs/$run/diff",)
    account.do(*START)
    (workdir / "many").mkdir()
    for n in range(500 * scale):
        (workdir / f"many/{n}.txt").write_text(f"Text {n}.\n")
    yield "Finish a run, per 500 new files", FINISH
    yield "List its changes", ("GET /runs/$run/changes?limit=5000",)
    yield "Read its diff", ("GET /runs/$run/diff",)
    yield "Undo it", ("POST /runs/$run/undo", {}, "run")
    yield "Redo it", ("POST /runs/$run/undo",)
    yield "Move those files", (f"POST {FILES}/move", {"from": "many", "to": "moved"})
    yield "Trash them", (f"DELETE {FILES}/entry?path=moved&recursive=true",)


def survey_interfaces(new_site):
    """MCP is over HTTP. A command's time includes starting Python."""
    with new_site().serve() as server:
        account = Account(server, "ann", 50)
        account.token = account.do(*START)["token"]
        chat, run, note = (account.values[name] for name in ("chat", "largest", "note"))
        tool = partial(partial, account.tool)

        def command(line):
            return partial(server.command, *line.split(), "--user", "ann")

        with Workstead(server.url, account.token) as client:
            files = client.files(chat)
            for name, (operation, others) in {
                "Read a file": (
                    (f"GET {FILES}/text?path=plan.txt",),
                    {
                        "MCP": tool("read_file", path="plan.txt"),
                        "Python": partial(files.read_lines, "plan.txt"),
                    },
                ),
                "Write a file": (
                    REPLACE,
                    {
                        "MCP": tool("write_file", path="plan.txt", content="A", overwrite=True),
                        "Python": partial(files.write, "plan.txt", "A"),
                    },
                ),
                "List 50 files": (
                    (f"GET {FILES}/tree?path=many",),
                    {
                        "MCP": tool("list_files", path="many"),
                        "Python": lambda: files.list("many").page(),
                    },
                ),
                "List 10 documents": (
                    OPERATIONS["List documents"],
                    {
                        "MCP": tool("list_documents", limit=10),
                        "Python": lambda: client.documents.list("default", limit=10).page(),
                        "CLI": command("knowledge list"),
                    },
                ),
                "Search": (
                    OPERATIONS["Search"],
                    {
                        "MCP": tool("search_documents", query="wombats", mode="keyword"),
                        "Python": partial(client.knowledge.search_all, "wombats", mode="keyword"),
                        "CLI": command("knowledge search wombats --mode keyword"),
                    },
                ),
                "Read a note": (
                    (f"GET {DOCUMENTS}/$note/content",),
                    {
                        "MCP": tool("read_document", document_id=note),
                        "Python": partial(client.documents.read, "default", note),
                    },
                ),
                "Read a run's diff": (
                    ("GET /runs/$run/diff",),
                    {"CLI": command(f"runs diff {run}")},
                ),
            }.items():
                for interface, action in others.items():
                    account.reconnect()
                    burst = 1 if interface == "CLI" else 20
                    rest = partial(account.do, *operation)
                    times = medians(action, rest, rounds=3, burst=burst, warm_up=1)
                    yield ratio(f"{name}: {interface} / REST", *times)
