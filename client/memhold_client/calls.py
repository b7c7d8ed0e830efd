"""One call of one operation: filling in the request, retrying it, and reading the answer."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Mapping
from typing import Any, Generic
from urllib.parse import quote, urlencode

import orjson

from memhold_client.endpoint import Endpoint, Reply
from memhold_client.errors import ApiError, ConnectionFailed, InternalError, MemholdError, UnexpectedReply
from memhold_client.flows import Flow, Page, Runner, Runs
from memhold_client.operations import OPERATIONS, Operation

Json = Mapping[str, Any]

_FIRST_PAUSE_SECONDS = 0.01
_LONGEST_PAUSE_SECONDS = 1.0
_PASSING_STATUSES = (502, 503, 504)


def new_key() -> str:
    return os.urandom(16).hex()


def operation_named(name: str) -> Operation:
    if name not in OPERATIONS:
        raise ValueError(f"There is no operation {name!r}. The server's /docs page lists their IDs.")
    return OPERATIONS[name]


class Caller(Generic[Runner]):
    def __init__(self, runner: Runner, endpoint: Endpoint, send: Callable[..., Any], retry_seconds: float) -> None:
        self.runner: Runner = runner
        self.endpoint = endpoint
        self._send = send
        self._retry_seconds = retry_seconds

    def call(self, name: str, body: Json | None = None, parameters: Json | None = None) -> Flow[Any]:
        operation = operation_named(name)
        if body is not None and not operation.takes_body:
            raise TypeError(f"{name} takes no body. Pass its parameters as keywords.")
        # Made once, so that every attempt carries the same key and the same bytes.
        filled = _filled(operation, body or {}) if operation.takes_body else None
        content = None if filled is None else orjson.dumps(filled)
        target = self.endpoint.prefix + _target(operation, dict(parameters or {}))

        pause, deadline = _FIRST_PAUSE_SECONDS, None
        while True:
            outcome = self._read((yield self._send(operation.method, target, content)))
            if not isinstance(outcome, MemholdError):
                return outcome
            deadline = deadline or time.monotonic() + self._retry_seconds
            if not (operation.repeatable and _may_pass(outcome) and time.monotonic() < deadline):
                outcome.operation, outcome.command = name, filled if operation.key_in else None
                raise outcome
            # At random, so that clients that failed together do not come back together.
            yield self.runner.sleep(random.uniform(pause / 2, pause))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def page(self, name: str, body: Json | None = None, parameters: Json | None = None) -> Flow[Page]:
        paging = operation_named(name).paging
        if paging is None:
            raise ValueError(f"{name} has no pages. Use call.")
        page = (yield from self.call(name, body, parameters))["page"]
        # Only a null cursor ends a listing. A page is also empty when the server scanned its fill and matched nothing.
        if (cursor := page[f"next_{paging.cursor}"]) is None:
            return Page(page[paging.items], None)
        onward, sent = {paging.cursor: cursor}, body or {}
        if paging.cursor_in == "url":
            parameters = {**(parameters or {}), **onward}
        elif paging.cursor_in == "body":
            body = {**sent, **onward}
        else:
            body = {**sent, paging.cursor_in: {**sent.get(paging.cursor_in, {}), **onward}}
        return Page(page[paging.items], self.page(name, body, parameters))

    def _read(self, reply: Reply | Exception) -> Any:
        """Return the parsed body, or the error that the reply stands for."""
        origin = self.endpoint.origin
        if isinstance(reply, Exception):  # Quoted, not chained: it may hold the request's headers.
            return ConnectionFailed(self.endpoint.redact(f"No answer from {origin}: {type(reply).__name__}: {reply}"))
        match _parsed(reply.body):
            case dict(body) if 200 <= reply.status < 300:
                return body
            case {"error": {"code": str(code), "message": str(message)}} if reply.status >= 400:
                error = ApiError.by_code.get(code, ApiError)(self.endpoint.redact(message))
                error.code, error.status = code, reply.status
                if (index := reply.headers.get("Memhold-Failed-Index", "")).isdecimal():
                    error.failed_index = int(index)
                return error
        advice = "Redirects are never followed; use the final URL." if reply.status // 100 == 3 else "Is it Memhold?"
        unexpected = UnexpectedReply(f"{origin} answered HTTP {reply.status} without Memhold's JSON. {advice}")
        unexpected.status = reply.status
        return unexpected


class Calls(Runs[Runner]):
    """The base of everything that talks to the server."""

    def __init__(self, caller: Caller[Runner]) -> None:
        self._caller: Caller[Runner] = caller
        self._runner = caller.runner


def _filled(operation: Operation, body: Json) -> dict[str, Any]:
    """Return a copy of the body with the contract version and the idempotency keys that it lacks."""
    filled = dict(body)
    for place, field, value in (
        (operation.version_in, "contract_version", lambda: operation.version),
        (operation.key_in, "idempotency_key", new_key),
    ):
        if place == "body":
            filled = {field: value()} | filled
        elif place == "command":
            filled[place] = {field: value(), **filled.get(place, {})}
        elif place == "commands":
            filled[place] = [{field: value(), **command} for command in filled.get(place, ())]
    return filled


def _target(operation: Operation, parameters: dict[str, Any]) -> str:
    path = operation.path
    if "{" in path:
        head, _, rest = path.partition("{")
        name, _, tail = rest.partition("}")
        if name not in parameters:
            raise TypeError(f"{path} needs the keyword {name}.")
        path = head + quote(str(parameters.pop(name)), safe="") + tail
    if operation.version_in == "url":
        parameters.setdefault("contract_version", operation.version)
    query = {name: value for name, value in parameters.items() if value is not None}
    return f"{path}?{urlencode(query, quote_via=quote)}" if query else path


def _parsed(content: bytes) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError:
        return None


def _may_pass(error: MemholdError) -> bool:
    return isinstance(error, ConnectionFailed | InternalError) or getattr(error, "status", None) in _PASSING_STATUSES
