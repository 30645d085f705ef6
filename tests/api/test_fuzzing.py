"""Schemathesis against a real server: no fault, and no answer that the spec does not describe.

For a longer run, set FUZZ_EXAMPLES (for each route and mode) and FUZZ_SEED.
"""

import os
from random import Random

import hypothesis
import pytest
import requests
import schemathesis
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.client import User
from tests.support.routes import ROUTES, Belongings
from workstead.api.app import create_app

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
SEED = int(os.environ.get("FUZZ_SEED", 1))

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
TRANSPORT_HEADERS = {"content-length", "content-type", "date", "server", "transfer-encoding"}
# The spec calls these any text, and no generated text would get past their parsers.
WELL_FORMED = {
    "as_of": ["0", "1", "9" * 19, "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"],
    "cursor": ["WzBd", "WyIiXQ", "WzAsIDBd", "WyIiLCAiIl0", "WyIuLiJd", "WzAsICIiXQ"],
    "charset": ["utf-16", "gbk", "idna", "hex", "unicode_escape", "undefined"],
    "if-match": ["*", '"1"', 'W/"2", "3"'],
    "Range": ["bytes=0-1", "bytes=-0", "bytes=99-"],
}


@pytest.fixture(scope="module")
def generated():
    """Each operation with its cases, valid and not. Both databases get the same."""
    schema = schemathesis.openapi.from_dict(create_app().openapi())
    operations = [result.ok() for result in schema.get_all_operations()]
    return [(operation, cases_for(operation)) for operation in operations]


def cases_for(operation):
    cases = []
    for mode in GenerationMode if "security" in operation.definition.raw else ():

        @hypothesis.seed(f"{SEED} {operation.label}")
        @hypothesis.settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(mode))
        def collect(case):
            cases.append(case)

        collect()
    return cases


def sound_case(operation, owner):
    row = ROUTES[operation.label]
    _, url, options = row.request(operation.label, owner.find)
    parts = zip(operation.path.split("/"), url.split("/"), strict=True)
    bodies = [options[kind] for kind in ("json", "content") if kind in options]
    bodies += [{"file": b"Text."}] if row.files else []
    return operation.Case(
        path_parameters={name.strip("{}"): value for name, value in parts if name != value},
        query=options.get("params", {}),
        headers={"X-On-Behalf-Of": owner.uid},
        **({"body": bodies[0], "media_type": operation.body[0].media_type} if bodies else {}),
    )


def blend(wild, sound, random, share):
    """A wholly generated request stops at its first 404 or 422, so take a share of its parts."""
    if not (isinstance(wild, dict) and isinstance(sound, dict)):
        return wild if random.random() < share else sound
    taken = {name: value for name, value in wild.items() if random.random() < share}
    return sound | {
        name: blend(value, sound[name], random, share) if name in sound else value
        for name, value in taken.items()
    }


def partly_well_formed(parameters, random):
    return {
        name: random.choice([value, *WELL_FORMED.get(name, ())])
        for name, value in (parameters or {}).items()
    }


def blended_case(wild, sound, random):
    case, share = sound, random.choice([0.4, 0.7, 1])
    case.path_parameters = blend(wild.path_parameters or {}, sound.path_parameters, random, 0.3)
    case.query = blend(partly_well_formed(wild.query, random), sound.query, random, share)
    headers = partly_well_formed(wild.headers, random)
    case.headers = blend(headers, dict(sound.headers), random, 0.3)
    if wild.media_type:
        case.body = blend(wild.body, sound.body, random, share)
    return case


def check(case, session, url, token):
    options = case.as_transport_kwargs(url)
    options["headers"]["Authorization"] = f"Bearer {token}"
    match options.get("files"):
        case [("file", bytes(content))] | [("file", (_, bytes(content), *_))]:
            # Generated files have no suffix, and would all stop at the choice of a converter.
            options["files"] = {"file": ("new.md", content)}
    with session.request(**options, stream=True, timeout=60, allow_redirects=False) as response:
        if response.headers.get("Content-Type", "").startswith("text/event-stream"):
            response.raw.close()  # It has no end.
        case.validate_response(response, checks=CHECKS)
    if response.status_code in (204, 304):
        assert "Content-Type" not in response.headers
    # Schemathesis checks the headers that the spec names, and passes over any others.
    declared = case.operation.definition.raw["responses"][str(response.status_code)]
    known = TRANSPORT_HEADERS | set(map(str.lower, declared.get("headers", ())))
    assert set(map(str.lower, response.headers)) - known == set(), response.status_code
    return response


def test_every_answer_is_within_the_spec(generated, server, subtests):
    tokens = {role: server.command.token(role=role) for role in ("service", "auditor")}
    service = User(server.http, tokens["service"])
    owner = Belongings(service)
    with requests.Session() as session:
        session.trust_env = False
        for operation, cases in generated:
            row, random = ROUTES[operation.label], Random(f"{SEED} {operation.label}")
            role = "auditor" if row.status("service") == 403 else "service"
            with subtests.test(operation.label):
                check(sound_case(operation, owner), session, server.url, "unknown")
                for wild in (None, *cases):
                    case = sound_case(operation, owner)
                    case = blended_case(wild, case, random) if wild else case
                    response = check(case, session, server.url, tokens[role])
                    assert wild or response.status_code == row.status(role), response.text
                    if response.ok and case.method != "GET":
                        # A repeat meets what the first left: a conflict, or nothing to do.
                        check(case, session, server.url, tokens[role])
                        owner = Belongings(service)
                if "206" in operation.definition.raw["responses"]:
                    for header, status in (("bytes=0-1", 206), ("bytes=99-", 416)):
                        case = sound_case(operation, owner)
                        case.headers["Range"] = header
                        assert check(case, session, server.url, tokens[role]).status_code == status
    assert "Traceback" not in server.stderr
