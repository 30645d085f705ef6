"""The Python client's generated files."""

from pathlib import Path

from .spec import Schema, operations


def files(spec: Schema) -> dict[Path, str]:
    operations(spec)
    return {}
