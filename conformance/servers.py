"""Real servers on a real PostgreSQL, driven from outside. Nothing here needs pytest."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

_MEMHOLD = (sys.executable, "-m", "memhold")
_SERVING = "Memhold is serving at "


def wait_until(condition, seconds=60):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.005)
    return result


def _environment(extra=None):
    # A developer's own MEMHOLD_DATABASE_URL must never receive a test's writes.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MEMHOLD_")}
    return inherited | {"MEMHOLD_EMBEDDER": "none"} | (extra or {})


def memhold(*arguments, env=None):
    """Run a command to its end and return the finished process."""
    return subprocess.run([*_MEMHOLD, *arguments], env=_environment(env), capture_output=True, text=True, timeout=120)


class Server:
    """One `memhold serve`. It is serving at `url` when the constructor returns."""

    def __init__(self, *options, env=None):
        self._options, self._env = [str(option) for option in options], env
        self._folder = tempfile.TemporaryDirectory(prefix="memhold-log-")
        self._log = Path(self._folder.name, "output")
        try:
            self.start()
        except BaseException:
            self.stop()
            raise

    def start(self, port=0):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*_MEMHOLD, "serve", "--port", str(port), *self._options],
                stdout=log,
                stderr=log,
                env=_environment(self._env),
                process_group=0,
            )
        wait_until(lambda: _SERVING in self.output or self.process.poll() is not None)
        assert _SERVING in self.output, self.output
        self.url = self.output.partition(_SERVING)[2].split()[0]

    @property
    def output(self):
        """What the process has printed since it last started."""
        return self._log.read_text()

    def kill(self):
        """SIGKILL the server and its workers."""
        if self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def restart(self):
        """Kill the server if it is running, and start it again at the same URL."""
        self.kill()
        self.start(port=self.url.rpartition(":")[2])

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()
            self._folder.cleanup()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()


class Database:
    def __init__(self, url):
        self.url = url

    def connect(self):
        """Open a connection in autocommit mode; `with conn.transaction()` holds locks."""
        return psycopg.connect(self.url, autocommit=True)

    def serve(self, *options, env=None):
        return Server("--database-url", self.url, *options, env=env)

    def run(self, *arguments):
        """Run an operator command, and return the finished process."""
        return memhold(*arguments, "--database-url", self.url)

    def issue(self, *arguments):
        """Run an operator command that prints a credential, and return what it printed."""
        finished = self.run(*arguments)
        assert finished.returncode == 0, finished.stderr
        return json.loads(finished.stdout)


class Cluster:
    """A PostgreSQL that lives as long as `server`, which embeds it and serves `database`. Never kill that one."""

    def __init__(self, server, database):
        self.server, self.database = server, database

    @contextmanager
    def new_database(self):
        """Yield an empty database. The first server or bootstrap command migrates it."""
        name = f"memhold_{uuid.uuid4().hex}"
        with self.database.connect() as conn:
            conn.execute(f"CREATE DATABASE {name}")
            try:
                yield Database(make_conninfo(self.database.url, dbname=name))
            finally:
                conn.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def throwaway_cluster(*options, parent="/tmp"):
    """Yield a `Cluster` in a temporary folder. The options go to its server."""
    # Not TMPDIR, which can be too long for a socket's path.
    with (
        tempfile.TemporaryDirectory(prefix="memhold-", dir=parent) as folder,
        Server("--data-dir", f"{folder}/data", *options) as server,
    ):
        url = make_conninfo(host=f"{folder}/data/postgres", hostaddr="", port=5432, user="memhold", dbname="postgres")
        yield Cluster(server, Database(url))
