"""A closed-loop HTTP load generator. It shares the machine with the server, so it does as little as it can."""

import asyncio
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, cast
from urllib.parse import urlsplit

import httptools
import numpy as np
import orjson
import uvloop

Exchange = Generator[bytes, bytes, None]
"""One operation: it yields each raw request, is sent that request's response body, and raises if that is wrong."""
Job = Callable[[int], Exchange]
"""Makes the nth operation."""


def request(path: str, body: Any = None, token: str | None = None, method: str | None = None) -> bytes:
    head = f"{method or ('GET' if body is None else 'POST')} {path} HTTP/1.1\r\nHost: localhost\r\n"
    if token:
        head += f"Authorization: Bearer {token}\r\n"
    if body is None:
        return f"{head}\r\n".encode()
    raw = orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
    return f"{head}Content-Type: application/json\r\nContent-Length: {len(raw)}\r\n\r\n".encode() + raw


@dataclass
class Timing:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def millis(self, percentile: float) -> float:
        return float(np.percentile(self.latencies, percentile)) * 1000


def drive(url: str, job: Job, *, connections: int = 1, seconds: float = 3600, operations: int = 10**9) -> Timing:
    """Keep one operation in flight on each connection, until either limit. Any wrong answer ends the run."""
    return uvloop.run(drive_async(url, job, connections=connections, seconds=seconds, operations=operations))


async def drive_async(
    url: str,
    job: Job,
    *,
    connections: int = 1,
    seconds: float = 3600,
    operations: int = 10**9,
    allowed: tuple[int, ...] = (),
) -> Timing:
    """`allowed` has the error statuses that are not wrong."""
    address, loop, timing, numbers = urlsplit(url), asyncio.get_running_loop(), Timing(), count()

    def next_exchange() -> Exchange | None:
        number = next(numbers)
        return job(number) if number < operations and time.perf_counter() - started < seconds else None

    opened = [
        (
            await loop.create_connection(
                lambda: _Connection(next_exchange, timing, allowed), address.hostname, address.port
            )
        )[1]  # type: ignore[arg-type]
        for _ in range(connections)
    ]
    started = time.perf_counter()
    for connection in opened:
        connection.begin()
    await asyncio.gather(*(connection.finished for connection in opened))
    timing.seconds = time.perf_counter() - started
    return timing


def fetch(url: str, raw_request: bytes) -> Any:
    """Send one request, outside any timing."""
    bodies = []

    def job(number: int) -> Exchange:
        bodies.append((yield raw_request))

    drive(url, job, operations=1)
    return orjson.loads(bodies[0])


class _Connection(asyncio.Protocol):
    def __init__(self, next_exchange: Callable[[], Exchange | None], timing: Timing, allowed: tuple[int, ...]) -> None:
        self.finished = asyncio.get_running_loop().create_future()
        self._next_exchange = next_exchange
        self._timing = timing
        self._allowed = allowed
        self._chunks: list[bytes] = []
        self.on_body = self._chunks.append
        self._parser = httptools.HttpResponseParser(self)  # type: ignore[arg-type]

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, error: Exception | None) -> None:
        if not self.finished.done():
            self.finished.set_exception(error or ConnectionError("The server closed the connection"))

    def data_received(self, data: bytes) -> None:
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserCallbackError as error:
            self.finished.set_exception(error.__context__ or error)
            self._transport.close()

    def begin(self) -> None:
        exchange = self._next_exchange()
        if exchange is None:
            self.finished.set_result(None)
            self._transport.close()
            return
        self._exchange, first = exchange, next(exchange)
        self._began = time.perf_counter()
        self._transport.write(first)

    def on_message_complete(self) -> None:
        arrived, body = time.perf_counter(), b"".join(self._chunks)
        self._chunks.clear()
        if (status := self._parser.get_status_code()) >= 400 and status not in self._allowed:
            raise RuntimeError(f"HTTP {status}: {body[:300]!r}")
        try:
            self._transport.write(self._exchange.send(body))
        except StopIteration:
            self._timing.latencies.append(arrived - self._began)
            self.begin()
