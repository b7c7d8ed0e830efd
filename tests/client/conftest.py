"""One real server for the client's tests, and a new company on it for each."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine
from contextlib import ExitStack

import pytest
from memhold_client import AsyncMemhold, Memhold
from memhold_client.flows import Runs

from conformance.client import Api
from conformance.companies import Company
from conformance.servers import throwaway_cluster
from tests.client.proxy import Proxy


@pytest.fixture(scope="package")
def cluster():
    with throwaway_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="package")
def url(cluster):
    return cluster.server.url


@pytest.fixture(scope="package")
def master(cluster, url):
    with Api(url) as api:
        yield api.client(cluster.database.issue("bootstrap-master", "operator")["secret"])


@pytest.fixture
def company(master):
    return Company(master)


@pytest.fixture
def memhold(url, company):
    with Memhold(url, company.writer.token) as memhold:
        yield memhold


@pytest.fixture
def memory(memhold):
    return memhold.scope("examples", "chat")


@pytest.fixture
def environment(url, company):
    """For a program of the writer's."""
    return os.environ | {"MEMHOLD_URL": url, "MEMHOLD_TOKEN": company.writer.token, "no_proxy": "*"}


@pytest.fixture
def proxy(url):
    with Proxy(url) as proxy:
        yield proxy


@pytest.fixture(params=["blocking", "async"])
def connect(request):
    """Make a client of either kind. An async one comes wrapped, so that one test serves both."""
    with ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner())

        def connect(*arguments, **options):
            if request.param == "blocking":
                return stack.enter_context(Memhold(*arguments, **options))
            client = Awaited(AsyncMemhold(*arguments, **options), runner)
            stack.callback(client.close)
            return client

        yield connect


class Awaited:
    def __init__(self, wrapped, runner):
        self._wrapped, self._runner = wrapped, runner

    def __getattr__(self, name):
        return self._settled(getattr(self._wrapped, name))

    def __repr__(self):
        return repr(self._wrapped)

    def _settled(self, value):
        async def drained():
            return [item async for item in value]

        if isinstance(value, Coroutine | AsyncIterator):
            return self._runner.run(value if isinstance(value, Coroutine) else drained())
        if callable(value):
            return lambda *arguments, **options: self._settled(value(*arguments, **options))
        return Awaited(value, self._runner) if isinstance(value, Runs) else value


def texts(records):
    return [record["payload"]["content"]["primary"] for record in records]
