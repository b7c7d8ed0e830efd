"""Checks a request's parameters and body against the document, and hands them on as one dictionary."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, unquote

from connexion.middleware.request_validation import RequestValidationAPI, RequestValidationMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

import spec
from domain.errors import InvalidRequest
from domain.values import Json
from memhold.http.bodies import read_json
from memhold.http.view import definition_of
from spec.validation import Schema
from spec.violations import Violation

INPUT = "memhold.input"

_DEFAULT_MAX_BODY_BYTES = 65_536
_SHORT_QUERY_BYTES = 256
_INTEGER = re.compile(r"-?[0-9]{1,20}")


def _pairs(query: bytes) -> list[tuple[str, str]]:
    return parse_qsl(query.decode(), keep_blank_values=True, errors="strict")


_remembered_pairs = lru_cache(maxsize=1024)(_pairs)  # An agent sends the same scope with every read.


class _Parameters:
    """An operation's path and query parameters, checked as one closed object."""

    def __init__(self, parameters: list[Json]) -> None:
        self._takes_query = any(each["in"] == "query" for each in parameters)
        properties = {each["name"]: each["schema"] for each in parameters}
        self._integers = [
            name for name, node in properties.items() if spec.resolve(spec.load(), node).get("type") == "integer"
        ]
        required = [each["name"] for each in parameters if each.get("required")]
        self._schema = Schema({"properties": properties, "required": required, "additionalProperties": False})

    def parse(self, scope: Scope) -> Any:
        try:
            pairs = [(name, unquote(value, errors="strict")) for name, value in scope["path_params"].items()]
            if self._takes_query:
                query = scope["query_string"]
                pairs += (_remembered_pairs if len(query) <= _SHORT_QUERY_BYTES else _pairs)(query)
        except UnicodeDecodeError:
            raise InvalidRequest("The URL is not percent-encoded UTF-8.") from None
        values: Json = {}
        for name, value in pairs:
            if name in values:
                raise Violation([name], "is given more than once")
            values[name] = int(value) if name in self._integers and _INTEGER.fullmatch(value) else value
        return self._schema.parse(values)


class _Operation:
    """Compiled once. Connexion's own builds its validators again for each request."""

    def __init__(self, next_app: ASGIApp, definition: Json) -> None:
        self._next_app = next_app
        parameters = [spec.resolve(spec.load(), each) for each in definition.get("parameters", [])]
        self._parameters = _Parameters(parameters) if parameters else None
        body = definition.get("requestBody")
        self._body = Schema(body["content"]["application/json"]["schema"]) if body else None
        self._max_body_bytes = definition.get("x-max-body-bytes", _DEFAULT_MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        values: Json = {}
        try:
            if self._body:
                values = self._body.parse(await read_json(scope, receive, self._max_body_bytes))
            if self._parameters:
                values |= self._parameters.parse(scope)
        except Violation as violation:
            raise _refusal(violation) from None
        scope[INPUT] = values
        try:
            await self._next_app(scope, receive, send)
        finally:
            del scope[INPUT]  # The scope lasts as long as an idle connection does.


def _refusal(violation: Violation) -> InvalidRequest:
    refusal = InvalidRequest(f"{violation}." if violation.path else f"The body {violation.rule}.", code=violation.code)
    match violation.path:
        case ["commands", int(index), *_]:
            return refusal.in_batch_at(index)
    return refusal


class _Api(RequestValidationAPI):
    def make_operation(self, operation: Any) -> Any:
        return _Operation(self.next_app, definition_of(operation))


class Validation(RequestValidationMiddleware):
    api_cls = _Api
