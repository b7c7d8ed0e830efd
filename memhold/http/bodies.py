"""Reads a request's body as JSON, within its limits."""

import re
from typing import Any

import orjson
from starlette.types import Receive, Scope

from domain.errors import BodyTooLarge, InvalidRequest

MAX_DEPTH = 128

_JSON_TYPE = re.compile(rb"application/(?:[^\s;/]+\+)?json\s*(?:;.*)?", re.IGNORECASE)
_SEND_JSON = 'Send JSON with the header "Content-Type: application/json".'
_DEEPEST_THAT_ORJSON_WRITES = 254


async def read_json(scope: Scope, receive: Receive, max_bytes: int) -> Any:
    headers = dict(scope["headers"])
    if int(headers.get(b"content-length", 0)) > max_bytes:
        raise _too_large(max_bytes)
    raw = await _read(receive, max_bytes)
    _check_content_type(headers.get(b"content-type"))
    try:
        body = orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        raise InvalidRequest(f"The body is not valid JSON: {error}.") from None
    if raw.count(b"[") + raw.count(b"{") > MAX_DEPTH:
        _check_depth(body)
    return body


async def _read(receive: Receive, max_bytes: int) -> bytes:
    chunks, size = [], 0
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise InvalidRequest("The connection closed before the body ended.")
        chunks.append(message["body"])
        size += len(message["body"])
        if size > max_bytes:
            raise _too_large(max_bytes)
        if not message["more_body"]:
            return b"".join(chunks)


def _too_large(max_bytes: int) -> BodyTooLarge:
    return BodyTooLarge(f"The body is larger than this route's limit of {max_bytes:,} bytes.")


def _check_content_type(content_type: bytes | None) -> None:
    if not content_type:
        raise InvalidRequest(f"The request has no Content-Type. {_SEND_JSON}")
    if not _JSON_TYPE.fullmatch(content_type):
        is_form = b"form" in content_type.lower()
        cause = "The body is marked as form-encoded, as curl -d does." if is_form else "The Content-Type is not JSON."
        raise InvalidRequest(f"{cause} {_SEND_JSON}")


def _check_depth(body: Any) -> None:
    # Wrapping the body turns orjson's fixed limit into ours, and measures depth far faster than a walk would.
    for _ in range(_DEEPEST_THAT_ORJSON_WRITES - MAX_DEPTH):
        body = [body]
    try:
        orjson.dumps(body)
    except orjson.JSONEncodeError:
        raise InvalidRequest(f"The body is nested more than {MAX_DEPTH} levels deep.") from None
