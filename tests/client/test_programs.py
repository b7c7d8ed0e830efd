"""The examples and the manual's code run, and the client installs alone."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.processes import CHECKOUT

CLIENT = CHECKOUT / "client"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


@pytest.fixture
def example(environment):
    return lambda name, *arguments, **options: run(
        sys.executable, CLIENT / "examples" / name, *arguments, env=environment, **options
    )


def test_the_agent_loop_shows_its_model_what_an_earlier_run_heard(example):
    example("agent_loop.py", "cat", input="My cat is called Miso.\n")

    assert "- My cat is called Miso.\n" in example("agent_loop.py", "cat", input="What is my cat called?\n")


def test_the_search_mirror_keeps_in_step(example, memory, tmp_path):
    def search():
        return sorted(example("search_mirror.py", tmp_path / "mirror.db", 'pears"').splitlines())

    changed, forgotten, _ = memory.remember_many(["Green pears", "Ripe pears", "Apples"])
    memory.derive("Pears sell", [forgotten], method="reasoning", evidence_ref="chat 7")
    assert search() == ["Green pears", "Pears sell", "Ripe pears"]

    memory.update(changed, "Yellow pears")
    memory.forget(forgotten)
    memory.remember("More pears")
    assert search() == ["More pears", "Yellow pears"]


def test_a_stock_generator_makes_a_client_that_stores_and_reads(example):
    output = example("generated_client.py", stderr=subprocess.STDOUT)

    assert output.endswith("The Lisbon office closes at noon on Fridays.\n")
    assert "will not be generated" not in output
    assert "Unable to process schema" not in output


def test_the_manuals_code_runs(environment, company, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/client.md").read_text(), re.DOTALL)
    env = environment | {"MEMHOLD_ADMIN_TOKEN": company.admin.token}

    output = run(sys.executable, "-c", "\n".join(blocks), env=env, cwd=tmp_path)

    assert output.startswith("The Lisbon office closes at noon on Fridays.\n")


def from_a_wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CLIENT)
    return next(folder.glob("*.whl"))


def from_a_git_url(folder):
    repository = folder / "memhold"
    shutil.copytree(CLIENT, repository / "client", ignore=shutil.ignore_patterns("__pycache__"))
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--message", "Add the client"]):
        run(*git, *step, cwd=repository)
    return f"memhold-client @ git+{repository.as_uri()}#subdirectory=client"


@pytest.mark.parametrize("requirement", [from_a_wheel, from_a_git_url])
def test_the_client_installs_alone_and_its_readme_runs(requirement, environment, tmp_path):
    uv, python = (sys.executable, "-m", "uv"), tmp_path / "venv/bin/python"
    run(*uv, "venv", "--quiet", "--python", sys.executable, tmp_path / "venv")
    run(*uv, "pip", "install", "-q", "--python", python, "-c", CHECKOUT / "constraints.txt", requirement(tmp_path))
    [readme] = re.findall(r"```python\n(.*?)```", (CLIENT / "README.md").read_text(), re.DOTALL)

    installed = re.findall(r"^[\w-]+", run(*uv, "pip", "freeze", "-q", "--python", python), re.MULTILINE)
    assert installed == ["memhold-client", "orjson", "urllib3"]
    assert "closes at noon" in run(python, "-I", "-c", readme, env=environment)

    command = [python.with_name("memhold-mcp"), "--project", "examples", "--agent", "chat"]
    assert "extra `mcp`" in subprocess.run(command, env=environment, capture_output=True, text=True).stderr
