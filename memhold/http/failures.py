"""Turns every failure into the contract's error body, and logs those that are the server's."""

import logging

import orjson
from connexion.lifecycle import ConnexionRequest, ConnexionResponse

from domain.errors import InternalError, MemholdError
from memhold.http.dispatch import EVERY_RESPONSE
from memhold.http.observing import naming

_log = logging.getLogger(__name__)


async def respond(request: ConnexionRequest, error: Exception) -> ConnexionResponse:
    known = error if isinstance(error, MemholdError) else InternalError()
    if known.status >= 500:
        level = logging.ERROR if known.status == 500 else logging.WARNING
        fields = naming(request.scope) | {"status": known.status, "code": known.code}
        _log.log(level, "A request failed.", exc_info=error, extra={"fields": fields})
    headers = EVERY_RESPONSE | known.headers
    if known.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return ConnexionResponse(known.status, "application/json", body=body_of(known), headers=headers)


def body_of(error: MemholdError) -> bytes:
    return orjson.dumps({"contract_version": 1, "error": {"code": error.code, "message": error.message}})
