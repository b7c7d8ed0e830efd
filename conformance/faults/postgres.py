"""PostgreSQL as an operator would run it: on its own, with a standby, or behind PgBouncer."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from psycopg import pq
from psycopg.conninfo import make_conninfo

from conformance.servers import Database, wait_until

OPERATIONS_PAGE = Path(__file__).parents[2] / "docs/operations.md"
PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


def await_ready(url):
    wait_until(lambda: pq.PGconn.ping(url.encode()) == pq.Ping.OK)


def postmaster(folder):
    return psutil.Process(int((folder / "postmaster.pid").read_text().splitlines()[0]))


def await_death(*processes):
    def is_dead(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(is_dead, processes)))


def kill_family(parent):
    parent.suspend()  # So that it starts no child meanwhile.
    family = [*parent.children(), parent]
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    await_death(*family)


def url_of(*folders):
    hosts = ",".join(map(str, folders))
    return make_conninfo(host=hosts, hostaddr="", port=5432, user="memhold", dbname="postgres")


def role_settings():
    """The manual's statements for a pooler."""
    return re.findall(r"^ALTER ROLE memhold SET .*;$", OPERATIONS_PAGE.read_text(), re.MULTILINE)


class Site:
    """A temporary folder for PostgreSQL's processes. They use the programs and the account of an embedded one."""

    def __init__(self, cluster):
        with cluster.database.connect() as conn:
            self._programs = Path(conn.execute("SELECT setting FROM pg_config WHERE name = 'BINDIR'").fetchone()[0])
            owner = Path(conn.info.host).stat()
        self._account = {"user": owner.st_uid, "group": owner.st_gid, "cwd": "/"}
        self.folder = Path(tempfile.mkdtemp(prefix="memhold-", dir="/tmp"))
        os.chown(self.folder, owner.st_uid, owner.st_gid)
        self._running = {}

    def primary(self, name):
        folder = self.folder / name
        self._run("initdb", "-D", folder, "-U", "memhold", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        with (folder / "postgresql.conf").open("a") as settings:
            settings.write("wal_retrieve_retry_interval = 50ms\n")  # A promotion can wait this long.
        return self._start(folder)

    def standby(self, name, primary):
        """Start a new copy of the primary, whose commits wait for it from then on."""
        folder = self.folder / name
        shutil.rmtree(folder, ignore_errors=True)
        self._run("pg_basebackup", "-D", folder, "-d", url_of(primary), "-R", "--checkpoint=fast", "--no-sync")
        (folder / ".s.PGSQL.5432.lock").unlink()  # The primary's, copied with the rest.
        self._start(folder)
        with Database(url_of(primary)).connect() as conn:
            conn.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            conn.execute("SELECT pg_reload_conf()")
            wait_until(lambda: conn.execute("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'").fetchone())
        return folder

    def promote(self, standby):
        # Its commits must wait for the next standby, or a second failover could lose them.
        with Database(url_of(standby)).connect() as conn:
            conn.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
            conn.execute("SELECT pg_reload_conf(), pg_promote()")

    def pooler(self, primary):
        """Start PgBouncer in transaction mode, and return its URL."""
        if not PGBOUNCER:
            raise Unavailable("pgbouncer is not installed")
        users, configuration = self.folder / "users.txt", self.folder / "pgbouncer.ini"
        users.write_text('"memhold" ""\n')
        configuration.write_text(
            f"[databases]\npostgres = host={primary} port=5432\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nlisten_port = 5432\npool_mode = transaction\n"
            f"auth_type = trust\nauth_file = {users}\nmax_client_conn = 200\nserver_round_robin = 1\n"
        )
        return url_of(self._spawn(self.folder, PGBOUNCER, configuration))

    def kill(self, folder):
        process = self._running.pop(folder)
        kill_family(psutil.Process(process.pid))
        process.wait()

    def _start(self, folder):
        return self._spawn(folder, self._programs / "postgres", "-D", folder, "-k", folder, "-h", "", "-p", "5432")

    def _spawn(self, folder, *command):
        with (self.folder / "log").open("a") as log:
            self._running[folder] = subprocess.Popen(command, stdout=log, stderr=log, **self._account)
        await_ready(url_of(folder))
        return folder

    def _run(self, program, *arguments):
        done = subprocess.run([self._programs / program, *arguments], capture_output=True, text=True, **self._account)
        assert done.returncode == 0, done.stderr

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._running.values():
            process.send_signal(signal.SIGQUIT)  # It ends either program at once, and frees its shared memory.
            process.wait()
        shutil.rmtree(self.folder)


class Unavailable(Exception):
    """This machine cannot stage the fault. The message says why."""


@contextmanager
def small_disk(megabytes):
    with tempfile.TemporaryDirectory(prefix="memhold-", dir="/tmp") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
        if (done := subprocess.run(mount, capture_output=True, text=True)).returncode:
            raise Unavailable(f"cannot mount a small disk: {done.stderr.strip()}")
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", folder], check=True)
