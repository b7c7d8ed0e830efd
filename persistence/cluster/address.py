"""How clients reach a cluster's socket."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from psycopg.conninfo import make_conninfo

from persistence.cluster.files import opened
from persistence.cluster.initdb import ROLE

PORT = 5432  # Only part of the socket's name: nothing listens on TCP.
SOCKET_NAME = f".s.PGSQL.{PORT}"
_LONGEST_SOCKET_PATH = 103  # macOS; Linux allows 107.


@contextmanager
def connection_string(cluster: Path) -> Iterator[str]:
    with _addressable(cluster) as folder:
        # The empty hostaddr keeps a PGHOSTADDR in the environment from sending us to another server.
        yield make_conninfo(host=str(folder), hostaddr="", port=PORT, user=ROLE, dbname="postgres")


@contextmanager
def _addressable(cluster: Path) -> Iterator[Path]:
    """Yield the cluster's path, or a private link to it when libpq could not use that path."""
    socket = str(cluster / SOCKET_NAME)
    if len(socket) <= _LONGEST_SOCKET_PATH and socket.isascii() and "," not in socket:
        yield cluster
        return
    # Not TMPDIR, which can be too long itself.
    with (
        tempfile.TemporaryDirectory(prefix="memhold-", dir="/tmp") as private,
        opened(Path(private), os.O_RDONLY) as descriptor,
    ):
        fcntl.flock(descriptor, fcntl.LOCK_SH)  # systemd's cleaner of /tmp passes over locked folders.
        link = Path(private, "postgres")
        link.symlink_to(cluster)
        yield link
