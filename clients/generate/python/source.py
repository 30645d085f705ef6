"""How a schema, a name and a description are spelled in Python."""

import keyword
import textwrap

from ..spec import Schema, resolve, schema_name

_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


def identifier(name: str) -> str:
    name = name.lower().replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def docstring(text: str, depth: int) -> str:
    indent = "    " * depth
    lines = [
        wrapped
        for line in text.replace("\\", "\\\\").replace('"""', "'''").strip().splitlines()
        for wrapped in textwrap.wrap(line, 94 - len(indent), subsequent_indent=_hang(line)) or [""]
    ]
    end = f"\n{indent}" if len(lines) > 1 else " " * lines[0].endswith('"')
    return textwrap.indent('"""' + "\n".join(lines), indent) + end + '"""'


def _hang(line: str) -> str:
    return "        " if line.startswith("    ") else ""


def choices(spec: Schema, schema: Schema) -> list[Schema]:
    """The members of a union, or else the schema alone. Only objects are left as references."""
    target = resolve(spec, schema)
    if "properties" in target:
        return [schema]
    members = target.get("anyOf") or target.get("oneOf")
    return [it for member in members for it in choices(spec, member)] if members else [target]


def values(schema: Schema) -> list[object]:
    return list(schema.get("enum", [schema["const"]] if "const" in schema else []))


def annotation(spec: Schema, schema: Schema, *, sent: bool = False) -> str:
    """An enum that is received is a plain `str`, since a newer server may have more values."""
    spelled = (_one(spec, choice, sent) for choice in choices(spec, schema))
    return " | ".join(dict.fromkeys(spelled))


def _one(spec: Schema, schema: Schema, sent: bool) -> str:
    if "$ref" in schema:
        return f"models.{schema_name(schema)}" if sent else schema_name(schema)
    if sent and values(schema):
        return f"Literal{values(schema)}"
    if schema.get("format") == "date-time":
        return "datetime | str" if sent else "datetime"
    match schema.get("type"):
        case "array":
            item = annotation(spec, schema.get("items", {}), sent=sent)
            return f"Sequence[{item}]" if sent else f"list[{item}]"
        case "object":
            member = schema.get("additionalProperties")
            value = annotation(spec, member, sent=sent) if isinstance(member, dict) else "Any"
            return f"dict[str, {value}]"
        case kind:
            return _SCALARS.get(str(kind), "Any")


def union(*annotations: str) -> str:
    members = dict.fromkeys(member for it in annotations for member in _members(it))
    return " | ".join(sorted(members, key=lambda member: member == "None"))


def _members(annotation: str) -> list[str]:
    required = annotation.removesuffix(" | None")
    return [required] if required == annotation else [required, "None"]
