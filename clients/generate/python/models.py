"""A class for each object that a route answers with, or takes inside its body."""

from collections.abc import Iterable

from ..spec import Operation, Schema, resolve, schema_name
from .source import annotation, choices, docstring, identifier, union, values

_HEAD = '''"""What the routes answer with. `msgspec.to_builtins` turns any of them into a dict."""
from __future__ import annotations
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict
from msgspec import field
from ._model import Model
'''
_EVENT_DATA_HEAD = '''"""What `data` holds in each type of event, to `typing.cast` it to."""
from __future__ import annotations
from typing import Any, NotRequired, TypedDict
'''
_ALWAYS = [{"$ref": f"#/components/schemas/{name}"} for name in ("CloudEvent", "Problem")]


def with_one_event_class(spec: Schema) -> Schema:
    """The spec has a schema for each type. One class for all can hold a newer server's too."""
    schemas = spec["components"]["schemas"]
    shared = schemas["EventAttributes"]
    own = {"type": {"type": "string"}, "data": {"type": "object"}}
    event = {
        "description": "An event. The module `event_data` says what each type's `data` holds.",
        "properties": own | shared["properties"],
        "required": [*own, *shared["required"]],
    }
    return spec | {"components": {"schemas": schemas | {"CloudEvent": event}}}


def event_data_module(spec: Schema) -> str:
    events = spec["components"]["schemas"]["CloudEvent"]["oneOf"]
    payloads = [resolve(spec, event)["allOf"][1]["properties"]["data"] for event in events]
    found = _objects(spec, payloads)
    classes = (_dictionary(spec, name, found[name], sent=False) for name in sorted(found))
    # A payload stays as JSON gave it, so a time in it is text.
    return "\n".join([_EVENT_DATA_HEAD, *classes]).replace(": datetime", ": str")


def models_module(spec: Schema, routes: list[Operation]) -> str:
    received = _objects(spec, [*_ALWAYS, *(it for route in routes for it in route.answer_schemas)])
    sent = _objects(spec, [it.schema for route in routes for it in route.parameters])
    classes = {name: _dictionary(spec, name, schema, sent=True) for name, schema in sent.items()}
    classes |= {name: _model(spec, name, schema) for name, schema in received.items()}
    return "\n".join([_HEAD, *(classes[name] for name in sorted(classes))])


def _objects(spec: Schema, roots: Iterable[Schema]) -> dict[str, Schema]:
    """Every named object that these schemas lead to."""
    found: dict[str, Schema] = {}
    pending = list(roots)
    while pending:
        for schema in choices(spec, pending.pop()):
            if "$ref" not in schema:
                inner = (schema.get("items"), schema.get("additionalProperties"))
                pending += [it for it in inner if isinstance(it, dict)]
            elif schema_name(schema) not in found:
                found[schema_name(schema)] = resolve(spec, schema)
                pending += resolve(spec, schema)["properties"].values()
    return found


def _model(spec: Schema, name: str, schema: Schema) -> str:
    lines = [f"class {name}(Model, kw_only=True):"]
    if "description" in schema:
        lines.append(docstring(schema["description"], 1))
    for key, member in schema["properties"].items():
        kind, options = annotation(spec, member), []
        if key not in schema.get("required", ()):
            default = member.get("default")
            if isinstance(default, list | dict):
                options.append(f"default_factory={type(default).__name__}")
            else:
                kind = union(kind, "None") if default is None else kind
                options.append(f"default={default!r}")
        if identifier(key) != key:
            options.append(f"name={key!r}")
        value = f" = field({', '.join(options)})" if options else ""
        if len(options) == 1 and options[0].startswith("default="):
            value = f" = {options[0].removeprefix('default=')}"
        lines.append(f"    {identifier(key)}: {kind}{value}")
        if description := _described(spec, member):
            lines.append(docstring(description, 1))
    return "\n".join(lines)


def _described(spec: Schema, member: Schema) -> str:
    known = [f"`{value}`" for choice in choices(spec, member) for value in values(choice)]
    listed = f"One of {', '.join(known)}." if len(known) > 1 else ""
    return f"{listed} {member.get('description', '')}".strip()


def _dictionary(spec: Schema, name: str, schema: Schema, *, sent: bool) -> str:
    lines = [f"class {name}(TypedDict):"]
    if not schema["properties"]:
        lines.append("    pass")
    for key, member in schema["properties"].items():
        kind = annotation(spec, member, sent=sent).replace("models.", "")
        required = key in schema.get("required", ())
        lines.append(f"    {key}: {kind if required else f'NotRequired[{kind}]'}")
    return "\n".join(lines)
