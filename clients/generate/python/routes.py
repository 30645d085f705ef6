"""A class for each resource of the async client, with a method for each route."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from ..spec import BOUND, Operation, Parameter, Schema, resolve, schema_name
from .source import annotation, docstring, identifier, union

_HEAD = '''"""A method for each route."""
from __future__ import annotations
from collections.abc import AsyncGenerator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, cast, overload
from .. import models
from .._bodies import AsyncContent, Body
from .._calls import NOT_GIVEN, Call, NotGiven, or_new, segment
from . import feed
from .concurrency import enterable
from .downloads import AsyncDownload
from .files import AsyncWholeFiles
from .pages import AsyncPages
from .projects import AsyncProjectCreation
from .resource import AsyncResource
from .runs import AsyncActiveRun
if TYPE_CHECKING:
    from .client import AsyncWorkstead
'''
# These have methods that are written by hand, too.
_BASES = {
    "files": "AsyncWholeFiles",
    "workspace": "AsyncWholeFiles",
    "projects": "AsyncProjectCreation",
}
# Arguments that take more than the spec can say.
_WIDER = {"after": "int | str", "if-match": "str | int"} | dict.fromkeys(
    ("as_of", "since", "until"), "int | str | datetime"
)
_FEED = """Each event after the position `after`, and then each new one as it comes.

