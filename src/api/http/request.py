"""What every route under /v1 goes through first: authentication, then the limits on its input."""

import asyncio
import inspect
import json
import re
from collections.abc import AsyncGenerator, Callable, Collection, Coroutine
from typing import Any, get_args, get_origin
from urllib.parse import parse_qsl, unquote_to_bytes

from fastapi import Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.exceptions import RequestValidationError
from fastapi.params import Query
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope

from ...application.identity.issuer import WAIT_SECONDS
from ...application.identity.tokens import Tokens
from ...application.workstead import Workstead
from ...domain.errors import InvalidRequest, IssuerUnavailable, Malformed, TooLarge, Unauthenticated
from ...domain.identity import Caller, Interface, Role
from ...domain.preconditions import Expected
from ...store.tokens import Token
from .arguments import Arguments
from .concurrency import Permit
from .conditional import precondition
from .context import REQUEST_CONTEXT
from .threads import in_thread

MAX_JSON_BYTES = 1024 * 1024
STALL_SECONDS = 60
_COMPRESSED = re.compile(r"\b(gzip|deflate|br|zstd|compress)\b", re.I)


class AuthenticatedRequest(Request):
    workstead: Workstead
    caller: Caller
    permit: Permit
    _json_body: Any

    async def json(self) -> Any:
        return self._json_body

    async def stream(self) -> AsyncGenerator[bytes, None]:
        """A body that stops short on an open connection would hold its user's permit for ever."""
        if _COMPRESSED.search(self.headers.get("content-encoding", "")):
            raise InvalidRequest("Content-Encoding is not supported. Send the body uncompressed.")
        # Not Starlette's stream, which would need three timers for a body of one chunk.
        has_more = True
        while has_more:
            try:
                async with asyncio.timeout(STALL_SECONDS):
                    message = await self.receive()
            except TimeoutError:
                raise Malformed(
                    f"No more of the body came for {STALL_SECONDS} seconds. Nothing was changed."
                ) from None
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            has_more = message.get("more_body", False)
            if chunk := message.get("body"):
                yield chunk
        yield b""  # As Starlette's does. An upload writes its last part on seeing it.

    async def read_up_to(self, limit: int, refusal: str) -> bytes:
        if self.declared_size > limit:
            raise TooLarge(refusal, limit=limit)
        body = bytearray()
        async for chunk in self.stream():
            body += chunk
            if len(body) > limit:
                raise TooLarge(refusal, limit=limit)
        return bytes(body)

    async def read_json(self, limit: int = MAX_JSON_BYTES) -> None:
        """Whatever the Content-Type says, since `curl -d` calls JSON a form."""
        body = await self.read_up_to(
            limit, f"A JSON body is limited to {limit >> 20} MiB. Upload large content as a file."
        )
        self._body = body.strip() and body
        try:
            self._json_body = json.loads(self._body or "null")
        except RecursionError:
            raise InvalidRequest("The body is nested too deeply. The limit is 32 levels.") from None
        except ValueError as error:
            raise InvalidRequest(f"The body is not valid JSON in UTF-8: {error}.") from None

    async def require_no_fields(self) -> None:
        """Many clients send `{}` with every POST, so that much is allowed."""
        await self.read_json()
        if self._json_body not in (None, {}):
            field = next(iter(self._json_body)) if isinstance(self._json_body, dict) else "body"
            raise InvalidRequest(
                f"{field[:100]}: this route takes no body. Leave it out, and see /docs for the "
                "parameters that go in the query."
            )

    @property
    def has_body(self) -> bool:
        headers = dict(self.scope["headers"])
        return b"transfer-encoding" in headers or headers.get(b"content-length", b"0") != b"0"

    @property
    def expected(self) -> Expected:
        return precondition(self)

    @property
    def declared_size(self) -> int:
        return int(self.headers.get("content-length", 0))


