"""One scope of one knowledge base, through the HTTP API."""

from tests.support.client import ok


class ScopeClient:
    """`get`, `post` and the like return the response. The verbs assert success and return JSON."""

    def __init__(self, user, base="kb", project_id="global"):
        self.user, self.base, self.project_id = user, base, project_id

    @classmethod
    def create(cls, user, base="kb"):
        ok(user.post("/v1/knowledge", json={"name": base}), 201)
        return cls(user, base)

    def of(self, project):
        return ScopeClient(self.user, self.base, project.id)

    @property
    def directory(self):
        base = self.user.workspace.parent / "knowledge" / self.base
        return base if self.project_id == "global" else base / "projects" / self.project_id

    def file(self, document):
        return self.directory / "docs" / f"{document.id}.md"

    def request(self, method, path, headers=None, files=None, content=None, json=None, **params):
        url, params = f"/v1/knowledge/{self.base}{path}", {"project_id": self.project_id} | params
        return self.user.request(
            method, url, headers, params=params, files=files, content=content, json=json
        )

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def upload(self, filename, content, **options):
        return self.request("POST", "/documents", files={"file": (filename, content)}, **options)

    def put(self, document, text, **options):
        return self.request("PUT", f"/documents/{document.id}/content", content=text, **options)

    def append(self, document, text, request_id=None, **options):
        """`document` may be a filename."""
        body = {"text": text, "request_id": request_id}
        if isinstance(document, str):
            body["filename"] = document
            return self.request("POST", "/documents/append", json=body, **options)
        return self.request("POST", f"/documents/{document.id}/append", json=body, **options)

    def rename(self, document, filename, **options):
        body = {"filename": filename}
        return self.request("PATCH", f"/documents/{document.id}", json=body, **options)

    def revert(self, document, version, **options):
        body = {"version": version}
        return self.request("POST", f"/documents/{document.id}/revert", json=body, **options)

    def restore(self, document, **options):
        return self.request("POST", f"/trash/{document.id}/restore", **options)

    def add(self, filename="plan.md", content="First draft.\n"):
        return ok(self.upload(filename, content), 201)

    def read(self, document, **params):
        response = self.get(f"/documents/{document.id}/content", **params)
        assert response.status_code == 200, response.text
        return response.text

    def trash(self, document):
        return ok(self.delete(f"/documents/{document.id}"))

    def purge(self, document):
        ok(self.delete(f"/trash/{document.id}"), 204)

    def lock(self, document):
        return ok(self.request("PUT", f"/documents/{document.id}/lock"))

    def items(self, path, **params):
        url = f"/v1/knowledge/{self.base}{path}"
        return self.user.list(url, project_id=self.project_id, **params)

    def filenames(self, path="/documents", **params):
        return [document.filename for document in self.items(path, **params)]

    def versions(self, document):
        found = self.items(f"/documents/{document.id}/versions")
        return [(v.cause, self.read(document, version=v.version)) for v in reversed(found)]

    def found(self, q, **params):
        return [hit.filename for hit in ok(self.get("/search", q=q, **params))["items"]]
