"""More requests at once than threads could send, and requests that stop halfway."""

import json
import resource
import socket
from collections import Counter
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import httpx


def wire(client, name, /, **fields):
    """Return the bytes of a POST."""
    _, path, _, body = client.prepare(name, **fields)
    content = json.dumps(body).encode()
    head = (
        f"POST {path} HTTP/1.1\r\nHost: memhold\r\nAuthorization: Bearer {client.token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    return head.encode() + content


def connect(url):
    address = httpx.URL(url)
    return socket.create_connection((address.host, address.port), timeout=60)


def answer(connection):
    """Return the reply's status and its error code, if it has one."""
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.loads(response.read()).get("error", {}).get("code")


@contextmanager
def crowd(url, requests):
    """Send all but the last byte of each request. Yield a function that sends the rest and returns the answers."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, len(requests) + 1024), hard))
    with ExitStack() as stack:
        connections = []
        for request in requests:
            connections.append(stack.enter_context(connect(url)))
            connections[-1].sendall(memoryview(request)[:-1])

        def finish():
            for connection, request in zip(connections, requests, strict=True):
                connection.sendall(request[-1:])
            return [answer(connection) for connection in connections]

        yield finish


def burst(url, requests):
    """Have all the requests in flight together, and count each kind of answer."""
    with crowd(url, requests) as finish:
        return Counter(finish())
