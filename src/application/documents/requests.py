"""The bodies of the requests that change a document."""

from typing import Annotated

from pydantic import Field

from ...domain.text import RequestId, Text
from ..requests import Request, example

_Addition = Annotated[
    Text, Field(description="Markdown. If the last line has no line break, one is put before it.")
]


class _Append(Request):
    request_id: RequestId | None = Field(
        None, description="Makes the request safe to repeat: a repeat adds nothing."
    )


class AppendToDocument(_Append):
    model_config = example(request_id="turn-7", text="- Refunds need a receipt.\n")

    text: _Addition


class AppendByName(_Append):
    model_config = example(
        request_id="turn-7", filename="notes/index.md", text="- Refunds need a receipt.\n"
    )

    filename: Text = Field(description="The document is made if the scope has none of this name.")
    text: _Addition


class RenameDocument(Request):
    model_config = example(filename="policies/refunds.pdf")

    filename: Text


class RevertDocument(Request):
    model_config = example(version=1)

    version: int = Field(description="The version whose text is to be the current one.")
