"""The server's listening socket."""

import errno
import ipaddress
import socket

from click import ClickException

BACKLOG = 2048


def listen(host: str, port: int) -> socket.socket:
    try:
        # IPv4 first, so that `localhost` is 127.0.0.1 on every system.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM), key=lambda a: a[0])
        return socket.create_server(address[:2], family=family, backlog=BACKLOG)
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise ClickException(
                f"Port {port} on {host} is taken, perhaps by another Memhold. "
                "Stop that program, or choose another port with --port."
            ) from error
        raise ClickException(f"Cannot listen on {host!r}, port {port}: {error}") from error


def url_of(listener: socket.socket) -> str:
    """Return the URL by which a client on this machine reaches the socket."""
    host, port = listener.getsockname()[:2]
    everywhere = ipaddress.ip_address(host).is_unspecified
    if listener.family == socket.AF_INET6:
        return f"http://[{'::1' if everywhere else host}]:{port}"
    return f"http://{'127.0.0.1' if everywhere else host}:{port}"
