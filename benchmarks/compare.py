"""Memhold beside its peers, on one PostgreSQL, taking turns over several rounds."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmarks import bench, chart, stage
from benchmarks.load import drive
from benchmarks.systems import BULK, Memhold, Peer, System

# Reads come first, while every system holds the same 10,000 memories.
JOBS = {
    "read": "Read by ID",
    "page": "Page of 25",
    "top_ten": "Vector top ten",
    "create_spread": "Durable create, 1,000 workspaces",
    "create_hot": "Durable create, one workspace",
    "create_with_vector": "Create with a vector",
    "bulk": "Bulk load, records",
}
PEERS = {"langgraph": "LangGraph", "mem0": "mem0"}
_WARM_UP_SECONDS = 0.5
_NONE = "none"


class _Turn(NamedTuple):
    rate: float
    p50: float
    p99: float
    server_micros: float
    database_micros: float

    def speed(self) -> str:
        return f"{self.rate:,.0f} ({self.p50:.1f} / {self.p99:.1f})"

    def cost(self) -> str:
        return f"{self.server_micros:,.0f} + {self.database_micros:,.0f}"


@click.command(help=__doc__)
@click.option("--job", "jobs", type=click.Choice(list(JOBS)), multiple=True, default=list(JOBS))
@click.option("--peer", "peers", type=click.Choice([*PEERS, "none"]), multiple=True, default=list(PEERS))
@click.option("--connections", "loads", type=int, multiple=True, default=[32, 1], show_default=True)
@click.option("--rounds", default=3, show_default=True)
@click.option("--seconds", default=2.0, show_default=True, help="The length of one system's turn.")
@click.option("--workers", default=1, show_default=True, help="Server processes for each system.")
@click.option("--chart", "chart_file", type=Path, help="Draw the ratios at the first number of connections as SVG.")
def main(
    jobs: list[str], peers: list[str], loads: list[int], rounds: int, seconds: float, workers: int, chart_file: Path
) -> None:
    peers = [peer for peer in peers if peer in PEERS]
    with ExitStack() as stack:
        cluster_url = stack.enter_context(stage.postgres(with_pgvector=bool(peers)))
        databases = {name: stage.new_database(cluster_url, name) for name in ("memhold", *peers)}
        token = stage.first_company(databases["memhold"]).application_token
        systems: list[System] = [Memhold(stack.enter_context(stage.memhold(databases["memhold"], workers)), token)]
        for name in peers:
            systems.append(Peer(PEERS[name], stack.enter_context(stage.peer(name, databases[name], workers))))
        for system, database_url in zip(systems, databases.values(), strict=True):
            click.echo(f"Loading {system.name}…", err=True)
            system.fill(with_vectors="top_ten" in jobs)
            stage.execute(database_url, "VACUUM ANALYZE")

        names, postmaster = [system.name for system in systems], stage.postmaster_pid(cluster_url)
        click.echo("Each cell is the median of the rounds: rate a second (p50 / p99 in ms).")
        bench.heading("Job", "Connections", *names, "Ratio")
        ratios, costs = {}, []
        for job in jobs:
            for system in systems:
                system.prepare(job)
            for connections in loads:
                turns = _take_turns(partial(_turn, job, connections, postmaster), job, systems, rounds, seconds)
                ours, *theirs = (turn.rate for turn in turns.values())
                ratio = ours / max(theirs, default=float("nan"))
                ratios.setdefault(JOBS[job], ratio)
                cells = [turns[name].speed() if name in turns else _NONE for name in names]
                bench.row([JOBS[job], connections, *cells, f"{ratio:.2f}"])
                costs.append(
                    [JOBS[job], connections, *(turns[name].cost() if name in turns else _NONE for name in names)]
                )

        click.echo("\nCPU microseconds for each operation: the server's + PostgreSQL's.")
        bench.heading("Job", "Connections", *names)
        for cells in costs:
            bench.row(cells)
        for system in systems:
            if system.neighbours_sought:
                share = system.neighbours_found / system.neighbours_sought
                click.echo(f"\n{system.name} found {share:.1%} of the true top tens.")
    if chart_file:
        chart_file.write_text(chart.draw(ratios))


def _take_turns(
    take: Callable[[System, float], _Turn], job: str, systems: list[System], rounds: int, seconds: float
) -> dict[str, _Turn]:
    """Return each system's medians. The order of the systems is reversed every round."""
    turns: dict[str, list[_Turn]] = {system.name: [] for system in systems if system.does(job)}
    for round_ in range(rounds + 1):
        for system in systems[:: -1 if round_ % 2 else 1]:
            if system.does(job):
                turns[system.name].append(take(system, seconds if round_ else _WARM_UP_SECONDS))
    return {name: _Turn(*map(median, zip(*each[1:], strict=True))) for name, each in turns.items()}


def _turn(job: str, connections: int, postmaster: int, system: System, seconds: float) -> _Turn:
    before = {pid: stage.cpu_seconds(pid) for pid in (system.pid, postmaster)}
    timing = drive(system.url, getattr(system, job), connections=connections, seconds=seconds)
    count = len(timing.latencies) * (BULK if job == "bulk" else 1)
    micros = ((stage.cpu_seconds(pid) - spent) / count * 1e6 for pid, spent in before.items())
    return _Turn(count / timing.seconds, timing.millis(50), timing.millis(99), *micros)


if __name__ == "__main__":
    main()
