"""Real databases, data folders and servers for the tests."""

import os
import shutil
import uuid
from contextlib import contextmanager

import psycopg
import pytest
from click.testing import CliRunner
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from memhold import cli, process, schema
from persistence import cluster
from tests.processes import Server, kill_postgres


@pytest.fixture(autouse=True)
def _no_memhold_variables(monkeypatch):
    """A developer's own MEMHOLD_DATABASE_URL must never receive a test's writes."""
    for name in [name for name in os.environ if name.startswith("MEMHOLD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MEMHOLD_EMBEDDER", "none")


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("postgres")
    with cluster.running(folder) as url:
        yield url
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def new_database(postgres_url):
    @contextmanager
    def new_database(options=""):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(postgres_url, autocommit=True) as conn:
            conn.execute(f"CREATE DATABASE {name} {options}")
            yield make_conninfo(postgres_url, dbname=name)
            conn.execute(f"DROP DATABASE {name} WITH (FORCE)")

    return new_database


@pytest.fixture(scope="session")
def _template(new_database):
    with new_database() as url:
        schema.prepare(url)
        yield conninfo_to_dict(url)["dbname"]


@pytest.fixture
def empty_database_url(new_database):
    with new_database() as url:
        yield url


@pytest.fixture
def database_url(new_database, _template):
    with new_database(f"TEMPLATE {_template}") as url:
        yield url


@pytest.fixture
def data_dir(tmp_path):
    folder = tmp_path / "data"
    yield folder
    if (folder / "postgres/postmaster.pid").exists():
        kill_postgres(folder)
        pytest.fail("PostgreSQL was left running")
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def start_server(tmp_path, data_dir):
    """Start `memhold serve`, in `data_dir` unless the arguments name a database."""
    servers = []

    def start(*arguments, env=None, **options):
        env = {"MEMHOLD_DATA_DIR": str(data_dir), **(env or {})}
        servers.append(Server(arguments, tmp_path / f"server-{len(servers)}.log", env=env, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def memhold(monkeypatch, data_dir):
    """Run a command in this process, in `data_dir` unless the arguments name a database."""
    monkeypatch.setattr(process, "prepare", lambda: None)  # Signals and logging stay pytest's.

    def run(*arguments, **env):
        env = {"MEMHOLD_DATA_DIR": str(data_dir), **env}
        return CliRunner().invoke(cli.main, [str(a) for a in arguments], env=env, catch_exceptions=False)

    return run
