"""Replacing exact text in a file. It is recorded and versioned as an upload is."""

from contextlib import closing, suppress
from io import BytesIO
from typing import Annotated

from pydantic import Field

from ...domain.errors import FileBusy, NotText, StaleVersion, TooLarge
from ...domain.paths import RelativePath
from ...domain.policy import Action
from ...domain.preconditions import Expected, Precondition
from ...domain.text import Text
from ...materializer.fs import files, spelling, tree
from ...materializer.fs.files import Upload
from ...materializer.fs.rewriting import Original
from ...materializer.history.store import ContentStore
from ...materializer.home import Home
from ...text.charsets import charset_of
from ...text.convert.conversion import needs_conversion
from ...text.replacing import MAX_EDITED_BYTES, replaced
from ..commit.unit_of_work import Outcome
from ..requests import Request, example
from .roots import Roots, RootSelector
from .uploads import Uploads

ATTEMPTS = 10


class EditFile(Request):
    model_config = example(path="reports/q1.md", old_text="rose by 3%", new_text="rose by 4%")

    path: str
    old_text: Annotated[Text, Field(min_length=1, description="Any line ending matches any other.")]
    new_text: Text
    replace_all: bool = Field(False, description="Without it, old_text must occur exactly once.")


class FileEdits:
    def __init__(self, home: Home, roots: Roots, uploads: Uploads) -> None:
        self._home, self._roots, self._uploads = home, roots, uploads

    def edit(
        self, selector: RootSelector, edit: EditFile, expected: Expected = None
    ) -> Outcome[tuple[tree.Entry, int]]:
        """The file, and how many places changed.

        Between the read and the write, the user's lock keeps other requests out, and `Original`
        guards against other programs' writes.
        """
        selector.authorize(Action.CHANGE)
        path, places = RelativePath.parse(edit.path), self._home.of(selector.caller.uid)
        with (
            ContentStore(places.history).writing() as writer,
            self._roots.locked(selector) as (uow, root, base),
        ):
            for _ in range(ATTEMPTS):
                with Original(root, path) as original:
                    files.require_match(path, original.status, expected)
                    _require_editable_size(path, original.status.st_size)
                    after, count = _edited(path, before := original.read(), edit)
                    if after == before:
                        entry = tree.describe(spelling.as_listed(root, path), original.status)
                        return uow.outcome((entry, count))
                    self._uploads.require_uploadable(len(after))
                    same = Precondition(match=frozenset([files.etag(original.status)]))
                    with (
                        suppress(StaleVersion),
                        closing(Upload(root, path, places.staging, True, same)) as upload,
                    ):
                        upload.write(after)
                        entry = self._uploads.finish_under_lock(uow, writer, root, base, upload)
                        if original.pass_on_late_writes(before, upload):
                            return uow.outcome((entry, count))
        raise FileBusy(f"Another program keeps replacing '{path}'. Edit it once that is done.")


def _require_editable_size(path: RelativePath, size: int) -> None:
    if size > MAX_EDITED_BYTES:
        raise TooLarge(
            f"'{path}' is over 16 MiB, the limit for an edit. Upload it anew instead.",
            limit=MAX_EDITED_BYTES,
        )


def _edited(path: RelativePath, data: bytes, edit: EditFile) -> tuple[bytes, int]:
    if needs_conversion(path.name) or (charset := charset_of(BytesIO(data))) is None:
        raise NotText(
            f"'{path}' is not a text file, so it cannot be edited. A PDF or an Office file is only "
            "shown as Markdown. Write the changed text to a new file."
        )
    return replaced(data, charset, edit.old_text, edit.new_text, replace_all=edit.replace_all)
