"""Each append, so that a retry is known however late it comes."""

from dataclasses import dataclass

from ..domain.document import DocumentAppended
from ..store.records import Record
from .view import Rows, View, ViewRow


@dataclass(slots=True)
class AppendRow(ViewRow):
    """Its id is the request's key. What was sent is that text from `start` on."""

    document_id: str
    text_hash: str
    start: int


APPENDS = View("appends", AppendRow, version=1)


@APPENDS.on(DocumentAppended)
def _appended(rows: Rows, event: DocumentAppended, record: Record) -> None:
    sent = record.subject, event.text.hash, event.offset
    rows.add(APPENDS, AppendRow(record.uid, event.request_key, *sent))
