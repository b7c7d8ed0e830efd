"""Each fault of the fault harness, once and seeded; and the cut commit and the pooler, step by step."""

from contextlib import ExitStack, contextmanager

import pytest

from conformance.client import Api, at_once, refused
from conformance.companies import Company
from conformance.faults.postgres import Unavailable
from conformance.faults.scenarios import COMMIT, GROUP_COMMIT, SCENARIOS, pooled_database, strike
from conformance.proxy import Cut, proxied


@contextmanager
def staging(name):
    try:
        yield
    except Unavailable as reason:
        pytest.skip(f"The scenario {name} was not run: {reason}")


@pytest.mark.parametrize("name", SCENARIOS)
def test_nothing_acknowledged_is_lost_or_doubled_and_no_request_fails_afterwards(cluster, name):
    with staging(name), SCENARIOS[name](cluster, seed=1) as (trial, faults):
        strike(trial, faults, rounds=len(faults))

        assert trial.violations() == []


def test_a_commit_that_is_cut_is_a_500_and_its_retry_leaves_one_receipt(acme, cluster, start_server):
    with proxied(cluster.database) as (proxy, through):
        api = start_server("--no-prepared-statements", database=through).api
        for delivered in True, False:
            witness = acme.writer.at(project_id=f"delivered-{delivered}")
            writer = witness.on(api)

            # A new workspace is written in a transaction, and the server cannot know how its COMMIT ended.
            proxy.cut = Cut(**COMMIT, delivered=delivered)
            with refused(500, "internal_error"):
                writer.create(key="once")
            assert len(witness.records()) == delivered
            receipt = writer.create(key="once")
            assert [record["record_id"] for record in witness.records()] == [receipt["record_id"]]

            # After that a write is one statement, which the server repeats by itself.
            proxy.cut = cut = Cut(**GROUP_COMMIT, delivered=delivered)
            assert writer.update(receipt)["revision"] == 2
            assert cut.done.wait(60)
            assert [record["revision"] for record in witness.records()] == [2]


def test_a_server_leaves_nothing_on_a_poolers_sessions_and_names_the_settings_that_it_lacks(cluster):
    left = "SELECT name FROM pg_settings WHERE source = 'session' UNION SELECT name FROM pg_prepared_statements"
    others = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"

    with staging("pooler"), pooled_database(cluster, role_settings=False) as (direct, pooled), ExitStack() as stack:
        token = pooled.issue("bootstrap-master", "operator")["secret"]
        server = stack.enter_context(pooled.serve())
        writer = Company(stack.enter_context(Api(server.url)).client(token)).writer
        at_once(writer.at(agent_id=f"agent-{n % 4}").create for n in range(16))
        assert len(writer.at(agent_id="agent-0").records()) == 4

        (sessions,) = stack.enter_context(direct.connect()).execute(others).fetchone()
        for _ in range(sessions):  # An open transaction keeps its session, so each client gets another.
            client = stack.enter_context(pooled.connect())
            client.execute("BEGIN")
            assert client.execute(left).fetchall() == []
        assert sessions
        assert "lock_timeout" in server.output
