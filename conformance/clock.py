"""The server's clock, which need not be this machine's."""

from conformance.servers import wait_until


def now(company):
    return company.admin.query_company_memory_ordered(query={"limit": 1})["evaluated_at_millis"]


def wait_past(company, millis):
    wait_until(lambda: now(company) > millis)
