"""What following a feed costs in a short journal and in a long one."""

import click
import orjson

from benchmarks import bench
from benchmarks.load import Exchange, drive
from conformance.client import Client, new_key, payload
from conformance.companies import Company
from conformance.following import LEGACY, MEMORY, RELATIONS, Follower
from conformance.relating import claim

_RELATIONS = 20_000


@click.command(help=__doc__)
@click.option("--events", default=1_000_000, show_default=True, help="In the long memory journal.")
def main(events: int) -> None:
    with bench.installation() as (cluster, master):
        short, long = (Company(master).writer for _ in range(2))
        for writer, memories, relations in [(short, 1000, 1000), (long, events, _RELATIONS)]:
            _relate(writer, relations)
            bench.fill([writer], memories - 200, lambda number: payload("A memory."))
        with cluster.database.connect() as sql:
            sql.execute("VACUUM ANALYZE")

        bench.heading("Feed", "Events", "Page of 256, ms", "Diagnosis, ms", "Catching up, events a second")
        for kind in (LEGACY, MEMORY, RELATIONS):
            for writer in (short, long):
                bench.row([f"`{kind}`", *_follow(Follower(writer, kind))])


def _relate(writer: Client, count: int) -> None:
    ends = writer.create_many([payload()] * 200)

    def assertion(number: int) -> bytes:
        operation = {"type": "assert", "relation": claim(ends[number % 100], ends[100 + number // 100 % 100])}
        return bench.raw(writer, "execute_relation_command", idempotency_key=new_key(), operation=operation)

    drive(writer.api.url, bench.sending(assertion), connections=2, operations=count)


def _follow(follower: Follower) -> list[str]:
    url, cursors = follower.client.api.url, [None]

    def page(after: object) -> bytes:
        return bench.raw(follower.client, f"read_{follower.word}_changes", query={"limit": 256, "after": after})

    def catch_up(number: int) -> Exchange:
        found = {"complete": False}
        while not found["complete"]:
            found = orjson.loads((yield page(cursors[-1])))["page"]
            cursors.append(found["next_cursor"])

    seconds, length = drive(url, catch_up, operations=1).seconds, cursors[-1]["sequence"]
    middle = cursors[len(cursors) // 2]
    follower.commit(middle)
    pages = drive(url, bench.sending(lambda number: page(middle)), operations=200)
    diagnosis = "none"
    if follower.kind != LEGACY:
        name = f"diagnose_{follower.word}_consumer"
        sent = bench.raw(follower.client, name, consumer_id="mirror", witness=middle)
        diagnosis = f"{drive(url, bench.sending(lambda number: sent), operations=200).millis(50):.2f}"
    return [f"{length:,}", f"{pages.millis(50):.2f}", diagnosis, f"{length / seconds:,.0f}"]


if __name__ == "__main__":
    main()
