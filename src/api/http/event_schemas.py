"""A schema for each type of event in the OpenAPI spec, derived from the event classes."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from ...application.feed import TYPE_PREFIX
from ...domain.events import EVENT_TYPES, Event

SCHEMAS = "#/components/schemas/"


class _AsStored(GenerateJsonSchema):
    """Describes a payload as the log holds it, with every field written out."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        return True

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        described.pop("additionalProperties", None)  # A later version may add fields.
        described["title"] = self.normalize_name(schema["cls"].__name__)
        return described

    def normalize_name(self, name: str) -> str:
        """`RunStartedData` for a payload, and `EventSnapshot` for a part of one."""
        if name in EVENT_TYPES:
            return f"{name}Data"
        # The prefix keeps a part from taking the name of an answer's schema, such as `Counts`.
        return f"Event{super().normalize_name(name)}"


def add_event_schemas(schemas: dict[str, Any]) -> None:
    """Turns `CloudEvent` into a choice among `ProjectCreatedEvent` and the like, by `type`."""
    kinds = dict(sorted(EVENT_TYPES.items()))
    _, payloads = models_json_schema(
        [(kind, "serialization") for kind in kinds.values()],
        ref_template=SCHEMAS + "{model}",
        schema_generator=_AsStored,
    )
    schemas |= {name: it | {"title": name} for name, it in payloads["$defs"].items()}

    envelope = schemas["CloudEvent"]
    schemas["EventAttributes"] = _without(envelope, "type", "data") | {"title": "EventAttributes"}
    for name, kind in kinds.items():
        _allow_earlier_versions(kind, schemas[f"{name}Data"])
        schemas[f"{name}Event"] = _event(name)
    choices = {TYPE_PREFIX + name: f"{SCHEMAS}{name}Event" for name in kinds}
    schemas["CloudEvent"] = {
        "title": "CloudEvent",
        "description": "An event. Its `type` says what its `data` holds.",
        "oneOf": [{"$ref": choice} for choice in choices.values()],
        "discriminator": {"propertyName": "type", "mapping": choices},
        "examples": envelope["examples"],
    }


def _without(schema: dict[str, Any], *names: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: it for name, it in schema["properties"].items() if name not in names},
        "required": [name for name in schema["required"] if name not in names],
    }


def _event(name: str) -> dict[str, Any]:
    own = {
        "type": {"type": "string", "const": TYPE_PREFIX + name},
        "data": {"$ref": f"{SCHEMAS}{name}Data"},
    }
    return {
        "title": f"{name}Event",
        "allOf": [
            {"$ref": SCHEMAS + "EventAttributes"},
            {"type": "object", "properties": own, "required": list(own)},
        ],
    }


def _allow_earlier_versions(kind: type[Event], schema: dict[str, Any]) -> None:
    """The feed serves a payload as it was stored, so it may lack what an upcaster would add."""
    if kind.class_version == 1:
        return
    added: dict[str, Any] = {}
    for version in range(1, kind.class_version):
        getattr(kind, f"upcast_v{version}_v{version + 1}")(added)
    schema["required"] = [name for name in schema["required"] if name not in added]
    schema["properties"]["class_version"] = {
        "type": "integer",
        "description": f"Absent from version 1. Later versions added: {', '.join(added)}.",
    }
