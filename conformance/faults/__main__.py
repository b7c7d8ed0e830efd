"""`python -m conformance.faults`: the long runs."""

import os
import subprocess
import sys
import traceback
from pathlib import Path

import click

from conformance.faults.postgres import Unavailable
from conformance.faults.scenarios import SCENARIOS, pooled_database, strike, three_servers
from conformance.servers import throwaway_cluster

# Of every 200 faults. The slow ones get fewer.
_SHARES = {"processes": 60, "commits": 88, "failover": 18, "pooler": 15, "overload": 9, "full_disk": 10}


@click.group(context_settings={"show_default": True})
def main():
    """Check Memhold under faults, on throw-away installations."""


@main.command()
@click.option("--faults", "total", type=click.IntRange(1), default=200, help="Strike about this many times.")
@click.option("--seed", default=1, help="Fixes the moments of the faults and the workloads' choices.")
@click.option("--scenario", "names", type=click.Choice(SCENARIOS), multiple=True, help="Run only these.")
def run(total, seed, names):
    """Strike under load, then check the data against the history. Exits with 1 unless all ran and held."""
    names, failed = names or list(SCENARIOS), False
    with throwaway_cluster() as cluster:
        for name in names:
            rounds = max(1, round(total * _SHARES[name] / sum(map(_SHARES.get, names))))
            try:
                with SCENARIOS[name](cluster, seed) as (trial, faults):
                    strike(trial, faults, rounds)
                    problems = trial.violations()
                counts = ", ".join(f"{count:,} {outcome}" for outcome, count in trial.outcomes().items())
                click.echo(f"{name}: {rounds} faults; requests: {counts}; {len(problems)} violations")
            except Unavailable as reason:
                problems = [f"{name} was not run: {reason}"]
            except AssertionError:
                problems = [f"{name} broke off:\n{traceback.format_exc()}"]
            for problem in problems:
                failed = True
                click.echo(problem)
    raise SystemExit(failed)


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1)
def pooled_rules(arguments):
    """Run the conformance rules on three servers behind PgBouncer. ARGUMENTS go to pytest."""
    with (
        throwaway_cluster() as cluster,
        pooled_database(cluster) as (direct, pooled),
        three_servers(pooled) as (_, url),
    ):
        token = pooled.issue("bootstrap-master", "operator")["secret"]
        options = [f"--url={url}", f"--database-url={direct.url}", *arguments]
        pytest = [sys.executable, "-m", "pytest", Path(__file__).parents[1], *options]
        raise SystemExit(subprocess.call(pytest, env=os.environ | {"MEMHOLD_MASTER_TOKEN": token}))


if __name__ == "__main__":
    main()
