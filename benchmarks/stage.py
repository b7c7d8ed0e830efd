"""Starts what a benchmark runs against: one throw-away PostgreSQL, Memhold, and the peers."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import psycopg
from psycopg.conninfo import make_conninfo

from benchmarks.load import fetch, request
from memhold import schema
from persistence import cluster, operator
from persistence.database import transaction

ROOT = Path(__file__).parent.parent
TOOLS = Path(os.environ.get("MEMHOLD_BENCH_TOOLS", ROOT / "build" / "bench"))

_NO_TELEMETRY = {
    "MEM0_TELEMETRY": "False",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_OFFLINE": "1",
    # mem0 builds an OpenAI client that it never calls here.
    "OPENAI_API_KEY": "unused",
    "OPENAI_BASE_URL": "http://127.0.0.1:9/v1",
}


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def postgres(*, with_pgvector: bool) -> Iterator[str]:
    """Yield the connection string of a new cluster, with the settings of Memhold's embedded one."""
    if with_pgvector:
        prefix = TOOLS / "postgres"
        if not prefix.exists():
            installer = shutil.which("micromamba") or shutil.which("conda") or sys.exit("The peers need micromamba.")
            channel = ["--override-channels", "-c", "conda-forge"]
            _run(installer, "create", "-qy", "-p", prefix, *channel, "postgresql=18", "pgvector")
        os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(prefix="memhold-bench-") as folder, cluster.running(Path(folder)) as url:
        yield url


def execute(url: str, statement: str) -> None:
    with psycopg.connect(url, autocommit=True) as conn:
        conn.execute(statement)


def postmaster_pid(url: str) -> int:
    with psycopg.connect(url) as conn:
        return psutil.Process(conn.info.backend_pid).ppid()


def cpu_seconds(pid: int) -> float:
    """Of a process and all that it has started, living or not."""
    root, total = psutil.Process(pid), 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def new_database(cluster_url: str, name: str) -> str:
    execute(cluster_url, f"CREATE DATABASE {name}")
    return make_conninfo(cluster_url, dbname=name)


def first_company(database_url: str) -> operator.FirstCompany:
    schema.prepare(database_url)
    with transaction(database_url) as conn:
        return operator.first_company(conn) or sys.exit("The database is not empty.")


@contextmanager
def memhold(database_url: str, workers: int = 1) -> Iterator[Server]:
    """The default settings, except that no model runs: the benchmarks bring their own vectors."""
    command = [sys.executable, "-m", "memhold", "serve", "--workers", str(workers)]
    with _serving(command, {"MEMHOLD_DATABASE_URL": database_url, "MEMHOLD_EMBEDDER": "none"}) as server:
        yield server


@contextmanager
def peer(name: str, database_url: str, workers: int) -> Iterator[Server]:
    environment = TOOLS / name
    if not (environment / "bin" / "uvicorn").exists():
        _run(sys.executable, "-m", "venv", environment)
        _run(environment / "bin" / "pip", "install", "-q", "-r", ROOT / "benchmarks" / "peers" / f"{name}.txt")
    execute(database_url, "CREATE EXTENSION vector")
    command = [str(environment / "bin" / "python"), "-m", "uvicorn", f"benchmarks.peers.{name}_server:app"]
    command += ["--no-access-log", "--log-level", "warning", "--timeout-keep-alive", "75", "--workers", str(workers)]
    with (
        tempfile.TemporaryDirectory() as scratch,
        _serving(command, _NO_TELEMETRY | {"DATABASE_URL": database_url, "MEM0_DIR": scratch}) as server,
    ):
        yield server


@contextmanager
def _serving(command: list[str], variables: dict[str, str]) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | variables, stdout=subprocess.DEVNULL) as process:
        try:
            server = Server(f"http://127.0.0.1:{port}", process.pid)
            while not _answers(server.url):
                if process.poll() is not None:
                    sys.exit(f"This did not start: {' '.join(command)}")
                time.sleep(0.01)
            yield server
        finally:
            process.terminate()


def _answers(url: str) -> bool:
    with suppress(OSError):
        fetch(url, request("/health"))
        return True
    return False


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True)
