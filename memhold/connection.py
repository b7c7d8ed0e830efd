"""One client's connection: uvicorn's, with request IDs and with bounds on what a slow or careless client can hold.

No request sets a timer. Once a second, `close_idle` and `drop_slow` look at what each connection is waiting for.
"""

import asyncio
from collections.abc import Iterable
from random import getrandbits
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from domain.errors import InvalidRequest
from memhold.http.dispatch import EVERY_RESPONSE
from memhold.http.failures import body_of
from memhold.http.security import HAS_ARRIVED
from memhold.logs import REQUEST_ID

MOST_CONNECTIONS = 8192

_MOST_HEAD_BYTES = 65_536
_MOST_PIPELINED = 128
_MOST_UNSENT_BYTES = 256 * 2**20
# Longer than clients and proxies keep an idle connection, so that we do not close one as they reuse it.
_IDLE_SECONDS = 75
_MALFORMED = InvalidRequest(f"The request is not valid HTTP, or its head is over {_MOST_HEAD_BYTES:,} bytes.")


class _LateTransport:
    """Writes on the loop's next turn.

    A reply's head and body then make one packet. And the replies of a merged group are all made before any is sent,
    which is quicker than going back and forth between Python, the kernel and a client that has just been woken.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._call_soon = asyncio.get_running_loop().call_soon
        self._unsent: list[bytes] = []
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._unsent:
            self._call_soon(self._flush)
        self._unsent.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        unsent, self._unsent = self._unsent, []
        if unsent and not self.is_closing():
            self._transport.writelines(unsent)


class Connection(HttpToolsProtocol):
    waited_seconds = 0
    """How long the client has kept us waiting since its last request's head."""
    idle_seconds: int | None = None
    """How long ago the last reply was sent, if no byte has come since."""
    _head_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _LateTransport(transport))
        # A request goes on when its client has left, so those count too.
        if max(len(self.connections), len(self.tasks)) > MOST_CONNECTIONS:
            transport.abort()

    def data_received(self, data: bytes) -> None:
        self.idle_seconds = None
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MOST_HEAD_BYTES:
            self.send_400_response("")

    def on_headers_complete(self) -> None:
        # The count can include the start of a body, so it only says when to measure.
        if self._head_bytes > _MOST_HEAD_BYTES and self._head_size() > _MOST_HEAD_BYTES:
            raise InvalidRequest  # The parser stops, and uvicorn calls `send_400_response`.
        if len(self.pipeline) > _MOST_PIPELINED:
            self.transport.abort()
            return
        self._head_bytes = self.waited_seconds = 0
        super().on_headers_complete()
        request_id = self.scope[REQUEST_ID] = f"{getrandbits(64):016x}"  # type: ignore[literal-required]
        self.cycle.default_headers = [*self.cycle.default_headers, (b"x-request-id", request_id.encode())]

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self.scope[HAS_ARRIVED] = True  # type: ignore[literal-required]
        super().on_message_complete()

    def eof_received(self) -> None:
        self.transport.close()  # Or the socket would close itself, with a reply still unsent.

    def on_response_complete(self) -> None:
        """As uvicorn's, less the timer that it would set and cancel for every request."""
        if self.pipeline:
            super().on_response_complete()
        elif not self.transport.is_closing():
            self.flow.resume_reading()
            self.idle_seconds = 0

    def send_400_response(self, msg: str) -> None:
        if self.transport.is_closing():
            return
        body = body_of(_MALFORMED)
        headers = EVERY_RESPONSE | {"content-type": "application/json", "content-length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.transport.write(f"HTTP/1.1 400 Bad Request\r\n{lines}connection: close\r\n\r\n".encode() + body)
        self.transport.close()

    def shutdown(self) -> None:
        """uvicorn would cut off a request whose head has begun to arrive."""
        if self.scope is not None and (self.cycle is None or self.cycle.scope is not self.scope):
            self.retire(within=0)
        else:
            super().shutdown()

    def awaits_client(self) -> bool:
        """Whether the next move is the client's: to send a head or a body, or to take a reply."""
        if self.transport.get_write_buffer_size():
            return True
        if self.cycle is None or self.cycle.response_complete:
            return self.idle_seconds is None
        return self.cycle.more_body and not self.flow.read_paused and not self.cycle.waiting_for_100_continue

    def _head_size(self) -> int:
        return len(self.url) + sum(len(name) + len(value) + len(": \r\n") for name, value in self.headers)


def close_idle(connections: Iterable[Connection]) -> None:
    for connection in list(connections):
        if connection.idle_seconds is not None:
            connection.idle_seconds += 1
            if connection.idle_seconds > _IDLE_SECONDS:
                connection.transport.close()


def drop_slow(connections: Iterable[Connection], patience_seconds: int) -> None:
    unsent = 0
    waiting = [connection for connection in connections if connection.awaits_client()]
    for connection in sorted(waiting, key=lambda each: each.waited_seconds):
        connection.waited_seconds += 1
        own = connection.transport.get_write_buffer_size()
        unsent += own
        if connection.waited_seconds > patience_seconds or (own and unsent > _MOST_UNSENT_BYTES):
            connection.transport.abort()
