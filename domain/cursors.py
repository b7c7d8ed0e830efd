"""Opaque page cursors: a position, tagged with the listing that it belongs to.

The tag catches a cursor that is sent to another listing. It is no signature, because a cursor grants nothing.
"""

from base64 import b64decode, urlsafe_b64encode
from collections.abc import Callable
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

import orjson

from domain.errors import InvalidRequest

P = TypeVar("P")

_TAG_BYTES = 12


class Spelling(NamedTuple):
    encode: Callable[[bytes], str]
    decode: Callable[[str], bytes]


HEX = Spelling(bytes.hex, bytes.fromhex)
BASE64URL = Spelling(
    lambda raw: urlsafe_b64encode(raw).decode().rstrip("="),
    lambda text: b64decode(text + "==", altchars="-_"),
)


class Cursors:
    def __init__(self, *listing: Any, spelling: Spelling = HEX) -> None:
        self._listing = listing
        self._spelling = spelling

    def write(self, position: bytes) -> str:
        tag = sha256(orjson.dumps(self._listing) + position).digest()[:_TAG_BYTES]
        return self._spelling.encode(tag + position)

    def read(self, cursor: str | None, parse: Callable[[bytes], P]) -> P | None:
        """`parse` raises a `ValueError` for bytes that are no position."""
        if cursor is None:
            return None
        try:
            position = self._spelling.decode(cursor)[_TAG_BYTES:]
            if self.write(position) == cursor:
                return parse(position)
        except ValueError:
            pass
        raise InvalidRequest("The cursor is malformed, or belongs to another listing, order or filter.")
