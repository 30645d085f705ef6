"""Users' text: its limits, and the characters that no database can store."""

import json
import re
import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, StringConstraints

MAX_METADATA_BYTES = 64 * 1024
MAX_METADATA_DEPTH = 32

UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(value: Any) -> Any:
    if isinstance(value, str) and (found := UNSTORABLE.search(value)):
        what = "a NUL character" if found[0] == "\0" else "a lone surrogate"
        raise ValueError(f"contains {what}; remove it")
    return value


def canonical_id(id: str) -> str:
    """Ids are read in any letter case. Only a checkout's, of 26 characters, is written in upper."""
    return id.upper() if len(id) == 26 else id.lower()


def compact_json(value: Any) -> str:
    return _COMPACT.encode(value)


_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def folded(text: str) -> str:
    """The form in which `q` compares text: without case or width."""
    return unicodedata.normalize("NFKC", text).casefold()


def _checked_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [metadata]
    for _ in range(MAX_METADATA_DEPTH):
        members = [member for container in level for member in _members(container)]
        level = [member for member in members if isinstance(storable(member), dict | list)]
    if level:
        raise ValueError(f"is nested more than {MAX_METADATA_DEPTH} levels deep")
    try:
        size = len(compact_json(metadata).encode())
    except ValueError:
        raise ValueError("contains NaN or an infinite number, which JSON cannot hold") from None
    if size > MAX_METADATA_BYTES:
        raise ValueError(f"takes {size:,} bytes as JSON; the limit is 64 KiB")
    return metadata


def _members(container: dict[str, Any] | list[Any]) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else container


_Storable = BeforeValidator(storable)

Label = Annotated[str, StringConstraints(min_length=1, max_length=255), _Storable]
Title = Annotated[str, StringConstraints(max_length=255), _Storable]
RequestId = Annotated[str, StringConstraints(min_length=1, max_length=128), _Storable]
Instructions = Annotated[str, StringConstraints(max_length=32_000), _Storable]
ProjectName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255), _Storable
]
Metadata = Annotated[dict[str, Any], AfterValidator(_checked_metadata)]
Text = Annotated[str, _Storable]
Id = Annotated[str, StringConstraints(max_length=255), AfterValidator(canonical_id), _Storable]
