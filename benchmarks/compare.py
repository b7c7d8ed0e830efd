"""Memhold beside its peers, on one PostgreSQL, taking turns over several rounds."""

from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import click

from benchmarks import chart, stage
from benchmarks.load import Timing, drive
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
        systems: list[System] = [Memhold(stack.enter_context(stage.memhold(databases["memhold"], workers)).url, token)]
        for name in peers:
            systems.append(Peer(PEERS[name], stack.enter_context(stage.peer(name, databases[name], workers)).url))
        for system, database_url in zip(systems, databases.values(), strict=True):
            click.echo(f"Loading {system.name}…", err=True)
            system.fill(with_vectors="top_ten" in jobs)
            stage.execute(database_url, "VACUUM ANALYZE")

        click.echo("Each cell is the median of the rounds: rate a second (p50 / p99 in ms).\n")
        click.echo(f"| Job | Connections | {' | '.join(system.name for system in systems)} | Ratio |")
        click.echo("| --- " * (len(systems) + 3) + "|")
        ratios = {}
        for job in jobs:
            for system in systems:
                system.prepare(job)
            for connections in loads:
                ratio = _report(job, connections, systems, _take_turns(job, connections, systems, rounds, seconds))
                ratios.setdefault(JOBS[job], ratio)
        for system in systems:
            if system.neighbours_sought:
                share = system.neighbours_found / system.neighbours_sought
                click.echo(f"\n{system.name} found {share:.1%} of the true top tens.")
    if chart_file:
        chart_file.write_text(chart.draw(ratios))


def _take_turns(
    job: str, connections: int, systems: list[System], rounds: int, seconds: float
) -> dict[str, list[Timing]]:
    timings = defaultdict(list)
    for round_ in range(rounds + 1):
        for system in systems[:: -1 if round_ % 2 else 1]:
            if system.does(job):
                length = seconds if round_ else _WARM_UP_SECONDS
                timing = drive(system.url, getattr(system, job), connections=connections, seconds=length)
                timings[system.name] += [timing] if round_ else []
    return timings


def _report(job: str, connections: int, systems: list[System], timings: dict[str, list[Timing]]) -> float:
    """Print one row, and return Memhold's rate over the fastest peer's."""
    rates = {
        name: median(each.rate for each in rounds) * (BULK if job == "bulk" else 1) for name, rounds in timings.items()
    }
    cells = {}
    for name, rounds in timings.items():
        p50, p99 = (median(each.millis(percentile) for each in rounds) for percentile in (50, 99))
        cells[name] = f"{rates[name]:,.0f} ({p50:.1f} / {p99:.1f})"
    ours = rates.pop("Memhold")
    ratio = ours / max(rates.values(), default=float("nan"))
    row = " | ".join(cells.get(system.name, "–") for system in systems)  # noqa: RUF001
    click.echo(f"| {JOBS[job]} | {connections} | {row} | {ratio:.2f} |")
    return ratio


if __name__ == "__main__":
    main()
