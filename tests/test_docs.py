"""The manual's commands work, the README's on an installed copy, and the pages keep up with the program."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

import click
import pytest

from conformance.servers import Server
from memhold.cli import main
from tests.processes import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


class Example(NamedTuple):
    script: str
    shown: str  # What the page says that it prints, with … for whatever varies. Empty if the page does not say.


def examples(page):
    found = re.findall(r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", (CHECKOUT / page).read_text(), re.DOTALL)
    return [Example(*each) for each in found]


def follow(steps, folder, data_dir):
    """Type the examples into one shell, in a folder that has a `.venv`, and return what each printed."""
    script = "printf '\\0'\n".join(step.script for step in steps)
    env = os.environ | {"MEMHOLD_DATA_DIR": str(data_dir), "no_proxy": "*"}
    shell = subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=env, capture_output=True)
    printed = shell.stdout.decode().split("\0")
    assert shell.returncode == 0, f"{steps[len(printed) - 1].script}\n{printed[-1]}\n{shell.stderr.decode()}"
    for step, output in zip(steps, printed, strict=True):
        assert not step.shown or re.fullmatch(re.escape(step.shown).replace("…", ".+"), output), (step.shown, output)
    return printed


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    """The data folder of a server that was started as the tutorial says."""
    folder = tmp_path_factory.mktemp("manual")
    with Server("--data-dir", folder):
        yield folder


@pytest.mark.parametrize("page", ["tutorial", "search", "feeds", "relations", "administration", "backup"])
def test_a_pages_commands_succeed_and_print_what_it_shows(page, first_start, tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    first_lines, steps = examples("docs/tutorial.md")[0], examples(f"docs/{page}.md")
    assert any(step.shown for step in steps)

    follow([first_lines, *steps], tmp_path, first_start)


def wheel(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A new repository of the files that git would take, so that changes not yet committed are tested too."""
    git = ("git", "--git-dir", folder / "memhold.git", "-c", "user.name=Test", "-c", "user.email=test@example.com")
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--no-gpg-sign", "--message=Snapshot"]):
        subprocess.run([*git, "--work-tree=.", *command], cwd=CHECKOUT, check=True)
    return f"git+{(folder / 'memhold.git').as_uri()}"


@pytest.fixture(params=[wheel, git_url])
def installed(request, tmp_path):
    """A `.venv` with Memhold installed in it. It borrows our dependencies, but cannot see the checkout."""
    uv, venv = (sys.executable, "-m", "uv", "--quiet", "--no-cache"), tmp_path / ".venv"
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": venv}))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = ("pip", "install", "--no-deps", "--no-build-isolation", "--python", venv)
    subprocess.run([*uv, *install, request.param(tmp_path)], check=True)
    return venv / "bin/memhold"


def test_the_readme_stores_reads_and_lists_a_memory_outside_the_checkout(installed, start_server, data_dir, tmp_path):
    server = start_server(program=[installed])
    assert [server.get(path).status_code for path in ("/docs", "/console", "/console/main.js")] == [200] * 3

    [printed] = follow([step for step in examples("README.md") if "curl" in step.script], tmp_path, data_dir)

    read, agents, workspaces = map(json.loads, printed.splitlines())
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


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", PAGES[0].read_text(), re.MULTILINE)

    assert sorted(CHECKOUT / name for name in listed) == PAGES[1:]


def test_every_link_and_source_path_in_the_manual_leads_somewhere():
    def leads_somewhere(file, anchor=""):
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor and file.exists() else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        return anchor in anchors if anchor else file.exists()

    broken = []
    for page in PAGES:
        text = page.read_text()
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            if not leads_somewhere(page.parent / file if file else page, anchor):
                broken.append((page.name, file, anchor))
        for file in re.findall(r"`(\w+/[\w/]+\.(?:py|md|yaml))`", text):
            if not leads_somewhere(CHECKOUT / file):
                broken.append((page.name, file))

    assert broken == []
