"""The Python client's generated files: models, errors, routes, and the sync half."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import unasync

from ..errors import error_kinds
from ..spec import CLIENTS, NOTICE, Schema, operations
from .models import event_data_module, models_module, with_one_event_class
from .routes import routes_module
from .source import docstring

PACKAGE = CLIENTS / "python/src/workstead_client"
_WRITTEN_TWICE = {"__init__.py", "concurrency.py"}
_SYNC_NAMES = {"aclose": "close", "aread": "read", "aiter_bytes": "iter_bytes"}
_OF_THE_CLIENT = ["ConnectionFailed", "FeedReplaced", "OutcomeUnknown", "WorksteadError"]


def files(spec: Schema) -> dict[Path, str]:
    routes, event_data = operations(spec), event_data_module(spec)
    spec = with_one_event_class(spec)
    generated = {
        "event_data.py": event_data,
        "models.py": models_module(spec, routes),
        "errors.py": _errors_module(),
        "_async/routes.py": routes_module(spec, routes),
    }
    sources = {path.name: path.read_text("utf-8") for path in (PACKAGE / "_async").glob("*.py")}
    sources["routes.py"] = generated["_async/routes.py"]
    for name in sources.keys() - _WRITTEN_TWICE:
        generated[f"_sync/{name}"] = _as_sync(sources[name])
    return {PACKAGE / name: text for name, text in _formatted(generated).items()}


def _errors_module() -> str:
    kinds = error_kinds()
    names = sorted(_OF_THE_CLIENT + [kind.name for kind in kinds])
    return "\n".join(
        [
            '"""A class for each `code`. Catching one, such as `NotFound`, catches its kinds."""',
            f"from ._problems import {', '.join(_OF_THE_CLIENT)}",
            f"__all__ = {names}",
            *(
                f"class {kind.name}({kind.base}):\n{docstring(kind.description, 1)}\n"
                f"    code = {kind.code!r}"
                for kind in kinds
            ),
        ]
    )


def _as_sync(source: str) -> str:
    plain = {name: name.removeprefix("Async") for name in re.findall(r"\bAsync[A-Z]\w+", source)}
    with tempfile.TemporaryDirectory() as scratch:
        before, after = Path(scratch, "_async/module.py"), Path(scratch, "_sync/module.py")
        before.parent.mkdir()
        before.write_text(source, "utf-8")
        rule = unasync.Rule("/_async/", "/_sync/", plain | _SYNC_NAMES)
        unasync.unasync_files([str(before)], [rule])
        return after.read_text("utf-8")


def _formatted(sources: dict[str, str]) -> dict[str, str]:
    """Ruff lays them out, sorts their imports and drops those that are unused."""
    with tempfile.TemporaryDirectory() as scratch:
        paths = {name: Path(scratch, name) for name in sources}
        for name, path in paths.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"# {NOTICE}\n{sources[name]}\n", "utf-8")
        options = ["--quiet", "--no-cache", "--config", str(CLIENTS.parent / "pyproject.toml")]
        for command in (
            ["check", "--fix-only", "--select", "I,F401,RUF022,C416,UP028", "--unsafe-fixes"],
            ["format", "--config", "format.skip-magic-trailing-comma = true",
             "--config", "lint.isort.split-on-trailing-comma = false"],
        ):  # fmt: skip
            subprocess.run([sys.executable, "-m", "ruff", *command, *options, scratch], check=True)
        return {name: path.read_text("utf-8") for name, path in paths.items()}
