"""What was asked of the server, and what became of each request."""

import time
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from threading import Event

import httpx

from conformance.client import Client

_BACK_OFF_SECONDS = 0.05


class Outcome(Enum):
    ACKNOWLEDGED = "acknowledged"
    REFUSED = "refused"
    UNKNOWN = "unknown"  # No answer, or a 5xx: it may or may not have committed.


class Unanswered(Exception):
    """The outcome is unknown, and the request was not sent again."""


@dataclass
class Attempt:
    client: Client  # Calls through it are not recorded.
    name: str
    fields: dict
    outcome: Outcome
    answer: dict | None


class Weather:
    """Tells clients whether a fault is under way, and how many have begun."""

    def __init__(self):
        self.calm, self.faults, self.raging = Event(), 0, False
        self.calm.set()

    def __enter__(self):
        self.calm.clear()
        self.faults += 1

    def __exit__(self, *exception):
        self.calm.set()

    @contextmanager
    def unsheltered(self):
        """Within a fault, let the clients go on. Only requests that began before the block's end may fail."""
        self.raging = True
        self.calm.set()
        try:
            yield
        finally:
            self.faults += 1
            self.raging = False


class Recorder(Client):
    """A client that adds each attempt to `history`. After a fault it repeats what the document says can be repeated."""

    def __init__(self, client, history, weather):
        super().__init__(client.api, client.token, client.credential)
        self.scope, self.history, self.weather, self.retries = client.scope, history, weather, True

    def without_retries(self):
        other = self.at()
        other.retries = False
        return other

    def send(self, name, /, **fields):
        plain = self.api.client(self.token, self.credential).at(**self.scope)
        while True:
            faults_before = self.weather.faults
            self.weather.calm.wait()
            try:
                response = plain.send(name, **fields)
            except httpx.ReadTimeout as error:
                raise AssertionError(f"{name} was left hanging, which no fault excuses") from error
            except httpx.TransportError as error:
                failure = repr(error)
            else:
                if not response.is_server_error:
                    outcome = Outcome.REFUSED if response.is_error else Outcome.ACKNOWLEDGED
                    self.history.append(Attempt(plain, name, fields, outcome, response.json()))
                    return response
                failure = response.text
            self.history.append(Attempt(plain, name, fields, Outcome.UNKNOWN, None))
            is_excused = self.weather.raging or self.weather.faults > faults_before
            assert is_excused, f"{name} failed with no fault to blame: {failure}"
            time.sleep(_BACK_OFF_SECONDS)
            if not (self.retries and self.api.document.operations[name].definition.get("x-repeatable", True)):
                raise Unanswered
