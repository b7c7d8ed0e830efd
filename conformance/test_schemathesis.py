"""Generated requests, valid and invalid, get the answers that the document promises."""

import os

import pytest

from conformance.fuzzing import Fuzzer
from conformance.samples import Stage
from conformance.storage import failing_writes


@pytest.fixture
def fuzzed_master(request, url, master):
    """A server of its own, where one can be had: the run uses up this address's logins for a minute."""
    return master if url else master.on(request.getfixturevalue("start_server")().api)


def test_schemathesis_finds_no_fault_and_gets_a_success_from_every_operation(fuzzed_master):
    seed, examples = int(os.environ.get("FUZZ_SEED", 1)), int(os.environ.get("FUZZ_EXAMPLES", 5))
    fuzzer = Fuzzer(Stage(fuzzed_master), seed=seed, examples=examples)

    fuzzer.run()

    assert not fuzzer.failures, "\n\n".join(fuzzer.failures[:20])
    assert fuzzer.never_succeeded() == {}


def test_an_operation_that_fails_is_reported_both_ways(master, sql):
    stage = Stage(master)
    fuzzer = Fuzzer(stage, seed=1, examples=1, only=["create_account", "list_agents"])

    with failing_writes(sql, "accounts", stage.company):
        fuzzer.run()

    assert any(failure.startswith("Server error") for failure in fuzzer.failures)
    assert list(fuzzer.never_succeeded()) == ["create_account"]
