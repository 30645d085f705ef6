"""What every answer's class is built on."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct


class Model(Struct):
    """Fields that a newer server adds are passed over, and a token is never shown."""

    def __rich_repr__(self) -> Iterator[tuple[str, Any]]:  # type: ignore[override]
        return ((name, getattr(self, name)) for name in self.__struct_fields__ if name != "token")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__rich_repr__())
        return f"{type(self).__name__}({fields})"
