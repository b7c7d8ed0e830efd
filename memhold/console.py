"""The handlers that serve the administration console's files."""

from functools import cache
from pathlib import Path

from starlette.responses import Response

from domain.errors import RouteNotFound
from handlers.call import Call

_FOLDER = Path(__file__).parent / "static/console"
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    # With Trusted Types required and no policy allowed, the browser itself refuses to turn a string into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


async def get_console(call: Call) -> Response:
    return Response(_files()["index.html"], media_type="text/html", headers=_HEADERS)


async def get_console_file(call: Call) -> Response:
    # The name is only ever a key among the files that were found here, never part of a path.
    name = call.input["file"]
    content, media_type = _files().get(name), _MEDIA_TYPES.get(Path(name).suffix)
    if content is None or media_type is None:
        raise RouteNotFound
    return Response(content, media_type=media_type, headers=_HEADERS)


@cache
def _files() -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in _FOLDER.iterdir()}
