"""JSON Schema, spelled as TypeScript types."""

import json
import re
import textwrap
from collections.abc import Iterable

from .errors import error_kinds
from .spec import Schema, schema_name

_PRIMITIVES = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "null": "null",
}
_ERROR_NAMES = {kind.name for kind in error_kinds()}


def type_name(name: str) -> str:
    """The package exports types and errors side by side, so a type gives way to an error."""
    name = re.sub(r"\W", "", name)
    return f"{name}Details" if name in _ERROR_NAMES else name


def type_of(schema: Schema, prefix: str = "") -> str:
    """`prefix` goes before the name of each schema that it refers to."""
    if "$ref" in schema:
        return prefix + type_name(schema_name(schema))
    if "const" in schema:
        return json.dumps(schema["const"])
    if "enum" in schema:
        return union(json.dumps(value) for value in schema["enum"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return union(type_of(choice, prefix) for choice in choices)
    if parts := schema.get("allOf"):
        return " & ".join(_grouped(type_of(part, prefix)) for part in parts)
    match schema.get("type"):
        case "array" if "prefixItems" in schema:
            return f"[{', '.join(type_of(item, prefix) for item in schema['prefixItems'])}]"
        case "array":
            return _grouped(type_of(schema.get("items", {}), prefix)) + "[]"
        case "object" if schema.get("properties"):
            return (
                f"{{ {' '.join(_field(schema, name, prefix) for name in schema['properties'])} }}"
            )
        case "object":
            values = schema.get("additionalProperties")
            return f"Record<string, {type_of(values if isinstance(values, dict) else {}, prefix)}>"
        case None:
            return "unknown"
        case primitive:
            return _PRIMITIVES[primitive]


def union(types: Iterable[str]) -> str:
    return " | ".join(dict.fromkeys(types))


def declaration(name: str, schema: Schema) -> str:
    heading = comment(schema.get("description", ""))
    if "properties" not in schema:
        choices = type_of(schema).split(" | ")
        if len(choices) > 8:
            lines = "".join(f"\n  | {choice}" for choice in choices)
            return f"{heading}export type {type_name(name)} ={lines};\n"
        return f"{heading}export type {type_name(name)} = {type_of(schema)};\n"
    fields = "".join(
        f"{comment(field.get('description', ''), '  ')}  {_field(schema, field_name)}\n"
        for field_name, field in schema["properties"].items()
    )
    return f"{heading}export interface {type_name(name)} {{\n{fields}}}\n"


def comment(text: str, indent: str = "") -> str:
    lines = textwrap.wrap(" ".join(text.replace("*/", "*\\/").split()), 92 - len(indent))
    if len(lines) < 2:
        return "".join(f"{indent}/** {line} */\n" for line in lines)
    return f"{indent}/**\n" + "".join(f"{indent} * {line}\n" for line in lines) + f"{indent} */\n"


def _field(schema: Schema, name: str, prefix: str = "") -> str:
    key = name if name.isidentifier() else json.dumps(name)
    optional = "" if name in schema.get("required", ()) else "?"
    return f"{key}{optional}: {type_of(schema['properties'][name], prefix)};"


def _grouped(spelled: str) -> str:
    return f"({spelled})" if " | " in spelled else spelled
