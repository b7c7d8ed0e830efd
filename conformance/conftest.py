"""Fixtures: one server for the whole run, and fresh companies on it for each test."""

import os
from contextlib import ExitStack
from functools import partial

import pytest

from conformance.client import Api
from conformance.companies import Company
from conformance.servers import Database, throwaway_cluster


def pytest_addoption(parser):
    parser.addoption("--url", help="Check the server at this URL, with the master key in MEMHOLD_MASTER_TOKEN.")
    parser.addoption("--database-url", help="That server's database, for the tests that need SQL.")


def pytest_configure(config):
    config.addinivalue_line("markers", "rule(*ids): the rules of spec/rules/ that this test shows")
    if config.getoption("--url", None) and not os.environ.get("MEMHOLD_MASTER_TOKEN"):
        raise pytest.UsageError("--url needs that server's master key in MEMHOLD_MASTER_TOKEN.")


@pytest.fixture(scope="session")
def url(pytestconfig):
    """The `--url` option, or None when the run starts its own server."""
    return pytestconfig.getoption("--url", None)


@pytest.fixture(scope="session")
def cluster(url):
    """The run's own PostgreSQL and server. Whatever depends on this skips against a URL."""
    if url:
        pytest.skip("needs the server's database or processes")
    with throwaway_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def database(request, url):
    """The database behind `api`."""
    given = url and request.config.getoption("--database-url")
    return Database(given) if given else request.getfixturevalue("cluster").database


@pytest.fixture(scope="session")
def api(request, url):
    # A URL may be a balancer's, and one connection would reach only one of its servers.
    with Api(url or request.getfixturevalue("cluster").server.url, keep_alive=not url) as api:
        yield api


@pytest.fixture(scope="session")
def master(request, url, api):
    """The master key, shared by every test: rotate or revoke only one of a `fresh_database`."""
    if url:
        token = os.environ["MEMHOLD_MASTER_TOKEN"]
    else:
        token = request.getfixturevalue("database").issue("bootstrap-master", "operator")["secret"]
    return api.client(token, api.client(token).get_global_identity())


@pytest.fixture
def anonymous(api):
    return api.client()


@pytest.fixture(scope="session")
def new_company(master):
    return partial(Company, master)


@pytest.fixture
def acme(new_company):
    return new_company("acme")


@pytest.fixture
def globex(new_company):
    return new_company("globex")


@pytest.fixture
def sql(database):
    with database.connect() as conn:
        yield conn


@pytest.fixture
def fresh_database(cluster):
    with cluster.new_database() as database:
        yield database


@pytest.fixture
def start_server(database):
    """Start a further server on the shared database, or on another. Its `api` goes to `client.on`."""
    with ExitStack() as stack:

        def start(*options, database=database, env=None):
            server = stack.enter_context(database.serve(*options, env=env))
            server.api = stack.enter_context(Api(server.url))
            return server

        yield start


@pytest.fixture(scope="session")
def second_api(database):
    """Another server process on the shared database, for tests that neither configure nor stop it."""
    with database.serve() as server, Api(server.url) as api:
        yield api
