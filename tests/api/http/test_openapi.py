"""The spec is good enough to generate a client from."""

import json
import re

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from tests.formats import stored
from workstead.api.app import create_app
from workstead.application.feed import cloud_event
from workstead.domain.events import EVENT_TYPES
from workstead.store.records import Record

PROBLEM = {"$ref": "#/components/schemas/Problem"}


@pytest.fixture(scope="module")
def spec():
    return create_app().openapi()


@pytest.fixture(scope="module")
def operations(spec):
    return {
        f"{method.upper()} {path}": operation
        for path, methods in spec["paths"].items()
        for method, operation in methods.items()
    }


def faults(spec, name, value):
    schema = {"$ref": f"#/components/schemas/{name}", "components": spec["components"]}
    return [error.message for error in OAS31Validator(schema).iter_errors(value)]


def test_the_served_spec_is_valid_and_needs_no_token(http):
    validate(http.get("/openapi.json").json())


def test_operation_ids_are_unique_and_fit_for_function_names(operations):
    ids = [operation["operationId"] for operation in operations.values()]
    assert sorted(set(ids)) == sorted(ids)
    assert [id for id in ids if not re.fullmatch(r"[a-z]+(_[a-z]+)+", id)] == []


def test_every_v1_operation_takes_a_token_and_lists_the_common_errors(operations):
    for route, operation in operations.items():
        if " /v1/" in route:
            assert operation["security"] == [{"bearer": []}], route
            assert {"400", "401", "403", "422", "503"} <= operation["responses"].keys(), route


def test_every_error_is_a_problem_with_an_example_for_each_code(spec, operations):
    errors = [
        (route, int(status), response["content"])
        for route, operation in operations.items()
        for status, response in operation["responses"].items()
        if int(status) >= 400
    ]
    assert errors
    for route, status, content in errors:
        assert list(content) == ["application/problem+json"], (route, status)
        [problem] = content.values()
        assert problem["schema"] == PROBLEM
        assert problem["examples"], (route, status)
        for code, example in problem["examples"].items():
            assert (example["value"]["status"], example["value"]["code"]) == (status, code)
            assert faults(spec, "Problem", example["value"]) == []


def test_every_body_has_an_example_that_fits_its_schema(spec):
    schemas = spec["components"]["schemas"]
    shown_elsewhere = {"Health", "Problem", "WorkdirChoice"}
    for name, schema in schemas.items():
        is_part = re.fullmatch(r"\w+(Page|Data)|Event\w+", name)
        if "properties" in schema and not is_part and name not in shown_elsewhere:
            assert schema.get("examples"), name
            for example in schema["examples"]:
                assert faults(spec, name, example) == [], name


@pytest.mark.parametrize("name", ["ProjectChanges", "ConversationChanges"])
def test_a_patch_has_no_defaults_for_a_client_to_send(spec, name):
    fields = spec["components"]["schemas"][name]["properties"]
    assert [field for field, schema in fields.items() if "default" in schema] == []


@pytest.mark.parametrize("route", ["POST /v1/conversations", "POST /v1/tokens"])
def test_an_optional_body_is_absent_rather_than_null(operations, route):
    body = operations[route]["requestBody"]
    assert not body.get("required")
    assert list(body["content"]["application/json"]["schema"]) == ["$ref"]


def test_every_event_type_is_a_choice_of_cloud_event(spec):
    event = spec["components"]["schemas"]["CloudEvent"]
    choices = event["discriminator"]["mapping"]
    assert set(choices) == {f"workstead.{name}" for name in EVENT_TYPES}
    assert [it["$ref"] for it in event["oneOf"]] == list(choices.values())


@pytest.mark.parametrize("release", stored.RELEASES, ids=lambda folder: folder.name)
def test_every_event_that_a_release_stored_fits_the_schema_of_its_type(spec, release):
    rows = stored.rows(release, f"SELECT {', '.join(Record._fields)} FROM events")
    assert rows
    for record in map(Record._make, rows):
        event = json.loads(cloud_event("/workstead/1", record))
        assert faults(spec, f"{record.type}Event", event) == [], record.type
        declared = spec["components"]["schemas"][f"{record.type}Data"]["properties"]
        assert event["data"].keys() <= declared.keys(), record.type


@pytest.mark.parametrize("data", [{}, {"name": 1}, {"title": "Reports"}])
def test_an_event_with_the_wrong_data_does_not_fit(spec, data):
    [example] = spec["components"]["schemas"]["CloudEvent"]["examples"]
    assert faults(spec, "CloudEvent", example) == []
    assert faults(spec, "CloudEvent", example | {"data": data})
