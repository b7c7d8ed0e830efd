"""Generated requests, valid and invalid, get the answers that the document promises."""

import os

import pytest

from conformance.fuzzing import Fuzzer


@pytest.fixture
def fuzzed_master(request, url, master):
    """A server of its own, where one can be had: the run uses up this address's logins for a minute."""
    return master if url else master.on(request.getfixturevalue("start_server")().api)


def test_schemathesis_finds_no_fault_and_gets_a_success_from_every_operation(fuzzed_master):
    seed, examples = int(os.environ.get("FUZZ_SEED", 1)), int(os.environ.get("FUZZ_EXAMPLES", 5))
    fuzzer = Fuzzer(fuzzed_master, seed=seed, examples=examples)

    fuzzer.run()

    assert not fuzzer.failures, "\n\n".join(fuzzer.failures[:20])
    assert fuzzer.never_succeeded() == {}
