"""What a workspace holds, and the requests that change it."""

from datetime import datetime

from pydantic import Field

from ...application.files.grep import Stop
from ...application.requests import Request, example
from ...materializer.fs.tree import Kind
from .base import EXAMPLE_TIME, Listed, Schema, Time
from .documents import Omission

_RUN = "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d"


class MakeDirectory(Request):
    model_config = example(path="reports/2026")

    path: str


class Move(Request):
    model_config = example(**{"from": "reports", "to": "archive/reports"})

    source: str = Field(alias="from")
    target: str = Field(alias="to", description="The whole new path. Its parents are made.")


class Restore(Request):
    model_config = example(path="reports/q1 (restored).md")

    path: str | None = Field(None, description="Instead of where it was. Its parents are made.")


class Entry(Schema):
    model_config = example(
        path="reports/q1.md",
        name="q1.md",
        kind="file",
        size=512,
        modified_at="2026-03-01T09:30:00Z",
    )

    path: str
    name: str
    kind: Kind
    size: int | None = Field(description="In bytes, for a file.")
    modified_at: datetime


class EntryPage(Listed[Entry]):
    pass


class EditedFile(Entry):
    model_config = example(
        path="reports/q1.md",
        name="q1.md",
        kind="file",
        size=512,
        modified_at="2026-03-01T09:30:00Z",
        replacements=1,
    )

    replacements: int


class FileText(Schema):
    model_config = example(
        path="reports/q1.md",
        content="# First quarter\n\n",
        offset=0,
        total_lines=40,
        next_offset=2,
        next_column=0,
        converted=False,
        charset="utf-8",
        omissions=[],
    )

    path: str
    content: str = Field(description="With the file's own line endings, and without a BOM.")
    offset: int = Field(description="The lines before it, so its first line is `offset + 1`.")
    total_lines: int | None = Field(description="Null before the end of a file over 64 MiB.")
    next_offset: int | None = Field(description="Pass as `offset` to read on. Null at the end.")
    next_column: int = Field(description="Pass as `column`. 0 unless a long line was cut.")
    converted: bool = Field(description="Whether it is Markdown made from the file.")
    charset: str | None = Field(description="The file's, unless it was converted.")
    omissions: list[Omission] = Field(description="What could not be read.")


class FileMatch(Schema):
    model_config = example(path="reports/q1.md", line=12, text="Revenue rose by 4%.")

    path: str
    line: int = Field(description="From 1.")
    text: str = Field(description="A long line is cut to the part that matches, and marked `…`.")


class FileMatchPage(Listed[FileMatch]):
    stopped: Stop | None = Field(description="The bound that ended the page, if more may follow.")
    skipped_files: int = Field(description="Binary, or closed to the server, and so not searched.")


class VisibleRoot(Schema):
    model_config = example(
        workdir_path="projects/app", project_ids=["3f2a9c1e-5b7d-4e8f-9a0b-1c2d3e4f5a6b"]
    )

    workdir_path: str
    project_ids: list[str]


class VisibleRootPage(Listed[VisibleRoot]):
    pass


class TrashItem(Schema):
    model_config = example(
        id="7c9e6679-7425-40de-944b-e07fc1f90ae7",
        path="reports/q1.md",
        kind="file",
        deleted_at=EXAMPLE_TIME,
        actor="alice",
        run_id=_RUN,
    )

    id: str
    path: str = Field(description="Where it was deleted.")
    kind: Kind
    deleted_at: Time
    actor: str
    run_id: str | None = Field(description="If a run's token deleted it.")


class TrashPage(Listed[TrashItem]):
    pass


class FileVersion(Schema):
    model_config = example(version=84, size=512, time=EXAMPLE_TIME, actor="alice", run_id=_RUN)

    version: int = Field(description="It never changes. Later versions have higher numbers.")
    size: int
    time: Time = Field(description="When Workstead first saw this content at the path.")
    actor: str | None = Field(description="Null if it was written on disk, outside any run.")
    run_id: str | None


class FileVersionPage(Listed[FileVersion]):
    pass


class Usage(Schema):
    model_config = example(
        workspace_bytes=52_400_000,
        history_bytes=9_100_000,
        trash_bytes=20_480,
        document_bytes=1_300_000,
        measured_at=EXAMPLE_TIME,
    )

    workspace_bytes: int
    history_bytes: int = Field(description="File versions and snapshots, as stored.")
    trash_bytes: int
    document_bytes: int = Field(description="With their originals and versions.")
    measured_at: Time = Field(description="Of the oldest figure. A large directory's may lag.")
