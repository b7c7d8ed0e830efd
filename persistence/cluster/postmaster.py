"""Starting, adopting and stopping a cluster's PostgreSQL. Callers hold the start lock for all three."""

import fcntl
import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from psycopg import pq

from persistence.cluster import programs
from persistence.cluster.account import Account
from persistence.cluster.address import PORT, SOCKET_NAME
from persistence.cluster.errors import ClusterError
from persistence.cluster.files import is_free, locked, opened

_PATIENCE_SECONDS = 600  # Crash recovery, like the last checkpoint, may have gigabytes to write.
_POLL_SECONDS = 0.01

# PostgreSQL works inside the cluster, so the socket's path is short however deep the cluster lies.
_SOCKET_FOLDER = "."

# Given on the command line, where no configuration file overrides them.
_FIXED_SETTINGS = (
    "--listen_addresses=",
    f"--port={PORT}",
    f"--unix_socket_directories={_SOCKET_FOLDER}",
    "--unix_socket_permissions=0700",
    "--fsync=on",
    "--synchronous_commit=on",
    "--full_page_writes=on",
    "--cluster_name=memhold",
)


class Postmaster:
    def __init__(self, cluster: Path, url: str) -> None:
        self._cluster = cluster
        self._url = url
        self._log = cluster.with_suffix(".log")
        # Every PostgreSQL process inherits this lock, so it is free exactly when none is left.
        self._life_lock = cluster.with_suffix(".lock")
        self._reaper: threading.Thread | None = None

    def is_alive(self) -> bool:
        return not is_free(self._life_lock, fcntl.LOCK_SH)

    def ensure_ready(self, abandon: threading.Event) -> None:
        """Wait until PostgreSQL takes connections. One found running is adopted, or replaced if it exits."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        launched = False
        while not abandon.is_set():
            if not self.is_alive():
                if launched:
                    raise self._failure("did not start")
                self._launch()
                launched = True
            elif pq.PGconn.ping(self._url.encode()) == pq.Ping.OK:
                return
            elif time.monotonic() > deadline:
                raise self._failure("is running but takes no connections")
            time.sleep(_POLL_SECONDS)

    def stop(self) -> None:
        """Ask for a fast shutdown and wait until every process is gone."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        asked = False
        while self.is_alive():
            # One that was only just launched has yet to write its process ID.
            if not asked and (pid := self._pid()):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGINT)
                asked = True
            if time.monotonic() > deadline:
                raise self._failure("did not stop")
            time.sleep(_POLL_SECONDS)
        if self._reaper:
            self._reaper.join()

    def _launch(self) -> None:
        major = self._major_version()
        account = Account.for_cluster(self._cluster)
        postgres = programs.find(account, major) / "postgres"
        if self._pid():
            # The life lock shows that these files' writer is dead. PostgreSQL only asks whether its process
            # ID exists, and would refuse to start over an unreaped process or a reused ID.
            (self._cluster / f"{SOCKET_NAME}.lock").unlink(missing_ok=True)
            (self._cluster / "postmaster.pid").unlink()
        with (
            locked(self._life_lock) as life_lock,
            opened(self._log, os.O_WRONLY | os.O_CREAT | os.O_APPEND) as log,
            account.way_into(self._cluster) as (path, descriptor),
        ):
            process = account.spawn(
                [postgres, "-D", path, *_FIXED_SETTINGS], output=log, inherit=[descriptor, life_lock]
            )
        self._reaper = threading.Thread(target=process.wait, name="postgres-reaper", daemon=True)
        self._reaper.start()

    def _major_version(self) -> int:
        try:
            return int((self._cluster / "PG_VERSION").read_text())
        except (FileNotFoundError, ValueError):
            raise ClusterError(
                f"{self._cluster} is not a cluster that Memhold made. Choose another --data-dir."
            ) from None

    def _pid(self) -> int | None:
        """Return the recorded process ID, unless that PostgreSQL was started by hand and is not ours."""
        try:
            lines = (self._cluster / "postmaster.pid").read_bytes().splitlines()
        except FileNotFoundError:
            return None
        return int(lines[0]) if lines[4:5] == [_SOCKET_FOLDER.encode()] else None

    def _failure(self, what: str) -> ClusterError:
        tail = self._log.read_text(errors="replace").splitlines()[-8:]
        return ClusterError("\n  ".join([f"PostgreSQL {what}. {self._log} ends:", *tail]))
