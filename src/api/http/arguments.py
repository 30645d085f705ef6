"""A route's arguments, taken from a request.

FastAPI reads the route's signature, and checks each value. But at every request its own handler
works out again how each parameter is declared, and visits those that were left out. That is done
once here. It uses FastAPI's internals, so pyproject.toml allows only releases that were checked.
"""

import inspect
from typing import Any

from fastapi import Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.dependencies.utils import request_body_to_args, request_params_to_args
from pydantic_core import PydanticUndefined


class Arguments:
    def __init__(self, declared: Dependant) -> None:
        _require_supported(declared)
        self._declared = declared
        self._dependencies = [(it, Arguments(it)) for it in declared.dependencies]
        self._query = [(it, it.alias, it.field_info.is_required()) for it in declared.query_params]
        self._defaults, _ = request_params_to_args(declared.query_params, {})

    async def take(self, request: Request, response: Response) -> tuple[dict[str, Any], list[Any]]:
        """The values by name, and what is wrong with them."""
        declared, values, faults = self._declared, dict(self._defaults), []
        for dependency, arguments in self._dependencies:
            own_values, own_faults = await arguments.take(request, response)
            faults += own_faults
            if dependency.call and not own_faults:
                result = await dependency.call(**own_values)
                if dependency.name:
                    values[dependency.name] = result
        for checked, found in await self._check(request):
            values |= checked
            faults += found
        if declared.request_param_name:
            values[declared.request_param_name] = request
        if declared.response_param_name:
            values[declared.response_param_name] = response
        return values, faults

    async def _check(self, request: Request) -> list[tuple[dict[str, Any], list[Any]]]:
        declared, parts = self._declared, []
        for field in declared.path_params:
            text = request.path_params[field.alias]
            value, faults = field.validate(text, loc=("path", field.alias), as_string=True)
            parts.append(({field.name: value}, faults))
        query = request.query_params if request.scope["query_string"] else {}
        if fields := [it for it, name, is_required in self._query if is_required or name in query]:
            parts.append(request_params_to_args(fields, query))
        if declared.header_params:
            parts.append(request_params_to_args(declared.header_params, request.headers))
        if declared.body_params:
            body = await request.json() if await request.body() else PydanticUndefined
            parts.append(await request_body_to_args(declared.body_params, body, False))
        return parts


def _require_supported(declared: Dependant) -> None:
    if declared.cookie_params or declared.background_tasks_param_name:
        raise TypeError(f"{declared.path}: a route takes no cookies and no background tasks.")
    if not all(inspect.iscoroutinefunction(it.call) for it in declared.dependencies):
        raise TypeError(f"{declared.path}: a dependency must be an `async def`, with no `yield`.")
