"""An HTTP proxy that loses or replaces replies when a test says so."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import urllib3


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    client_port: int


class Answer(NamedTuple):
    status: int
    body: bytes = b""
    headers: tuple = ()


def faithfully(request, forward):
    return forward()


class Proxy(ThreadingHTTPServer):
    """`behave(request, forward)` returns an `Answer`, raw bytes, or None to hang up. `forward()` asks the server."""

    request_queue_size = 128

    def __init__(self, upstream_url, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.upstream = urllib3.connection_from_url(upstream_url, maxsize=64, retries=False)
        self.behave, self.requests = faithfully, []
        threading.Thread(target=self.serve_forever, args=[0.005]).start()

    def next_time(self, *behaviours):
        """Treat the coming requests in these ways, one each, and later ones faithfully."""
        waiting = iter(behaviours)
        self.requests.clear()
        self.behave = lambda request, forward: next(waiting, faithfully)(request, forward)

    def handle_error(self, request, client_address):
        """Clients vanish here on purpose."""

    def __exit__(self, *error):
        self.shutdown()
        self.upstream.close()
        super().__exit__(*error)


def losing_the_reply(request, forward):
    forward()


def answering(*answer):
    return lambda request, forward: Answer(*answer)


def refusal(status, code, message="No."):
    return answering(status, json.dumps({"contract_version": 1, "error": {"code": code, "message": message}}).encode())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, dict(self.headers), body, self.client_address[1])
        self.server.requests.append(request)

        def forward():
            response = self.server.upstream.urlopen(self.command, self.path, body, request.headers)
            return Answer(response.status, response.data)

        answer = self.server.behave(request, forward)
        if isinstance(answer, Answer):
            headers = "".join(f"{k}: {v}\r\n" for k, v in [("Content-Length", len(answer.body)), *answer.headers])
            self.wfile.write(f"HTTP/1.1 {answer.status} -\r\n{headers}\r\n".encode() + answer.body)
        else:
            self.wfile.write(answer or b"")
            self.close_connection = True

    do_GET = do_POST