It ends only if `until` is given: after a break it goes on from the last event that it gave.
A connection that is silent for `idle_timeout` seconds counts as broken."""


@dataclass(frozen=True)
class _Argument:
    name: str
    kind: str
    default: str | None = None
    positional: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.kind}" + (f" = {self.default}" if self.default else "")


def routes_module(spec: Schema, routes: list[Operation]) -> str:
    classes, accessors = [], ["class AsyncResources:"]
    for resource, group in groupby(routes, lambda route: route.resource):
        name = "Async" + resource.title().replace("_", "")
        classes.append(f"class {name}({_BASES.get(resource, 'AsyncResource')}):")
        client = "cast('AsyncWorkstead', self)"
        if bound := BOUND.get(resource):
            classes.append(
                f"    def __init__(self, client: AsyncWorkstead, {bound}: str) -> None:\n"
                f"        super().__init__(client)\n        self._{bound} = segment({bound})"
            )
            accessors.append(f"    def {resource}(self, {bound}: str) -> {name}:")
            accessors.append(f"        return {name}({client}, {bound})")
        else:
            accessors.append(f"    @property\n    def {resource}(self) -> {name}:")
            accessors.append(f"        return {name}({client})")
        classes += [_method(spec, _as_offered(route)) for route in group]
    return "\n".join([_HEAD, *classes, *accessors])


def _as_offered(route: Operation) -> Operation:
    def is_offered(it: Parameter) -> bool:
        if it.place == "header":
            conditions = ("if-match", "if-none-match")
            return it.name.lower() in (("range",) if route.method == "GET" else conditions)
        if it.place == "path":
            return it.name != BOUND.get(route.resource)
        return not (route.body == "form" and it.place == "body")

    return replace(route, parameters=tuple(filter(is_offered, route.parameters)))


def _method(spec: Schema, route: Operation) -> str:
    arguments = _arguments(spec, route)
    kinds = [f"models.{schema_name(schema)}" for schema in route.answer_schemas]
    head, description = "async def", route.description
    match route.answer:
        case "json" if route.id == "start_run":
            head, returns = "@enterable\n    async def", "AsyncActiveRun"
            started = f"await self._transport.json(call, {kinds[0]})"
            last = f"return AsyncActiveRun.of({started}, self._client, expires_in)"
        case "json":
            returns = " | ".join(kinds)
            last = f"return await self._transport.json(call, {', '.join(kinds)})"
            if len(kinds) > 1:
                last = f"return cast('{returns}', {last.removeprefix('return ')})"
        case "page":
            items = resolve(spec, route.answer_schemas[0])["properties"]["items"]["items"]
            head, returns = "def", f"AsyncPages[{annotation(spec, items, sent=True)}, {kinds[0]}]"
            last = f"return AsyncPages(self._transport, call, {kinds[0]})"
        case "text":
            returns, last = "str", "return (await self._transport.send(call)).text"
        case "bytes":
            returns, last = "bytes", "return (await self._transport.send(call)).content"
        case "binary":
            head, returns = "@enterable\n    async def", "AsyncDownload"
            last = "return await AsyncDownload.start(self._transport, call)"
        case "events":
            head, returns = "def", "AsyncGenerator[models.CloudEvent, None]"
            last = "return feed.follow(self._transport, call)"
            description = _FEED
        case "none":
            returns, last = "None", "await self._transport.send(call)"
    lines = _dry_run_overloads(route, arguments, kinds)
    lines.append(f"    {head} {route.name}({_signature(arguments)}) -> {returns}:")
    lines.append(docstring(description + _argument_notes(route), 2))
    return "\n".join([*lines, f"        call = {_call(route)}", f"        {last}"])


def _arguments(spec: Schema, route: Operation) -> list[_Argument]:
    arguments = [_argument(spec, route, parameter) for parameter in route.parameters]
    if route.body in ("binary", "text", "form"):
        arguments.append(_Argument("content", "AsyncContent", positional=True))
    if route.body == "form":
        arguments.insert(0, _Argument("filename", "str | None", "None"))
    if route.answer == "events":
        # The server sends a comment every 15 seconds.
        arguments.append(_Argument("idle_timeout", "float", "45"))
    return sorted(
        arguments, key=lambda it: (not it.positional, bool(it.default), it.name.startswith("if_"))
    )


def _argument(spec: Schema, route: Operation, parameter: Parameter) -> _Argument:
    name = identifier(parameter.name)
    kind = _WIDER.get(parameter.name.lower()) or annotation(spec, parameter.schema, sent=True)
    if parameter.required:
        return _Argument(name, kind.removesuffix(" | None"), positional=True)
    if route.method == "PATCH" and parameter.place == "body":
        return _Argument(name, union(kind, "NotGiven"), "NOT_GIVEN")
    return _Argument(name, union(kind, "None"), "None", positional=name == "path")


def _signature(arguments: list[_Argument]) -> str:
    named = [str(it) for it in arguments if not it.positional]
    positional = [str(it) for it in arguments if it.positional]
    return ", ".join(["self", *positional, *(["*", *named] if named else [])])


def _dry_run_overloads(route: Operation, arguments: list[_Argument], kinds: list[str]) -> list[str]:
    """So that a type checker knows which of its two answers a call gets."""
    if len(kinds) != 2 or all(it.name != "dry_run" for it in arguments):
        return []
    real, preview = sorted(kinds, key=lambda kind: kind.endswith("Preview"))
    cases = {
        real: _Argument("dry_run", "Literal[False] | None", "None"),
        preview: _Argument("dry_run", "Literal[True]"),
        f"{real} | {preview}": _Argument("dry_run", "bool"),
    }
    return [
        f"    @overload\n    async def {route.name}"
        f"({_signature([case if it.name == case.name else it for it in arguments])}) -> {kind}: ..."
        for kind, case in cases.items()
    ]


def _argument_notes(route: Operation) -> str:
    """Leaves out those that every route has, which the README explains."""
    notes = [
        f"    {identifier(it.name)}: {it.description}"
        for it in route.parameters
        if it.description
        and it.place not in ("path", "header")
        and it.name not in ("cursor", "limit", "request_id", "as_of")
    ]
    return "\n\nArgs:\n" + "\n".join(notes) if notes else ""


def _call(route: Operation) -> str:
    def filled(found: re.Match[str]) -> str:
        is_bound = found[1] == BOUND.get(route.resource)
        arguments = identifier(found[1]) + (", slashes=True" if found[1] == "uid" else "")
        return f"{{self._{found[1]}}}" if is_bound else f"{{segment({arguments})}}"

    path = re.sub(r"{(\w+)}", filled, route.path)
    parts = [repr(route.method), f"f{path!r}" if "{" in path else repr(path)]
    for option, place in (("query", "query"), ("headers", "header"), ("json", "body")):
        if placed := route.placed(place):
            pairs = (f"{_key(it)!r}: {_value(it)}" for it in placed)
            parts.append(f"{option}={{{', '.join(pairs)}}}")
    if route.body == "form":
        parts.append("body=Body.form(content, filename)")
    elif route.body in ("binary", "text"):
        parts.append(f"body=Body(content, {route.body_media_type!r})")
    names = {it.name for it in route.parameters}
    if "overwrite" in names:
        parts.append("idempotent=bool(overwrite)")
    elif route.idempotent and route.method != "GET" and "request_id" not in names:
        parts.append("idempotent=True")
    if route.answer == "events":
        parts.append("timeout=idle_timeout")
    return f"Call({', '.join(parts)})"


def _key(parameter: Parameter) -> str:
    return parameter.name.title() if parameter.place == "header" else parameter.name


def _value(parameter: Parameter) -> str:
    return "or_new(request_id)" if parameter.name == "request_id" else identifier(parameter.name)
