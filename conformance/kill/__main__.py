"""`python -m conformance.kill`: a long trial on a throw-away PostgreSQL."""

import click

from conformance.kill.faults import FAULTS
from conformance.kill.trial import new_trial, workloads
from conformance.servers import throwaway_cluster


@click.command(context_settings={"show_default": True})
@click.option("--rounds", type=click.IntRange(1), default=50, help="Strike this many times.")
@click.option("--seed", default=1, help="Fixes the moments of the faults and the workloads' choices.")
@click.option("--fault", type=click.Choice(FAULTS), default="kill-server")
@click.option("--workload", "names", type=click.Choice(workloads()), multiple=True, help="Run only these.")
@click.option("--workers", type=click.IntRange(1), default=1, help="Serve from this many processes.")
def main(rounds, seed, fault, names, workers):
    """Strike a server under load, then check its data against the history. Exits with 1 on a violation."""
    kinds = [workloads()[name] for name in names]
    with (
        throwaway_cluster() as cluster,
        cluster.new_database() as database,
        new_trial(database, "--workers", workers, seed=seed, kinds=kinds) as trial,
    ):
        trial.run(FAULTS[fault], rounds)
        violations = trial.violations()
    for violation in violations:
        click.echo(violation)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in trial.outcomes().items())
    click.echo(f"{rounds} faults; requests: {counts}; {len(violations)} violations")
    raise SystemExit(bool(violations))


if __name__ == "__main__":
    main()
