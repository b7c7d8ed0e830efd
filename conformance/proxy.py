"""A TCP proxy that spreads connections over its targets, and can cut one or fall silent."""

import socket
import threading
from contextlib import contextmanager, suppress
from itertools import count
from socketserver import BaseRequestHandler, ThreadingTCPServer

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from conformance.servers import Database


class Cut:
    """Cuts the first connection that sends `message` right after `previous`. PostgreSQL gets it if `delivered`."""

    def __init__(self, message, *, previous=b"", delivered=True):
        self.message, self.previous, self.delivered, self.done = message, previous, delivered, threading.Event()


class Proxy(ThreadingTCPServer):
    """Each target is a port of this machine, or the path of a Unix socket."""

    daemon_threads = True
    request_queue_size = 512

    def __init__(self, *targets):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port, self.silent, self.cut = self.server_address[1], False, None
        self._targets, self._turns, self._lock = targets, count(), threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def take_cut(self, previous, message):
        with self._lock:
            if (cut := self.cut) and cut.previous in previous and cut.message in message:
                self.cut = None
                return cut
            return None

    def dial(self):
        """Connect to the next target that is up, as a load balancer would."""
        turn = next(self._turns) % len(self._targets)
        for target in self._targets[turn:] + self._targets[:turn]:
            is_port = isinstance(target, int)
            upstream = socket.socket(socket.AF_INET if is_port else socket.AF_UNIX)
            if upstream.connect_ex(("127.0.0.1", target) if is_port else str(target)) == 0:
                return upstream
            upstream.close()
        return None

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Relay(BaseRequestHandler):
    cut = None

    def handle(self):
        if upstream := self.server.dial():
            with upstream:
                for end in self.request, upstream:
                    if end.family == socket.AF_INET:
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                answers = threading.Thread(target=self._pump, args=[upstream, self.request], daemon=True)
                answers.start()
                self._pump(self.request, upstream)
                answers.join()
        if self.cut:
            self.cut.done.set()

    def _pump(self, source, sink):
        is_asking, previous = source is self.request, b""
        with suppress(OSError):
            while message := source.recv(1 << 20):
                if is_asking:
                    self.cut, previous = self.cut or self.server.take_cut(previous, message), message
                if self.cut and not (is_asking and self.cut.delivered):
                    break
                if not self.server.silent:
                    sink.sendall(message)
        for end in source, sink:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@contextmanager
def proxied(database):
    """Yield a proxy to a database, and the database as seen through it."""
    address = conninfo_to_dict(database.url)
    with Proxy(f"{address['host']}/.s.PGSQL.{address['port']}") as proxy:
        yield proxy, Database(make_conninfo(database.url, host="127.0.0.1", port=proxy.port))
