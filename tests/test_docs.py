"""The README's commands work, from an installed wheel too, and the docs keep up with the command line."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import click
import pytest

from memhold.cli import main
from tests.processes import CHECKOUT


def run_readme(folder, data_dir):
    """Run the README's curl lines in a folder that has a `.venv`."""
    blocks = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    [script] = [block for block in blocks if "curl" in block]
    env = os.environ | {"MEMHOLD_DATA_DIR": str(data_dir), "no_proxy": "*"}
    output = subprocess.check_output(["sh", "-eu", "-c", script], cwd=folder, env=env, text=True)
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def installed(tmp_path):
    """A `.venv` with the built wheel in it. It borrows our dependencies, but cannot see the checkout."""
    uv, venv = (sys.executable, "-m", "uv", "--quiet"), tmp_path / ".venv"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--no-deps", "--python", venv, *tmp_path.glob("*.whl")], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return venv / "bin/memhold"


def test_the_readme_stores_reads_and_lists_a_memory_on_an_installed_wheel(installed, start_server, data_dir, tmp_path):
    assert start_server(program=[installed]).get("/docs").status_code == 200

    read, agents, workspaces = run_readme(tmp_path, data_dir)

    assert read["record"]["payload"]["content"]["primary"] == "The Lisbon office closes at noon on Fridays."
    assert [agent["agent_id"] for agent in agents["page"]["agents"]] == ["helpdesk"]
    assert [workspace["scope"]["project_id"] for workspace in workspaces["page"]["workspaces"]] == ["support"]


def test_the_configuration_page_lists_exactly_the_commands_and_options():
    page = (CHECKOUT / "docs/configuration.md").read_text()
    commands = {name: main.get_command(None, name) for name in main.list_commands(None)}
    options = [p for command in commands.values() for p in command.params if isinstance(p, click.Option)]

    assert set(re.findall(r"^\| `memhold ([a-z-]+)", page, re.MULTILINE)) == set(commands)
    assert set(re.findall(r"^\| `(--[a-z-]+)` \| `(MEMHOLD_\w+)`", page, re.MULTILINE)) == {
        (option.opts[0], option.envvar) for option in options if option.envvar
    }
    assert all(option.opts[0] in page for option in options)
