"""One server and one Chromium for these tests, and a company and a tab for each.

Neither outlives the package: Playwright keeps an event loop running, beside which other tests could start none.
"""

import pytest
from playwright.sync_api import expect

from conformance.client import Api
from conformance.companies import Company
from conformance.servers import throwaway_cluster
from memhold.demo import api as demo_api
from memhold.demo import company as demo_company
from tests.browser.console import Console, chromium

expect.set_options(timeout=20_000)


def pytest_configure(config):
    config.addinivalue_line("markers", "rule(*ids): the rules of spec/rules/ that this test shows")


@pytest.fixture(scope="package")
def cluster():
    with throwaway_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="package")
def master(cluster):
    with Api(cluster.server.url) as api:
        yield api.client(cluster.database.issue("bootstrap-master", "operator")["secret"])


@pytest.fixture
def sql(cluster):
    with cluster.database.connect() as conn:
        yield conn


@pytest.fixture
def acme(master):
    return Company(master)


@pytest.fixture(scope="package")
def sample(master):
    """The company of `memhold demo`, for tests that only look."""
    company = Company(master, "sample")
    demo_company.fill(demo_api.Api(company.api.url, company.admin.token))
    return company


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, master):
    """A tab that fails its test on a script error, a breach of the page's policy or a request to another host."""
    faults = []
    with browser.new_context(base_url=master.api.url, locale="en-GB", timezone_id="Europe/Amsterdam") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(f"{master.api.url}/") or faults.append(sent.url))
        yield page
    assert faults == []


@pytest.fixture
def console(page):
    return Console(page)
