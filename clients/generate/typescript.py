"""The TypeScript client's generated files."""

import json
import re
from itertools import groupby
from pathlib import Path

from .errors import error_kinds
from .spec import BOUND, CLIENTS, NOTICE, Operation, Parameter, Schema, operations
from .typescript_types import comment, declaration, type_name, type_of, union

GENERATED = CLIENTS / "typescript" / "src" / "generated"

_RESOURCE_IMPORTS = """\
import type { Content } from "../content.js";
import type { Download } from "../download.js";
import { follow } from "../feed.js";
import { Listing } from "../listing.js";
import type { CallOptions, Conditions, DownloadConditions } from "../request.js";
import type { Transport } from "../transport.js";
import { routes } from "./routes.js";
import type * as api from "./types.js";
"""


def files(spec: Schema) -> dict[Path, str]:
    every = operations(spec)
    schemas = spec["components"]["schemas"]
    sections = {
        "types.ts": [declaration(name, schema) for name, schema in schemas.items()],
        "errors.ts": _errors(),
        "routes.ts": _routes(every),
        "resources.ts": _resources(every),
    }
    return {
        GENERATED / name: "\n".join([f"// {NOTICE}\n", *parts]) for name, parts in sections.items()
    }


def _errors() -> list[str]:
    kinds = error_kinds()
    classes = [
        f"{comment(kind.description)}export class {kind.name} extends {kind.base} {{\n"
        f'  override name = "{kind.name}";\n}}\n'
        for kind in kinds
    ]
    entries = "".join(f'  ["{kind.code}", {kind.name}],\n' for kind in kinds)
    return [
        'import { WorksteadError } from "../errors.js";\n',
        *classes,
        f"export const ERRORS = new Map<string, typeof WorksteadError>([\n{entries}]);\n",
    ]


def _routes(every: list[Operation]) -> list[str]:
    lines = "".join(f"  {operation.id}: {_route(operation)},\n" for operation in every)
    return [
        'import type { Route } from "../request.js";\n',
        f"export const routes = {{\n{lines}}} satisfies Record<string, Route>;\n",
    ]


def _route(operation: Operation) -> str:
    is_json = operation.body == "json"
    fields = {
        "method": operation.method,
        "path": operation.path,
        "body": operation.body if operation.body in ("json", "form") else operation.body_media_type,
        "query": is_json and [parameter.name for parameter in operation.placed("query")],
        "requestId": any(parameter.name == "request_id" for parameter in operation.parameters),
        "idempotent": operation.idempotent,
    }
    given = ", ".join(f"{name}: {json.dumps(value)}" for name, value in fields.items() if value)
    return f"{{ {given} }}"


def _resources(every: list[Operation]) -> list[str]:
    groups = {name: list(group) for name, group in groupby(every, lambda one: one.resource)}
    getters = "\n".join(
        f"  get {_camel(name)}(): {_class_name(name)} {{\n"
        f"    return new {_class_name(name)}(this.transport);\n  }}\n"
        for name in groups
        if name not in BOUND
    )
    return [
        _RESOURCE_IMPORTS,
        "export class Resources {\n"
        f"  constructor(protected readonly transport: Transport) {{}}\n\n{getters}}}\n",
        *(_resource(name, group) for name, group in groups.items()),
        *(_options(operation) for operation in every),
    ]


def _resource(name: str, group: list[Operation]) -> str:
    bound = f", readonly {_camel(BOUND[name])}: string" if name in BOUND else ""
    methods = "\n".join(_method(operation) for operation in group)
    return (
        f"export class {_class_name(name)} {{\n"
        f"  constructor(protected readonly transport: Transport{bound}) {{}}\n\n{methods}}}\n"
    )


def _method(operation: Operation) -> str:
    """What a route requires is passed in order, and all else in one object."""
    bound = BOUND.get(operation.resource)
    required = _required(operation)
    signature = [f"{_camel(name)}: {kind}" for name, kind in required.items() if name != bound]
    signature.append(f"options: {_options_name(operation)} = {{}}")
    values = {name: ("this." if name == bound else "") + _camel(name) for name in required}
    passed = [name if name == value else f"{name}: {value}" for name, value in values.items()]
    arguments = f"{{ ...options, {', '.join(passed)} }}" if passed else "options"
    returned, call = _answer(operation)
    return (
        f"{comment(operation.description, '  ')}"
        f"  {_camel(operation.name)}({', '.join(signature)}): {returned} {{\n"
        f"    return {call}routes.{operation.id}, {arguments});\n  }}\n"
    )


def _required(operation: Operation) -> dict[str, str]:
    """The type of each argument that must be given."""
    required = dict.fromkeys(re.findall(r"{(\w+)}", operation.path), "string") | {
        parameter.name: _parameter_type(parameter)
        for parameter in operation.parameters
        if parameter.required and not (operation.body == "form" and parameter.place == "body")
    }
    if operation.body not in (None, "json"):
        required["content"] = "Content"
    return required


def _answer(operation: Operation) -> tuple[str, str]:
    """A method's return type, and the start of the call that gives it."""
    body = union(type_of(schema, "api.") for schema in operation.answer_schemas)
    return {
        "json": (f"Promise<{body}>", "this.transport.json("),
        "page": (f"Listing<{body}>", "new Listing(this.transport, "),
        "text": ("Promise<string>", "this.transport.text("),
        "bytes": ("Promise<Uint8Array>", "this.transport.bytes("),
        "binary": ("Promise<Download>", "this.transport.download("),
        "events": ("AsyncGenerator<api.CloudEvent, void>", "follow(this.transport, "),
        "none": ("Promise<void>", "this.transport.nothing("),
    }[operation.answer]


def _options(operation: Operation) -> str:
    headers = {parameter.name.lower() for parameter in operation.placed("header")}
    bases = ["CallOptions"]
    if headers:
        bases.append("DownloadConditions" if "range" in headers else "Conditions")
    fields = "".join(
        f"{comment(parameter.description, '  ')}"
        f"  {parameter.name}?: {_parameter_type(parameter)} | undefined;\n"
        for parameter in operation.parameters
        if not parameter.required and parameter.place != "header"
    )
    if operation.body == "form":
        fields += "  /** A `File` brings its own. */\n  filename?: string | undefined;\n"
    body = f"{{\n{fields}}}" if fields else "{}"
    return f"export interface {_options_name(operation)} extends {', '.join(bases)} {body}\n"


def _parameter_type(parameter: Parameter) -> str:
    """A query is text, so it takes whatever has a spelling that the server reads."""
    spelled = type_of(parameter.schema, "api.")
    if parameter.place != "query":
        return spelled
    if parameter.name == "after":  # An event's `position` is a string.
        return "number | string"
    if parameter.name in ("as_of", "since", "until"):  # A position, or a time.
        return "number | string | Date | null"
    if spelled.startswith("string[]"):
        return f"string | {spelled}"
    return spelled


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _class_name(resource: str) -> str:
    return f"{resource.title().replace('_', '')}Resource"


def _options_name(operation: Operation) -> str:
    return type_name(f"{operation.resource}_{operation.name}_options".title().replace("_", ""))
