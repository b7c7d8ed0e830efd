"""The handlers of the public routes that describe the program itself."""

import asyncio
from functools import cache
from pathlib import Path

import orjson
from starlette.responses import RedirectResponse, Response

import spec
from domain.errors import NotReady
from domain.values import Json
from handlers.call import Call, reply

_STATIC = Path(__file__).parent / "static"
_READINESS_SECONDS = 3
_DOCS_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


async def get_root(call: Call) -> Response:
    return RedirectResponse("/console")


async def get_health(call: Call) -> Json:
    return reply(status="healthy", version=spec.load()["info"]["version"])


async def get_readiness(call: Call) -> Json:
    try:
        # Shielded, because cancelling a statement waits for the very database that is not answering.
        is_current = await asyncio.wait_for(asyncio.shield(call.storage.schema_is_current()), _READINESS_SECONDS)
    except Exception as error:
        raise NotReady from error
    if not is_current:
        raise NotReady
    return reply(status="ready")


async def get_openapi(call: Call) -> Response:
    return Response(_document(), media_type="application/json")


async def get_docs(call: Call) -> Response:
    return Response(
        _static("docs/index.html"), media_type="text/html", headers={"Content-Security-Policy": _DOCS_POLICY}
    )


async def get_docs_script(call: Call) -> Response:
    return Response(_static("docs/reference.js"), media_type="application/javascript; charset=utf-8")


@cache
def _document() -> bytes:
    return orjson.dumps(spec.load())


@cache
def _static(name: str) -> bytes:
    return (_STATIC / name).read_bytes()
