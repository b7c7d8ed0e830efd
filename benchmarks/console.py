"""How long each console screen takes to show its first rows, in Chromium, in a large company."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

import click

from conformance.client import Api, payload
from conformance.companies import Company
from conformance.following import MEMORY, Follower
from conformance.servers import throwaway_cluster
from tests.browser.console import Console, chromium

# Resolves in the frame that first paints a match, with the milliseconds since the address changed.
_VISIT = """([place, selector]) => new Promise((resolve) => {
  const [started, old] = [performance.now(), document.querySelector("main")];
  const look = () => document.querySelector("main") !== old && document.querySelector(selector)
    ? resolve(performance.now() - started)
    : performance.now() - started > 60000 ? resolve(Infinity) : requestAnimationFrame(look);
  location.hash = place;
  requestAnimationFrame(look);
})"""
_ROW = "tbody tr"


@click.command(help=__doc__)
@click.option("--workspaces", type=click.IntRange(min=1), default=1000, show_default=True)
@click.option("--memories-each", type=click.IntRange(1, 1000), default=100, show_default=True)
@click.option("--rounds", type=click.IntRange(min=1), default=5, show_default=True)
def main(workspaces: int, memories_each: int, rounds: int) -> None:
    with throwaway_cluster() as cluster, Api(cluster.server.url) as api, chromium() as browser:
        company = Company(api.client(cluster.database.issue("bootstrap-master", "operator")["secret"]))
        company.session(company.admin)
        fill = partial(_fill, company.writer, memories_each)
        oldest, record_id = fill(0)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(fill, range(1, workspaces)))
        workspace_id = company.workspace_id(oldest)

        screens = {
            "Memories": ("memories", _ROW),
            "Memories of the oldest project": ("memories?project=project-0", _ROW),
            "Memories of the oldest workspace": (f"memories?workspace={workspace_id}", _ROW),
            "Memories with a common word": ("memories?text=invoice", _ROW),
            "One memory": (f"memory?workspace={workspace_id}&id={record_id}", ".primary-text"),
            "Workspaces": ("workspaces", _ROW),
            "Workspaces, searched": ("workspaces?text=agent-0", _ROW),
            "Agents": ("agents", _ROW),
            "Consumers": ("consumers", _ROW),
            "Keys": ("access", _ROW),
            "Accounts": ("access/accounts", _ROW),
            "Access log": ("access/log", _ROW),
        }
        click.echo(f"{workspaces * memories_each:,} memories in {workspaces:,} workspaces, {rounds} rounds\n")
        click.echo("| Screen | Median, ms | Slowest, ms |\n| --- | --- | --- |")
        _report("Sign-in page, empty cache", rounds, partial(_load, browser, api.url))
        for name, (place, selector) in screens.items():
            _report(name, rounds, partial(_visit, browser, company, place, selector))


def _fill(writer: Any, count: int, number: int) -> tuple[Any, str]:
    """One workspace with an agent and a consumer of its own. Every fourth is private."""
    visibility = "shared" if number % 4 else "private"
    client = writer.at(project_id=f"project-{number // 20}", agent_id=f"agent-{number}", visibility=visibility)
    text = "Invoice {} is held until the customer confirms the delivery address and the new due date."
    receipts = client.create_many([payload(text.format(f"{number}-{n}"), tags=["hold"]) for n in range(count)])
    feed = Follower(client, MEMORY)
    feed.commit(feed.activate())
    return client, receipts[0]["record_id"]


def _load(browser: Any, url: str) -> float:
    with browser.new_page() as page:
        started = time.perf_counter()
        page.goto(f"{url}/console")
        page.wait_for_selector("input")
        return (time.perf_counter() - started) * 1000


def _visit(browser: Any, company: Company, place: str, selector: str) -> float:
    """A new tab each time, signed in at an address that loads nothing, so that no screen has warmed it."""
    with browser.new_page() as page:
        Console(page).open(company, "nowhere")
        return float(page.evaluate(_VISIT, [f"#/{place}", selector]))


def _report(name: str, rounds: int, measure: Callable[[], float]) -> None:
    millis = [measure() for _ in range(rounds)]
    click.echo(f"| {name} | {median(millis):.0f} | {max(millis):.0f} |")


if __name__ == "__main__":
    main()
