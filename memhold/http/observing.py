"""Counts and logs every request. It is in the application only when the operator asks for either."""

import logging
from time import perf_counter

from connexion.middleware.abstract import ROUTING_CONTEXT
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memhold.logs import REQUEST_ID
from memhold.metrics import Metrics

_log = logging.getLogger(__name__)


def naming(scope: Scope) -> dict[str, str]:
    """All that may be said of a request. Its path, query and headers can hold names and secrets."""
    routing = scope.get("extensions", {}).get(ROUTING_CONTEXT)
    return {"request_id": scope.get(REQUEST_ID, ""), "operation": routing["operation_id"] if routing else "none"}


class Observing:
    def __init__(self, app: ASGIApp, metrics: Metrics | None) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        metrics = self._metrics
        if scope["type"] == "lifespan":
            if metrics:
                metrics.keep_sampling()
            await self._app(scope, receive, send)
            return

        status, began = 500, perf_counter()

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        if metrics:
            metrics.in_flight += 1
        try:
            await self._app(scope, receive, note_status)
        finally:
            seconds, names = perf_counter() - began, naming(scope)
            if metrics:
                metrics.in_flight -= 1
                metrics.count(names["operation"], status, seconds)
            if _log.isEnabledFor(logging.INFO):
                _log.info("Answered.", extra={"fields": names | {"status": status, "millis": round(seconds * 1000, 2)}})
