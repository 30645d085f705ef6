"""The parts of the OpenAPI spec that no route's signature shows."""

import json
from collections.abc import Iterator
from typing import Any

from .event_schemas import SCHEMAS, add_event_schemas
from .problems import HEADERS, MEDIA_TYPE, Problem, of_no_route


def header(description: str, **more: Any) -> dict[str, Any]:
    return {"description": description, "schema": {"type": "string"}, **more}


def request_headers(descriptions: dict[str, str]) -> list[dict[str, Any]]:
    return [header(text, name=name) | {"in": "header"} for name, text in descriptions.items()]


def always(headers: dict[str, str]) -> dict[str, Any]:
    """How the spec declares headers that an answer always has."""
    required = {"required": True, "schema": {"type": "string"}}
    return {name: required | {"example": value} for name, value in headers.items()}


_REQUEST_ID = header("Names the request in the log.", required=True)
_ON_BEHALF_OF = {
    "X-On-Behalf-Of": "For a service or auditor: the user's uid, as percent-encoded UTF-8."
}
_CONDITIONS = {
    "if-match": "Refuse unless the ETag is one of these. `*` is any.",
    "if-none-match": "Refuse, or answer a read with 304, if the ETag is one of these.",
    "if-unmodified-since": "Refuse if it has changed since this HTTP date.",
}


def complete(spec: dict[str, Any]) -> dict[str, Any]:
    components = spec["components"]
    _add_errors(spec)
    add_event_schemas(components["schemas"])
    components["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    for path, operations in spec["paths"].items():
        for operation in operations.values():
            _declare_headers(operation)
            if path.startswith(("/v1/", "/metrics")):
                operation["security"] = [{"bearer": []}]
                operation.setdefault("parameters", []).extend(request_headers(_ON_BEHALF_OF))
                _drop_null_body(operation)
            _order_path_parameters(path, operation)
            if "412" in operation["responses"]:
                operation["parameters"] += request_headers(_CONDITIONS)
            if "text/event-stream" in operation["responses"].get("200", {}).get("content", {}):
                _require_an_end(operation)
    for schema in _schemas_in(spec):
        if schema.get("type") == "integer":
            schema["format"] = "int64"  # Java and Go would take a size to fit in 32 bits.
    for name, schema in components["schemas"].items():
        for field in schema.get("properties", {}).values():
            _move_default_to_description(field, is_patch=name.endswith("Changes"))
    return spec


def _add_errors(spec: dict[str, Any]) -> None:
    """`Problem.code` stays a plain string, so that a client can read a newer server's errors."""
    examples = of_no_route() + [
        example["value"]
        for operations in spec["paths"].values()
        for operation in operations.values()
        for response in operation["responses"].values()
        for example in response.get("content", {}).get(MEDIA_TYPE, {}).get("examples", {}).values()
    ]
    spec["x-error-codes"] = {
        it["code"]: {"status": it["status"], "description": it["detail"]}
        for it in sorted(examples, key=lambda it: (it["status"], it["code"]))
    }
    problem = Problem.model_json_schema(ref_template=SCHEMAS + "{model}", mode="serialization")
    del problem["$defs"]  # Undo's answers have brought these into the spec.
    spec["components"]["schemas"]["Problem"] = problem
    spec["components"]["schemas"]["ErrorCode"] = {
        "title": "ErrorCode",
        "description": "A problem's `code`. The spec's `x-error-codes` gives each one's status.",
        "type": "string",
        "enum": list(spec["x-error-codes"]),
    }


def _declare_headers(operation: dict[str, Any]) -> None:
    for status, response in operation["responses"].items():
        of_status = (HEADERS | {416: {"Content-Range": "bytes */512"}}).get(int(status), {})
        own = response.get("headers", {})
        response["headers"] = own | always(of_status) | {"X-Request-ID": _REQUEST_ID}


def _drop_null_body(operation: dict[str, Any]) -> None:
    """An optional body is one to leave out. Typed as "or null", it breaks generated clients."""
    for content in operation.get("requestBody", {}).get("content", {}).values():
        match content["schema"]:
            case {"anyOf": [schema, {"type": "null"}]}:
                content["schema"] = schema


def _order_path_parameters(path: str, operation: dict[str, Any]) -> None:
    """Generators make them positional arguments, which a reader expects in the path's order."""
    operation.get("parameters", []).sort(
        key=lambda it: path.index(f"{{{it['name']}}}") if it["in"] == "path" else len(path)
    )


def _require_an_end(operation: dict[str, Any]) -> None:
    """A generated client reads an answer whole, and would wait for ever on an endless stream."""
    [duration] = [it for it in operation["parameters"] if it["name"] == "duration"]
    seconds, _ = duration["schema"]["anyOf"]
    duration |= {"required": True, "schema": seconds, "example": 0}


def _schemas_in(part: Any) -> Iterator[dict[str, Any]]:
    if isinstance(part, dict):
        if isinstance(part.get("type"), str):
            yield part
        part = [value for name, value in part.items() if name != "examples"]
    if isinstance(part, list):
        for value in part:
            yield from _schemas_in(value)


def _move_default_to_description(field: dict[str, Any], *, is_patch: bool) -> None:
    """Some generators make a field with a default required. Others always send the default, which
    in a patch resets what their user left out."""
    default = field.pop("default", None)
    if default is not None and not is_patch:
        sentence = f"Default: `{json.dumps(default)}`."
        field["description"] = f"{field.get('description', '')} {sentence}".lstrip()
