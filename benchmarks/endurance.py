"""The server's memory under a long, mixed load."""

from random import Random

import click

from benchmarks import bench
from benchmarks.corpus import TEXTS
from benchmarks.load import drive
from conformance import samples
from conformance.client import payload

_READS = [
    *("read_memory", "read_memory_batch", "query_memory", "query_memory_ordered", "query_company_memory_ordered"),
    *("read_evidence_graph", "read_typed_graph", "search_memory_hybrid", "recall_memory", "list_agents"),
]


@click.command(help=__doc__)
@click.option("--minutes", default=5, show_default=True)
def main(minutes: int) -> None:
    with bench.installation("--index-memory-mib=16") as (cluster, master):
        stage, random = samples.Stage(master, count=25), Random(1)
        reads = [bench.raw(each.client, each.name, **each.fields) for each in (samples.build(n, stage) for n in _READS)]

        def mixed(number: int) -> bytes:
            """Of 100 requests, 30 write to one of 1,000 workspaces and 2 search one, which keeps evicting indexes."""
            writer, share = stage.writer.at(agent_id=str(random.randrange(1000))), number % 100
            if share < 30:
                return bench.raw(writer, "execute_memory_command", **bench.creation(payload(random.choice(TEXTS))))
            return bench.raw(writer, "recall_memory", query={"text": "m1"}) if share < 32 else random.choice(reads)

        bench.heading("Seconds", "Requests a second", "p99, ms", "Resident, MiB")
        for step in range(1, 2 * minutes + 1):
            timing = drive(master.api.url, bench.sending(mixed), connections=32, seconds=30)
            memory = bench.resident_mib(cluster.server)
            bench.row([30 * step, f"{timing.rate:,.0f}", f"{timing.millis(99):.0f}", f"{memory:.0f}"])


if __name__ == "__main__":
    main()
