"""Every operation has a sample, and every sample works."""

import subprocess
import sys

import pytest

from conformance import samples


@pytest.fixture(scope="module")
def stage(master):
    return samples.Stage(master)


def test_the_samples_are_exactly_the_served_operations(api):
    assert set(samples.builders()) == set(api.document.operations)


@pytest.mark.parametrize("name", samples.builders())
def test_samples_built_ahead_succeed_in_any_order(stage, name):
    first, second = samples.build(name, stage), samples.build(name, stage)

    for response in second.send(), first.send():
        assert not response.is_error, response.text


def test_a_stage_sets_the_size_of_what_is_written(master):
    sample = samples.build("execute_memory_batch", samples.Stage(master, size=5000, count=7))

    assert [len(each["operation"]["record"]["content"]["primary"]) for each in sample.body["commands"]] == [5000] * 7


def test_samples_need_no_pytest():
    program = "import sys; sys.modules['pytest'] = None; from conformance import samples; samples.builders()"
    subprocess.run([sys.executable, "-c", program], check=True)