class Route(APIRoute):
    """Declared as any route of FastAPI's is. A plain function runs in a thread."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        if options.get("status_code") == 204:
            options["response_class"] = Response  # FastAPI's own would call the empty body JSON.
        super().__init__(path, endpoint, **options)
        parameters = get_flat_params(self.dependant)
        self._known = {field.alias for field in parameters if isinstance(field.field_info, Query)}
        self._lists = {field.alias for field in parameters if _is_list(field.field_info.annotation)}
        self._streams_body = "requestBody" in (self.openapi_extra or {})
        self._is_async = inspect.iscoroutinefunction(endpoint)
        self._arguments = Arguments(self.dependant)

    def json_limit(self, caller: Caller) -> int:
        return MAX_JSON_BYTES

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        """For HEAD, which FastAPI's router answers with a GET route."""

        async def handle(request: Request) -> Response:
            return await self.answer(request.scope, request.receive)

        return handle

    async def answer(self, scope: Scope, receive: Receive) -> Response:
        request = await self._admit(scope, receive)
        draft = Response(status_code=self.status_code or 200)  # For the endpoint to change.
        draft.raw_headers.clear()
        arguments, faults = await self._arguments.take(request, draft)
        if faults:
            raise RequestValidationError(faults)
        if self._is_async:
            result = await self.endpoint(**arguments)
        else:
            async with request.permit.working:
                result = await in_thread(self.endpoint, **arguments)
        return result if isinstance(result, Response) else self._response(result, draft)

    async def _admit(self, scope: Scope, receive: Receive) -> AuthenticatedRequest:
        request = AuthenticatedRequest(scope, receive)
        request.workstead = request.app.state.workstead
        request.caller = await authenticate(request.workstead, request, Interface.REST)
        request.permit = REQUEST_CONTEXT.get().acquire_permit(request.caller)
        if query := scope["query_string"]:
            check_query(query, self._known, self._lists)
        if self.body_field:
            await request.read_json(self.json_limit(request.caller))
        elif not self._streams_body and request.has_body:
            await request.require_no_fields()
        return request

    def _response(self, result: Any, draft: Response) -> Response:
        """The result is not validated again: it is a model that the endpoint has just built."""
        if self.response_field:
            body = self.response_field.serialize_json(result)
            response = Response(body, draft.status_code, media_type="application/json")
        else:
            response = Response(status_code=draft.status_code)
        response.raw_headers += draft.raw_headers
        return response


def bearer_secret(request: Request) -> str:
    header, *others = request.headers.getlist("authorization") or [""]
    if any(other != header for other in others):
        raise Unauthenticated("Authorization is given more than once. Send one token.")
    scheme, _, secret = header.partition(" ")
    if scheme.lower() != "bearer" or not (secret := secret.strip()):
        raise Unauthenticated("Send a token in the header `Authorization: Bearer <token>`.")
    return secret


async def authenticate(workstead: Workstead, request: Request, interface: Interface) -> Caller:
    tokens, secret = workstead.tokens, bearer_secret(request)
    token = tokens.recent.find(secret) or await _look_up(tokens, secret)
    if token and token.role == Role.RUN:
        return await in_thread(tokens.caller_of, token, _on_behalf_of(request), interface)
    return tokens.caller_of(token, _on_behalf_of(request), interface)


async def _look_up(tokens: Tokens, secret: str) -> Token | None:
    if fetch := tokens.prepare(secret):
        # Awaited here, so that requests which wait for the issuer hold no thread.
        try:
            await asyncio.wait_for(asyncio.wrap_future(fetch), WAIT_SECONDS)
        except TimeoutError:
            raise IssuerUnavailable("The identity provider did not answer. Try again.") from None
    return await in_thread(tokens.look_up, secret)


def _on_behalf_of(request: Request) -> str | None:
    match request.headers.getlist("x-on-behalf-of"):
        case []:
            return None
        case [header]:
            # What is not UTF-8 becomes surrogates, which no uid may hold.
            return unquote_to_bytes(header.encode("latin-1")).decode(errors="surrogateescape")
    raise InvalidRequest("X-On-Behalf-Of is given more than once. Name one user.")


def _is_list(annotation: Any) -> bool:
    return any(get_origin(kind) is list for kind in (annotation, *get_args(annotation)))


def check_query(query: bytes, known: set[str], repeatable: Collection[str] = ()) -> None:
    try:
        pairs = parse_qsl(query.decode("ascii"), keep_blank_values=True, errors="strict")
    except UnicodeError:
        raise InvalidRequest("The query is not percent-encoded UTF-8. Encode it so.") from None
    seen = set()
    for name, _ in pairs:
        if name not in known:
            offered = ", ".join(sorted(known)) or "none"
            raise InvalidRequest(f"'{name}' is not a parameter of this route. It takes: {offered}.")
        if name in seen and name not in repeatable:
            raise InvalidRequest(f"The parameter '{name}' is given more than once. Give it once.")
        seen.add(name)
