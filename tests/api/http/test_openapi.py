"""The spec is good enough to generate a client from."""

import ast
import json
import re
from pathlib import Path
from unittest.mock import patch

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from tests.docs.test_reference import rows
from tests.formats import stored
from workstead.api.app import create_app
from workstead.api.http.problems import Problem
from workstead.api.schemas.base import Schema
from workstead.application import feed
from workstead.domain import errors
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


def test_no_field_has_a_default_that_a_generator_would_require_or_send(spec):
    for name, schema in spec["components"]["schemas"].items():
        fields = schema.get("properties", {})
        assert [field for field in fields if "default" in fields[field]] == [], name


def test_a_default_is_told_in_words_except_in_a_patch(spec):
    schemas = spec["components"]["schemas"]
    assert "expires_in" not in schemas["StartRun"].get("required", ())
    assert schemas["StartRun"]["properties"]["expires_in"]["description"].endswith("`3600`.")
    assert "Default" not in json.dumps([schemas["ProjectChanges"], schemas["ConversationChanges"]])


def descendants(kind):
    return [it for child in kind.__subclasses__() for it in (child, *descendants(child))]


def test_a_field_that_an_answer_always_has_is_required(spec):
    schemas = spec["components"]["schemas"]
    answers = [it for it in (Problem, *descendants(Schema)) if it.__name__ in schemas]
    assert len(answers) > 30
    for model in answers:
        fields = model.model_fields.items()
        always = {name for name, field in fields if not (field.exclude or field.exclude_if)}
        assert set(schemas[model.__name__]["required"]) == always, model


def test_path_parameters_come_in_the_order_of_the_path(operations):
    for route, operation in operations.items():
        declared = [it["name"] for it in operation.get("parameters", ()) if it["in"] == "path"]
        assert declared == re.findall(r"{(\w+)}", route), route


def test_no_two_schemas_have_one_name(spec):
    """FastAPI would put their modules in front, and generators would leave one of them out."""
    for name, schema in spec["components"]["schemas"].items():
        assert schema["title"] == name


def test_every_integer_has_64_bits(spec):
    text = json.dumps(spec)
    assert text.count('"type": "integer"') == text.count('"format": "int64"') > 0


def test_every_body_is_described_and_an_answer_without_one_has_no_content(operations):
    for route, operation in operations.items():
        for status, response in operation["responses"].items():
            assert ("content" in response) == (status not in ("204", "304")), (route, status)
            assert all(it["schema"] for it in response.get("content", {}).values()), route
        if content := operation.get("requestBody", {}).get("content"):
            known_to_all = {"application/json", "application/octet-stream", "multipart/form-data"}
            assert content.keys() & known_to_all, route
            assert all(it["schema"] for it in content.values()), route


def test_a_stream_that_is_called_as_the_spec_requires_has_an_end(operations, alice):
    required = {
        it["name"]: it["example"]
        for it in operations["GET /v1/events/stream"]["parameters"]
        if it.get("required")
    }
    for _ in range(3):
        alice.start_conversation()
    events = alice.request("GET", "/v1/events").json()["items"]

    with patch.object(feed, "BATCH", 2):
        stream = alice.request("GET", "/v1/events/stream", params=required).text

    assert list(map(json.loads, re.findall(r"^data: (.*)", stream, re.M))) == events


def test_the_error_codes_are_those_of_the_manual(spec):
    listed = {(str(it["status"]), code) for code, it in spec["x-error-codes"].items()}
    assert listed == set(rows(r"(\d{3}) \| `(\w+)`"))
    assert spec["components"]["schemas"]["ErrorCode"]["enum"] == list(spec["x-error-codes"])


def test_every_member_that_an_error_is_raised_with_is_declared_for_its_code(spec):
    members = spec["components"]["schemas"]["Problem"]["properties"]
    raised = {
        (kind.code, keyword.arg)
        for file in Path(errors.__file__).parents[1].rglob("*.py")
        for call in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(call, ast.Call)
        and (kind := vars(errors).get(getattr(call.func, "id", getattr(call.func, "attr", ""))))
        and getattr(kind, "code", None) in spec["x-error-codes"]
        for keyword in call.keywords
        if keyword.arg
    }
    assert ("undo_conflict", "conflicts") in raised
    for code, name in raised:
        assert f"`{code}`" in members.get(name, {}).get("description", ""), (code, name)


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
    records = stored.rows(release, f"SELECT {', '.join(Record._fields)} FROM events")
    assert records
    for record in map(Record._make, records):
        event = json.loads(feed.cloud_event("/workstead/1", record))
        assert faults(spec, f"{record.type}Event", event) == [], record.type
        declared = spec["components"]["schemas"][f"{record.type}Data"]["properties"]
        assert event["data"].keys() <= declared.keys(), record.type


@pytest.mark.parametrize("data", [{}, {"name": 1}, {"title": "Reports"}])
def test_an_event_with_the_wrong_data_does_not_fit(spec, data):
    [example] = spec["components"]["schemas"]["CloudEvent"]["examples"]
    assert faults(spec, "CloudEvent", example) == []
    assert faults(spec, "CloudEvent", example | {"data": data})
