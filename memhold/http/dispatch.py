"""Calls an operation's handler and sends what it returns."""

from typing import Any

import orjson
from connexion.middleware.abstract import RoutedAPI, RoutedMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from domain.values import Json
from handlers.call import Call, Services
from memhold.http import shedding
from memhold.http.security import CALLER, PRESUMPTION
from memhold.http.validation import INPUT
from memhold.http.view import definition_of, find_handler
from persistence.presumption import require_checked

EVERY_RESPONSE = {"cache-control": "no-store", "x-content-type-options": "nosniff"}

_JSON_HEADERS = [
    (b"content-type", b"application/json"),
    *((k.encode(), v.encode()) for k, v in EVERY_RESPONSE.items()),
]


class _Operation:
    def __init__(self, services: Services, path: str, definition: Json) -> None:
        self._services = services
        self._path = path
        self._handler = find_handler(definition["operationId"])
        self._status = int(min(definition["responses"]))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if shedding.SHED in scope:
            shedding.refuse(scope)
        address = (scope["client"] or ("",))[0]
        call = Call(self._services, self._path, address, scope.get(CALLER), scope[INPUT], scope.get(PRESUMPTION))
        try:
            result = await self._handler(call)
            require_checked(call.presumption)
            body = b"" if isinstance(result, Response) else orjson.dumps(result)
        finally:
            if call.holds_slot:
                self._services.retrieval.release()

        if isinstance(result, Response):
            result.headers.update(EVERY_RESPONSE)
            await result(scope, receive, send)
            return
        headers = [*_JSON_HEADERS, (b"content-length", b"%d" % len(body))]
        if call.reply_headers:
            headers += [(name.encode(), value.encode()) for name, value in call.reply_headers.items()]
        await send({"type": "http.response.start", "status": self._status, "headers": headers})
        await send({"type": "http.response.body", "body": body})


class _Api(RoutedAPI[_Operation]):
    def __init__(self, *args: Any, services: Services, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._services = services
        self.add_paths()

    def make_operation(self, operation: Any) -> _Operation:
        return _Operation(self._services, operation.path, definition_of(operation))


class Dispatch(RoutedMiddleware[_Api]):
    api_cls = _Api

    def __init__(self, app: ASGIApp, services: Services) -> None:
        super().__init__(app)
        self._services = services

    def add_api(self, specification: Any, **kwargs: Any) -> _Api:
        return super().add_api(specification, services=self._services, **kwargs)
