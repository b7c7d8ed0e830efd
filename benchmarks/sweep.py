"""Every operation of the OpenAPI document, on a small and on a large database, with small and large memories."""

import time
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

import click

from benchmarks import bench
from benchmarks.load import drive
from conformance import samples
from conformance.servers import Cluster, wait_until

_SIZES = {"300 B": 300, "60 KB": 60_000}
_WARM_UP = 2
_SEQUENTIAL_SCANS = "SELECT relname, seq_scan FROM pg_stat_user_tables WHERE relname <> 'alembic_version'"


@click.command(help=__doc__)
@click.option("--records", default=1_000_000, show_default=True, help="In the large database, 100 to a workspace.")
@click.option("--requests", default=9, show_default=True, help="Of each operation, on each database, at each size.")
@click.option("--only", multiple=True, metavar="OPERATION", help="Such as read_memory.")
def main(records: int, requests: int, only: list[str]) -> None:
    with ExitStack() as stack:
        sites = [_Site(stack, count) for count in (10_000, records)]
        bench.heading("Operation", *(f"{size}, {site.records:,}" for size in _SIZES for site in sites), "Worst ratio")
        for name in only or sites[0].master.api.document.operations:
            millis = _take_turns(name, sites, requests)
            ratio = max(millis[size, sites[1]] / millis[size, sites[0]] for size in _SIZES)
            bench.row(
                [f"`{name}`", *(f"{millis[size, site]:.2f}" for size in _SIZES for site in sites), f"{ratio:.2f}"]
            )

        click.echo("\nEach cell is the p50 in ms on one connection.")
        for site in sites:
            click.echo(f"With {site.records:,} records, {site.finish()}")


class _Site:
    """One database. Its samples act in the company that holds all the records."""

    def __init__(self, stack: ExitStack, records: int) -> None:
        self.records = records
        self.cluster, self.master = stack.enter_context(bench.installation())
        self.stages = {size: samples.Stage(self.master, size=length) for size, length in _SIZES.items()}
        first, second = self.stages.values()
        second.company, second.admin = first.company, first.admin
        click.echo(f"Storing {records:,} records…", err=True)
        writer = first.company.writer
        bench.fill([writer.at(project_id=f"p{n // 100}", agent_id=f"a{n}") for n in range(records // 100)], 100)
        with self.cluster.database.connect() as sql:
            sql.execute("VACUUM ANALYZE")
            sql.execute("CHECKPOINT")
        self._scans_before = _sequential_scans(self.cluster)

    def finish(self) -> str:
        scans = _sequential_scans(self.cluster).items() - self._scans_before.items()
        started = time.perf_counter()
        with self.cluster.database.serve():
            seconds = time.perf_counter() - started
        return (
            f"the tables scanned sequentially were {sorted(scans) or 'none'}, and a server starts in {seconds:.1f} s."
        )


def _take_turns(name: str, sites: list[_Site], requests: int) -> dict[tuple[str, _Site], float]:
    latencies = defaultdict(list)
    for number in range(_WARM_UP + requests):
        for size in _SIZES:
            for site in sites:
                # An address may try only so many logins a minute.
                source = f"X-Forwarded-For: 198.18.{sum(name.encode()) % 256}.{number % 256}\r\nHost:".encode()
                sample = samples.build(name, site.stages[size])
                sent = bench.raw(sample.client, name, **sample.fields).replace(b"Host:", source, 1)
                timing = drive(site.master.api.url, bench.sending(lambda _, sent=sent: sent), operations=1)
                latencies[size, site] += timing.latencies if number >= _WARM_UP else []
    return {key: 1000 * median(each) for key, each in latencies.items()}


def _sequential_scans(cluster: Cluster) -> dict[str, int]:
    """A connection reports its counts when it ends, so the server's are ended. It opens new ones."""
    others = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    with cluster.database.connect() as sql:
        wait_until(lambda: not sql.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}").fetchall())
        return dict(sql.execute(_SEQUENTIAL_SCANS).fetchall())


if __name__ == "__main__":
    main()
