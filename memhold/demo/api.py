"""As much of a client as the sample company needs."""

import json
from dataclasses import dataclass, field
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from domain.values import Json


class Refused(Exception):
    """The server could not be reached, or would not do what was asked."""


@dataclass(frozen=True)
class Api:
    url: str
    token: str = field(repr=False)

    def call(self, path: str, body: Json | None = None) -> Json:
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.url + path, data, {"Content-Type": "application/json"})
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=60) as response:
                reply: Json = json.load(response)
        except HTTPError as error:
            with error:
                raise Refused(f"{path} answered {error.code}: {error.read(500).decode(errors='replace')}") from error
        except (OSError, json.JSONDecodeError) as error:
            raise Refused(f"No Memhold answered at {self.url} ({error}). Is the server running?") from error
        return reply

    def post(self, path: str, **fields: object) -> Json:
        return self.call(path, {"contract_version": 1, **fields})
