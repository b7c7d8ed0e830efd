"""Where the server is, and what every request carries to it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from ssl import SSLContext

MAX_CONNECTIONS = 64


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Endpoint:
    # No message here quotes a value, since a slip may have put the token in either argument.
    def __init__(self, url: str | None, token: str | None, timeout: float, tls: SSLContext | None) -> None:
        address = urlsplit(_setting(url, "url"))
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError("The URL must start with http:// or https:// and a host, as in http://127.0.0.1:7474")
        if "@" in address.netloc or address.query or address.fragment:
            raise ValueError("The URL must have no user name, password, query or fragment.")
        self.origin = f"{address.scheme}://{address.netloc}"
        self.prefix = address.path.rstrip("/")
        self.timeout = timeout
        self.tls = tls if address.scheme == "https" else None
        self.headers = {"Content-Type": "application/json", "User-Agent": "memhold-client"}
        self._token = _setting(token, "token")
        if not re.fullmatch(r"[!-~]*", self._token):
            raise ValueError("The token must be printable ASCII with no spaces.")
        if self._token:
            self.headers["Authorization"] = f"Bearer {self._token}"

    def redact(self, text: str) -> str:
        """Take the token out of words that the other end chose, which may echo the request."""
        return text.replace(self._token, "<token>") if self._token else text


def _setting(given: str | None, name: str) -> str:
    variable = f"MEMHOLD_{name.upper()}"
    if given is None and not (given := os.environ.get(variable)):
        raise ValueError(f"Set {variable}, or pass {name}. A new server writes it to keys.env in its data folder.")
    return given.strip()
