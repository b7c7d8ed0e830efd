"""Turns every failure into the contract's error body."""

import logging

import orjson
from connexion.lifecycle import ConnexionRequest, ConnexionResponse

from domain.errors import InternalError, MemholdError
from memhold.http.dispatch import EVERY_RESPONSE

_log = logging.getLogger(__name__)


async def respond(request: ConnexionRequest, error: Exception) -> ConnexionResponse:
    known = error if isinstance(error, MemholdError) else InternalError()
    if known.status == 500:
        _log.error("A request failed with %s", known.code, exc_info=error)
    body = {"contract_version": 1, "error": {"code": known.code, "message": known.message}}
    headers = EVERY_RESPONSE | known.headers
    if known.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return ConnexionResponse(known.status, "application/json", body=orjson.dumps(body), headers=headers)
