"""Sharing one PostgreSQL among the servers and operator commands that use a data folder.

Each holds `users.lock` shared while it works. Arriving and leaving happen under `start.lock`, so nobody
arrives between the last user's look at `users.lock` and its stopping PostgreSQL.
"""

import fcntl
import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from persistence.cluster import initdb
from persistence.cluster.address import connection_string
from persistence.cluster.errors import ClusterError
from persistence.cluster.files import is_free, locked
from persistence.cluster.postmaster import Postmaster

logger = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2
_RETRY_SECONDS = 5


@contextmanager
def running(data_dir: Path, *, create: bool = True) -> Iterator[str]:
    """Keep the folder's PostgreSQL running and yield its connection string. The last to leave stops it."""
    data_dir = data_dir.resolve()
    cluster = data_dir / "postgres"
    if not create and not cluster.exists():
        raise ClusterError(f"{data_dir} holds no Memhold data. Check --data-dir.")
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    start_lock, users_lock = data_dir / "start.lock", data_dir / "users.lock"
    leaving = threading.Event()

    with ExitStack() as stack:
        url = stack.enter_context(connection_string(cluster))
        postmaster = Postmaster(cluster, url)

        def stop_if_unused() -> None:
            with locked(start_lock):
                if is_free(users_lock, fcntl.LOCK_EX):
                    postmaster.stop()

        with locked(start_lock) as held:
            if not cluster.exists():
                initdb.create(cluster, held)
            stack.callback(stop_if_unused)
            stack.enter_context(locked(users_lock, fcntl.LOCK_SH))
            postmaster.ensure_ready(leaving)

        watcher = threading.Thread(
            target=_revive, args=(postmaster, start_lock, leaving), name="postgres-watcher", daemon=True
        )
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(leaving.set)
        yield url


def _revive(postmaster: Postmaster, start_lock: Path, leaving: threading.Event) -> None:
    """Start PostgreSQL again whenever all of its processes are gone."""
    while not leaving.wait(_WATCH_SECONDS):
        try:
            if not postmaster.is_alive():
                logger.warning("PostgreSQL has stopped; starting it again.")
                with locked(start_lock):
                    postmaster.ensure_ready(leaving)
        except (ClusterError, OSError):
            logger.exception("PostgreSQL did not start again; postgres.log in the data folder says why.")
            leaving.wait(_RETRY_SECONDS)
